"""Links from each use of a register to the write that it sees, in static single assignment form."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from analyzer.flow.cfg import OUTSIDE, ControlFlow
from analyzer.support.columns import Chained, Columns, Repeated

Registers = Collection[str]


def block_starts(flow: ControlFlow) -> Sequence[int]:
    """The point at the start of each block. They are numbered on from the instructions."""
    first = len(flow.module.instructions)
    return [*range(first, first + len(flow.blocks))]


class ValueFlow:
    """The rows of four relations, given what each position reads and writes.

    A value's origin is the position that wrote it, or one of `block_starts`.
    """

    def __init__(self, flow: ControlFlow, reads: Sequence[Registers], writes: Sequence[Registers]) -> None:
        self._visited: list[int] = []  # Positions. The next three lists follow their order.
        self._read: list[int] = []
        self._replaced: list[int] = []
        self._exec: list[int] = []
        # Each edge into a merge, as its two blocks; and the origins of all that they bring.
        self._joins: tuple[list[int], list[int], list[int]] = ([], [], [])
        self._flow, self._reads, self._writes = flow, reads, writes
        self._registers = sorted({"exec_lo"}.union(*set(reads), *set(writes)))
        self._merged = self._place_merges()
        self._starts = block_starts(flow)
        for root in flow.dominators.children[OUTSIDE]:
            self._link(root)

    @property
    def read(self) -> Columns:
        return self._with_registers(self._reads, self._read)

    @property
    def replaced(self) -> Columns:
        return self._with_registers(self._writes, self._replaced)

    @property
    def merged(self) -> Columns:
        joins, sources, origins = self._joins
        registers = Chained(list(map(self._merged.__getitem__, joins)))
        starts = list(map(self._starts.__getitem__, joins))
        return Columns(
            Repeated(starts, registers.counts), registers, Repeated(sources, registers.counts), origins
        )

    @property
    def exec_at(self) -> Columns:
        return Columns(self._visited, self._exec)

    def _with_registers(self, registers: Sequence[Registers], origins: list[int]) -> Columns:
        used = Chained(list(map(registers.__getitem__, self._visited)))
        return Columns(Repeated(self._visited, used.counts), used, origins)

    def _place_merges(self) -> dict[int, list[str]]:
        """A register merges in the iterated dominance frontier of its writes. Sets of them are bit masks."""
        flow, frontiers = self._flow, self._flow.dominators.frontiers
        bit = {register: 1 << number for number, register in enumerate(self._registers)}
        merged: dict[int, int] = {}
        for block, frontier in frontiers.items():
            if not frontier:
                continue
            first, last = flow.blocks[block]
            written = set().union(*self._writes[first : last + 1])
            pending = [(block, sum(map(bit.__getitem__, written)))]
            if flow.dominators.parent[block] == OUTSIDE:
                pending += [(block, sum(bit.values()))] * (frontier != {block})
            while pending:
                source, mask = pending.pop()
                for join in frontiers[source]:
                    if new := mask & ~merged.get(join, 0):
                        merged[join] = merged.get(join, 0) | new
                        pending.append((join, new))
        named = {mask: [self._registers[number] for number in _bits(mask)] for mask in set(merged.values())}
        return {block: named[mask] for block, mask in merged.items()}

    def _link(self, root: int) -> None:
        flow, reads, writes, starts = self._flow, self._reads, self._writes, self._starts
        add_read, add_replaced, add_exec = self._read.append, self._replaced.append, self._exec.append
        visit, (joins, sources, origins) = self._visited.append, self._joins
        current = dict.fromkeys(self._registers, starts[root])
        # A number is a block to visit; a dictionary undoes the writes of one whose subtree is done.
        pending: list[int | dict[str, int]] = [root]
        while pending:
            block = pending.pop()
            if isinstance(block, dict):
                current.update(block)
                continue
            first, last = flow.blocks[block]
            merged = self._merged.get(block, ())
            if pending:
                changed = set(merged).union(*writes[first : last + 1])
                pending.append({register: current[register] for register in changed})
            current.update(dict.fromkeys(merged, starts[block]))
            for position in range(first, last + 1):
                visit(position)
                add_exec(current["exec_lo"])
                for register in reads[position]:
                    add_read(current[register])
                for register in writes[position]:
                    add_replaced(current[register])
                    current[register] = position
            for join in flow.successors[block]:
                if registers := self._merged.get(join):
                    joins.append(join)
                    sources.append(block)
                    origins += map(current.__getitem__, registers)
            # In order, so that the code after a branch comes last, when there is often nothing to undo.
            pending += reversed(flow.dominators.children[block])


def _bits(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1
