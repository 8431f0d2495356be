"""All that the sanitizer holds during one launch."""

from __future__ import annotations

from analyzer.machine.faults import Fault
from analyzer.machine.launching.geometry import Geometry
from analyzer.machine.order.ordering import Ordering
from analyzer.machine.runtime.arrays import ALL_ONES
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Region
from analyzer.sanitize.guidance import RunGuidance
from analyzer.sanitize.held_registers import HeldRegisters
from analyzer.sanitize.late_loads import LateLoads
from analyzer.sanitize.memory import WatchedMemory
from analyzer.sanitize.values.shadows import UNWRITTEN, Plane, Shadows


class State:
    """`executed` counts the waves that ran each position. `left_out` is the first fault passed over."""

    def __init__(
        self,
        guidance: RunGuidance,
        shape: Geometry,
        sizes: tuple[list[Region], int, int, int],
        late_loads: bool,
    ) -> None:
        self.guidance, self._delays_loads = guidance, late_loads
        self.executed = [0] * len(guidance.queue_of["lds"])
        self.left_out: tuple[int, str, Fault] | None = None
        self.order = Ordering(guidance, shape, sizes[0])
        self.clock, self.events = self.order.clock, self.order.events
        self.shadows = Shadows(self.events)
        self.memory = WatchedMemory(sizes, self.shadows)

    def start_batch(self, groups: range, cohort: Cohort, unwritten: list[str]) -> None:
        self.order.start_batch(groups, self.memory)
        self.held = HeldRegisters(self.order.counters, self.events, self.guidance.queues)
        self.late = LateLoads(self.order.counters) if self._delays_loads else None
        planes = {store: plane for store, plane in self.shadows.planes.items() if isinstance(store, Region)}
        local = self.memory.local
        self.shadows.planes = planes | {
            local[name]: Plane(name.lower(), local[name]) for name in ("LDS", "SCRATCH")
        }
        cohort.registers.update({UNWRITTEN[name]: ALL_ONES for name in unwritten})

    def count(self, cohort: Cohort, position: int, is_timed: bool) -> None:
        self.order.count(cohort, position, is_timed)
        if is_timed:
            self.shadows.has_bad_address = False
        if self.late:
            self.late.land(cohort)

    def account(self, cohort: Cohort, position: int) -> None:
        """For the accesses that the instruction has just made."""
        memory = self.memory
        if memory.left_out and not self.left_out:
            fault = memory.left_out
            self.left_out = position, self.events.who(cohort.waves[fault.row], fault.lane), fault
        sites, memory.sites = memory.sites, []
        self.order.account(cohort, position, sites)
        if self.late and len(sites) > 1 and any(each.read for each in sites):
            for site in [each for each in sites if each.stored]:
                self.late.delay_fill(cohort, self.clock.now, self.guidance.joins[position], site)

    def release(self) -> None:
        """The run is over. Its findings may be kept for long, and its shadows need not be."""
        self.shadows.planes = {}
        del self.order, self.memory
