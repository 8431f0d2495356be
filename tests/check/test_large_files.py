"""What spares work on large files changes no finding."""

import random

import networkx as nx
import pytest

from analyzer import load_kernel
from analyzer.asm.reader import read_assembly
from analyzer.check.checker import load_checker
from analyzer.check.kernel_facts import KernelFacts
from analyzer.datalog import Database
from analyzer.errors import InputError
from analyzer.flow.cfg import OUTSIDE, Dominators
from analyzer.kernel import Kernel
from analyzer.support.columns import Columns
from tests.helpers.engine_modes import use
from tests.helpers.project import ROOT

CHECKS = ROOT / "rules" / "checks"
EXAMPLES = sorted(CHECKS.glob("*/examples/*cdna4.s"))


def found(path, **options):
    return [each.as_data() for each in load_kernel(path, "cdna4", tolerant=True).check(**options)]


@pytest.mark.parametrize(
    ("mode", "paths"),
    [
        ("columns", EXAMPLES[::4]),
        *(pytest.param(each, EXAMPLES, marks=pytest.mark.sweep) for each in ("columns", "demand in columns")),
    ],
)
def test_findings_are_those_of_the_loops(mode, paths, monkeypatch):
    expected = [found(path, notes=True) for path in paths]
    assert any(expected)
    use(mode, monkeypatch)
    assert [found(path, notes=True) for path in paths] == expected


def test_a_check_that_is_not_selected_derives_nothing(monkeypatch):
    derived, derive = [], Database._derive
    monkeypatch.setattr(
        Database, "_derive", lambda self, each: derived.extend(each.relations) or derive(self, each)
    )
    assert found(CHECKS / "m0-clobbered" / "examples" / "cdna4.s", select="m0-clobbered")
    components = {name.partition(".")[0] for name in derived}
    assert "m0_clobbered" in components
    assert components.isdisjoint({"masks", "undefined_values", "exec_not_restored", "descriptor_mismatch"})


def test_facts_that_go_unchecked_are_distinct_and_of_their_types():
    text = """
        top: image_sample v[0:3], [v4, v4], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D
        v_dual_mov_b32 v1, v2 :: v_dual_mov_b32 v2, v1
        s_cbranch_scc1 next
        next: s_cbranch_execz top
        s_waitcnt vmcnt(0)
        s_endpgm
    """
    for code in (
        Kernel(read_assembly(text, isa="rdna3")),
        load_kernel(ROOT / "examples/kernels/gfx950/matmul_tiled.s"),
    ):
        checker = load_checker(code.target.id, code.knowledge)
        facts: KernelFacts = checker.analyse(code, checker.checks).facts
        given = {name: rows for name, make in facts.inputs().items() if isinstance(rows := make(), Columns)}
        checked = Database(checker.program, {name: list(rows) for name, rows in given.items()})
        assert {"at", "value_read", "op_range"} <= given.keys()
        assert {name: len(checked.rows(name)) for name in given} == {
            name: len(rows) for name, rows in given.items()
        }


def test_lines_that_share_a_match_keep_their_own_offsets_and_labels():
    lines = [
        f"global_load_dword v1, v2, s[0:1] offset:{offset}"
        for offset in ("4", "4095", "0", "010", "-8", "12")
    ]
    branches = [".L1: s_branch .L2", ".L2: s_branch .L1", ".Lwords = 3", "s_branch .Lwords", *["s_nop 0"] * 4]
    operations = [
        each.operation for each in read_assembly("\n".join(lines + branches), isa="cdna4").instructions
    ]
    assert [each.modifiers["offset"] for each in operations[:6]] == [4, 4095, 0, 8, -8, 12]
    assert [label.words for each in operations[6:9] for label in each.operands.values()] == [0, -2, 3]
    with pytest.raises(InputError, match="offset of global_load_dword must be from -4096 to 4095, not 4096"):
        read_assembly(f"{lines[0]}\n{lines[0]}096", isa="cdna4")


def test_dominators_are_those_of_networkx():
    for seed in range(200):
        rng = random.Random(seed)
        edges = [(rng.randrange(12), rng.randrange(12)) for _ in range(rng.randrange(30))]
        roots = rng.sample(range(12), 2)
        expected = nx.immediate_dominators(
            nx.DiGraph([*edges, *((OUTSIDE, each) for each in roots)]), OUTSIDE
        )
        expected.pop(OUTSIDE, None)
        assert Dominators(edges, roots).parent == expected
