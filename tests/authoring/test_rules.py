"""`analyze rules`, on users' files and on the shipped ones."""

import json
from pathlib import Path

import pytest

from tests.helpers.project import ROOT

CARRIES = """/**
 * `Inst` reads and writes SCC.
 * {example}
 */
.decl carries({columns})
.output carries
{rule}
"""
SLEEP_CHECK = """
check("sleep", "warning", "A sleep").
finding("sleep", "warning", P, P, "it sleeps", "") :- variant(V, "s_sleep"), op_variant(Op, V), at(P, Op).
"""
TARGET = '.amdgcn_target "amdgcn-amd-amdhsa--gfx950"\n'


def carries(example, columns="Inst: Instruction", rule="carries(I) :- reads_scc(I), writes_scc(I)."):
    return {"mine.dl": CARRIES.format(example=example, columns=columns, rule=rule)}


@pytest.mark.sweep
def test_every_shipped_judgement_has_examples_and_they_pass(run):
    result = json.loads(run("rules", "test", "--format", "json").stdout)
    assert result["passed"] > 150
    assert result["untested"] == []


def test_the_shipped_rules_draw_no_warning(run):
    assert "no errors, 0 warnings" in run("rules", "check").stdout


def test_the_reference_is_current(run):
    pages = [
        (ROOT / "docs/reference" / f"{name}.md").read_text()
        for name in ("relations", "checks", "sanitizer-checks")
    ]
    assert run("rules", "doc").stdout == "\n".join(pages), "run `make docs`"


def test_check_reports_every_error_at_once(run, write):
    write({"a.dl": ".decl a(I: Instruction)\na(I) :- writes_sc(I).\na(J) :- reads_scc(I).", "b.dl": "a(3)."})
    errors = run("rules", "check", "a.dl", "b.dl", status=2).stderr
    assert all(part in errors for part in ("a.dl:2:9", "did you mean writes_scc", "a.dl:3:3", "b.dl:1:3"))


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("a(I) :- coexec(I, Category).", "2:19: Category is used only once"),
        ('a("s_ad_u32").', "names no instruction; did you mean s_add_u32"),
        ('a(I) :- reads_scc(I), I != "S_ADDC_U32".', "rules know it as s_addc_u32"),
        ('a(I) :- property(I, "write_scc").', "names no property; did you mean writes_scc"),
        ('a(I) :- coexec(I, C), C = "valu_trans".', "names no category; did you mean VALU_Trans"),
        ('a(I) :- implicit_write(I, _, "SCC").', "did you mean scc"),
        ('a("s_nop"). .decl b() b() :- b().', "no rule uses b"),
        (".decl b(I: Instruction) a(I) :- b(I).", "b is always empty"),
        ('a("s_nop"). /** @hold s_nop */ .decl b() .output b b().', "did you mean holds"),
    ],
)
def test_check_warns_of_slips(run, write, text, warning):
    write({"a.dl": f".decl a(I: Instruction) .output a\n{text}"})
    output = run("rules", "check", "a.dl", status=1).stdout
    assert warning in output
    assert "1 warning\n" in output


@pytest.mark.parametrize(
    "text",
    [
        '.decl distance(I: Instruction) .output distance distance("s_barrier_wait").',
        SLEEP_CHECK,
        'commutative_operator("Subtract").',
    ],
)
def test_check_finds_the_program_that_a_file_belongs_to(run, write, text):
    write({"a.dl": text})
    assert run("rules", "check", "a.dl").stdout == "1 rule file: no errors, 0 warnings\n"


@pytest.mark.parametrize(
    ("example", "count"),
    [
        ("@holds s_addc_u32", 1),
        ('@holds "S_ADDC_U32" (any case; on purpose)', 1),
        ("@holds s_add_co_ci_u32", 1),
        ("@holds s_addc_u32 on cdna gfx1201", 3),
        ("@fails s_add_u32 (writes only)", 1),
    ],
)
def test_examples_that_pass(run, write, example, count):
    write(carries(example))
    result = run("rules", "test", "mine.dl")
    assert result.stdout == f"{count} passed, 0 failed\n"
    assert "mine.dl:5: carries has no @" in result.stderr


@pytest.mark.parametrize(
    ("example", "reason"),
    [
        ("@holds s_add_u32", 'fails: reads_scc("s_add_u32") does not hold'),
        ("@fails s_addc_u32", 'carries("s_addc_u32")  [rule mine.dl:7]'),
        ("@fails s_adc_u32", "no target has the instruction s_adc_u32; did you mean s_addc_u32"),
        ("@fails s_barrier_wait on cdna4", "cdna4 has no instruction s_barrier_wait"),
        ("@holds s_addc_u32 on cnda4", "did you mean cdna4"),
        ("@holds s_addc_u32 s_subb_u32", "give from 1 to 1 values"),
        ("@fails", "give from 1 to 1 values"),
        ("As in @holds s_nop", "needs a line of its own"),
    ],
)
def test_a_failure_shows_why(run, write, example, reason):
    write(carries(example))
    output = run("rules", "test", "mine.dl", status=1).stdout
    assert output.startswith("failed: mine.dl:3: ")
    assert reason in output


@pytest.mark.parametrize(
    ("example", "status"),
    [
        ("@holds v_add_f32 64 vop3", 0),
        ("@holds v_add_f32.e32.w64 _ vop2", 0),
        ("@fails v_add_f32.e32.w64 _ vop3", 0),
        ("@fails v_add_f32 32", 0),
        ("@fails v_add_f32 _ vop3", 1),
        ("@fails v_add_f32 _ VOP3", 1),
        ("@fails v_add_f32.e33.w64", 1),
        ("@holds v_add_f32 many", 1),
    ],
)
@pytest.mark.sweep
def test_examples_with_variants_and_more_columns(run, write, example, status):
    rule = "carries(V, W, E) :- variant_wave(V, W), variant_encoding(V, E)."
    write(carries(example, "V: Variant, Wave: number, Encoding: symbol", rule))
    run("rules", "test", "mine.dl", status=status)


def test_examples_of_expressions(run, write):
    rule = "carries(L, R) :- equivalent(L, R), !identical(L, R)."
    write(carries("@holds a + b ~ b + a\n * @holds a ~ a", "Left: Term, Right: Term", rule))
    output = run("rules", "test", "mine.dl", status=1).stdout
    assert "fails, as this holds: identical(" in output
    assert output.endswith("1 passed, 1 failed\n")


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("s_sleep 1 // expect: sleep\ns_nop 0", ""),
        ("s_nop 0 ; Expect: none", ""),
        (
            "s_sleep 1 // expect: sleep\ns_sleep 2",
            "k.s:3: sleep is not expected\n    it sleeps\n    finding(",
        ),
        ("// expect: none\ns_sleep 1", "k.s:3: sleep is not expected"),
        ("s_nop 0 // expect: sleep", "there is no such finding\n    finding("),
        ("s_nop 0 // expect: slep", "did you mean sleep"),
        ("// expect: sleep\ns_nop 0", "must be on the line"),
        ("s_nop 0", "the file expects nothing"),
    ],
)
def test_marked_assembly(run, write, code, reason):
    write({"sleep.dl": SLEEP_CHECK, "k.s": f"{TARGET}{code}\ns_endpgm\n"})
    output = run("rules", "test", "sleep.dl", "k.s", status=int(bool(reason))).stdout
    assert (reason or "1 passed, 0 failed") in output


def test_no_examples_is_no_pass(run, write):
    write({"sleep.dl": SLEEP_CHECK})
    result = run("rules", "test", "sleep.dl", status=1)
    assert "// expect: sleep" in result.stderr


def test_an_empty_folder_is_no_pass(run):
    Path("empty").mkdir()
    assert "no rule files" in run("rules", "check", "empty", status=2).stderr


def test_an_overlay_is_tested_as_a_whole(run, write):
    write(
        {"o/rules/isa/mine.dl": carries("@holds s_addc_u32")["mine.dl"], "o/rules/checks/a.dl": SLEEP_CHECK}
    )
    write({"o/tests/k.s": f"{TARGET}s_sleep 1 // expect: sleep\ns_endpgm\n"})
    assert run("rules", "test", "o").stdout == "2 passed, 0 failed\n"
    write({"pyproject.toml": '[tool.isa-analyzer]\noverlays = ["o"]'})
    assert run("rules", "test").stdout == "2 passed, 0 failed\n"


def test_the_profile_counts_tuples_by_rule(run, write):
    write(carries("", rule='carries(I) :- instruction(I), starts_with("s_cselect", I).'))
    (cost,) = json.loads(run("rules", "check", "mine.dl", "--profile", "--format", "json").stdout)["profile"]
    assert (cost["rule"], cost["relation"], cost["tuples"]) == ("mine.dl:7", "carries", 2)


def test_list_and_doc_keep_text_as_text(run, write):
    write({"a.dl": "/** `X` is <b>odd</b> | `a|b`. More.\n@holds 1 */\n.decl odd(X: number) odd(1)."})
    (row,) = json.loads(run("rules", "list", "a.dl", "--format", "json").stdout)
    assert (row["relation"], row["line"], row["meaning"]) == ("odd", 3, "X is <b>odd</b> | a|b.")
    run("rules", "doc", "a.dl", "-o", "a.md")
    assert r"`X` is \<b\>odd\</b\> \| `a\|b`. More.<br>Holds: `1` |" in Path("a.md").read_text()
    assert "writes_scc(Inst)" in run("rules", "list").stdout
