"""The graph, its trees and the flow of values, against their definitions by paths."""

import pytest

from tests.check.support import database, kernel, random_program, reached, successors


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


def test_a_routine_that_nothing_calls_is_still_checked():
    found = kernel("s_endpgm\n.Lsecond:\nds_read_b32 v1, v0\nv_mov_b32 v2, v1\ns_endpgm").check(notes=True)
    assert [(each.line, each.rule) for each in found] == [(3, "unreachable"), (4, "wait-missing")]
