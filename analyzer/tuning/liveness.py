"""Which registers are live before each instruction, given what the rules say that each needs and replaces.

Sets of registers are bit masks.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from heapq import heappop, heappush
from typing import NamedTuple

from analyzer.check.kernel_flow import Rows
from analyzer.flow.cfg import ControlFlow

# Each file's first bit, and how many it has.
_FILES = {"s": (0, 128), "a": (128, 256), "v": (384, 1024)}
_NAMES = [f"{file}{number}" for file, (_, count) in _FILES.items() for number in range(count)]
_BITS = {name: 1 << number for number, name in enumerate(_NAMES)}
_ALL = (1 << len(_NAMES)) - 1


class _Effect(NamedTuple):
    needs: int
    replaces: int
    writes: int


class Liveness:
    """`ranks` has the blocks that an entry reaches, each after those that lead to it, cycles aside."""

    def __init__(self, flow: ControlFlow, ranks: Mapping[int, int], derived: Callable[[str], Rows]) -> None:
        self._flow, self._ranks, self._derived = flow, ranks, derived
        self._effects = _effects(len(flow.module.instructions), derived)
        self._whole = {
            block: _joined(self._effects[first : last + 1]) for block, first, last in self._blocks()
        }
        self._calls = [
            (flow.block_of[call], entry) for call, entry in flow.calls if flow.block_of[call] in ranks
        ]

    def counts(self) -> Rows:
        for file, (first, count) in _FILES.items():
            mask = (1 << count) - 1 << first
            yield from [
                (position, file, (live & mask).bit_count()) for position, live in self._before.items()
            ]

    def spans(self, blocks: Collection[int]) -> Rows:
        for block, first, last in self._blocks():
            if block in blocks:
                starts: dict[int, int] = {}
                going = 0
                for position in range(first, last + 1):
                    live = self._before[position]
                    starts |= dict.fromkeys(_numbers(live & ~going), position)
                    following = self._before[position + 1] if position < last else 0
                    going = live & following & ~self._effects[position].needs
                    yield from (
                        (_NAMES[number], starts[number], position) for number in _numbers(live & ~going)
                    )

    def _blocks(self) -> Iterator[tuple[int, int, int]]:
        return ((block, *self._flow.blocks[block]) for block in self._ranks)

    @cached_property
    def _before(self) -> dict[int, int]:
        """A register that nothing can have written yet holds no value."""
        at_end, written = self._live_at_ends(), self._written_at_starts()
        for_callers = self._kept_for_callers(at_end)
        before = {}
        for block, first, last in self._blocks():
            live, held, kept = at_end[block], written[block], for_callers[block]
            for position in range(last, first - 1, -1):
                needs, replaces, _ = self._effects[position]
                before[position] = live = live & ~replaces | needs
            for position in range(first, last + 1):
                before[position] = before[position] & held | kept
                held |= self._effects[position].writes
        return before

    def _live_at_ends(self) -> dict[int, int]:
        earlier = {block: [*self._flow.graph.pred[block]] for block in self._ranks}
        for caller, entry in self._calls:
            earlier[entry].append(caller)
        live = dict.fromkeys(self._ranks, 0)

        def at_start(block: int) -> int:
            return live[block] & ~self._whole[block].replaces | self._whole[block].needs

        self._spread(live, at_start, earlier, -1)
        return live

    def _written_at_starts(self) -> dict[int, int]:
        written = {block: _ALL * (block in self._flow.entries) for block in self._ranks}
        for entry, register in self._derived("starts_blank"):
            written[entry] &= ~_BITS.get(register, 0)
        later = {block: [*self._flow.graph.succ[block]] for block in self._ranks}
        callers = {caller for caller, _ in self._calls}

        def at_end(block: int) -> int:
            return _ALL if block in callers else written[block] | self._whole[block].writes

        self._spread(written, at_end, later, 1)
        return written

    def _kept_for_callers(self, at_end: Mapping[int, int]) -> dict[int, int]:
        kept = dict.fromkeys(self._ranks, 0)
        later = {block: [*self._flow.graph.succ[block]] for block in self._ranks}
        for caller, entry in self._calls:
            later[caller].append(entry)
            for following in self._flow.graph.succ[caller]:
                needs, replaces, _ = self._whole[following]
                kept[entry] |= at_end[following] & ~replaces | needs
        if self._calls:
            self._spread(kept, kept.__getitem__, later, 1)
        return kept

    def _spread(
        self, sets: dict[int, int], given: Callable[[int], int], to: Mapping[int, Sequence[int]], way: int
    ) -> None:
        """Adds what each block gives to the sets of those that it leads `to`, until none grows."""
        pending = sorted((way * rank, block) for block, rank in self._ranks.items())
        waiting = set(self._ranks)
        while pending:
            _, block = heappop(pending)
            waiting.remove(block)
            registers = given(block)
            for other in to[block]:
                if other in sets and registers & ~sets[other]:
                    sets[other] |= registers
                    if other not in waiting:
                        waiting.add(other)
                        heappush(pending, (way * self._ranks[other], other))


def _effects(count: int, derived: Callable[[str], Rows]) -> list[_Effect]:
    by_operation: list[dict[int, int]] = []
    for relation in ("op_needs", "op_replaces", "op_writes"):
        masks: dict[int, int] = {}
        by_operation.append(masks)
        for row in derived(relation):
            masks[row[0]] = masks.get(row[0], 0) | _BITS.get(row[-1], 0)
    needs, replaces, writes = columns = [[0] * count for _ in by_operation]
    for column, masks in zip(columns, by_operation, strict=True):
        for position, operation in derived("at"):
            column[position] |= masks.get(operation, 0)
    for position, register in derived("keeps_earlier"):
        replaces[position] &= ~_BITS.get(register, 0)
    for position, file, first, end in derived("needs_range"):
        start, most = _FILES[file]
        if first < (end := min(end, most)):
            reached = (1 << end) - (1 << first) << start
            needs[position] |= reached
            writes[position] |= reached
    return list(map(_Effect, needs, replaces, writes))


def _joined(effects: Sequence[_Effect]) -> _Effect:
    """Of one after another."""
    needs = replaces = writes = 0
    for own_needs, own_replaces, own_writes in effects:
        needs |= own_needs & ~replaces
        replaces |= own_replaces
        writes |= own_writes
    return _Effect(needs, replaces, writes)


def _numbers(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1
