"""One launch on symbols."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from analyzer.asm.code import Code
from analyzer.compare.running import contacts
from analyzer.compare.running.forks import LANE_PATH, PATH, ForkingScheduler
from analyzer.compare.running.memory import RecordNeeded, SymbolicMemory
from analyzer.compare.running.planes import Plane
from analyzer.compare.running.step import SymbolicProgram
from analyzer.compare.values.algebra import Algebra
from analyzer.errors import InputError
from analyzer.machine import launch
from analyzer.machine.compile.program import Program
from analyzer.machine.launching.monitor import Setup
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import Cohort, is_vector_register
from analyzer.machine.runtime.memory import Memory, Region
from analyzer.prove.solver import Undecided

MAX_SYMBOLIC_BYTES = 2**28


class SymbolicRun(NamedTuple):
    """`words` has each buffer's value numbers at the end. The flags say what the proof rests on besides.

    With `has_conditions` the data has chosen lanes or paths, so no one run has met them all. With
    `needs_barriers` only a barrier keeps some access on such a path apart from another wave's. With
    `has_regrouped`, atomics have added floats in an order of chance.
    """

    words: list[Value]
    has_conditions: bool
    needs_barriers: bool
    has_regrouped: bool


def run_on_symbols(
    kernel: Code,
    algebra: Algebra,
    options: Mapping[str, Any],
    buffers: Sequence[Value],
    kept: Collection[int],
    doubtful: Collection[int],
    regroups: bool,
) -> SymbolicRun:
    """`options` are those of `launch`, whose arguments hold `buffers`. These are not changed.

    `kept` numbers the buffers that stay as they are. `doubtful` has the positions of accesses that may meet
    others.
    """
    if sum(each.nbytes for each in buffers) > MAX_SYMBOLIC_BYTES:
        raise Undecided(f"the buffers take more than {MAX_SYMBOLIC_BYTES:,} bytes; try a smaller launch")
    run = partial(_Monitor, kernel, algebra, buffers, kept, regroups)
    try:
        return run(doubtful or None).run(options)
    except RecordNeeded:
        return run(doubtful).run(options)


class _Monitor:
    def __init__(
        self,
        kernel: Code,
        algebra: Algebra,
        buffers: Sequence[Value],
        kept: Collection[int],
        regroups: bool,
        doubtful: Collection[int] | None,
    ) -> None:
        self._kernel, self._algebra, self._buffers, self._kept = kernel, algebra, buffers, kept
        self._regroups, self._doubtful, self._needs_barriers = regroups, doubtful, False

    def run(self, options: Mapping[str, Any]) -> SymbolicRun:
        scheduling = partial(ForkingScheduler, algebra=self._algebra)
        try:
            launch(self._kernel, **options, monitor=self, scheduling=scheduling)
            self._judge(list(self._memory.planes))
        except Undecided as error:
            instruction = self._kernel.module.instructions[self._memory.position]
            raise Undecided(f"{instruction.location}: {instruction.mnemonic}: {error}") from None
        for region in self._memory.regions:
            if region.is_written and not region.name.startswith("argument"):
                raise Undecided(f"{self._kernel.module.name} stores to {region.name}, which is not compared")
        return SymbolicRun(
            [each.words for each in self._planes],
            self._program.has_conditions,
            self._needs_barriers,
            self._program.has_regrouped,
        )

    def parts(self, setup: Setup) -> tuple[Memory, Program]:
        self._shape = setup.shape
        self._memory = memory = SymbolicMemory(setup.memory, self._algebra, self._doubtful)
        # Buffers lie in the order of the arguments, before any that the launch adds.
        regions = [each for each in memory.regions if each.name.startswith("argument")][: len(self._buffers)]
        for number, (region, buffer) in enumerate(zip(regions, self._buffers, strict=True)):
            assert np.shares_memory(region.data, buffer) or not buffer.size
            if number not in self._kept:
                words = self._algebra.graph.inputs(number, (len(region.data) + 3) // 4)
                memory.planes[region] = Plane(self._algebra, words)
        self._planes = [memory.plane(each) for each in regions]
        self._program = SymbolicProgram(self._kernel.module, setup.semantics)
        self._program.algebra, self._program.regroups = self._algebra, self._regroups
        return memory, self._program

    def start_batch(self, groups: range, cohort: Cohort, unwritten: list[str]) -> None:
        self._judge([store for store in self._memory.planes if not isinstance(store, Region)])
        self._memory.first_wave = groups.start * self._shape.waves_in_group
        cohort.registers.update({PATH: np.True_, LANE_PATH: np.True_})
        for name in unwritten:
            cohort.registers[name] = self._algebra.graph.junk(
                cohort.shape[0], cohort.lanes if is_vector_register(name) else 1
            )

    def _judge(self, finished: list[Any]) -> None:
        for store in finished:
            found = contacts.meeting(self._memory.planes.pop(store).contacts, self._shape.waves_in_group)
            self._needs_barriers |= found.needs_barriers
            if found.clash is not None:
                self._memory.position = found.clash
                raise Undecided("the result may depend on the order in which waves or lanes get here")

    def stopped(self, error: InputError) -> None:
        raise Undecided(f"some input may lead to a fault ({error.cause})")
