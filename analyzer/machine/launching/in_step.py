"""Runs native code under the interpreter's own scheduler, an instruction at a time, and so in its order."""

from __future__ import annotations

from collections.abc import Callable
from ctypes import addressof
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
        self.native.start(cohort)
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
        native, batch = self._native, self._native.batch.ctypes.data

        def first(cohort: Cohort, memory: Memory) -> Outcome | None:
            entry = native.entry(index, setting, int(cohort.waves[0]))
            if entry.kind != Kind.PLAIN:
                step: Step = lambda cohort, _: native.hand_over(index, setting, cohort.waves)  # noqa: E731
            elif entry.address:
                step = native_step(callable_at(entry.address, 4), addressof(entry.operands))
            else:
                step = _idle
            self.steps[setting][index] = step
            return step(cohort, memory)

        def native_step(function: Callable[..., int], operands: int) -> Step:
            def step(cohort: Cohort, _memory: Memory) -> None:
                waves = cohort.waves
                if (done := function(batch, operands, waves.ctypes.data, len(waves))) < len(waves):
                    try:
                        native.hand_over(index, setting, waves[done:])
                    except Fault as fault:
                        fault.row += done
                        raise

            return step

        return first


def _idle(_cohort: Cohort, _memory: Memory) -> None:
    return None
