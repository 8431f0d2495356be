"""All that the sanitizer holds during one launch."""

from __future__ import annotations

from functools import partial

import numpy as np

from analyzer.errors import LimitError
from analyzer.machine.faults import Fault
from analyzer.machine.launching.geometry import Geometry
from analyzer.machine.runtime.arrays import ALL_ONES, Value
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Region
from analyzer.machine.runtime.sites import Bytes
from analyzer.sanitize.events import Events, Witness
from analyzer.sanitize.guidance import Guidance
from analyzer.sanitize.late_loads import LateLoads
from analyzer.sanitize.memory import WatchedMemory, WatchedSite
from analyzer.sanitize.order import stamps
from analyzer.sanitize.order.cells import Budget, Cells, Touch
from analyzer.sanitize.order.counters import Clock, Counters
from analyzer.sanitize.order.flags import Flags
from analyzer.sanitize.order.held_registers import HeldRegisters
from analyzer.sanitize.order.races import Races, Record
from analyzer.sanitize.order.workgroups import Workgroups
from analyzer.sanitize.values.shadows import UNWRITTEN, Plane, Shadows

MAX_WORKGROUPS = 2**stamps.GROUP_BITS


class State:
    """`executed` counts the waves that ran each position. `left_out` is the first fault passed over."""

    def __init__(
        self, guidance: Guidance, shape: Geometry, sizes: tuple[list[Region], int, int, int], late_loads: bool
    ) -> None:
        if shape.groups > MAX_WORKGROUPS:
            raise LimitError(
                f"the sanitizer follows at most {MAX_WORKGROUPS:,} workgroups;"
                " run fewer (workgroups, --workgroup)"
            )
        self.guidance, self._size, self._delays_loads = guidance, shape.waves_in_group, late_loads
        self.executed = [0] * len(guidance.queue_of["lds"])
        self.left_out: tuple[int, str, Fault] | None = None
        self.clock, self.events = Clock(), Events(shape.describe)
        self.shadows = Shadows(self.events)
        self.memory = WatchedMemory(sizes, self.shadows)
        self._flags, self._budget = Flags(self._size, guidance.shared_caches), Budget()
        self._races = Races(guidance, self.clock, self._flags, self.events)
        self._lds: Record | None = None
        self._records = self._global_records()

    def _global_records(self) -> dict[Bytes, tuple[Record, int]]:
        """For each buffer, its record and where it starts in that. Views of one array share a record."""
        writable = [each for each in self.memory.regions if each.writable]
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

    def start_batch(self, groups: range, cohort: Cohort, unwritten: list[str]) -> None:
        waves, local = len(groups) * self._size, self.memory.local
        self.events.first_wave = first = groups.start * self._size
        self._stamps = stamps.of_waves(first + np.arange(waves), self._size)
        self._counters = counters = Counters(len(self.guidance.queues), self.guidance.depth, waves)
        self.held = HeldRegisters(counters, self.events, self.guidance.queues)
        self.late = LateLoads(counters) if self._delays_loads else None
        self._flags.start_batch(first)
        self.workgroups = Workgroups(len(groups), self._size, self.clock, counters, self._flags, self.events)
        self.memory.barriers = self.workgroups
        # The first batch is the largest, and the stamps of one batch are too old to matter in the next.
        self._lds = self._lds or Record(0, "lds", Cells(len(local["LDS"].data), self._budget))
        self._races.start_batch(counters, self.workgroups, self._lds)
        self._records = {store: held for store, held in self._records.items() if held[0] is not self._lds}
        self._records[local["LDS"]] = self._lds, 0
        planes = {store: plane for store, plane in self.shadows.planes.items() if isinstance(store, Region)}
        self.shadows.planes = planes | {
            local[name]: Plane(name.lower(), local[name]) for name in ("LDS", "SCRATCH")
        }
        cohort.registers.update({UNWRITTEN[name]: ALL_ONES for name in unwritten})

    def count(self, cohort: Cohort, position: int, is_timed: bool) -> None:
        """The instruction joins its queues, and does not start until they are within its limits."""
        counters, waves = self._counters, cohort.waves
        if is_timed:
            self.clock.tick(position)
            self.shadows.has_bad_address = False
        for queue in self.guidance.joins.get(position, ()):
            counters.join(queue, waves, self.clock.now)
        for queue, limit in self.guidance.limits.get(position, ()):
            counters.drain(queue, waves, limit)
        for queue in self.guidance.waits.get(position, ()):
            counters.note_wait(queue, waves, self.clock.now, position)
        if self.late:
            self.late.land(cohort)

    def control_caches(self, cohort: Cohort, position: int) -> None:
        if position in self.guidance.writes_back:
            self.workgroups.write_back(cohort.waves, self.guidance.joins[position][0])
        if position in self.guidance.invalidates:
            self.workgroups.invalidate(cohort.waves, self.guidance.invalidates[position])

    def account(self, cohort: Cohort, position: int) -> None:
        """For the accesses that the instruction has just made."""
        memory = self.memory
        if memory.left_out and not self.left_out:
            fault = memory.left_out
            self.left_out = position, self.events.who(cohort.waves[fault.row], fault.lane), fault
        sites, memory.sites, base = memory.sites, [], None
        for site in sites:
            for number, part in enumerate(site.parts):
                record, start = self._records.get(part.store, (None, 0))
                if record and self.guidance.queue_of[record.space][position] < 0:
                    witness = partial(Witness, self.events.who(cohort.waves[0]))
                    self.events.note([("unwatched", position, record.space)], cohort.shape[0], witness)
                elif record and (words := site.written or site.read):
                    if base is None:
                        base = self._stamps[cohort.waves] | self.clock.now << stamps.TIME_SHIFT
                        self.workgroups.last_access[self._taking_part(cohort, site)] = position
                    touch = Touch(position, base, site.shape, part, start + part.start, words)
                    if site.written:
                        contents = None if site.is_atomic else partial(site.contents, number)
                        self._races.write(record, touch, cohort.waves, contents)
                    else:
                        self._races.read(record, touch)
            if self.late and site.stored and len(sites) > 1 and any(each.read for each in sites):
                self.late.delay_fill(cohort, self.clock.now, self.guidance.joins[position], site)

    def _taking_part(self, cohort: Cohort, site: WatchedSite) -> Value:
        if not site.access.is_vector or not cohort.active.ndim or len(cohort.active) < cohort.shape[0]:
            return cohort.waves
        return cohort.waves[cohort.active.any(axis=1)]

    def release(self) -> None:
        """The run is over. Its findings may be kept for long, and its shadows need not be."""
        self._records, self._lds, self.shadows.planes = {}, None, {}
        del self._races, self._flags, self.workgroups, self.memory
