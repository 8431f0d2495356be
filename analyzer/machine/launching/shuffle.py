"""Runs waves in an order that a seed chooses, so that a race can show as wrong numbers."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from analyzer.machine.compile.program import Program
from analyzer.machine.launching.scheduler import Place, Scheduler
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import Cohort, merged
from analyzer.machine.runtime.memory import Memory

# A batch's workgroups are dealt into this many sets. Each more would multiply the time of a large grid.
_SETS_OF_WORKGROUPS = 4


class ShuffledScheduler(Scheduler):
    """A *team* is the waves of one number in one set of workgroups. It runs alone, for as long as it can."""

    def __init__(
        self, program: Program, memory: Memory, describe: Callable[[int], str], *, max_steps: int, seed: int
    ) -> None:
        super().__init__(program, memory, describe, max_steps=max_steps)
        self._random = np.random.default_rng(seed)

    def run(self, cohort: Cohort, entry: int) -> Value:
        size = self.memory.barriers.size
        groups, numbers = np.divmod(np.arange(len(self.memory.barriers.ended)), size)
        sets = self._random.permutation(groups[-1] + 1) % _SETS_OF_WORKGROUPS
        self._team_of, self._team = sets[groups] * size + numbers, -1
        return super().run(cohort, entry)

    def _take_next(self) -> tuple[Place, Cohort]:
        teams = {
            place: self._team_of[np.concatenate([each.waves for each in cohorts])]
            for place, cohorts in self._ready.items()
        }
        ready = np.unique(np.concatenate(list(teams.values())))
        if self._team not in ready:
            self._team = self._random.choice(ready)
        place = self._first_of(place for place, there in teams.items() if self._team in there)
        going = []
        for cohort in self._ready.pop(place):
            is_member = self._team_of[cohort.waves] == self._team
            if is_member.any():
                going.append(cohort if is_member.all() else cohort.part(is_member))
            if not is_member.all():
                self._ready[place].append(cohort.part(~is_member) if is_member.any() else cohort)
        return place, merged(going)

    def _end_turn(self, index: int) -> None:
        super()._end_turn(index)
        self._team = -1
