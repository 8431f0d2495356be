"""Flattens an instruction as written: its constants and modifiers known, its registers left as symbols."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from analyzer.asm.abi.address_space import APERTURE_BYTES, LANE_SCRATCH_BASE, PRIVATE_BASE, SHARED_BASE
from analyzer.asm.instruction.matching import literal_words
from analyzer.asm.instruction.syntax_tables import syntax_tables
from analyzer.asm.model import Constant, Label, Operation, Register, RegisterList
from analyzer.isa.opcodes.variants import Operand, Variant
from analyzer.isa.semantics import Semantics
from analyzer.terms import term as t
from analyzer.terms.flatten import Effect, Flat, Store, Write, flatten
from analyzer.terms.operators import FlattenError
from analyzer.terms.term import Op, Term
from analyzer.trees.nodes import Kind

_NUMBERED_FILES = ("v", "a", "s", "ttmp")
_FIXED_VALUES = {
    "null": 0,
    "pops_exiting_wave_id": 0,
    "shared_base": SHARED_BASE,
    "shared_limit": SHARED_BASE + APERTURE_BYTES - 1,
    "private_base": PRIVATE_BASE,
    "private_limit": PRIVATE_BASE + APERTURE_BYTES - 1,
    "flat_scratch_base_lo": LANE_SCRATCH_BASE,
    "flat_scratch_base_hi": LANE_SCRATCH_BASE >> 32,
}


class Form(NamedTuple):
    """All that decides an operation's terms. Operations that differ only in their registers share one."""

    variant: Variant
    operands: tuple[tuple[str, Term], ...]
    modifiers: tuple[tuple[str, int], ...]
    numbers: tuple[tuple[str, int], ...]  # Of its registers, where its text uses them.


def flatten_operation(semantics: Semantics, operation: Operation) -> tuple[list[Flat], dict[str, list[str]]]:
    """A body for each half of a dual issue, and the words behind each OPERAND leaf, by the leaf's value."""
    forms, words = forms_of(semantics, operation)
    return [flatten_form(semantics, form) for form in forms], words


def forms_of(semantics: Semantics, operation: Operation) -> tuple[tuple[Form, ...], dict[str, list[str]]]:
    forms, words = [], {}
    for half, part in enumerate(filter(None, (operation, operation.partner))):
        variant, operands, registers = part.variant, [], []
        for operand in variant.operands:
            value, slot = part.operands[operand.name], operand.name + "'" * half
            if isinstance(value, Label):
                term = t.constant(value.words, 32)
            elif isinstance(value, Constant):
                term = _constant(value, operand, "matrix" in helpers_of(semantics, variant))
            elif isinstance(value, RegisterList):
                raise FlattenError("the interpreter does not model images")
            elif fixed := _fixed(value, variant.wave):
                term = fixed
            else:
                term = t.operand(slot, 32 * value.size, value.file in ("v", "a"))
                words[slot] = word_names(value)
                registers.append((operand.name, value))
            operands.append((operand.name, term))
        used = _numbers(semantics, registers) if "register_number" in helpers_of(semantics, variant) else ()
        fields = tuple(part.modifiers.items())
        if "literal_bytes" in helpers_of(semantics, variant):
            fields += (("literal_bytes", 4 * literal_words(part)),)
        forms.append(Form(variant, tuple(operands), fields, used))
    return tuple(forms), words


def word_names(register: Register) -> list[str]:
    numbers = range(register.first, register.first + register.size)
    if register.file in _NUMBERED_FILES:
        return [f"{register.file}{number}" for number in numbers]
    if register.file == "lds_direct":
        raise FlattenError("the interpreter does not model lds_direct")
    return [str(Register(register.file, number)) for number in numbers]


def _fixed(register: Register, wave: int) -> Term | None:
    """The value of a source that is not storage."""
    if register.file in _FIXED_VALUES:
        return t.constant(_FIXED_VALUES[register.file], 64)
    if register.file in ("vccz", "execz"):
        return t.equals(t.extract(t.state(register.file[:-1].upper(), 64), 0, wave), 0)
    return t.state("SCC", 1) if register.file == "scc" else None


def _constant(constant: Constant, operand: Operand, is_matrix: bool) -> Term:
    """A constant stands for every element of a matrix."""
    bits, element = 32 * operand.registers, operand.format[-2:]
    if not (is_matrix and bits > 32 and element.isdigit()):
        return t.constant(constant.value, bits)
    return t.concat([t.constant(constant.value, int(element))] * (bits // int(element)))


def _numbers(semantics: Semantics, registers: list[tuple[str, Register]]) -> tuple[tuple[str, int], ...]:
    known = syntax_tables(semantics.target, semantics.knowledge).numbers
    return tuple((role, known.get(Register(each.file, each.first), each.first)) for role, each in registers)


@lru_cache(maxsize=4096)
def helpers_of(semantics: Semantics, variant: Variant) -> frozenset[str]:
    """The helpers that a variant's tree calls, and their effects."""
    helpers = semantics.vocabulary.helpers
    names = {node.value for node in semantics.bound(variant).body.walk() if node.kind is Kind.CALL}
    return frozenset({*names, *(helpers[name].effect for name in names & helpers.keys())})


def flatten_form(semantics: Semantics, form: Form) -> Flat:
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
    numbers = {Term(Op.NUMBER, t.unsigned(32), (), role): t.constant(n, 32) for role, n in form.numbers}

    def known(term: Term) -> Term:
        return t.substitute(term, numbers)

    return Flat(
        tuple([Write(place, known(value), guard) for place, value, guard in flat.writes]),
        tuple([Store(store.space, *map(known, store[1:])) for store in flat.stores]),
        tuple([Effect(name, tuple(map(known, given)), known(guard)) for name, given, guard in flat.effects]),
    )
