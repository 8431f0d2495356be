"""The graph, its trees and the flow of values, against their definitions by paths."""

import subprocess

import pytest

from analyzer import load_kernel
from analyzer.check import kernel_database
from tests.check.support import database, kernel, random_program, reached, successors
from tests.helpers.project import tool


def move(choose):
    return f"s_mov_b32 s{choose.randrange(3)}, s{choose.randrange(3)}"


def closure(pairs, start):
    return reached([start], lambda node: [above for below, above in pairs if below == node])


@pytest.mark.parametrize("seed", range(30))
def test_trees_and_loops_follow_from_paths(seed):
    facts = database(random_program(seed, move, 24, jumps=0.35))
    edges = {(source, target) for source, target, _ in facts.rows("edge")}

    def onward(start, without=None):
        return reached({start} - {without}, lambda at: [b for a, b in edges if a == at and b != without])

    live = onward(0)
    if len(facts.rows("entry")) > 1:
        live = set().union(*(onward(entry) for entry, _, _ in facts.rows("entry")))
    roots = [entry for entry, _, _ in facts.rows("entry")]
    dominators = {
        block: {above for above in live if all(block not in onward(root, above) for root in roots)}
        for block in live
    }
    for block in live:
        assert closure(facts.rows("immediate_dominator"), block) == dominators[block]

    ends = {block for block in live if all(source != block for source, _ in edges)}
    if all(onward(block) & ends for block in live):
        after = {block: {later for later in live if not onward(block, later) & ends} for block in live}
        for block in live:
            assert closure(facts.rows("immediate_postdominator"), block) == after[block]
        assert set(facts.rows("control_dependent")) == {
            (block, branch)
            for branch, arm in edges
            if branch in live
            for block in after[arm] - (after[branch] - {branch})
        }

    back = {(latch, header) for latch, header in edges if header in dominators.get(latch, ())}
    assert set(facts.rows("back_edge")) == back
    innermost = dict(list(facts.rows("in_loop")))
    for block in live:
        around = {header for latch, header in back if block == header or latch in onward(block, header)}
        assert (
            closure(facts.rows("loop_parent"), innermost[block]) if block in innermost else set()
        ) == around


@pytest.mark.parametrize("seed", range(30))
def test_values_are_the_writes_that_reach(seed):
    lines = random_program(seed, move, 30)
    facts = database(lines)
    entries = {-1 - block: first for block, first, _ in facts.rows("block") if (block,) in
               {row[:1] for row in facts.rows("entry")}}  # fmt: skip
    live = reached(entries.values(), lambda at: successors(lines, at))

    def unchanged_from(starts, register):
        return reached(starts, lambda at: [] if f"b32 {register}," in lines[at] else successors(lines, at))

    for relation in ("reads_from", "replaces"):
        for position, register, source in facts.rows(relation):
            merged = [
                (start, earlier) for start, name, _, earlier in facts.rows("merges") if name == register
            ]
            found = {each for each in closure(merged, source) if each >= 0 or each in entries}
            writes = [at for at in live if f"b32 {register}," in lines[at]]
            starts = {write: write + 1 for write in writes} | entries
            assert found == {
                each for each, first in starts.items() if position in unchanged_from([first], register)
            }
    assert {row[0] for row in facts.rows("replaces")} == {at for at in live if "s_mov" in lines[at]}


FAR = """
    s_getpc_b64 s[4:5]
    {}
    s_setpc_b64 s[4:5]
    s_endpgm
far:
    s_endpgm
"""


@pytest.mark.parametrize(
    ("isa", "steps"),
    [
        ("cdna4", "here: s_add_u32 s4, s4, (far-here)&4294967295\ns_addc_u32 s5, s5, (far-here)>>32"),
        ("cdna3", "s_add_i32 s6, far, 4\ns_add_u32 s4, s4, s6\ns_addc_u32 s5, s5, 0"),
        ("cdna3", "s_add_u32 s4, s4, 16\ns_addc_u32 s5, s5, 0"),
        ("rdna4", "s_sext_i32_i16 s5, s5\ns_add_nc_u64 s[4:5], s[4:5], 16"),
    ],
)
def test_a_long_branch_is_followed(isa, steps):
    facts = database(FAR.format(steps), isa)
    assert set(facts.rows("edge")) == {(0, 2, "taken")}
    assert not facts.rows("unresolved")


def test_a_long_branch_back_subtracts_a_magnitude():
    steps = "s_add_i32 s6, top, 4\ns_abs_i32 s6, s6\ns_sub_u32 s4, s4, s6\ns_subb_u32 s5, s5, 0"
    assert (1, 1, "taken") in database("s_branch top\ntop:" + FAR.format(steps)).rows("edge")


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ("s_add_u32 s4, s4, s2", "not built from s_getpc_b64"),
        ("s_add_u32 s4, s4, 12\ns_xor_b32 s4, s4, 4", "not built from s_getpc_b64"),
        ("s_add_u32 s4, s4, 10", "no instruction starts at"),
        (".globl elsewhere\ns_add_u32 s4, s4, elsewhere@rel32@lo+4", "elsewhere is not in this file"),
    ],
)
def test_a_jump_that_cannot_be_followed_is_reported(steps, cause):
    (finding,) = kernel(FAR.format(steps)).check(notes=True)
    assert (finding.rule, finding.severity) == ("unresolved-jump", "warning")
    assert cause in finding.message


def test_a_call_can_have_several_targets():
    facts = database("""
        s_getpc_b64 s[4:5]
    here:
        s_add_u32 s6, s4, first - here
        s_cbranch_scc1 call
        s_add_u32 s6, s4, second - here
    call:
        s_swappc_b64 s[20:21], s[6:7]
        s_endpgm
    first:
        s_setpc_b64 s[20:21]
    second:
        s_setpc_b64 s[20:21]
    """)
    assert facts.query('calls(4, _Entry), entry(_Entry, "function", Name)') == [
        {"Name": "first"},
        {"Name": "second"},
    ]
    assert set(facts.rows("returns")) == {(6,), (7,)}
    assert not facts.rows("unresolved")


def test_an_address_that_grows_in_a_loop_is_given_up():
    text = "s_getpc_b64 s[4:5]\ntop: s_add_u32 s4, s4, 4\ns_cbranch_scc1 top\ns_setpc_b64 s[4:5]\ns_endpgm"
    assert [position for position, _ in database(text).rows("unresolved")] == [3]


CALLS = """
static __attribute__((noinline)) int leaf(int x, global int *p) { return p[x] + 1; }
static __attribute__((noinline)) int middle(int x, global int *p) { return x > 3 ? leaf(x, p) * x : x; }
kernel void k(global int *p, int n) {
    int i = __builtin_amdgcn_workitem_id_x();
    for (int j = 0; j < n; j++) p[i] += middle(p[j], p) / (p[i + 1] | 1);
}
"""


@pytest.mark.parametrize("processor", ["gfx942", "gfx1150", "gfx1201"])
@pytest.mark.parametrize(("level", "output"), [(0, "-S"), (2, "-S"), (2, "-c")])
def test_compiled_calls_and_long_branches(processor, level, output, tmp_path):
    flags = (
        f"-target amdgcn-amd-amdhsa -mcpu={processor} -nogpulib -O{level} {output} -x cl - -o {tmp_path}/k"
    )
    flags += " -mllvm -amdgpu-s-branch-bits=5"
    subprocess.run([tool("clang-22"), *flags.split()], input=CALLS, text=True, check=True, timeout=60)
    compiled = load_kernel(tmp_path / "k")
    facts = kernel_database(compiled)
    assert {"leaf", "middle"} <= {row["Name"] for row in facts.query("calls(_, _E), entry(_E, _, Name)")}
    assert facts.query('mnemonic_at(P, "s_setpc_b64"), block(_B, _, P), edge(_B, _, "taken")')
    assert compiled.check(select=["unresolved-jump", "wait-missing", "undefined-register"]) == []


def test_a_routine_that_nothing_calls_is_still_checked():
    found = kernel("s_endpgm\n.Lsecond:\nds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm").check(notes=True)
    assert [(each.line, each.rule) for each in found] == [(3, "unreachable"), (4, "wait-missing")]
