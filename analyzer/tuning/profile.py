"""Watches a launch, and counts what each line did."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from analyzer.asm.code import Code
from analyzer.asm.model import Module
from analyzer.check.kernel_flow import Rows
from analyzer.check.run import CheckOptions
from analyzer.errors import InputError
from analyzer.machine.launching.geometry import Geometry
from analyzer.machine.launching.watchers import Watcher
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Memory
from analyzer.tuning.accesses import Accesses
from analyzer.tuning.facts import Choices, Tuning
from analyzer.tuning.lines import profile_lines


class Profile(Watcher):
    """Give one to `kernel.launch` as its `watch`. It then has the `lines` of that launch."""

    def __init__(self, kernel: Code, options: CheckOptions | None = None) -> None:
        self._kernel, self._options = kernel, options or CheckOptions()
        self._times: list[int] = []

    @cached_property
    def tuning(self) -> Tuning:
        """Each launch gives it a new one."""
        return Tuning(self._kernel, self._options, Choices(), self._rows)

    @property
    def lines(self) -> list[dict[str, Any]]:
        """For each line of the kernel, as `analyze run --profile` gives it in JSON."""
        return profile_lines(self.tuning)

    def start(self, module: Module, shape: Geometry, memory: Memory) -> None:
        if module is not self._kernel.module:
            raise InputError("this profile was made for another kernel")
        added = memory.lds_bytes - self._kernel.entry.descriptor["group_segment_fixed_size"]
        self.tuning = Tuning(self._kernel, self._options, Choices(added, shape.block), self._rows)
        self._memory, self._accesses = memory, Accesses(self.tuning.database.rows)
        self._times, self._lanes = [0] * len(module.instructions), [0] * len(module.instructions)
        self._mask: tuple[Value, Value, Value] = (None, None, None)
        self._active = 0

    def before(self, cohort: Cohort, index: int) -> None:
        registers, (low, high, waves) = cohort.registers, self._mask
        if registers["exec_lo"] is not low or registers["exec_hi"] is not high or cohort.waves is not waves:
            self._mask = (registers["exec_lo"], registers["exec_hi"], cohort.waves)
            counts = np.bitwise_count(cohort.exec_mask())
            self._active = int(counts.sum()) * (len(cohort.waves) // counts.size)
        self._times[index] += cohort.shape[0]
        self._lanes[index] += self._active
        if index in self._accesses.watched:
            self._memory.requests = []

    def after(self, cohort: Cohort, index: int) -> None:
        if (requests := self._memory.requests) is not None:
            self._memory.requests = None
            self._accesses.count(index, cohort, requests)

    def _rows(self) -> Mapping[str, Rows]:
        if not self._times:
            raise InputError("the profile has seen no launch; give it to one as `watch`")
        ran = [(at, times, self._lanes[at]) for at, times in enumerate(self._times) if times]
        return {"executed": ran, **self._accesses.rows()}
