"""Another target's relations in queries, proofs, rule files and the REPL."""

import json

import pytest

import analyzer
from analyzer.errors import InputError
from tests.isa.experiments import load

PORTABLE = """
.decl kept(I: Instruction) .output kept
kept(I) :- instruction(I), rdna4.instruction(I).
.decl carries(I: Instruction)
carries(I) :- reads_scc(I), writes_scc(I).
"""


def names(rows):
    return {row["I"] for row in rows}


def test_each_relation_is_that_of_its_target():
    found = load("cdna4").query("cdna3.instruction(I), rdna4.instruction(I), !rdna3.instruction(I)")
    cdna3, rdna4, rdna3 = (set(load(name).mnemonics) for name in ("cdna3", "rdna4", "rdna3"))
    assert names(found) == cdna3 & rdna4 - rdna3 != set()


@pytest.mark.parametrize("prefix", ["rdna3.5", "gfx1150", "RDNA3.5"])
def test_a_target_goes_by_any_name(prefix):
    assert load("cdna4").query(f"{prefix}.target(T), target(Own).") == [{"T": "rdna3.5", "Own": "cdna4"}]


def test_mnemonics_are_respelt_and_doubted_on_their_target():
    isa = load("cdna4")
    assert isa.query('rdna4.raises_counter("DS_READ_B32", C)') == [{"C": "dscnt"}]
    assert isa.doubts('rdna4.instruction("s_barrier_wait")') == []
    assert isa.doubts('rdna4.instruction("s_barier_wait")')[0].startswith("rdna4 has no instruction")


@pytest.mark.parametrize("engine", ["native", "pydatalog"])
def test_a_users_relations_use_other_targets_and_are_used_on_them(engine):
    isa = analyzer.load_isa(engine=engine).with_rules(PORTABLE)
    assert names(isa.query("kept(I)")) == set(isa.mnemonics) & set(load("rdna4").mnemonics)
    assert names(isa.query("rdna4.kept(I)")) == set(load("rdna4").mnemonics)
    if engine == "native":
        assert names(isa.query("rdna4.carries(I)")) == {"s_add_co_ci_u32", "s_sub_co_ci_u32"}


def test_components_shadows_and_instances_keep_their_meaning():
    isa = load("cdna4").with_rules(
        """
        .decl unit(T: symbol) unit(T) :- target(T).
        .comp Far {
            .decl near(T: symbol) near(T) :- target(T).
            .decl far(T: symbol) far(T) :- rdna4.near(T).
        }
        .init mine = Far
        .init cdna3 = Far
        """
    )
    found = isa.query("rdna3.unit(A), mine.far(B), rdna3.mine.near(C), cdna3.near(D)")
    assert found == [{"A": "rdna3", "B": "rdna4", "C": "rdna3", "D": "cdna4"}]


def test_a_users_facts_go_along_and_a_kernel_does_not(run, write):
    rules = ".decl hot(I: symbol) .input hot .decl here(I: symbol) here(I) :- hot(I), instruction(I)."
    write({"a.dl": rules, "hot.facts": "s_barrier_wait\nv_prng_b32\n", "k.s": "s_endpgm"})
    found = run("query", "rdna4.here(I)", "--rules", "a.dl", "--facts", "hot.facts", "--format", "csv")
    assert found.stdout == "I\ns_barrier_wait\n"
    kernel = ("--asm", "k.s", "--isa", "cdna4")
    assert "s_endpgm" in run("query", "mnemonic_at(_, I), rdna4.instruction(I)", *kernel).stdout
    assert "one target" in run("query", "rdna4.mnemonic_at(_, I)", *kernel, status=2).stderr


def test_a_check_may_ask_another_target(run, write):
    rule = """
        check("unported", "warning", "Not on RDNA4").
        finding("unported", "warning", P, P, "not there", "") :- mnemonic_at(P, I), !rdna4.instruction(I).
    """
    write({"a.dl": rule, "k.s": "v_mov_b32 v0, 0\nv_prng_b32 v0, v0\ns_endpgm"})
    found = run("check", "k.s", "--isa", "cdna4", "--rules", "a.dl", "--format", "json", status=1)
    assert [(each["rule"], each["line"]) for each in json.loads(found.stdout)["findings"]] == [
        ("unported", 2)
    ]


def test_a_proof_goes_on_into_the_other_targets_trees(run, write):
    write({"a.dl": ".decl a(I: Instruction) a(I) :- rdna4.writes_exec(I), !rdna4.writes_vcc(I)."})
    proof = run("why", 'a("v_cmpx_eq_u32")', "--rules", "a.dl").stdout
    for part in (
        'rdna4.writes_exec("v_cmpx_eq_u32")',
        "`EXEC",
        "no rdna4.writes_vcc",
        "v_cmpx_eq_u32 on rdna4: AMD",
    ):
        assert part in proof
    assert "rdna4.variant_writes(" in run("why", 'rdna4.writes_vcc("v_cmpx_eq_u32")', status=1).stdout


def test_the_repl_and_the_rule_tools_take_them(run, write):
    typed = "gone(I) :- cdna3.instruction(I), !instruction(I).\ngone(I)\n"
    assert "v_mfma_f32_16x16x8_xf32" in run("repl", stdin=typed).stdout
    write(
        {"a.dl": "/**\n * @holds s_nop\n * @fails v_prng_b32\n */" + PORTABLE.partition(".decl carries")[0]}
    )
    assert run("rules", "test", "a.dl", "--profile").stdout.startswith("2 passed")
    assert "0 warnings" in run("rules", "check", "a.dl").stdout
    assert "rdna4." not in run("rules", "list", "a.dl", "--all").stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a(I) :- cdna9.instruction(I).", "cdna9 is no target or instance; did you mean cdna"),
        ("a(I) :- cdna3.instrution(I).", "did you mean instruction"),
        ("a(I) :- cdna3.instruction(I, _).", "takes 1 argument"),
        ("a(I) :- cdna3.a(I).", "another target in a cycle"),
        ("cdna3.a(I) :- instruction(I).", "a rule cannot add to cdna3.a"),
        ("a(I) :- cdna3.rdna4.instruction(I).", "unknown relation"),
    ],
)
def test_mistakes(text, cause):
    with pytest.raises(InputError, match=cause):
        load("cdna4").with_rules(f".decl a(I: Instruction)\n{text}")


def test_a_second_isa_draws_a_warning(run):
    result = run("query", "target(T)", "--isa", "cdna3", "--isa", "rdna4", "--format", "csv")
    assert result.stdout == "T\nrdna4\n"
    assert "only the last counts: rdna4; to ask about another, write cdna3.RELATION" in result.stderr
    assert not run("query", "target(T)", "--isa", "rdna4").stderr
