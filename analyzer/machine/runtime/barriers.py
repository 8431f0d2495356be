"""The barrier of each workgroup in a batch."""

from __future__ import annotations

import numpy as np

from analyzer.machine.runtime.arrays import Value


class Barriers:
    """A barrier completes once each wave of its workgroup has signalled it or ended."""

    def __init__(self, groups: int, waves_in_group: int) -> None:
        self.size = waves_in_group
        self.ended, self.signalled, self._released = np.zeros((3, groups * waves_in_group), np.bool_)

    def _by_group(self, flags: Value) -> Value:
        return flags.reshape(-1, self.size)

    def signal(self, waves: Value) -> None:
        if len(waves) == len(self.signalled):
            self.signalled[:], self._released[:] = False, True
            return
        self.signalled[waves] = True
        self._complete_those_due()

    def end(self, waves: Value) -> None:
        self.ended[waves] = True
        self._complete_those_due()

    def _complete_those_due(self) -> None:
        is_due = self._by_group(self.signalled | self.ended).all(axis=1) & self._by_group(self.signalled).any(
            axis=1
        )
        complete = np.repeat(is_due, self.size)
        self._released |= complete
        self.signalled &= ~complete

    def let_through(self, waves: Value) -> Value:
        """Which of these waiting waves may go on. Each completion lets a wave through once."""
        free = self._released[waves]
        self._released[waves] = False
        return free

    def is_first(self, waves: Value) -> Value:
        """For waves about to signal, whether each is the first of its workgroup to do so."""
        groups = waves // self.size
        first = np.zeros(len(waves), np.bool_)
        first[np.unique(groups, return_index=True)[1]] = True
        return (first & ~self._by_group(self.signalled).any(axis=1)[groups])[:, None]

    def missing(self, wave: int) -> list[int]:
        """The waves of this one's workgroup that its barrier still needs."""
        return [
            int(n) for n in np.flatnonzero(~self._by_group(self.signalled | self.ended)[wave // self.size])
        ]
