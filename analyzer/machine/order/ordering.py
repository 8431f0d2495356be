"""Follows a launch's counters, barriers and accesses, and notes the accesses that meet."""

from __future__ import annotations

from functools import partial

import numpy as np

from analyzer.errors import LimitError
from analyzer.machine.launching.geometry import Geometry
from analyzer.machine.order import stamps
from analyzer.machine.order.cells import Budget, Cells, Touch
from analyzer.machine.order.counters import Clock, Counters
from analyzer.machine.order.events import Events, Fact, Witness
from analyzer.machine.order.flags import Flags
from analyzer.machine.order.guidance import Guidance
from analyzer.machine.order.races import Races, Record
from analyzer.machine.order.results import Results
from analyzer.machine.order.sites import WatchedSite
from analyzer.machine.order.workgroups import Workgroups
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Memory, Region
from analyzer.machine.runtime.sites import Bytes

MAX_WORKGROUPS = 2**stamps.GROUP_BITS


class Ordering:
    """It watches LDS, and those of `regions` that can be written."""

    def __init__(self, guidance: Guidance, shape: Geometry, regions: list[Region]) -> None:
        if shape.groups > MAX_WORKGROUPS:
            raise LimitError(
                f"the sanitizer follows at most {MAX_WORKGROUPS:,} workgroups;"
                " run fewer (workgroups, --workgroup)"
            )
        self._guidance, self._size = guidance, shape.waves_in_group
        self.clock, self.events, self.results = Clock(), Events(shape.describe), Results()
        self._flags, self._budget = Flags(self._size, guidance.shared_caches), Budget()
        self._races = Races(guidance, self.clock, self._flags, self.events)
        self._lds: Record | None = None
        self._records = self._global_records(regions)

    def _global_records(self, regions: list[Region]) -> dict[Bytes, tuple[Record, int]]:
        """For each buffer, its record and where it starts in that. Views of one array share a record."""
        writable = [each for each in regions if each.writable]
        groups: list[list[tuple[int, Region]]] = []
        end = 0
        for start, region in sorted(
            [(each.data.ctypes.data, each) for each in writable], key=lambda it: it[0]
        ):
            if start >= end:
                groups.append([])
            groups[-1].append((start, region))
            end = max(end, start + len(region.data))
        records: dict[Bytes, tuple[Record, int]] = {}
        for number, group in enumerate(groups, 1):
            size = max(start + len(region.data) for start, region in group) - group[0][0]
            record = Record(number, "global", Cells(size, self._budget))
            records |= {region: (record, start - group[0][0]) for start, region in group}
        return records

    def start_batch(self, groups: range, memory: Memory) -> None:
        waves, lds = len(groups) * self._size, memory.local["LDS"]
        self.events.first_wave = first = groups.start * self._size
        self._stamps = stamps.of_waves(first + np.arange(waves), self._size)
        self.counters = counters = Counters(len(self._guidance.queues), self._guidance.depth, waves)
        self._flags.start_batch(first)
        self.workgroups = Workgroups(len(groups), self._size, self.clock, counters, self._flags, self.events)
        self.workgroups.released_by_others = self._guidance.released_by_others
        self.workgroups.follows = self._guidance.follows
        memory.barriers = self.workgroups
        # The first batch is the largest, and the stamps of one batch are too old to matter in the next.
        self._lds = self._lds or Record(0, "lds", Cells(len(lds.data), self._budget))
        self._races.start_batch(counters, self.workgroups, self._lds)
        self._records = {store: held for store, held in self._records.items() if held[0] is not self._lds}
        self._records[lds] = self._lds, 0

    def count(self, cohort: Cohort, position: int, is_timed: bool) -> None:
        """The instruction joins its queues, and does not start until they are within its limits."""
        counters, waves, guidance = self.counters, cohort.waves, self._guidance
        if is_timed:
            self.clock.tick(position)
        for queue in guidance.joins.get(position, ()):
            counters.join(queue, waves, self.clock.now)
        for queue, limit in guidance.limits.get(position, ()):
            counters.drain(queue, waves, limit)
        for queue in guidance.waits.get(position, ()):
            counters.note_wait(queue, waves, self.clock.now, position)

    def rows(self) -> dict[str, list[Fact]]:
        return self.events.rows(self.results.used)

    def control_caches(self, cohort: Cohort, position: int) -> None:
        if position in self._guidance.writes_back:
            self.workgroups.write_back(cohort.waves, self._guidance.joins[position][0])
        if position in self._guidance.invalidates:
            self.workgroups.invalidate(cohort.waves, self._guidance.invalidates[position])

    def account(self, cohort: Cohort, position: int, sites: list[WatchedSite]) -> None:
        """For the accesses that the instruction has just made."""
        base = None
        for site in sites:
            for number, part in enumerate(site.parts):
                record, start = self._records.get(part.store, (None, 0))
                if record and self._guidance.queue_of[record.space][position] < 0:
                    witness = partial(Witness, self.events.who(cohort.waves[0]))
                    self.events.note([("unwatched", position, record.space)], cohort.shape[0], witness)
                elif record and (words := site.written or site.read):
                    if base is None:
                        base = self._stamps[cohort.waves] | self.clock.now << stamps.TIME_SHIFT
                        self.workgroups.last_access[_taking_part(cohort, site)] = position
                    touch = Touch(position, base, site.shape, part, start + part.start, words)
                    if site.written:
                        contents = None if site.is_atomic else partial(site.contents, number)
                        self._races.write(record, touch, cohort.waves, contents)
                    else:
                        self._races.read(record, touch)


def _taking_part(cohort: Cohort, site: WatchedSite) -> Value:
    if not site.access.is_vector or not cohort.active.ndim or len(cohort.active) < cohort.shape[0]:
        return cohort.waves
    return cohort.waves[cohort.active.any(axis=1)]
