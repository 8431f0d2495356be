"""Runs a launch's batches as native code, and keeps account of what fell back."""

from __future__ import annotations

from collections import defaultdict

from analyzer.machine.launching.in_step import InStep
from analyzer.machine.launching.scheduler import Scheduler
from analyzer.machine.native import jit
from analyzer.machine.native.apart import Apart, Failed, NeedsOrder
from analyzer.machine.native.program import NativeProgram
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.watched import WatchedMemory

_WAVES_FOR_TUNING = 512  # With fewer, only what runs often is worth compiling with care.


class NativeRuns:
    """Workgroups run apart until that is found to be wrong, and from then on in step."""

    def __init__(self, interpreter: Scheduler, memory: WatchedMemory) -> None:
        self._interpreter, self._memory = interpreter, memory
        self._native = NativeProgram(
            jit.host(len(memory.barriers.ended) >= _WAVES_FOR_TUNING), interpreter.program, memory
        )
        self._apart = Apart(self._native, jit.host(True), interpreter.max_steps, interpreter.on_turn)
        self._in_step = InStep(self._native, interpreter.describe, max_steps=interpreter.max_steps)
        self._in_step.on_turn = interpreter.on_turn
        self._why_in_step = ""

    def run(self, cohort: Cohort, entry: int) -> Value:
        if not self._why_in_step:
            scheduler: Scheduler = self._in_step
            self._memory.on_access = self._apart.on_access
            try:
                return self._apart.run(cohort, entry)
            except NeedsOrder as cause:
                self._why_in_step = str(cause)
            except Failed:
                self._why_in_step, scheduler = "they fail when they run apart", self._interpreter
            finally:
                self._memory.on_access = None
            return scheduler.run(cohort, entry)
        return self._in_step.run(cohort, entry)

    def close(self) -> None:
        self._apart.close()

    def fallbacks(self) -> tuple[str, ...]:
        mnemonics = defaultdict(set)
        for index, lack in self._native.lacks.items():
            mnemonics[lack].add(self._native.program.instructions[index].mnemonic)
        notes = [
            f"NumPy ran {', '.join(sorted(names))}, for {lack}" for lack, names in sorted(mnemonics.items())
        ]
        if self._why_in_step:
            notes.append(f"the workgroups ran in step, on one core: {self._why_in_step}")
        return tuple(notes)
