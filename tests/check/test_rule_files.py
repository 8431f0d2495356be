"""What holds of every check: its definition, its engine, its use of the library and its help page."""

import json
import re
from functools import partial

import pytest

from analyzer import load_kernel
from analyzer.check import kernel_database
from analyzer.check.checker import load_checker
from analyzer.check.help_pages import help_pages
from analyzer.check.selection import UNREVIEWED_TARGET
from analyzer.datalog import Program
from analyzer.isa.rule_files import check_rule_files, rule_files
from analyzer.knowledge.folders import Knowledge
from tests.check.definitions import FASTER, by_definition, plain_checker
from tests.helpers.clingo_oracle import solve
from tests.helpers.fixtures import in_empty_folder, run, write  # noqa: F401
from tests.helpers.project import ROOT, sampled

CHECKS = ROOT / "rules" / "checks"
MARKED = sorted([*CHECKS.glob("*/examples/*.s"), *ROOT.glob("examples/cases/*/*.s")])
IDS = sorted(path.stem for path in CHECKS.glob("*/*.md"))


def marked_files(quick_every):
    return pytest.mark.parametrize(
        "path", sampled(MARKED, quick_every), ids=lambda path: "/".join(path.parts[-3:])
    )


def test_the_definitions_use_nothing_of_the_faster_versions():
    assert len(FASTER) >= 3
    assert not [source.name for source in plain_checker("cdna4").program.sources if "faster" in source.name]


@marked_files(quick_every=6)
def test_the_faster_versions_find_what_the_definitions_do(path):
    kernel = load_kernel(path, tolerant=True)
    assert kernel.check(notes=True) == by_definition(kernel)[0]


@marked_files(quick_every=60)
def test_clingo_derives_the_same(path):
    """clingo is given the kernel's facts and its opcodes' relations, and evaluates the rest."""
    native = kernel_database(load_kernel(path, tolerant=True))
    program, variants = native.program, {variant for _, variant in native.rows("op_variant")}

    def rows(name):
        columns = [
            at for at, column in enumerate(program.relations[name].columns) if column.type == "Variant"
        ]
        return [row for row in native.rows(name) if all(row[at] in variants for at in columns)]

    wanted = [
        "finding",
        "line_finding",
        "amendment",
        "not_reached",
        "repair",
        "related",
        "trail",
        "tallied",
        "lds_address_wanted",
        "word_flow_wanted",
        "wave_goes_wanted",
        "sameness_wanted",
        "op_reads",
        "op_writes",
    ]
    given = {
        name: partial(rows, name)
        for name in program.relations
        if not program.spans[name] or native.owner(name) is not native
    }
    assert solve(program, given, wanted, target=native.target) == {name: native.rows(name) for name in wanted}


@pytest.mark.parametrize("folder", sorted({path.parent.name for path in CHECKS.glob("*/definition.dl")}))
def test_a_check_needs_only_the_library(folder):
    knowledge = Knowledge()
    files = [path for path in check_rule_files(knowledge) if path.parent.name in ("facts", "lib", folder)]
    program = Program.load([*rule_files(knowledge), *files])
    assert program.clauses("finding") or program.clauses("line_finding")
    assert list((CHECKS / folder).glob("examples/*.s")) or folder == UNREVIEWED_TARGET


def test_every_check_has_a_help_page():
    assert list(load_checker("cdna4", Knowledge()).checks) == IDS


@pytest.mark.parametrize("id", [id for id in IDS if id != UNREVIEWED_TARGET])
def test_a_help_page_has_its_parts_and_a_true_example(id, run, write):  # noqa: F811
    page = help_pages([id], Knowledge())[id]
    assert re.findall(r"^## (.*)", page, re.M) == ["Harm", "Example", "Fix", "Limits"]
    example = re.search(r"```asm.*?\n(.*?)```", page, re.S)[1]
    assert f"expect: {id}" in example
    write({"example.s": example})
    run("rules", "test", "example.s")


def test_a_users_page_reaches_the_reference_and_sarif(run, write):  # noqa: F811
    rule = 'check("naps", "warning", "A nap").'
    rule += 'finding("naps", "warning", P, P, "naps", "") :- mnemonic_at(P, "s_sleep").'
    write(
        {"o/rules/checks/naps/definition.dl": rule, "o/rules/checks/naps/naps.md": "## Harm\n\nIt is {slow}."}
    )
    write({"k.s": "// isa: cdna4\ns_sleep 1\nv_add_u32 v1, v2, v0\ns_endpgm\n"})
    assert "## naps\n\nA nap.\n\n### Harm\n\nIt is {slow}." in run("rules", "doc", "o").stdout
    sarif = json.loads(run("check", "k.s", "--overlay", "o", "--format", "sarif", status=1).stdout)
    naps, undefined = sarif["runs"][0]["tool"]["driver"]["rules"]
    assert naps["help"]["markdown"] == "## Harm\n\nIt is {{slow}}."
    assert "an earlier wave" in undefined["help"]["text"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("v_add_u32 v1, v2, v0 // expect-miss: undefined-register", "it is found now"),
        ("v_add_u32 v1, v0, v0 // expect-false-alarm: undefined-register", "the false alarm is gone"),
    ],
)
def test_a_known_gap_that_closes_is_reported(line, message, run, write):  # noqa: F811
    write({"k.s": f"// isa: cdna4\n{line}\ns_endpgm\n"})
    assert message in run("rules", "test", "k.s", status=1).stdout


def test_an_overlay_moves_a_cut_off(run, write):  # noqa: F811
    lines = [
        "// isa: cdna4",
        "s_cmp_eq_u32 s2, 0",
        *["s_lshl_b32 s6, s3, 2"] * 20,
        "s_cselect_b32 s4, 1, 2",
        "s_endpgm",
    ]
    write({"k.s": "\n".join(lines), "o/facts/cutoffs.tsv": "name\tvalue\treason\nflag_search\t30\tours\n"})
    run("check", "k.s")
    assert "scc-clobbered" in run("check", "k.s", "--overlay", "o", status=1).stdout
    write({"o/facts/cutoffs.tsv": "name\tvalue\treason\nflag_serch\t30\tours\n"})
    assert "did you mean flag_search" in run("check", "k.s", "--overlay", "o", status=2).output


def test_a_proof_speaks_of_lines(run, write):  # noqa: F811
    write({"k.s": "// isa: cdna4\ns_nop 0\nv_add_u32 v1, v5, v0\ns_endpgm\n"})
    proof = run("why", 'finding("undefined-register", _, _, _, _, _)', "--asm", "k.s").stdout
    assert (
        "line 3 (`v_add_u32 v1, v5, v0`) uses the undefined v5 that the start of the block at line 2 left"
        in proof
    )
    assert not re.search(r"[ (]-\d", proof)


def test_public_relations_give_a_start_as_a_negative_position(run, write):  # noqa: F811
    write({"k.s": "// isa: cdna4\ns_cbranch_scc1 on\nv_mov_b32 v1, 0\non: ds_write_b32 v0, v1\ns_endpgm\n"})
    database = kernel_database(load_kernel("k.s"))
    assert {(2, "v0", -1), (2, "v1", -3)} <= database.rows("reads_from")
    assert database.rows("merges") == {(-3, "v1", 0, -1), (-3, "v1", 1, 1)}
    assert ("lds", 2, 1, -3) in database.rows("tally")
