"""A launch's instructions as native functions, with the memory and registers that those work on."""

from __future__ import annotations

from ctypes import Array, c_uint64
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from analyzer.asm.abi.address_space import PRIVATE_BUFFER
from analyzer.asm.abi.private_buffer import with_flavour
from analyzer.asm.issue import issued
from analyzer.asm.model import Register
from analyzer.errors import InputError
from analyzer.flow.operations import forms_of, word_names
from analyzer.isa.semantics import NoSemanticsError
from analyzer.machine.compile.compiler import Outcome
from analyzer.machine.compile.program import Program
from analyzer.machine.native import plans
from analyzer.machine.native.functions import Function, function_for
from analyzer.machine.native.ir import Uncovered
from analyzer.machine.native.jit import Jit
from analyzer.machine.native.overwritten import unread
from analyzer.machine.native.registers import RegisterFile
from analyzer.machine.native.tables import Batch, Kind, Span, Wave, table
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Memory
from analyzer.support.collector import collector_paused
from analyzer.terms.operators import FlattenError
from analyzer.terms.term import Op

_MOST_AT_ONCE = 256  # Instructions that are compiled together.
_MOST_FUSED_TERMS = 256
_RARE_VALUE = "a rare value, such as a NaN"


@dataclass
class Entry:
    """One instruction, or several that are fused. Its `address` is 0 if native code has nothing to do.

    `lack` says why NumPy must run it.
    """

    kind: int = Kind.PYTHON
    lack: str = ""
    lowered: plans.Lowered | None = None
    use: plans.Use | None = None
    address: int = 0
    operands: Array[c_uint64] = field(default_factory=c_uint64 * 0)
    cost: int = 1


class NativeProgram:
    """No batch may be larger than the one that `memory` has now. `lacks` has what NumPy ran, by index."""

    def __init__(self, jit: Jit, program: Program, memory: Memory) -> None:
        self.jit, self.program, self.memory = jit, program, memory
        count, size = len(memory.barriers.ended), memory.barriers.size
        self.registers = RegisterFile(count, size, program.module.wave)
        self.batch, self.waves, self.spans = table(1)[0], table(count), table(len(memory.regions) or 1)
        self._is_indexing = cache(program.is_indexing)
        self.lacks: dict[int, str] = {}
        self._entries: dict[tuple[int, int], Entry] = {}
        for span, region in zip(self.spans, memory.regions, strict=False):
            span[Span.START], span[Span.SIZE] = np.uint64(region.address).view(np.int64), len(region.data)
            span[Span.DATA], span[Span.IS_WRITABLE] = region.data.ctypes.data, region.writable
        for column, value in {
            Batch.WAVES: self.waves.ctypes.data,
            Batch.REGIONS: self.spans.ctypes.data,
            Batch.REGION_COUNT: len(memory.regions),
            Batch.LDS_BYTES: memory.lds_bytes,
            Batch.LDS_IGNORED_FROM: memory.lds_ignored_from,
            Batch.SCRATCH_BYTES: memory.scratch_bytes,
            Batch.SCRATCH_STRIDE: memory.local["SCRATCH"].stride,
            Batch.GROUP_SIZE: size,
        }.items():
            self.batch[column] = value

    def start(self, cohort: Cohort) -> list[Value]:
        """Of the batch that `memory` has been made ready for. Gives the registers that must be zeroed."""
        lds, scratch = self.memory.local["LDS"], self.memory.local["SCRATCH"]
        numbers = np.arange(len(self.waves))
        self.waves[:, Wave.LDS] = lds.data.ctypes.data + numbers // self.memory.barriers.size * lds.stride
        self.waves[:, Wave.SCRATCH] = scratch.data.ctypes.data + numbers * cohort.lanes * scratch.stride
        self.spans[:, [Span.WAS_READ, Span.WAS_WRITTEN]] = 0
        return self.registers.start(cohort)

    def note_writes(self) -> None:
        for span, region in zip(self.spans, self.memory.regions, strict=False):
            region.is_written |= bool(span[Span.WAS_WRITTEN])

    def hand_over(self, index: int, setting: int, waves: Value) -> Outcome | None:
        """Run one instruction with NumPy."""
        step = self.program.steps[setting].get(index) or self.program.build(index, setting)
        outcome = step(cohort := self.registers.cohort(waves), self.memory)
        self.registers.take_back(cohort)
        entry = self._entries[index, setting]
        if entry.lack or entry.kind == Kind.PLAIN:
            self.lacks[index] = entry.lack or _RARE_VALUE
        return outcome

    def settings(self, waves: Value) -> Value:
        return self.program.setting(self.registers.cohort(waves))

    def entry(self, index: int, setting: int, wave: int) -> Entry:
        """`wave` is about to run it."""
        if (index, setting) not in self._entries:
            self.prepare(index, setting, wave)
        return self._entries[index, setting]

    @collector_paused()
    def prepare(self, first: int, setting: int, wave: int) -> dict[int, Entry]:
        """Compile from an instruction up to the next branch, or as far as is not done yet."""
        found: dict[int, Entry] = {}
        for index in range(first, min(self.program.code_ends[first], first + _MOST_AT_ONCE)):
            known = self._entries.get((index, setting))
            if not (entry := known or self._planned(index, setting, wave if index == first else None)):
                break
            found[index] = entry
            if entry.kind in (Kind.BRANCH, Kind.END) or not (entry.lowered and entry.lowered.kind):
                break
        self._link(
            self.jit, [entry for index, entry in found.items() if (index, setting) not in self._entries]
        )
        self._entries.update({(index, setting): entry for index, entry in found.items()})
        return found

    def tune(self, jit: Jit, setting: int, indices: range) -> dict[int, tuple[int, Entry]]:
        """Faster functions for a row of instructions, each by its first and with how many it does."""
        found, index = {}, indices.start
        while index < indices.stop:
            uses = self._fusing(setting, range(index, indices.stop))
            if len(uses) > 1:
                found[index] = len(uses), self._fused(setting, uses)
            elif (entry := self._entries[index, setting]).address and jit is not self.jit:
                found[index] = 1, replace(entry)
            index += len(uses) or 1
        self._link(jit, [entry for _, entry in found.values()])
        return {index: each for index, each in found.items() if each[1].kind}

    def _fusing(self, setting: int, indices: range) -> tuple[plans.Use, ...]:
        uses: list[plans.Use] = []
        size, has_new_exec = 0, False
        for index in indices:
            entry = self._entries[index, setting]
            if not (entry.kind and entry.use and entry.lowered and entry.lowered.can_fuse):
                break
            size += sum(term.varying and bool(term.args) for term in entry.use.task.terms)
            is_vector = entry.use.task.accesses.is_vector or any(
                each.varying for each in entry.use.task.terms
            )
            if size > _MOST_FUSED_TERMS or (has_new_exec and is_vector):
                break
            has_new_exec |= entry.use.writes_exec
            if entry.kind == Kind.BRANCH:
                # A function that branches cannot decline.
                risks = [
                    term for use in uses for term in use.task.terms if term.op in (Op.LOAD, Op.FLOAT, Op.CALL)
                ]
                return tuple(uses if risks else [*uses, entry.use])
            uses.append(entry.use)
        return tuple(uses)

    def _fused(self, setting: int, uses: tuple[plans.Use, ...]) -> Entry:
        def use_at(index: int) -> plans.Use | None:
            entry = self._entries.get((index, setting)) or self._planned(index, setting, None)
            return entry.use if entry else None

        task = plans.fused(uses, unread(uses, use_at, self.program.index_of))
        return Entry(uses[-1].kind, use=plans.Use(task, uses[-1].kind, (), (0, 0)))

    def _planned(self, index: int, setting: int, wave: int | None) -> Entry | None:
        """None if that depends on the registers of a wave which is there."""
        program, instruction = self.program, self.program.instructions[index]
        semantics, mode, is_private = program.semantics, setting % 2**32, None
        if self._is_indexing(mode):
            return Entry(lack="registers that MODE and M0 renumber")
        try:
            if instruction.operation is None or instruction.operation.modifiers.get("gds"):
                raise FlattenError("")
            if (operation := issued(semantics, instruction.operation, mode, 0)) is None:
                return Entry(Kind.PLAIN)
            descriptor = operation.operands.get("rsrc")
            if descriptor and (private := with_flavour(operation, "private", semantics.catalog)):
                if wave is None or not isinstance(descriptor, Register):
                    return None if wave is None else Entry(lack="a descriptor that is in no registers")
                low, high = (int(self.registers[name][wave, 0]) for name in word_names(descriptor)[:2])
                is_private = (high & 0xFFFF) << 32 | low == PRIVATE_BUFFER
                operation = (
                    private if is_private else with_flavour(operation, "", semantics.catalog) or operation
                )
            forms, words = forms_of(semantics, operation)
            lowered = plans.lowered(semantics, forms, mode, program.fast_matrices, is_private)
        except (FlattenError, NoSemanticsError, InputError):
            # The interpreter says why, if a wave gets there.
            return Entry(lack="what cannot be run")
        if lowered.kind == Kind.PYTHON:
            events = [event.name.replace("_", " ") for event in lowered.task.plan.events]
            return Entry(lack=f"this {events[0]}" if events else "a change of MODE", lowered=lowered)
        names = tuple([name for names in words.values() for name in names])
        addresses = instruction.address, instruction.address + instruction.size
        return Entry(lowered.kind, "", lowered, plans.Use(lowered.task, lowered.kind, names, addresses))

    def _link(self, jit: Jit, entries: list[Entry]) -> None:
        wanted = []
        for entry in entries:
            if (use := entry.use) and not use.task.is_idle:
                try:
                    function = function_for(jit, use.task)
                    entry.operands, entry.cost = self._operands(function, use), function.cost
                    wanted.append((entry, function.code))
                except Uncovered as lack:
                    entry.kind, entry.lack = Kind.PYTHON, str(lack)
        try:
            for (entry, _), address in zip(wanted, jit.compile([code for _, code in wanted]), strict=True):
                entry.address = address
        except Uncovered as lack:
            for entry, _ in wanted:
                entry.kind, entry.lack = Kind.PYTHON, str(lack)

    def _operands(self, function: Function, use: plans.Use) -> Array[c_uint64]:
        numbers = []
        for each in function.operands:
            if isinstance(each, int):
                numbers.append(each)
            elif isinstance(meaning := use.meaning(each), int):
                numbers.append(meaning)
            else:
                numbers.append(self.registers.address(meaning, each.varying))
        return (c_uint64 * len(numbers))(*numbers)
