"""Runs native code under the interpreter's own scheduler, an instruction at a time, and so in its order."""

from __future__ import annotations

from collections.abc import Callable
from ctypes import addressof
from functools import partial
from typing import Any

from analyzer.machine.compile.compiler import Outcome, Step
from analyzer.machine.compile.program import Program
from analyzer.machine.faults import Fault
from analyzer.machine.launching.scheduler import Scheduler
from analyzer.machine.native.jit import callable_at
from analyzer.machine.native.program import NativeProgram
from analyzer.machine.native.tables import Kind
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import Cohort, Registers
from analyzer.machine.runtime.memory import Memory


class InStep(Scheduler):
    """Its cohorts only list waves, whose registers are in the native program's file."""

    def __init__(self, native: NativeProgram, describe: Callable[[int], str], **options: Any) -> None:
        super().__init__(_Steps(native), native.memory, describe, **options)
        self.native = native
        if on_end := self.on_end:
            self.on_end = lambda cohort: on_end(native.registers.whole_cohort(cohort.waves))

    def run(self, cohort: Cohort, entry: int) -> Value:
        for register in self.native.start(cohort):
            register.fill(0)
        try:
            return super().run(Cohort(cohort.waves, cohort.lanes, Registers()), entry)
        finally:
            self.native.note_writes()


class _Steps(Program):
    def __init__(self, native: NativeProgram) -> None:
        super().__init__(native.program.module, native.program.semantics)
        self._native = native

    def setting(self, cohort: Cohort) -> Value:
        return self._native.settings(cohort.waves)

    def build(self, index: int, setting: int) -> Step:
        def first(cohort: Cohort, memory: Memory) -> Outcome | None:
            step = self.steps[setting][index] = self._step(index, setting, int(cohort.waves[0]))
            return step(cohort, memory)

        return first

    def _step(self, index: int, setting: int, wave: int) -> Step:
        native, entry = self._native, self._native.entry(index, setting, wave)
        if entry.kind != Kind.PLAIN:
            return lambda cohort, _: native.hand_over(index, setting, cohort.waves)
        if not entry.address:
            return lambda _cohort, _memory: None
        function = partial(callable_at(entry.address, 4), native.batch.ctypes.data, addressof(entry.operands))
        uses_memory = entry.use and entry.use.task.uses_memory

        def step(cohort: Cohort, _memory: Memory) -> None:
            waves, start, row = cohort.waves, cohort.waves.ctypes.data, 0
            declined: list[int] = []
            while row < len(waves) and (row := row + function(start + 8 * row, len(waves) - row)) < len(
                waves
            ):
                # Memory must be reached in order, so NumPy then does all the waves that are left.
                declined += range(row, len(waves) if uses_memory else row + 1)
                row = declined[-1] + 1
            try:
                if declined:
                    native.hand_over(index, setting, waves[declined])
            except Fault as fault:
                fault.row = declined[fault.row]
                raise

        return step
