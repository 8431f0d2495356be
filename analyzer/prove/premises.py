"""Assumptions as terms and formulas over the state that two sequences start from."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from functools import cached_property, reduce

import z3

from analyzer.errors import InputError, did_you_mean
from analyzer.expr.datatypes import DataType
from analyzer.expr.lowering import from_bits, lowered_tree
from analyzer.expr.numbers import lane_bits
from analyzer.prove.assumptions import Assumptions
from analyzer.prove.composition import Composition, initial, initial_bits, lane_is_on, register_words
from analyzer.prove.formulas import Formulas
from analyzer.prove.helper_formulas import Model
from analyzer.prove.replay import State
from analyzer.prove.solver import RUN_UNITS, Deadline, Formula, Undecided, find_model
from analyzer.terms import term as t
from analyzer.terms.term import Term


class Premises:
    def __init__(
        self,
        assumptions: Assumptions,
        sides: Sequence[Composition],
        wave: int,
        model: Model,
        deadline: Deadline,
    ) -> None:
        self._sides, self._wave, self._model, self._deadline = sides, wave, model, deadline
        self._no_signed_zeros = assumptions.no_signed_zeros
        self._words = {word for side in sides for word in side.touched} - {"mode"}
        tests = (lowered_tree(each, self._register) for each in assumptions.conditions)
        self._conditions = reduce(t.both, tests, t.TRUE)
        nans = (test for side in sides for test in side.nan_tests if assumptions.no_nans)
        self._test = reduce(t.both, map(t.invert, dict.fromkeys(nans)), self._conditions)

    def hold(self, formulas: Formulas) -> Formula:
        """Freedom from NaNs is stated of one lane, which spares a copy of the code for each."""
        every = [formulas.at(self._conditions, lane) for lane in formulas.lanes]
        return z3.And([each == 1 for each in (*every, formulas.at(self._test, formulas.lane))])

    def refuse_impossible(self) -> None:
        """Anything would follow from assumptions that no active lane can meet."""
        if self._test is t.TRUE:
            return
        formulas = Formulas(self._wave, self._deadline, self._model._replace(is_rough=True))
        active = lane_is_on(initial, self._wave)
        with contextlib.suppress(Undecided):
            claim = z3.And(self.hold(formulas), formulas.at(active, formulas.lane) == 1)
            if find_model(claim, self._deadline, 1 / 4) is None:
                raise InputError("the assumptions hold in no state that has an active lane")

    def admits(self, state: State) -> bool:
        """False also where that cannot be told, as when it depends on memory."""
        if self._test is t.TRUE:
            return True
        formulas, test = self._generic
        for lane in range(self._wave):
            self._deadline.allows(RUN_UNITS // 10)
            given = []
            for word in self._words:
                value = state.get(word, t.ones(32) * word.startswith("exec_"))
                leaf = formulas.at(initial_bits(word), formulas.lane)
                given.append(
                    (leaf, z3.BitVecVal(value if isinstance(value, int) else value[lane], leaf.size()))
                )
            known = z3.substitute(z3.substitute(test, *given), (formulas.lane, formulas.lanes[lane]))
            if not z3.is_true(z3.simplify(known == 1)):
                return False
        return True

    def seen(self, word: str, value_of: Callable[[str], Term]) -> Term:
        """A register as it is compared. Without signed zeros, -0 is +0 if either side leaves a float."""
        value, layouts = value_of(word), {side.floats[word] for side in self._sides if word in side.floats}
        if not self._no_signed_zeros or len(layouts) != 1:
            return value
        bits, count, words = layouts.pop()
        whole = t.concat(map(value_of, words))
        elements = [t.extract(whole, bits * number, bits) for number in range(count)]
        plain = t.concat(
            t.select(t.equals(each, 1 << bits - 1), t.constant(0, bits), each) for each in elements
        )
        return t.extract(t.insert(whole, 0, plain), 32 * words.index(word), 32)

    @cached_property
    def _generic(self) -> tuple[Formulas, Formula]:
        formulas = Formulas(self._wave, self._deadline, self._model)
        return formulas, formulas.at(self._test, formulas.lane)

    def _register(self, name: str, type: DataType) -> Term:
        halves = [f"{name}_lo", f"{name}_hi"][: self._wave // 32]
        words = halves if name in ("vcc", "exec") else register_words(name) or [name]
        if not self._words.issuperset(words):
            raise InputError(f"neither side uses the assumed {name}{did_you_mean(name, self._words)}")
        whole, bits = t.concat(map(initial, words)), lane_bits(type)
        if bits == 1 and name != "scc" and whole.bits == self._wave and not whole.varying:
            return t.lane_bit(whole)
        if (bits + 31) // 32 != len(words):
            raise InputError(f"{name} has {whole.bits} bits; give it a type of that size, as in s[0:1]:u64")
        return from_bits(t.extract(whole, 0, bits), type)
