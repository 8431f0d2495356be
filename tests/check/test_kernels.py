"""The faulty cases are found, and compiled code is left alone."""

import re

import pytest

from analyzer import load_kernel
from analyzer.check.checker import load_checker
from analyzer.check.kernel_facts import KernelFacts
from analyzer.datalog import Database
from tests.check.support import kernel
from tests.helpers.compiled_kernels import SOURCES, compile_kernel
from tests.helpers.project import ROOT

EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize("case", sorted(path.parent.name for path in EXAMPLES.glob("cases/*/bad.s")))
def test_a_case_gets_exactly_its_finding(case):
    bad, good = (EXAMPLES / "cases" / case / name for name in ("bad.s", "good.s"))
    lines = enumerate(bad.read_text().split("\n"), start=1)
    marked = [(number, mark[1]) for number, line in lines if (mark := re.search(r"expect: (\S+)", line))]
    (finding,) = load_kernel(bad).check()
    assert [(finding.line, finding.rule)] == marked
    assert finding.related or ".amdhsa_kernel" in bad.read_text()  # A descriptor is no instruction.
    assert finding.fix
    assert load_kernel(good).check() == []


@pytest.mark.parametrize("processor", ["gfx950", "gfx1150", "gfx1201"])
def test_the_example_kernels_have_no_findings(processor):
    paths = sorted((EXAMPLES / "kernels" / processor).glob("*.s"))
    assert paths
    assert [finding for path in paths for finding in load_kernel(path).check()] == []


@pytest.mark.parametrize("level", range(4))
@pytest.mark.parametrize(
    ("processor", "wave"), [("gfx942", 64), ("gfx950", 64), ("gfx1100", 32), ("gfx1150", 32), ("gfx1201", 32)]
)
def test_nor_have_they_at_any_optimisation_level(processor, wave, level, tmp_path):
    for name in ("matmul_tiled", "matrix_tile", "nested_if"):
        assert (
            load_kernel(compile_kernel(SOURCES / f"{name}.cl", processor, wave, level, tmp_path)).check()
            == []
        )


def test_both_engines_find_the_same():
    faulty = load_kernel(EXAMPLES / "cases" / "lds-write-crosses-back-edge" / "bad.s")
    rules = ("wait-missing", "undefined-register")
    isa = load_checker("cdna3", faulty.knowledge).isa
    program = load_checker("cdna3", faulty.knowledge).program
    inputs = KernelFacts(faulty.module, isa, lambda name: stepped.rows(name)).inputs()
    inputs |= {"enabled": [(rule,) for rule in rules], "strict": [], "notes_wanted": []}
    stepped = Database(program, inputs, engine="pydatalog", parent=isa.database)
    assert [(row[0], row[2]) for row in stepped.rows("finding")] == [
        (each.rule, each.position) for each in faulty.check(select=rules)
    ]


LOOP = r"""
    s_mov_b32 s20, 4
.Lloop\@:
    global_load_dword v1, v0, s[0:1]
    s_cbranch_scc1 .Lskip\@
    ds_write_b32 v0, v2
    s_mov_b32 s21, 0
.Lskip\@:
    s_waitcnt {}
    v_add_u32 v2, v1, v2
    s_add_i32 s20, s20, -1
    s_cbranch_scc1 .Lloop\@
"""


@pytest.mark.parametrize("wait", ["vmcnt(0) lgkmcnt(0)", "vmcnt(0)", "expcnt(0)"])
def test_derived_rows_grow_in_step_with_the_loops(wait):
    def rows(loops):
        repeated = [".macro loop", LOOP.format(wait), ".endm", f".rept {loops}", "loop", ".endr"]
        program = kernel([*repeated, "s_barrier", "ds_read_b32 v1, v0"])
        checker = load_checker("cdna4", program.knowledge)
        database = checker.analyse(program, ["wait-missing", "undefined-register"], profile=True).database
        database.rows("finding")
        inputs = database.program.strata
        return sum(cost.tuples for cost in database.profile if "at" in inputs[cost.rule.head.relation].inputs)

    assert rows(240) < 4.5 * rows(60)
