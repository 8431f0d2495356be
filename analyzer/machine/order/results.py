"""Which loads bring a value that is then read. A loop's last prefetch does not."""

from __future__ import annotations

from collections.abc import Iterable, Set

import numpy as np

from analyzer.machine.runtime.cohort import Cohort

_PREFIX = "~"


def keys(registers: Iterable[str]) -> frozenset[str]:
    """Until it is read, the time of a register's load is kept among the cohort's registers under this key."""
    return frozenset(_PREFIX + name for name in registers)


class Results:
    """`used` has the times of those loads."""

    def __init__(self) -> None:
        self.used: set[int] = set()

    def touch(self, cohort: Cohort, read: Set[str], overwritten: Set[str]) -> None:
        registers = cohort.registers
        for key in registers.keys() & read:
            times = registers.pop(key)
            self.used.update(np.unique(times).tolist() if times.ndim else (int(times),))
        if lost := registers.keys() & overwritten:
            cohort.active_lanes()
            for key in () if cohort.is_masked else lost:
                del registers[key]

    def bring(self, cohort: Cohort, written: Set[str], time: int) -> None:
        """A load that this one has not replaced in all lanes may yet be read, and so counts as used."""
        if not written:
            self.used.add(time)
        self.touch(cohort, written, frozenset())
        cohort.registers.update(dict.fromkeys(written, np.uint32(time)))
