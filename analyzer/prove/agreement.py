"""Whether a result of some code is the value of an expression: first on samples, and then by Z3."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from analyzer.errors import InputError, LimitError
from analyzer.expr.datatypes import DataType
from analyzer.expr.evaluation import evaluate_bits
from analyzer.expr.lowering import differ, from_bits, lowered_tree
from analyzer.expr.nodes import Expr, postorder
from analyzer.expr.numbers import decode, encode, float_format, lane_bits
from analyzer.expr.printer import input_name
from analyzer.machine.runtime.arrays import Value
from analyzer.prove.composition import initial, initial_bits
from analyzer.prove.computation import Computation, Slot
from analyzer.prove.expressions import inputs_of, plain_values
from analyzer.prove.solver import Deadline, Undecided, Verdict, find_model
from analyzer.terms import term as t
from analyzer.terms.term import Term

MAX_NODES = 1000
FEW, MANY = 32, 512  # Samples, to sift and to confirm.


class Name(NamedTuple):
    name: str
    is_negated: bool = False

    def __str__(self) -> str:
        return "-" * self.is_negated + self.name


# What each source holds: an input of the expression, or some bits. One that is left out may hold anything.
Binding = Mapping[Slot, Name | int]


def fits(type: DataType, slot: Slot) -> bool:
    """A narrow value lies in the low bits, and those above it may be anything."""
    return (
        slot.is_flag
        if lane_bits(type) == 1
        else not slot.is_flag and len(slot.words) == (type.bits + 31) // 32
    )


class Wanted:
    """An expression, with samples of its inputs and its value on each."""

    def __init__(self, expression: Expr) -> None:
        self.expression, self.type = expression, expression.data_type
        self.bits = lane_bits(self.type)
        self.parts = list(postorder(expression))
        if len(self.parts) > MAX_NODES:
            raise LimitError(
                f"an expression that is compared with instructions has at most {MAX_NODES:,} nodes"
            )
        self.inputs = dict(sorted(inputs_of(self.parts).items()))
        for part in self.parts:
            is_input = input_name(part) is not None
            if (is_input or part is expression) and (
                part.data_type.bits > 64 or part.result_type.value_count > 1
            ):
                name = input_name(part) or "the expression"
                raise InputError(
                    f"{name} must be one value of at most 64 bits; give it a type, as in v[2:3]:u64"
                )
        self.literals = [part for part in self.parts if part.kind == "Literal"]
        self._samples = self._draw()
        self._value_at = cache(
            lambda number: self.value({n: int(each[number]) for n, each in self._samples.items()})
        )
        self._value_at(0)  # Refuses an expression with no meaning.

    def value(self, inputs: Mapping[str, int]) -> int:
        return evaluate_bits(
            self.expression,
            {name: inputs[name] & t.ones(lane_bits(type)) for name, type in self.inputs.items()},
        )

    def agreeing(self, code: Computation, result: Slot, bindings: Sequence[Binding], count: int) -> Value:
        """For each binding and each of the first samples, whether the result is right.

        A negated name is given with its sign changed, so `code` must not negate it again.
        """
        slots = dict.fromkeys(
            [*code.sources(result, self.bits), *(slot for each in bindings for slot in each)]
        )
        held = cache(lambda slot, given: self._held(slot, given)[:count])
        inputs = {slot: np.concatenate([held(slot, each.get(slot)) for each in bindings]) for slot in slots}
        found = code.run(result, inputs, count * len(bindings)).reshape(-1, count)
        wanted = np.array([self._value_at(number) for number in range(count)], np.uint64)
        return np.asarray(self._plain(found) == self._plain(wanted))

    def refutation(self, code: Computation, result: Slot, binding: Binding) -> Verdict | None:
        """The first sample on which the result is wrong."""
        for number in np.flatnonzero(~self.agreeing(code, result, [binding], MANY)[0])[:1]:
            slots = dict.fromkeys([*code.sources(result, self.bits), *binding])
            state = {slot: int(self._held(slot, binding.get(slot))[number]) for slot in slots}
            return self._replay(
                code, result, state, {n: int(each[number]) for n, each in self._samples.items()}, binding
            )
        return None

    def prove(self, code: Computation, result: Slot, binding: Binding, deadline: Deadline) -> Verdict:
        """No name is negated here; `code` does that."""
        from analyzer.prove.formulas import Formulas, holds_roughly

        names = {name: t.state(f"input {name}", lane_bits(type)) for name, type in self.inputs.items()}
        firsts: dict[str, Slot] = {}
        given: dict[Term, Term] = {}
        for slot, held in binding.items():
            if isinstance(held, Name):
                first = firsts.setdefault(held.name, slot)
                names[held.name] = t.extract(first.term(map(initial, first.words)), 0, names[held.name].bits)
                words = [initial_bits(word) for word in first.words]
            else:
                bits = -held if slot.is_mask else held
                words = [
                    t.constant(bits >> 32 * n, initial_bits(word).bits) for n, word in enumerate(slot.words)
                ]
            given.update(zip(map(initial_bits, slot.words), words, strict=True))
        theirs = lowered_tree(self.expression, lambda name, type: from_bits(names[name], type))
        ours = from_bits(t.substitute(code.term(result, self.bits), given), self.type)
        if ours is theirs:
            return Verdict(True)
        test = t.both(code.active(result), differ(self.expression, self.expression, [ours, theirs]))
        uses_floats = code.composition.uses_floats
        if uses_floats and holds_roughly(
            lambda rough: rough.holds_with_plain_nans(test), code.wave, deadline
        ):
            return Verdict(True)
        try:
            formulas = Formulas(code.wave, deadline)
            if (value_of := find_model(formulas.holds_with_plain_nans(test), deadline)) is None:
                return Verdict(True)

            def value(term: Term) -> int:
                return value_of(formulas.at(t.substitute(term, given), formulas.lane))

            slots = dict.fromkeys([*code.sources(result, self.bits), *binding])
            state = {slot: value(slot.term(map(initial, slot.words))) for slot in slots}
            inputs = {name: value(term) for name, term in names.items()}
        except Undecided as undecided:
            return Verdict(None, reason=str(undecided))
        cause = f"; it has no exact model of {', '.join(sorted(formulas.guessed))}" * bool(formulas.guessed)
        unconfirmed = f"Z3 found a possible difference, which the interpreter does not confirm{cause}"
        return self._replay(code, result, state, inputs, binding) or Verdict(None, reason=unconfirmed)

    def _replay(
        self,
        code: Computation,
        result: Slot,
        state: Mapping[Slot, int],
        inputs: Mapping[str, int],
        binding: Binding,
    ) -> Verdict | None:
        found = code.run(result, {slot: np.array([bits], np.uint64) for slot, bits in state.items()}, 1)
        ours, theirs = (
            int(each) for each in self._plain(np.array([found[0], self.value(inputs)], np.uint64))
        )
        if ours == theirs:
            return None
        example = {
            name: decode(inputs[name] & t.ones(lane_bits(type)), type) for name, type in self.inputs.items()
        }
        for slot, bits in state.items():
            held, size = binding.get(slot), 1 if slot.is_flag else 32 * len(slot.words)
            if not isinstance(held, Name) or lane_bits(self.inputs[held.name]) < size:
                example[f"all of {slot.register}" if slot.register in example else slot.register] = (
                    bits & t.ones(size)
                )
        return Verdict(False, example, (decode(ours, self.type), decode(theirs, self.type)))

    def _plain(self, values: Value) -> Value:
        """Without the bits above the type's, and with all NaNs alike."""
        values = values & np.uint64(t.ones(self.bits))
        if self.type.kind != "float":
            return values
        format = float_format(self.type)
        return np.where(
            values & np.uint64(t.ones(self.bits - 1)) > format.infinity, np.uint64(format.nan), values
        )

    def _held(self, slot: Slot, given: Name | int | None) -> Value:
        if isinstance(given, Name):
            return self._samples[given.name] ^ np.uint64(given.is_negated << self.inputs[given.name].bits - 1)
        if given is None:
            return np.random.default_rng(list(slot.register.encode())).integers(
                2**64, size=MANY, dtype=np.uint64
            )
        return np.full(MANY, given & t.ones(64), np.uint64)

    def _draw(self) -> dict[str, Value]:
        """Plain values first, which are easy to read; then random ones and ties too, with junk above."""
        chooser = random.Random(0)
        numbers = [part.attributes["value"] for part in self.literals]
        samples: dict[str, list[int]] = {name: [] for name in self.inputs}
        for number in range(MANY):
            last = 0
            for name, type in self.inputs.items():
                bits = lane_bits(type)
                near = [
                    encode(each, type) + step
                    for each in numbers
                    if isinstance(each, int)
                    for step in (-1, 0, 1)
                ]
                plain = plain_values(type)
                pools = [plain[: 3 + number], [chooser.getrandbits(64)], near or plain, [last]]
                pool = pools[0] if number < 8 else chooser.choices(pools, (3, 4, 1, 1))[0]
                last = chooser.choice(pool) & t.ones(bits)
                samples[name].append((last | chooser.getrandbits(64) * (number >= 8) << bits) & t.ones(64))
        return {name: np.array(each, np.uint64) for name, each in samples.items()}
