"""Memory whose accesses can be watched, and so undone."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy

import numpy as np

from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Access, Memory
from analyzer.machine.runtime.sites import Site


class WatchedMemory(Memory):
    """Tells `on_access` of each site before it is used."""

    on_access: Callable[[Site, Access], None] | None = None

    def locate(self, cohort: Cohort, access: Access, address: Value, guard: Value) -> Site:
        site = super().locate(cohort, access, address, guard)
        if self.on_access:
            self.on_access(site, access)
        return site

    def checkpoint(self) -> Callable[[], None]:
        """What it gives takes back all that NumPy has done since. `on_access` must be left as it is."""
        barriers, ticks = deepcopy(self.barriers), self._ticks
        were_written = [region.is_written for region in self.regions]
        log: list[tuple[Value, Value, Value]] = []

        def note(site: Site, access: Access) -> None:
            for part in site.parts if access.writing else ():
                data, starts = part.store.data, part.start + part.pattern.indices(1).ravel()
                spans = np.ndarray((len(data) - access.size + 1,), f"V{access.size}", data, 0, (1,))
                log.append((spans, starts, spans[starts]))

        def restore() -> None:
            self.barriers, self._ticks, self.on_access = barriers, ticks, None
            for spans, starts, old in reversed(log):
                spans[starts] = old
            for region, was_written in zip(self.regions, were_written, strict=True):
                region.is_written = was_written

        self.on_access = note
        return restore
