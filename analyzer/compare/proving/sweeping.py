"""Decides whether two terms are equal.

Samples say which of their parts may be, and Z3 confirms those first.
"""

from __future__ import annotations

import heapq
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from analyzer.compare.testing.samples import word_samples
from analyzer.compare.values.graph import placeholder, plain_type
from analyzer.compare.values.primitives import computed_flat, operands_of, primitive
from analyzer.compare.values.wiring import WIRES
from analyzer.machine.helpers import FloatMode
from analyzer.machine.runtime.arrays import Value
from analyzer.prove.solver import TERM_UNITS, UNITS_PER_SECOND, Deadline, Undecided, find_model
from analyzer.terms import term as t
from analyzer.terms.operators import FlattenError
from analyzer.terms.term import Op, Term

_SAMPLES = 512
_LOCAL_SECONDS = 0.2
_START_UNITS = 50_000  # What it takes to ask Z3 anything.
# Z3 does not count all of its work on products, so CPU time is a last resort.
_MOST_SLOWDOWN = 2
_LANES = 64  # No term here has any.

Example = Mapping[Term, int]  # A value for each variable.


class Sweeper:
    def __init__(self, mode: FloatMode, deadline: Deadline) -> None:
        self._mode, self._deadline = mode, deadline
        self._end = time.process_time() + _MOST_SLOWDOWN * deadline.units / UNITS_PER_SECOND
        self._lemmas: dict[tuple[Term, Term], bool] = {}

    def samples(self, left: Term, right: Term) -> tuple[dict[Term, Value], Example | None]:
        """The values of every part on some samples, and one of those that may tell the two apart."""
        terms = list(t.in_order([left, right]))
        self._deadline.spend(TERM_UNITS * len(terms))
        random, values = np.random.default_rng(0), {}
        literals = [each.value for each in terms if each.op is Op.CONSTANT]
        with np.errstate(all="ignore"):
            for term in terms:
                if term.op is Op.OPERAND:
                    values[term] = word_samples(random, term.bits, _SAMPLES, literals)
                else:
                    values[term] = self._value(term, [values[each] for each in operands_of(term)])
        for sample in np.flatnonzero(values[left] != values[right])[:1]:
            return values, {each: int(values[each][sample]) for each in terms if each.op is Op.OPERAND}
        return values, None

    def _value(self, term: Term, operands: list[Value]) -> Value:
        """What cannot be computed gets a stand-in that depends on its operands."""
        if max(each.bits for each in (term, *term.args)) <= 64:
            if term.op is Op.CONSTANT:
                return np.full(_SAMPLES, term.value, plain_type(term.bits))
            with suppress(FlattenError, KeyError):
                return (
                    operands[0]
                    if term.op is Op.BITCAST
                    else computed_flat(primitive(term), self._mode, operands)
                )
        mixed = np.full(_SAMPLES, zlib.crc32(f"{term.op} {term.value}".encode()), np.uint64)
        for operand in operands:
            mixed = (mixed ^ mixed >> np.uint64(31) ^ operand) * np.uint64(0x9E37_79B9_7F4A_7C15)
        bits = min(term.bits, 64)
        return (mixed >> np.uint64(64 - bits)).astype(plain_type(bits))

    def apart(self, left: Term, right: Term, values: Mapping[Term, Value], share: float) -> Example | None:
        """A case in which they may differ, or None if they never do.

        Raises `Undecided` past this share of the work.
        """
        merged: dict[Term, Term] = {}
        known: dict[tuple[object, bytes], Term] = {}
        for term in sorted(values, key=lambda each: each.depth):
            new = t.rebuilt(term, tuple([merged[each] for each in term.args]))
            other = known.setdefault((term.type, values[term].tobytes()), new)
            merged[term] = (
                other if other is not new and new.args and self._is_lemma(*_nearby(other, new)) else new
            )
        if merged[left] is merged[right]:
            return None
        seconds = self._deadline.units * share / UNITS_PER_SECOND
        return self._ask(merged[left], merged[right], seconds)

    def _is_lemma(self, left: Term, right: Term) -> bool:
        if (left, right) not in self._lemmas:
            self._lemmas[left, right] = False
            with suppress(Undecided):
                self._lemmas[left, right] = self._ask(left, right, _LOCAL_SECONDS) is None
            self._deadline.spend(0)
        return self._lemmas[left, right]

    def _ask(self, left: Term, right: Term, seconds: float) -> Example | None:
        from analyzer.prove.formulas import Formulas, holds_roughly
        from analyzer.prove.helper_formulas import Model

        self._deadline.spend(_START_UNITS if time.process_time() < self._end else self._deadline.units)
        own, model = Deadline(max(seconds, 0.01)), Model(self._mode)
        own.reason, start = self._deadline.reason, own.units
        terms = list(t.in_order([left, right]))
        try:
            has_floats = any(each.op is Op.FLOAT for each in terms)
            if has_floats and holds_roughly(
                lambda rough: rough.any_apart([(left, right)]), _LANES, own, model
            ):
                return None
            formulas = Formulas(_LANES, own, model)
            value_of = find_model(formulas.any_apart([(left, right)]), own)
            variables = [each for each in terms if each.op is Op.OPERAND]
            return value_of and {each: value_of(formulas.at(each, formulas.lane)) for each in variables}
        finally:
            self._deadline.allows(start - own.units)


def _nearby(left: Term, right: Term) -> tuple[Term, Term]:
    """The two terms down to the first parts that they share, which are made variables in a fixed order."""
    sides, order = {left: 1, right: 2}, {left: 0, right: 1}
    waiting = sorted((-each.depth, order[each], each) for each in sides)
    shared: dict[Term, Term] = {}
    while waiting:
        term = heapq.heappop(waiting)[2]
        is_opaque = term.op not in (*WIRES, Op.BITCAST, Op.CONSTANT, Op.NOT)
        if term.op is Op.OPERAND or (sides[term] == 3 and is_opaque):
            shared[term] = t.bitcast(placeholder(len(shared), term.bits), term.type)
            continue
        for part in term.args:
            if part not in sides:
                heapq.heappush(waiting, (-part.depth, order.setdefault(part, len(order)), part))
            sides[part] = sides.get(part, 0) | sides[term]
    return t.substitute(left, shared), t.substitute(right, shared)
