"""Runs one workgroup with no launch, to see which of its accesses to LDS meet.

Arguments and loads are a guessed number, and only the instructions that a `Script` names are carried out.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from analyzer.asm.abi.descriptors import entry_registers, named_barriers
from analyzer.asm.model import KernelEntry, Module, Operation
from analyzer.errors import InputError
from analyzer.isa.semantics import Semantics
from analyzer.knowledge.folders import Knowledge
from analyzer.machine.compile.compiler import Outcome, Step
from analyzer.machine.compile.program import Program
from analyzer.machine.faults import Fault
from analyzer.machine.launching.arguments import MAX_ARGUMENT_BYTES, Arguments
from analyzer.machine.launching.geometry import Geometry
from analyzer.machine.launching.scheduler import Scheduler
from analyzer.machine.launching.start import first_cohort, hardware_registers
from analyzer.machine.launching.watchers import Stop
from analyzer.machine.launching.waves import section_regions
from analyzer.machine.order.events import Fact
from analyzer.machine.order.guidance import Guidance
from analyzer.machine.order.ordering import Ordering
from analyzer.machine.order.results import keys
from analyzer.machine.order.sites import WatchedSite
from analyzer.machine.runtime.arrays import UNSIGNED, Value
from analyzer.machine.runtime.atomics import Update
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Access, Memory, Region
from analyzer.machine.runtime.sites import Site

_RISING_WORDS = 64


class Script(NamedTuple):
    """Positions. Those that are `watched` are among those that run.

    `reads` and `writes` give the registers of an operation.
    """

    runs: Collection[int]
    watched: Collection[int]
    ends: Collection[int]
    reads: Callable[[Operation], Collection[str]]
    writes: Callable[[Operation], Collection[str]]
    most_meetings: int


class Trial(NamedTuple):
    """`seen` has the watched positions at which some lane accessed LDS."""

    rows: dict[str, list[Fact]]
    seen: set[int]
    has_overrun: bool  # An access went past the LDS that it was given.


class _GuessedSite(WatchedSite):
    def __init__(self, site: Site, access: Access, guess: int) -> None:
        super().__init__(site, access)
        self._guess = guess

    def peek(self, distance: int, size: int) -> Value:
        return UNSIGNED[size]((self._guess << 32 | self._guess) % 256**size)

    def update(self, size: int, update: Update, *inputs: Value) -> Value:
        self.is_atomic = True
        self.written.append((0, size))
        return self.peek(0, size)


class _RisingSite(Site):
    """Scalar loads through a pointer find rising multiples, so that a table of offsets has no empty range."""

    def __init__(self, address: Value, guess: int) -> None:
        super().__init__((), [])
        self._address, self._guess = address, guess

    def peek(self, distance: int, size: int) -> Value:
        low = ((self._address + np.uint64(distance)) // 4 % _RISING_WORDS + 1) * self._guess
        return (low + self._guess << np.uint64(32) | low).astype(UNSIGNED[size])


class GuessedMemory(Memory):
    """Only scalar loads find anything in `regions`. While `sites` is a list, it takes the accesses to LDS."""

    def __init__(self, regions: list[Region], lds_bytes: int, ignored_from: int, guess: int) -> None:
        super().__init__(regions, lds_bytes, 0, ignored_from)
        self._guess, self.has_overrun = guess, False
        self.sites: list[WatchedSite] | None = None

    def locate(self, cohort: Cohort, access: Access, address: Value, guard: Value) -> Site:
        if self.sites is not None and access.space in ("LDS", "FLAT"):
            try:
                self.sites.append(
                    _GuessedSite(super().locate(cohort, access, address, guard), access, self._guess)
                )
                return self.sites[-1]
            except Fault:
                if access.space == "LDS":
                    self.has_overrun = True
                    raise
        elif not access.is_vector and not access.writing:
            with suppress(Fault):
                return super().locate(cohort, access, address, guard)
            if self._guess and (address >> np.uint64(32) == self._guess).all():
                return _RisingSite(address + np.uint64(access.offset % 2**64), self._guess)
        return _GuessedSite(Site((), []), access, self._guess)


def guessed_launch(
    module: Module,
    knowledge: Knowledge,
    sections: list[Region],
    entry: KernelEntry,
    shape: Geometry,
    lds_bytes: int,
    guess: int,
) -> tuple[GuessedMemory, Cohort]:
    """The memory and the waves of one workgroup, whose arguments are all `guess`."""
    hidden = tuple(each for each in entry.arguments or () if each.hidden)
    arguments = Arguments(replace(entry, arguments=hidden), (), lds_bytes)
    words = min(entry.descriptor["kernarg_size"], MAX_ARGUMENT_BYTES) // 4
    arguments.block[:] = np.full(words, guess, np.uint32).tobytes()
    regions = arguments.regions(shape, 0) + sections
    ignored_from = module.target.size(knowledge, "chip_lds_bytes")
    memory = GuessedMemory(regions, lds_bytes, ignored_from, guess)
    memory.start_batch(1, shape.waves_in_group, shape.lanes)
    memory.barriers.named.allocated = named_barriers(entry, module.target, knowledge)
    registers = entry_registers(entry, module.target, knowledge)
    start = first_cohort(range(1), shape, registers, entry.descriptor, bytes(arguments.block), 0)
    start.registers.update(hardware_registers(module.target, knowledge))
    return memory, start


class Rehearsal(Program):
    """It keeps its compiled steps from one trial to the next."""

    def __init__(self, module: Module, semantics: Semantics, guidance: Guidance, script: Script) -> None:
        super().__init__(module, semantics, fast_matrices=True)
        self._guidance, self._script = guidance, script
        self._sections = section_regions(module)
        self._keys: dict[Operation | None, tuple[frozenset[str], ...]] = {None: (frozenset(),) * 3}

    def trial(
        self, entry: KernelEntry, block: Sequence[int], lds_bytes: int, guess: int, steps: int
    ) -> Trial:
        """It goes on until the waves end, or have run `steps` instructions, or cannot go on."""
        module, knowledge = self.module, self.semantics.knowledge
        shape = Geometry((1, 1, 1), tuple(block), module.wave, tuple(block))
        self._order, self._seen = Ordering(self._guidance, shape, []), set[int]()
        self._order.events.describe = "wave {}".format
        memory, start = guessed_launch(module, knowledge, self._sections, entry, shape, lds_bytes, guess)
        self._memory = memory
        self._order.start_batch(range(1), memory)
        with suppress(Stop, InputError):
            Scheduler(self, memory, shape.describe, max_steps=steps).run(start, module.starts(entry)[-1])
        return Trial(self._order.rows(), self._seen, memory.has_overrun)

    def _compile(self, index: int, setting: int) -> Step:
        guidance, (runs, watched, ends, reads, writes, most_meetings) = self._guidance, self._script
        if index in ends:
            raise Stop
        step = super()._compile(index, setting) if index in runs else _passed_over
        is_timed, is_watched = index in guidance.joins, index in watched
        if (operation := self.instructions[index].operation) not in self._keys:
            assert operation
            read, written = keys(reads(operation)), keys(writes(operation))
            self._keys[operation] = read, written, read | written
        read, written, touched = self._keys[operation]

        def uncounted(cohort: Cohort, memory: Memory) -> Outcome | None:
            self._order.workgroups.position = index
            if not cohort.registers.keys().isdisjoint(touched):
                self._order.results.touch(cohort, read, written)
            return step(cohort, memory)

        def counted(cohort: Cohort, memory: Memory) -> Outcome | None:
            self._order.count(cohort, index, is_timed)
            sites = self._memory.sites = [] if is_watched else None
            outcome = uncounted(cohort, memory)
            self._memory.sites = None
            if sites and any(site.parts for site in sites):
                self._seen.add(index)
                self._order.results.bring(cohort, written, self._order.clock.now)
                self._order.account(cohort, index, sites)
                if len(self._order.events) > most_meetings:
                    raise Stop
            return outcome

        is_counted = is_timed or is_watched or index in guidance.limits or index in guidance.waits
        return counted if is_counted else uncounted


def _passed_over(_cohort: Cohort, _memory: Memory) -> None:
    return None
