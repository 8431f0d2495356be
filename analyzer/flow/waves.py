"""Which way each wave of a workgroup goes at a branch, where its work-items' numbers decide that."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from analyzer.asm.abi.descriptors import item_values, wave_values
from analyzer.flow.cfg import ControlFlow
from analyzer.flow.values import Given, Values, as_address, number
from analyzer.isa.semantics import Semantics
from analyzer.terms.term import ones


class Workgroup(NamedTuple):
    shapes: Sequence[Sequence[int]]  # Its sides, for each launch that is tried.
    registers: Mapping[str, str]  # What each holds when a wave starts.
    restores: Collection[int]  # The positions that give EXEC back the lanes with which the wave started.


def branch_outcomes(
    flow: ControlFlow,
    semantics: Semantics,
    writes: Sequence[Collection[str]],
    workgroups: Mapping[int, Workgroup],
    branches: Collection[int],
) -> Iterator[tuple[int, int, bool]]:
    """Each branch that is known for every wave, with a wave and whether it jumps.

    `workgroups` are by the block at which a kernel starts.
    """
    module, jumps = flow.module, {branch: list[bool]() for branch in branches}
    for starts in zip_longest(*(_waves(group, module.wave) for group in workgroups.values())):
        if not jumps:
            break
        given = dict(zip(workgroups, starts, strict=True))
        values = Values(module, semantics, writes)
        values.follow(flow, {block: start or {} for block, start in given.items()})
        for block, start in given.items():
            lanes = {(name, 0): start[name, 0] for name in ("exec_lo", "exec_hi")} if start else {}
            for position in workgroups[block].restores:
                values.assume(position, lanes)
        blocks = set().union(*(flow.functions[entry] for entry in given if given[entry]))
        for branch in [each for each in jumps if flow.block_of[each] in blocks]:
            term = values.body(branch).body.next_address
            targets = {as_address(each) for each in values.possible(branch, term)} if term else {None}
            if None in targets or len(targets) != 1:
                del jumps[branch]
            else:
                instruction = module.instructions[branch]
                jumps[branch].append(targets != {instruction.address + instruction.size})
    for branch, outcomes in jumps.items():
        yield from ((branch, wave, outcome) for wave, outcome in enumerate(outcomes))


def _waves(group: Workgroup, lanes: int) -> Iterator[Given]:
    for width, height, depth in group.shapes:
        size = width * height * depth
        count = -(-size // lanes)
        for wave in range(count):
            items = range(wave * lanes, min(size, (wave + 1) * lanes))
            mask = ones(len(items))
            given = {("exec_lo", 0): mask & ones(32), ("exec_hi", 0): mask >> 32}
            scalars = wave_values(wave, count, size > width)
            for register, holds in group.registers.items():
                if holds in item_values(0):
                    for lane in range(lanes):
                        rows, x = divmod(items.start + lane, width)
                        given[register, lane] = item_values(x, rows % height, rows // height)[holds]
                elif holds in scalars:
                    given[register, 0] = scalars[holds]
            yield {place: number(value) for place, value in given.items()}
