"""Memory that remembers the accesses of the running instruction."""

from __future__ import annotations

from analyzer.machine.faults import Fault
from analyzer.machine.order.sites import WatchedSite
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Access, Memory, Region
from analyzer.machine.runtime.sites import Site
from analyzer.sanitize.values.shadows import Shadows


class WatchedMemory(Memory):
    """An access that faults is left out if its address has been reported, so that the run goes on."""

    def __init__(self, sizes: tuple[list[Region], int, int, int], shadows: Shadows) -> None:
        super().__init__(*sizes)
        self.shadows = shadows
        self.sites: list[WatchedSite] = []
        self.left_out: Fault | None = None

    def locate(self, cohort: Cohort, access: Access, address: Value, guard: Value) -> Site:
        try:
            site = WatchedSite(super().locate(cohort, access, address, guard), access)
        except Fault as fault:
            if not self.shadows.has_bad_address:
                raise
            self.left_out = fault
            return Site((), [])
        self.sites.append(site)
        return site
