"""Ways to watch a launch: what each instruction of one wave changed, or the path that every wave took."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from analyzer.asm.model import Instruction, Module
from analyzer.errors import InputError
from analyzer.machine.launching.geometry import Extent, Geometry, three_numbers
from analyzer.machine.launching.waves import is_vector_register
from analyzer.machine.runtime.arrays import Value, spread
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Memory, Request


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


@dataclass(frozen=True)
class TraceStep:
    """`registers` has the new value of each that changed: a number, or {lane: number} of the lanes that did.

    `stores` has (space, lane, address, bytes, new value); the lane is None for a scalar instruction.
    """

    instruction: Instruction
    registers: dict[str, int | dict[int, int]]
    stores: list[tuple[str, int | None, int, int, int]]


class Trace(Watcher):
    """Follows one wave. Each step goes to `on_step`, or with none is kept in `steps`."""

    def __init__(
        self, workgroup: Extent = 0, wave: int = 0, on_step: Callable[[TraceStep], object] | None = None
    ) -> None:
        self.steps: list[TraceStep] = []
        self._workgroup, self._number = three_numbers("the traced workgroup", workgroup, 0), wave
        self._on_step = on_step or self.steps.append

    def start(self, module: Module, shape: Geometry, memory: Memory) -> None:
        super().start(module, shape, memory)
        if (group := shape.group_at(self._workgroup)) is None:
            cause = f"the grid is {shape.grid}" if shape.chosen is None else "it is not among those chosen"
            raise InputError(f"cannot trace workgroup {self._workgroup}: {cause}")
        last = (math.prod(shape.block_at(self._workgroup)) - 1) // shape.lanes
        if self._number not in range(last + 1):
            raise InputError(f"cannot trace wave {self._number}: the workgroup's last is {last}")
        self._wave = group * shape.waves_in_group + self._number
        self._memory = memory

    def follows(self, waves: range) -> bool:
        return super().follows(waves) and self._wave in waves

    def before(self, cohort: Cohort, index: int) -> None:
        self._rows = np.flatnonzero(cohort.waves == self._wave - self._first)
        if len(self._rows):
            cohort.settle()
            self._old = type(cohort.registers)(cohort.registers)
            self._memory.requests = []

    def after(self, cohort: Cohort, index: int) -> None:
        if not len(self._rows):
            return
        cohort.settle()
        row, changed = int(self._rows[0]), dict[str, int | dict[int, int]]()
        for name, value in cohort.registers.items():
            if value is not self._old[name]:
                old, new = (_of_wave(side, cohort, row) for side in (self._old[name], value))
                if lanes := np.flatnonzero(old != new).tolist():
                    changed[name] = (
                        {lane: int(new[lane]) for lane in lanes} if is_vector_register(name) else int(new[0])
                    )
        requests, self._memory.requests = self._memory.requests or (), None
        self._on_step(TraceStep(self._instructions[index], changed, list(_stores(requests, cohort, row))))


def _of_wave(value: Value, cohort: Cohort, row: int) -> Value:
    return spread(value[row] if value.ndim and len(value) > 1 else value, (1, cohort.lanes))[0]


def _stores(
    requests: Sequence[Request], cohort: Cohort, row: int
) -> Iterator[tuple[str, int | None, int, int, int]]:
    for (space, offset, _, _, is_vector), address, guard, site in requests:
        addresses, lanes = (
            _of_wave(address, cohort, row),
            np.flatnonzero(_of_wave(guard, cohort, row)).tolist(),
        )
        words = [
            (distance, size, _of_wave(site.load(distance, size), cohort, row))
            for distance, size in site.written
        ]
        for lane in lanes if is_vector else lanes[:1]:
            for distance, size, values in words:
                yield (
                    space.lower(),
                    lane if is_vector else None,
                    (int(addresses[lane]) + offset + distance) % 2 ** (8 * addresses.itemsize),
                    size,
                    int(values[lane]),
                )
