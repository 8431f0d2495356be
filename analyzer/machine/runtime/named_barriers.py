"""Barriers for some of a workgroup's waves. They count signals from any wave: CDNA5 ISA manual, 5.6."""

from __future__ import annotations

from collections import Counter, defaultdict

import numpy as np

from analyzer.machine.faults import Fault
from analyzer.machine.runtime.arrays import Value

Barrier = tuple[int, int]  # A workgroup, and a number from 1 up. Number 0 is no barrier.


class NamedBarriers:
    """A wave hears only of the barrier that it has joined. `allocated` is how many each workgroup has."""

    def __init__(self, groups: int, size: int) -> None:
        self.size, self.allocated = size, 0
        self.is_waiting, self._has_heard = np.zeros((2, groups * size), np.bool_)
        self._joined = np.zeros(groups * size, np.int8)
        self._members: dict[Barrier, int] = defaultdict(int)
        self._signals: dict[Barrier, int] = defaultdict(int)

    def _barrier_of(self, wave: int) -> Barrier:
        return wave // self.size, int(self._joined[wave])

    def carry_out(self, effect: str, waves: Value, numbers: Value, counts: Value) -> None:
        for row, (wave, number, count) in enumerate(
            zip(*(each.tolist() for each in (waves, numbers, counts)), strict=True)
        ):
            barrier = wave // self.size, number
            if effect == "barrier_wait" and number >= 0:
                self.is_waiting[wave] = True
                self._has_heard[wave] |= not (number and self._joined[wave])
            elif number > self.allocated:
                raise Fault(f"uses named barrier {number}, but its workgroup has {self.allocated}", row)
            elif effect == "barrier_join":
                self._joined[wave] = max(number, 0)
            elif number <= 0:
                continue
            elif effect == "barrier_members":
                self._members[barrier] = count or self._members[barrier]
            elif effect == "barrier_reset":
                self._signals[barrier] = 0
            else:
                self.signal(wave, barrier)

    def signal(self, wave: int, barrier: Barrier) -> None:
        self._signals[barrier] += 1
        self._complete_if_due(barrier)

    def leave(self, waves: Value) -> None:
        for wave in waves[self._joined[waves] > 0].tolist():
            barrier, self._joined[wave] = self._barrier_of(wave), 0
            self._members[barrier] -= 1
            self._complete_if_due(barrier)

    def _complete_if_due(self, barrier: Barrier) -> None:
        if 0 < self._members[barrier] <= self._signals[barrier]:
            first = barrier[0] * self.size
            self.complete(
                barrier, first + np.flatnonzero(self._joined[first : first + self.size] == barrier[1])
            )

    def complete(self, barrier: Barrier, listeners: Value) -> None:
        self._signals[barrier], self._has_heard[listeners] = 0, True

    def let_through(self, waves: Value) -> Value:
        free = self._has_heard[waves]
        self._has_heard[waves], self.is_waiting[waves] = False, ~free
        return free

    def is_first(self, waves: Value, numbers: Value) -> list[bool]:
        """For waves about to signal, in their order."""
        earlier, found = Counter[Barrier](), []
        for barrier in zip((waves // self.size).tolist(), numbers.tolist(), strict=True):
            found.append(
                (self._signals[barrier] + earlier[barrier]) % (self._members[barrier] or self.size) == 0
            )
            earlier[barrier] += 1
        return found

    def is_last(self, waves: Value) -> Value:
        """For waves about to leave, in their order, whether each leaves no member behind."""
        gone, found = Counter[Barrier](), []
        for barrier in map(self._barrier_of, waves.tolist()):
            gone[barrier] += 1
            found.append(barrier[1] > 0 and self._members[barrier] == gone[barrier])
        return np.array(found)[:, None]

    def lack(self, wave: int) -> str:
        barrier = self._barrier_of(wave)
        return (
            f"named barrier {barrier[1]} has {self._signals[barrier]} of its {self._members[barrier]} signals"
        )
