"""Runs one workgroup with no launch, as rules/tuning/memory.dl asks, for its addresses in LDS."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from analyzer.asm.model import KernelEntry, Module
from analyzer.check.kernel_flow import Rows
from analyzer.errors import InputError
from analyzer.isa.semantics import Semantics
from analyzer.machine.compile.compiler import Outcome, Step
from analyzer.machine.compile.program import Program
from analyzer.machine.launching.geometry import MAX_WORKGROUP_SIZE, Geometry
from analyzer.machine.launching.scheduler import Scheduler
from analyzer.machine.launching.watchers import Stop
from analyzer.machine.launching.waves import section_regions
from analyzer.machine.order.rehearsal import guessed_launch
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Memory
from analyzer.tuning.accesses import Accesses


def rehearse(
    module: Module, semantics: Semantics, kernels: Mapping[int, KernelEntry], derived: Callable[[str], Rows]
) -> dict[str, Rows]:
    """`kernels` are by the block at which they start."""
    wanted: dict[int, set[int]] = defaultdict(set)
    for entry, position in derived("banks_watched"):
        wanted[entry].add(position)
    steps: dict[int, int] = dict(derived("banks_steps"))
    rehearsal = _Rehearsal(module, semantics, derived)
    for entry, *block in sorted(derived("rehearsed_block")):
        for _, guess in sorted(derived("rehearsal_guess")) if math.prod(block) <= MAX_WORKGROUP_SIZE else ():
            # Each access counts in the first trial that makes it.
            rehearsal.watched = wanted[entry] - rehearsal.accesses.seen
            if rehearsal.watched:
                rehearsal.trial(kernels[entry], block, guess, steps[entry])
    return rehearsal.accesses.rows()


class _Rehearsal(Program):
    def __init__(self, module: Module, semantics: Semantics, derived: Callable[[str], Rows]) -> None:
        super().__init__(module, semantics, fast_matrices=True)
        self.accesses, self.watched = Accesses(derived), set[int]()
        self._runs, self._ends = ({at for (at,) in derived(name)} for name in ("banks_run", "banks_end"))
        self._sections = section_regions(module)

    def trial(self, entry: KernelEntry, block: Sequence[int], guess: int, steps: int) -> None:
        module, knowledge = self.module, self.semantics.knowledge
        shape = Geometry((1, 1, 1), tuple(block), module.wave, tuple(block))
        lds_bytes = module.target.size(knowledge, "chip_lds_bytes")
        self._memory, start = guessed_launch(
            module, knowledge, self._sections, entry, shape, lds_bytes, guess
        )
        with suppress(Stop, InputError):
            Scheduler(self, self._memory, shape.describe, max_steps=steps).run(
                start, module.starts(entry)[-1]
            )

    def _compile(self, index: int, setting: int) -> Step:
        if index in self._ends:
            raise Stop
        if index not in self._runs:
            return lambda _cohort, _memory: None
        step = super()._compile(index, setting)

        def counted(cohort: Cohort, memory: Memory) -> Outcome | None:
            if index not in self.watched:
                return step(cohort, memory)
            self._memory.sites, memory.requests = [], []
            try:
                outcome = step(cohort, memory)
                self.accesses.count(index, cohort, memory.requests)
            finally:
                self._memory.sites = memory.requests = None
            return outcome

        return counted if index in self.accesses.watched else step
