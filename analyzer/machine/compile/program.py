"""A module's instructions as functions, each compiled when a wave first reaches it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from functools import lru_cache

import numpy as np

from analyzer.asm.model import Instruction, Module, Operation, Register
from analyzer.flow.operations import Form, flatten_form, forms_of
from analyzer.isa.semantics import NoSemanticsError, Semantics
from analyzer.machine.compile.compiler import Outcome, Step, Template, compile_bodies
from analyzer.machine.faults import UnsupportedError
from analyzer.machine.helpers import FloatMode
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import VECTOR_REGISTERS, Cohort
from analyzer.machine.runtime.memory import Memory
from analyzer.terms.operators import FlattenError
from analyzer.terms.term import Op

# Two bits of CDNA's MODE change how instructions are issued.
# Source: the CDNA manuals, "VGPR Indexing" and s_setvskip.
_INDEXES_REGISTERS = 1 << 27
_SKIPS_VECTORS = 1 << 28
_INDEX_FIELDS = 0xF0FF  # Of M0: the index, and from bit 12 the operands that it applies to.
_INDEXED_ROLES = ("src0", "src1", "src2", "dst")


class Program:
    """A *setting* is the state that decides what an instruction compiles to: MODE, and any index above it."""

    def __init__(self, module: Module, semantics: Semantics) -> None:
        self.module, self.semantics = module, semantics
        self.instructions = module.instructions
        self.index_of = {instruction.address: index for index, instruction in enumerate(self.instructions)}
        self.steps: dict[int, dict[int, Step]] = defaultdict(dict)  # By setting, then index.
        self._issue_bits = _INDEXES_REGISTERS | _SKIPS_VECTORS if module.target.family == "cdna" else 0

    def setting(self, cohort: Cohort) -> Value:
        mode = cohort.registers["mode"]
        is_indexing = mode & np.uint32(self._issue_bits & _INDEXES_REGISTERS) != 0
        if not is_indexing.any():
            return mode
        fields = (cohort.registers["m0"] & np.uint32(_INDEX_FIELDS)) * is_indexing
        return fields.astype(np.uint64) << np.uint64(32) | mode

    def build(self, index: int, setting: int) -> Step:
        instruction = self.instructions[index]
        try:
            step = self.steps[setting][index] = self._compile(instruction, setting)
        except (FlattenError, NoSemanticsError) as error:
            raise UnsupportedError(
                f"{instruction.mnemonic} cannot be run: {error}", instruction.location
            ) from None
        return step

    def _compile(self, instruction: Instruction, setting: int) -> Step:
        if (operation := instruction.operation) is None:
            raise FlattenError("the line could not be read")
        issue, is_vector = setting & self._issue_bits, self.semantics.bound(operation.variant).is_vector
        if issue & _SKIPS_VECTORS and is_vector:
            return lambda _cohort, _memory: None
        if issue & _INDEXES_REGISTERS and operation.variant.encoding.startswith("vop"):
            operation = _indexed(operation, setting >> 32)
        forms, words = forms_of(self.semantics, operation)
        template = _template(self.semantics, forms, FloatMode.of(setting & 0xFFFF_FFFF))
        addresses = map(np.uint64, (instruction.address, instruction.address + instruction.size))
        step = template(*addresses, *[name for names in words.values() for name in names])
        return _renewing_setting(step) if issue & _INDEXES_REGISTERS and not is_vector else step


def _indexed(operation: Operation, m0: int) -> Operation:
    operands = dict(operation.operands)
    for bit, role in enumerate(_INDEXED_ROLES, 12):
        register = operands.get(role)
        if m0 >> bit & 1 and isinstance(register, Register) and register.file in ("v", "a"):
            first = register.first + (m0 & 0xFF)
            if first + register.size > VECTOR_REGISTERS:
                raise FlattenError(f"the index {m0 & 0xFF} takes {register} past the last register")
            operands[role] = register._replace(first=first)
    return replace(operation, operands=operands)


def _renewing_setting(step: Step) -> Step:
    """While registers are indexed, any scalar instruction may have changed the index."""

    def renewing(cohort: Cohort, memory: Memory) -> Outcome:
        return (step(cohort, memory) or Outcome(None, True, ()))._replace(sets_mode=True)

    return renewing


@lru_cache(maxsize=16384)
def _template(semantics: Semantics, forms: tuple[Form, ...], mode: FloatMode) -> Template:
    terms = [term for form in forms for _, term in form.operands]
    slots = {term.value: term.bits // 32 for term in terms if term.op is Op.OPERAND}
    variant, bodies = forms[0].variant, [flatten_form(semantics, form) for form in forms]
    return compile_bodies(bodies, slots, variant.wave, semantics.bound(variant).is_vector, mode)
