"""What watches a launch, and the simplest watcher: the path that every wave took."""

from __future__ import annotations

import numpy as np

from analyzer.asm.model import Instruction, Module
from analyzer.machine.launching.geometry import Geometry
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Memory


class Stop(Exception):
    """A watcher raises this to end the launch where it stands."""


class Watcher:
    def start(self, module: Module, shape: Geometry, memory: Memory) -> None:
        self._instructions = module.instructions

    def follows(self, waves: range) -> bool:
        """Whether to be shown the batch that has these waves of the grid."""
        self._first = waves.start
        return True

    def before(self, cohort: Cohort, index: int) -> None:
        pass

    def after(self, cohort: Cohort, index: int) -> None:
        pass


class Paths(Watcher):
    """For each wave of the run, the `instructions` that it ran, and its `final_exec`."""

    def start(self, module: Module, shape: Geometry, memory: Memory) -> None:
        super().start(module, shape, memory)
        self.instructions: list[list[Instruction]] = [[] for _ in range(shape.groups * shape.waves_in_group)]
        self.final_exec = np.zeros(len(self.instructions), np.uint64)

    def after(self, cohort: Cohort, index: int) -> None:
        waves = cohort.waves + self._first
        for wave in waves.tolist():
            self.instructions[wave].append(self._instructions[index])
        self.final_exec[waves] = cohort.exec_mask().ravel()
