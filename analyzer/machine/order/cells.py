"""Who last wrote and read each byte of one memory."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from analyzer.errors import LimitError
from analyzer.machine.order import stamps
from analyzer.machine.runtime.arrays import Value, spread
from analyzer.machine.runtime.sites import Part

MAX_SHADOW_BYTES = 4 * 2**30
_WIDEST_CELL = 16
# A larger memory gets its record a page at a time, since a launch may use little of it.
_DENSE_BYTES = 32 * 2**20
_PAGE_BITS = 14


class Touch:
    """One instruction's reads or writes of one memory. `words` are each lane's, as (distance, size)."""

    def __init__(
        self,
        position: int,
        base: Value,
        shape: tuple[int, ...],
        part: Part,
        start: int,
        words: list[tuple[int, int]],
    ) -> None:
        """`base` has the stamp of each wave, and `start` is the part's in the whole memory."""
        self.position, self.time = position, int(base[0]) >> stamps.TIME_SHIFT
        self._base, self._shape, self.part, self.start = base[:, None], shape or (1, 1), part, start
        self.words, self.size = sorted(set(words)), part.pattern.indices(1).size
        self.low = start + self.words[0][0]
        self.high = start + part.pattern.span + sum(self.words[-1])

    @cached_property
    def lanes(self) -> tuple[Value, Value]:
        """The offset and the stamp of each. A load that all waves make alike has only one row of offsets."""
        offsets, chosen = self.part.pattern.indices(1), self.part.chosen
        if chosen is not None and self._shape[0] == len(self._base):
            rows, lanes = np.divmod(chosen, self._shape[1])
            return offsets.ravel(), self._base.ravel()[rows] | lanes
        marks = self._base | (np.arange(self._shape[1]) if chosen is None else chosen)
        return spread(offsets, marks.shape).ravel(), marks.ravel()

    @cached_property
    def runs(self) -> list[tuple[int, int]]:
        """The stretches of bytes that the words make, as (distance, end)."""
        runs: list[tuple[int, int]] = []
        for distance, size in self.words:
            start = runs.pop()[0] if runs and distance <= runs[-1][1] else distance
            runs.append((start, distance + size))
        return runs


class Budget:
    def __init__(self) -> None:
        self._bytes = 0

    def spend(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_SHADOW_BYTES:
            raise LimitError(
                f"the sanitizer's record of memory would pass its limit of {MAX_SHADOW_BYTES // 2**30} GiB;"
                " run fewer workgroups (workgroups, --workgroup)"
            )


class Cells:
    """A cell is as wide as all accesses so far allow. For "write" and "read" it has two stamps.

    One is the latest. The other is the latest of another wave, and of another workgroup if there is one.
    """

    def __init__(self, size: int, budget: Budget) -> None:
        self.width, self._budget = _WIDEST_CELL, budget
        self._arrays: dict[tuple[str, int], Value] = {}
        self._pages = np.full((size >> _PAGE_BITS) + 1, -1) if size > _DENSE_BYTES else None
        self._pages_used = 0
        self._size = size + -size % _WIDEST_CELL if self._pages is None else 0

    def of(self, touch: Touch) -> Value:
        """A row for each cell that a lane touches, and a column for each lane."""
        edges = touch.part.pattern.odd_bits | self.width
        for distance, end in touch.runs:
            edges |= touch.start + distance | touch.start + end
        if (width := edges & -edges) < self.width:
            for key, array in self._arrays.items():
                self._budget.spend(array.nbytes * (self.width // width - 1))
                self._arrays[key] = np.repeat(array, self.width // width)
            self.width = width
        shift = self.width.bit_length() - 1
        starts = [[touch.start + distance >> shift] for distance in self.distances(touch)]
        cells = (touch.lanes[0] >> shift) + np.array(starts)
        return cells if self._pages is None else self._paged(self._pages, cells, _PAGE_BITS - shift)

    def distances(self, touch: Touch) -> list[int]:
        return [at for distance, end in touch.runs for at in range(distance, end, self.width)]

    def _paged(self, table: Value, cells: Value, bits: int) -> Value:
        pages = cells >> bits
        found = table[pages]
        if found.min() < 0:
            new = np.unique(pages[found < 0])
            table[new] = self._pages_used + np.arange(len(new))
            self._pages_used += len(new)
            if (needed := self._pages_used << _PAGE_BITS) > self._size:
                self._size = min(max(needed, 2 * self._size), len(table) << _PAGE_BITS)
                for key, array in list(self._arrays.items()):
                    self._budget.spend(-array.nbytes)
                    self._new(key)[: len(array)] = array
            found = table[pages]
        return found << bits | cells & (1 << bits) - 1

    def _new(self, key: tuple[str, int]) -> Value:
        self._budget.spend(self._size // self.width * 8)
        self._arrays[key] = np.zeros(self._size // self.width, np.int64)
        return self._arrays[key]

    def stamps(self, access: str, slot: int, cells: Value) -> Value | None:
        return self._arrays[access, slot].take(cells) if (access, slot) in self._arrays else None

    def mark(
        self, access: str, cells: Value, marks: Value, old: Value | None, live: int
    ) -> tuple[Value, Value]:
        """Gives the stamps that are now the latest, and where they are another wave's than the lane's own.

        `old` has the latest stamps until now. Those below `live` no longer matter.
        """
        latest = self._arrays[access, 0] if (access, 0) in self._arrays else self._new((access, 0))
        latest[cells] = marks
        won = latest.take(cells)
        if old is not None and old.max() >= live:
            self._keep(access, cells, old, won, (old >= live) & ((old ^ won) & stamps.WHO != 0))
        has_lost = (won ^ marks) > stamps.LANE
        if has_lost.any():
            self._keep(access, cells, np.broadcast_to(marks, cells.shape), won, has_lost)
        return won, has_lost

    def _keep(self, access: str, cells: Value, marks: Value, won: Value, chosen: Value) -> None:
        if not len(at := np.flatnonzero(chosen)):
            return
        second = self._arrays[access, 1] if (access, 1) in self._arrays else self._new((access, 1))
        cells, marks, won = cells.take(at), marks.take(at), won.take(at)
        is_foreign = (marks ^ won) & stamps.GROUP != 0
        if not is_foreign.all():
            held = second.take(cells)
            is_free = ~is_foreign & ((held == 0) | ((held ^ won) & stamps.GROUP == 0))
            second[cells[is_free]] = marks[is_free]
            cells, marks = cells[is_foreign], marks[is_foreign]
        second[cells] = marks
