"""Tries each instruction against an expression, with its inputs in each order."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from analyzer.asm.reader import read_assembly
from analyzer.errors import InputError
from analyzer.expr.nodes import Expr
from analyzer.expr.numbers import encode, lane_bits
from analyzer.expr.printer import input_name
from analyzer.isa.behaviours.cases import fullest
from analyzer.isa.instruction_set import Isa
from analyzer.isa.opcodes.variants import Variant
from analyzer.prove.agreement import FEW, MANY, Binding, Name, Wanted, fits
from analyzer.prove.computation import Computation, Slot, sample_text
from analyzer.prove.solver import Deadline, Verdict

_MAX_CONSTANTS = 6
# With these as its sources, a function of three bits gives its own truth table.
_TRUTH_COLUMNS = (0xF0, 0xCC, 0xAA)
_TRUTH_TABLE = "bitop3"


class Search:
    """A direct match is in the main result, with each input once and only the expression's constants."""

    def __init__(self, isa: Isa, expression: Expr, seconds: float | None) -> None:
        """With no `seconds` for each proof, matches are only tested."""
        self._isa, self._wanted, self._seconds = isa, Wanted(expression), seconds
        self._constants = dict(itertools.islice(self._spelt_constants().items(), _MAX_CONSTANTS))
        if not self._wanted.inputs:
            raise InputError("the expression is a constant; give it a name to compute with, such as a")
        negations = (part.operands[0] for part in self._wanted.parts if part.kind == "Negate")
        self._negated = {Name(name, True) for name in map(input_name, negations) if name}
        self._code = cache(self._read)
        self._choices = cache(self._all_choices)

    def matches(self, everything: bool) -> list[dict[str, Any]]:
        """Each unit's direct matches, and the others too if there are none or `everything` is wanted."""
        database, found = self._isa.database, {}
        for unit in sorted({str(unit) for _, unit in database.rows("unit")}):
            names = [
                str(name)
                for (name,) in database.rows("is_plain_computation")
                if (name, unit) in database.rows("unit")
            ]
            variants = [fullest(each) for each in map(self._isa.facts.exporter.variants, names) if each]
            direct = {each: match for each in variants if (match := self.match(each, True))}
            for variant in variants if everything or not direct else direct:
                if match := direct.get(variant) or self.match(variant, False):
                    found[variant.mnemonic] = match
        return [found[name] for name in sorted(found)]

    def _spelt_constants(self) -> dict[int, str]:
        """Bits, with their text. A power of two also stands for a shift, and a mask for its width."""
        constants = {}
        for part in self._wanted.parts:
            if part.kind != "Literal":
                constants.update(
                    {
                        each: str(each)
                        for each in part.attributes.values()
                        if type(each) is int and part.operands
                    }
                )
            elif isinstance(value := part.attributes["value"], float):
                constants[encode(value, part.data_type)] = str(value)
            elif isinstance(value, int):
                numbers = [int(value)]
                numbers += [value.bit_length() - 1] * (value > 1 and value.bit_count() == 1)
                numbers += [value.bit_length()] * (value > 1 and (value + 1).bit_count() == 1)
                constants.update({each: hex(each) if each > 0xFFFF else str(each) for each in numbers})
        return constants

    def _read(self, text: str, wave: int) -> Computation:
        target = self._isa.target
        module = read_assembly(text, "<find>", target.id, knowledge=self._isa.knowledge, wave=wave)
        return Computation(module, self._isa.semantics)

    def match(self, variant: Variant, is_direct: bool) -> dict[str, Any] | None:
        wanted = self._wanted
        written = sum(each.direction == "in" for each in variant.operands)
        if is_direct and written > len(wanted.inputs) + len(self._constants):
            return None
        modifiers = "" if is_direct else self._modifiers(variant)
        if (text := sample_text(variant, modifiers=modifiers)) is None or not self._may_give(variant):
            return None
        code = self._code(text, variant.wave)
        for result in () if code.composition.doubt else code.results[: 1 if is_direct else None]:
            if not fits(wanted.type, result):
                continue
            slots = code.sources(result, wanted.bits)
            shapes = tuple(
                (slot._replace(role="", register=""), _can_negate(variant, slot)) for slot in slots
            )
            choices = self._choices(shapes, is_direct)[: 1 if modifiers else None]
            bindings: list[Binding] = [dict(zip(slots, each, strict=True)) for each in choices]
            for count in (FEW, MANY):
                if bindings:
                    agrees = wanted.agreeing(code, result, bindings, count).all(axis=1)
                    bindings = list(itertools.compress(bindings, agrees))
            for binding in bindings:
                if (verdict := self._verdict(variant, modifiers, result, binding)).proved is not False:
                    return self._row(variant, code, modifiers, result, binding, verdict)
        return None

    def _may_give(self, variant: Variant) -> bool:
        """Only to spare work: whether the operands are of the sizes that the expression needs."""
        slots = {
            each: Slot("", "", ("",) * each.registers, each.format == "mask") for each in variant.operands
        }
        results = [slot for operand, slot in slots.items() if operand.direction != "in"]
        sources = [slot for operand, slot in slots.items() if operand.direction != "out"]
        # A flag may be SCC or VCC, which no operand shows.
        types = [type for type in self._wanted.inputs.values() if lane_bits(type) > 1]
        has_room = all(sum(fits(type, slot) for slot in sources) >= types.count(type) for type in types)
        return has_room and (self._wanted.bits == 1 or any(fits(self._wanted.type, slot) for slot in results))

    def _modifiers(self, variant: Variant) -> str:
        """The truth table that the expression would have, were it a function of bits."""
        names = list(self._wanted.inputs)
        if _TRUTH_TABLE not in variant.modifiers or len(names) > len(_TRUTH_COLUMNS):
            return ""
        return (
            f"{_TRUTH_TABLE}:{self._wanted.value(dict(zip(names, _TRUTH_COLUMNS, strict=False))) & 0xFF:#x}"
        )

    def _all_choices(
        self, shapes: Sequence[tuple[Slot, bool]], is_direct: bool
    ) -> list[tuple[Name | int, ...]]:
        """What the sources may hold, the plainest first."""
        inputs = self._wanted.inputs

        def options(slot: Slot, can_negate: bool) -> Iterator[Name | int]:
            names = [name for name, type in inputs.items() if fits(type, slot)]
            yield from map(Name, names)
            constants = self._constants if is_direct else dict.fromkeys([*self._constants, 0, 1])
            yield from (each for each in constants if not slot.is_flag or each in (0, 1))
            if can_negate and not is_direct:
                yield from (Name(name, True) for name in names if inputs[name].kind == "float")

        def cost(choice: tuple[Name | int, ...]) -> int:
            negated = [each for each in choice if isinstance(each, Name) and each.is_negated]
            return len(choice) - len(set(choice)) + sum(1 if each in self._negated else 2 for each in negated)

        def order(choice: tuple[Name | int, ...]) -> tuple[int, list[str]]:
            return cost(choice), [each.name if isinstance(each, Name) else "~" for each in choice]

        complete = (
            choice
            for choice in itertools.product(*itertools.starmap(options, shapes))
            if len({each.name for each in choice if isinstance(each, Name)}) == len(inputs)
        )
        return sorted((each for each in complete if not is_direct or not cost(each)), key=order)

    def _verdict(self, variant: Variant, modifiers: str, result: Slot, binding: Binding) -> Verdict:
        if self._seconds is None:
            return Verdict(None)
        negated = frozenset(
            slot.role for slot, held in binding.items() if isinstance(held, Name) and held.is_negated
        )
        code = self._code(sample_text(variant, negated, modifiers), variant.wave)
        return self._wanted.prove(code, result, binding, Deadline(self._seconds))

    def _row(
        self,
        variant: Variant,
        code: Computation,
        modifiers: str,
        result: Slot,
        binding: Binding,
        verdict: Verdict,
    ) -> dict[str, Any]:
        roles = {
            name: [
                slot.role for slot, held in binding.items() if isinstance(held, Name) and held.name == name
            ]
            for name in self._wanted.inputs
        }
        sources = {
            slot.role: str(held) if isinstance(held, Name) else self._constants.get(held, str(held))
            for slot, held in binding.items()
        }
        return {
            "mnemonic": variant.mnemonic,
            "operands": {name: " ".join(each) for name, each in roles.items()},
            "sources": sources,
            "modifiers": modifiers,
            "result": result.role,
            "changes": [each if isinstance(each, str) else each.role for each in code.changes(result)],
            "verdict": "proved" if verdict.proved else "tested",
        }


def _can_negate(variant: Variant, slot: Slot) -> bool:
    operand = variant.operand(slot.role)
    return (
        operand is not None
        and "neg" in operand.modifiers
        and "neg" in variant.modifiers
        and operand.format[0] == "f"
    )
