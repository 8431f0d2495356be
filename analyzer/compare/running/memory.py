"""The interpreter's memory finds and checks each access, which must have a plain address.

Planes hold the values.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

import numpy as np

from analyzer.compare.running import contacts
from analyzer.compare.running.planes import Plane
from analyzer.compare.values.algebra import Algebra
from analyzer.compare.values.graph import is_symbolic
from analyzer.machine.runtime.arrays import Value, spread
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Access, Memory, Region
from analyzer.machine.runtime.sites import Bytes, Part, Site
from analyzer.prove.solver import Undecided

MAX_TURNS = 4096  # Of the lanes of one atomic at one address.

_SCALAR_LINE = 64

SIGNALS, WAITS = "barriers signalled", "barriers passed"


class RecordNeeded(Exception):
    """The run has met a doubtful access, and must start again to record them all."""


class _Share(NamedTuple):
    """The lanes of an access that go to one plane."""

    plane: Plane
    site: Site
    part: Part
    offsets: Value
    guard: Value

    def of_lanes(self, value: Value) -> Value:
        return spread(self.site.of_lanes(value, self.part.chosen), self.offsets.shape)


class SymbolicMemory(Memory):
    """`doubtful` has the positions whose accesses are so. If it is None, nothing is recorded."""

    def __init__(
        self, sizes: tuple[list[Region], int, int, int], algebra: Algebra, doubtful: Collection[int] | None
    ) -> None:
        super().__init__(*sizes)
        self._algebra, self._doubtful = algebra, doubtful
        self.planes: dict[Bytes, Plane] = {}
        self.position = self.first_wave = 0

    def plane(self, store: Bytes) -> Plane:
        if store not in self.planes:
            if isinstance(store, Region):
                words = np.pad(store.data, (0, -len(store.data) % 4)).view(np.uint32).astype(np.int64)
            else:
                words = self._algebra.graph.junk(len(store.data) // 4)
            self.planes[store] = Plane(self._algebra, words)
        return self.planes[store]

    def _holder(self, lanes: Any, address: int) -> tuple[Bytes, int]:
        """Loads are made a word at a time, and the copy that the interpreter makes for a part of a word has
        no plane.
        """
        store, start = super()._holder(lanes, address)
        if not isinstance(store, Region):
            raise Undecided("it loads past the end of a buffer")
        return store, start

    def _shares(self, cohort: Cohort, access: Access, address: Value, guard: Value) -> Iterator[_Share]:
        may = guard != 0 if is_symbolic(guard) else guard
        if not may.any():
            return
        if is_symbolic(address):
            if (self._algebra.graph.kinds(address) * may).any():
                raise Undecided(
                    "its address depends on the data (keep the buffers that hold indexes: --keep)"
                )
            address = self._algebra.graph.constants(address * may, 32 if access.space in self.local else 64)
        if is_symbolic(guard) and self._doubtful is None:
            raise RecordNeeded
        if self._doubtful is not None:
            address = spread(address, cohort.shape if access.is_vector else (cohort.shape[0], 1))
        site = self.locate(cohort, access, address, may)
        for part in site.parts:
            offsets = np.ravel(part.pattern.indices(1)) + part.start
            own = site.of_lanes(guard, part.chosen) if is_symbolic(guard) else np.True_
            yield _Share(self.plane(part.store), site, part, offsets, own)

    def load(self, cohort: Cohort, access: Access, address: Value, guard: Value) -> Value:
        found = []
        if not access.is_vector and self._lies_past_end(access, address):
            return self._algebra.graph.junk(cohort.shape[0], 1)
        for share in self._shares(cohort, access, address, guard):
            odd_bits = share.part.start | share.part.pattern.odd_bits
            found.append((share, share.plane.load(share.offsets, access.size, share.guard, odd_bits)))
            self._record(cohort, access, share, contacts.READ, found[-1][1])
        return self._in_lanes(found, access.size)

    def _lies_past_end(self, access: Access, address: Value) -> bool:
        """In every wave, the word is one that a scalar load brings only because it was rounded up."""
        if is_symbolic(address):
            return False
        places = [int(each) + access.offset for each in np.unique(address)]
        return all(not self._region_at(each) and self._region_at(each & -_SCALAR_LINE) for each in places)

    def _in_lanes(self, found: list[tuple[_Share, Value]], size: int) -> Value:
        if len(found) == 1 and found[0][0].part.chosen is None:
            result = found[0][1].reshape(found[0][0].site.shape)
        else:
            result = np.zeros(found[0][0].site.shape if found else (), np.int64)
            for share, values in found:
                result.reshape(-1)[share.part.chosen] = values
        return self._algebra.graph.settled(result, 8 * size)[()]

    def store(self, cohort: Cohort, access: Access, address: Value, guard: Value, value: Value) -> None:
        for share in self._shares(cohort, access, address, guard):
            values = share.of_lanes(self._algebra.graph.numbered(value))
            self._refuse_overlap(share, access.size, values)
            share.plane.store(share.offsets, access.size, share.guard, values)
            self._record(cohort, access, share, contacts.WRITE, values)

    def _refuse_overlap(self, share: _Share, size: int, values: Value) -> None:
        """The hardware does not say which of two lanes wins."""
        if (np.diff(share.offsets) >= size).all():
            return
        order = np.argsort(share.offsets)
        gaps = np.diff(share.offsets[order])
        is_alike = (gaps == 0) & (np.diff(values[order]) == 0)
        if share.guard.ndim:
            is_alike &= np.diff(share.guard[order]) == 0
        if ((gaps < size) & ~is_alike).any():
            raise Undecided("two of its lanes may store different values to one place")

    def update(
        self,
        cohort: Cohort,
        access: Access,
        address: Value,
        guard: Value,
        kind: int,
        new: Callable[[Value], Value],
    ) -> Value:
        """An atomic. `new` gives what each lane would store, from what each finds.

        The result is what they found.
        """
        if self._doubtful is None:
            raise RecordNeeded
        shares = list(self._shares(cohort, access, address, guard))
        found = [(share, np.zeros(len(share.offsets), np.int64)) for share in shares]
        for share, olds in found:
            self._record(cohort, access, share, kind, olds)
            if (share.offsets % access.size).any():
                raise Undecided("its address is not aligned")
            for rows in _turns(share.offsets):
                test = share.guard[rows] if share.guard.ndim else share.guard
                olds[rows] = share.plane.load(share.offsets[rows], access.size, test, 0)
                result = self._algebra.graph.numbered(new(self._in_lanes(found, access.size)))
                share.plane.store(share.offsets[rows], access.size, test, share.of_lanes(result)[rows])
        return self._in_lanes(found, access.size)

    def _record(self, cohort: Cohort, access: Access, share: _Share, kind: int, values: Value) -> None:
        if self._doubtful is None or share.part.store is self.local["SCRATCH"]:
            return
        waves, lanes = cohort.waves[:, None] + self.first_wave, np.arange(share.site.shape[1])[None, :]
        is_doubtful = (share.guard > 1) | (kind > contacts.WRITE or self.position in self._doubtful)
        signals, waits = (cohort.registers[name].astype(np.int64) for name in (SIGNALS, WAITS))
        # Between signalling a barrier and passing it, a wave is on both of its sides.
        for epochs in (waits, signals)[: 1 + bool((signals != waits).any())]:
            wave, lane, epoch = map(share.of_lanes, (waves, lanes, epochs))
            contact = contacts.Contact(
                share.offsets, access.size, wave, lane, epoch, values, kind, is_doubtful, self.position
            )
            share.plane.contacts.append(contact)


def _turns(offsets: Value) -> Iterator[Value]:
    """The first lane at each address, then the second, and so on."""
    order = np.argsort(offsets, kind="stable")
    ranks = np.arange(len(order)) - np.searchsorted(offsets[order], offsets[order])
    if ranks.max() >= MAX_TURNS:
        raise Undecided(f"more than {MAX_TURNS:,} of its lanes update one address")
    return (order[ranks == turn] for turn in range(ranks.max() + 1))
