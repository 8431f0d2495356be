"""A module's instructions as functions, each compiled when a wave first reaches it."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from analyzer.asm.model import Constant, Instruction, Label, Module, Operation, Register, RegisterList
from analyzer.isa.semantics import NoSemanticsError, Semantics
from analyzer.isa.variants import Operand, Variant
from analyzer.machine.compiler import Step, Template, compile_bodies
from analyzer.machine.faults import Fault, UnsupportedError
from analyzer.machine.helpers import FloatMode
from analyzer.machine.memory import APERTURE_BYTES, PRIVATE_BASE, SHARED_BASE
from analyzer.sema import terms as t
from analyzer.sema.flatten import Effect, Flat, Store, Write, flatten
from analyzer.sema.term_operators import FlattenError
from analyzer.sema.terms import Op, Term

_NUMBERED_FILES = ("v", "a", "s", "ttmp")
_FIXED_VALUES = {
    "null": 0,
    "pops_exiting_wave_id": 0,
    "shared_base": SHARED_BASE,
    "shared_limit": SHARED_BASE + APERTURE_BYTES - 1,
    "private_base": PRIVATE_BASE,
    "private_limit": PRIVATE_BASE + APERTURE_BYTES - 1,
}


class _Form(NamedTuple):
    """All that decides an operation's code. Operations that differ only in their registers share one."""

    variant: Variant
    operands: tuple[tuple[str, Term], ...]
    modifiers: tuple[tuple[str, int], ...]
    numbers: tuple[tuple[str, int], ...]


class Program:
    def __init__(self, module: Module, semantics: Semantics) -> None:
        self.module, self.semantics = module, semantics
        self.instructions = module.instructions
        self.index_of = {instruction.address: index for index, instruction in enumerate(self.instructions)}
        self._steps: dict[int, list[Step | None]] = {}

    def steps(self, mode: int) -> list[Step | None]:
        """The functions made so far for waves with this MODE register."""
        if mode not in self._steps:
            self._steps[mode] = [None] * len(self.instructions)
        return self._steps[mode]

    def build(self, index: int, mode: int) -> Step:
        instruction = self.instructions[index]
        try:
            step = self._compile(instruction, mode)
        except (FlattenError, NoSemanticsError, Fault) as error:
            raise UnsupportedError(
                f"{instruction.mnemonic} cannot be run: {error}", instruction.location
            ) from None
        self.steps(mode)[index] = step
        return step

    def _compile(self, instruction: Instruction, mode: int) -> Step:
        if instruction.operation is None:
            raise Fault("the line could not be read")
        names: list[str] = []
        halves = filter(None, (instruction.operation, instruction.operation.partner))
        forms = tuple([self._form(operation, "'" * half, names) for half, operation in enumerate(halves)])
        return _template(self.semantics, forms, FloatMode.of(mode))(np.uint64(instruction.address), *names)

    def _form(self, operation: Operation, suffix: str, names: list[str]) -> _Form:
        variant, operands, numbers = operation.variant, [], []
        for operand in variant.operands:
            value = operation.operands[operand.name]
            if isinstance(value, Label):
                term = t.constant(value.words, 32)
            elif isinstance(value, Constant):
                term = _constant(value, operand)
            elif isinstance(value, RegisterList):
                raise Fault("the interpreter does not model images")
            elif not (term := _fixed(value, variant.wave)):  # type: ignore[assignment]
                term = t.operand(operand.name + suffix, 32 * value.size, value.file in ("v", "a"))
                names += word_names(value)
                numbers.append((operand.name, value.first))
            operands.append((operand.name, term))
        is_numbered = _uses_register_numbers(self.semantics, variant)
        return _Form(
            variant, tuple(operands), tuple(operation.modifiers.items()), tuple(numbers) * is_numbered
        )


def word_names(register: Register) -> list[str]:
    numbers = range(register.first, register.first + register.size)
    if register.file in _NUMBERED_FILES:
        return [f"{register.file}{number}" for number in numbers]
    if register.file == "lds_direct":
        raise Fault("the interpreter does not model lds_direct")
    return [str(Register(register.file, number)) for number in numbers]


def _fixed(register: Register, wave: int) -> Term | None:
    """The value of a source that is not storage."""
    if register.file in _FIXED_VALUES:
        return t.constant(_FIXED_VALUES[register.file], 64)
    if register.file in ("vccz", "execz"):
        return t.equals(t.extract(t.state(register.file[:-1].upper(), 64), 0, wave), 0)
    return t.state("SCC", 1) if register.file == "scc" else None


def _constant(constant: Constant, operand: Operand) -> Term:
    if operand.registers <= 2:
        return t.constant(constant.value, 32 * operand.registers)
    bits = 64 if operand.format.endswith("f64") or constant.value >> 32 else 32
    return t.concat([t.constant(constant.value, bits)] * (32 * operand.registers // bits))


@lru_cache(maxsize=4096)
def _uses_register_numbers(semantics: Semantics, variant: Variant) -> bool:
    return any(node.value == "register_number" for node in semantics.bound(variant).body.walk())


@lru_cache(maxsize=16384)
def _template(semantics: Semantics, forms: tuple[_Form, ...], mode: FloatMode) -> Template:
    slots = {
        term.value: term.bits // 32 for form in forms for _, term in form.operands if term.op is Op.OPERAND
    }
    variant = forms[0].variant
    bodies = [_flatten(semantics, form) for form in forms]
    return compile_bodies(bodies, slots, variant.wave, semantics.bound(variant).is_vector, mode)


def _flatten(semantics: Semantics, form: _Form) -> Flat:
    bound = semantics.bound(form.variant)
    flat = flatten(
        bound.body,
        is_vector=bound.is_vector,
        wave=form.variant.wave,
        state=semantics.vocabulary.state,
        operands=dict(form.operands),
        fields=dict(form.modifiers),
    )
    if not form.numbers:
        return flat
    numbers = {
        Term(Op.NUMBER, t.unsigned(32), (), role): t.constant(number, 32) for role, number in form.numbers
    }

    def known(term: Term) -> Term:
        return t.substitute(term, numbers)

    return Flat(
        tuple([Write(place, known(value), guard) for place, value, guard in flat.writes]),
        tuple([Store(store.space, *map(known, store[1:])) for store in flat.stores]),
        tuple(
            [
                Effect(name, tuple(map(known, arguments)), known(guard))
                for name, arguments, guard in flat.effects
            ]
        ),
    )
