"""A launch's instructions as native functions, with the memory and registers that those work on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from analyzer.asm.abi.address_space import PRIVATE_BUFFER
from analyzer.asm.abi.private_buffer import with_flavour
from analyzer.asm.issue import issued
from analyzer.asm.model import Register
from analyzer.errors import InputError
from analyzer.flow.operations import Form, forms_of, word_names
from analyzer.isa.semantics import NoSemanticsError, Semantics
from analyzer.machine.compile.compiler import Outcome
from analyzer.machine.compile.program import Program
from analyzer.machine.helpers import FloatMode
from analyzer.machine.native import plans
from analyzer.machine.native.functions import Function, Task, function_for
from analyzer.machine.native.ir import Uncovered
from analyzer.machine.native.jit import Jit
from analyzer.machine.native.registers import RegisterFile
from analyzer.machine.native.tables import Batch, Kind, Span, Wave, table
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Memory
from analyzer.terms import term as t
from analyzer.terms.operators import FlattenError
from analyzer.terms.term import Op, Term

_MOST_AT_ONCE = 256  # Instructions that are compiled together.
_MOST_FUSED_TERMS = 64
_RARE_VALUE = "a rare value, such as a NaN"


@dataclass
class Entry:
    """One instruction, or several that are fused. Its `address` is 0 if there is nothing for native code to do.

    `lack` says why NumPy must run it. `leaves` has the register or number behind each leaf that stands for one.
    """

    kind: int = Kind.PYTHON
    lack: str = ""
    lowered: plans.Lowered | None = None
    function: Function | None = None
    leaves: dict[Term, Term] = field(default_factory=dict)
    address: int = 0
    operands: Value = None


class NativeProgram:
    """No batch may have more waves than the one that `memory` has now. `lacks` has what NumPy ran, by index."""

    def __init__(self, jit: Jit, program: Program, memory: Memory) -> None:
        self.jit, self.program, self.memory = jit, program, memory
        count, size = len(memory.barriers.ended), memory.barriers.size
        self.registers = RegisterFile(count, size, program.module.wave)
        self.batch, self.waves, self.spans = table(1)[0], table(count), table(len(memory.regions) or 1)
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

    def start(self, cohort: Cohort) -> None:
        """Of the batch that `memory` has been made ready for."""
        lds, scratch = self.memory.local["LDS"], self.memory.local["SCRATCH"]
        numbers = np.arange(len(self.waves))
        self.waves[:, Wave.LDS] = lds.data.ctypes.data + numbers // self.memory.barriers.size * lds.stride
        self.waves[:, Wave.SCRATCH] = scratch.data.ctypes.data + numbers * cohort.lanes * scratch.stride
        self.spans[:, [Span.WAS_READ, Span.WAS_WRITTEN]] = 0
        self.registers.start(cohort)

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
        self._link([entry for entry in found.values() if not entry.address])
        self._entries.update({(index, setting): entry for index, entry in found.items()})
        return found

    def fuse(self, first: int, setting: int, stop: int) -> tuple[int, Entry | None]:
        """How many instructions from this one on, and before `stop`, can be one function; and that."""
        parts: list[tuple[Task, dict[Term, Term]]] = []
        size = 0
        for index in range(first, min(stop, self.program.code_ends[first] - 1)):
            entry = self._entries.get((index, setting))
            if not (entry and entry.kind == Kind.PLAIN and entry.lowered and entry.lowered.can_fuse):
                break
            size += sum(bool(term.args) for term in entry.lowered.task.plan.terms)
            if size > _MOST_FUSED_TERMS:
                break
            parts.append((entry.lowered.task, entry.leaves))
        if len(parts) < 2:
            return 1, None
        try:
            entry = Entry(Kind.PLAIN, function=function_for(self.jit, plans.fused(parts)))
        except Uncovered:
            return len(parts), None
        self._link([entry])
        return len(parts), entry if entry.address else None

    def _planned(self, index: int, setting: int, wave: int | None) -> Entry | None:
        """None if that depends on the registers of a wave which is there."""
        program, instruction = self.program, self.program.instructions[index]
        semantics, mode, is_private = program.semantics, setting % 2**32, None
        if program.is_indexing(mode):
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
                operation = private if is_private else with_flavour(operation, "", semantics.catalog) or operation
            forms, words = forms_of(semantics, operation)
            entry = _template(self.jit, semantics, forms, FloatMode.of(mode, program.fast_matrices), is_private)
        except (FlattenError, NoSemanticsError, InputError):
            # The interpreter says why, if a wave gets there.
            return Entry(lack="what cannot be run")
        names = [name for names in words.values() for name in names]
        leaves = {
            t.state("PC", 64): t.constant(instruction.address, 64),
            t.state("following", 64): t.constant(instruction.address + instruction.size, 64),
        }
        for position, name in enumerate(names):
            is_vector = self.registers[name].shape[1] > 1
            leaves[plans.word(position, is_vector)] = plans.word(name, is_vector)
        return Entry(entry.kind, entry.lack, entry.lowered, entry.function, leaves)

    def _link(self, entries: Iterable[Entry]) -> None:
        wanted = [(entry, entry.function) for entry in entries if entry.function]
        try:
            addresses = self.jit.compile([function.code for _, function in wanted])
            for (entry, function), address in zip(wanted, addresses, strict=True):
                entry.operands, entry.address = self._operands(function.operands, entry.leaves), address
        except Uncovered as lack:
            for entry, _ in wanted:
                entry.kind, entry.lack, entry.function, entry.address = Kind.PYTHON, str(lack), None, 0

    def _operands(self, operands: Sequence[Term | int], leaves: dict[Term, Term]) -> Value:
        def number(term: Term) -> int:
            return int(term.value) if term.op is Op.CONSTANT else self.registers.address(term.value[0], term.varying)

        numbers = [each if isinstance(each, int) else number(leaves.get(each, each)) for each in operands]
        return np.array(numbers, np.uint64)


@lru_cache(maxsize=16384)
def _template(
    jit: Jit, semantics: Semantics, forms: tuple[Form, ...], mode: FloatMode, is_private: bool | None
) -> Entry:
    lowered = plans.lowered(semantics, forms, mode, is_private)
    plan = lowered.task.plan
    if lowered.kind == Kind.PYTHON:
        names = [event.name.replace("_", " ") for event in plan.events]
        return Entry(lack=f"this {names[0]}" if names else "a change of MODE", lowered=lowered)
    try:
        is_idle = not (plan.writes or plan.stores or plan.target)
        return Entry(lowered.kind, "", lowered, None if is_idle else function_for(jit, lowered.task))
    except Uncovered as lack:
        return Entry(lack=str(lack), lowered=lowered)
