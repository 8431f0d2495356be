"""The barriers of each workgroup in a batch."""

from __future__ import annotations

import numpy as np

from analyzer.machine.faults import Fault
from analyzer.machine.runtime.arrays import Value, spread
from analyzer.machine.runtime.named_barriers import NamedBarriers

BARRIER_EFFECTS = (
    "barrier",
    *(f"barrier_{verb}" for verb in ("signal", "wait", "members", "reset", "join", "leave")),
)
WORKGROUP_BARRIER = -1


class Barriers:
    """A barrier completes once each wave of its workgroup has signalled it or ended."""

    def __init__(self, groups: int, waves_in_group: int) -> None:
        self.size = waves_in_group
        self.ended, self.signalled, self._released = np.zeros((3, groups * waves_in_group), np.bool_)
        self.named = NamedBarriers(groups, waves_in_group)

    def carry_out(
        self, effect: str, waves: Value, number: Value = WORKGROUP_BARRIER, count: Value = 0
    ) -> bool:
        """One of BARRIER_EFFECTS. Gives whether the waves must now wait."""
        if effect == "barrier" and number is WORKGROUP_BARRIER:
            self.signal(waves)
            return True
        numbers = _numbers(waves, number)
        if effect == "barrier_leave":
            self.named.leave(waves)
        elif (numbers != WORKGROUP_BARRIER).any():
            if (numbers < WORKGROUP_BARRIER).any():
                raise Fault(f"uses barrier {numbers.min()}, which is not for a kernel's workgroup")
            self.named.carry_out(effect, waves, numbers, spread(np.asarray(count), (len(waves), 1)).ravel())
        if effect in ("barrier", "barrier_signal") and len(own := waves[numbers == WORKGROUP_BARRIER]):
            self.signal(own)
        return effect in ("barrier", "barrier_wait")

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

    def free(self, waves: Value) -> Value:
        """Which of these waiting waves may go on."""
        if not np.count_nonzero(is_named := self.named.is_waiting[waves]):
            return self.let_through(waves)
        free = np.zeros_like(is_named)
        free[is_named], free[~is_named] = (
            self.named.let_through(waves[is_named]),
            self.let_through(waves[~is_named]),
        )
        return free

    def let_through(self, waves: Value) -> Value:
        """The same at the workgroup's barrier. Each completion lets a wave through once."""
        free = self._released[waves]
        self._released[waves] = False
        return free

    def is_first(self, waves: Value, number: Value) -> Value:
        """For waves about to signal, whether each is the first of its workgroup to do so."""
        groups, numbers = waves // self.size, _numbers(waves, number)
        first = np.zeros(len(waves), np.bool_)
        first[np.unique(groups, return_index=True)[1]] = True
        first &= ~self._by_group(self.signalled).any(axis=1)[groups]
        if (is_named := numbers >= 0).any():
            first[is_named] = self.named.is_first(waves[is_named], numbers[is_named])
        return first[:, None]

    def lack(self, wave: int) -> str:
        """Why the barrier at which this wave waits is not complete."""
        if self.named.is_waiting[wave]:
            return self.named.lack(wave)
        missing = np.flatnonzero(~self._by_group(self.signalled | self.ended)[wave // self.size])
        return f"wave{'s' * (len(missing) > 1)} {', '.join(map(str, missing))} did not signal it"


def _numbers(waves: Value, number: Value) -> Value:
    return spread(np.asarray(number).astype(np.int8), (len(waves), 1)).ravel()
