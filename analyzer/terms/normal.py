"""Evens out ways of spelling one computation, which the manuals of two generations choose differently.

Every step keeps the value of each bit. Commuting and regrouping are left to the rules.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

from analyzer.terms import term as t
from analyzer.terms.flatten import Effect, Flat, Store, Write
from analyzer.terms.term import Op, Term

# The low bits of their results depend only on the low bits of their arguments.
_FROM_BELOW = frozenset({Op.ADD, Op.SUB, Op.MUL, Op.AND, Op.OR, Op.XOR})
_MAX_PARTS = 8


def roots(flat: Flat) -> Iterator[Term]:
    for write in flat.writes:
        yield from (write.value, write.guard)
    for store in flat.stores:
        yield from (store.address, store.value, store.guard)
    for effect in flat.effects:
        yield from (*effect.arguments, effect.guard)


class Normaliser:
    def __init__(self) -> None:
        self._done: dict[Term, Term] = {}
        self._low: dict[tuple[Term, int], Term] = {}

    def flat(self, flat: Flat) -> Flat:
        flat = Flat(flat.writes, _merged(flat.stores), flat.effects)
        done = self._done
        for term in t.in_order(roots(flat), done.__contains__):
            if term not in done:
                done[term] = self._step(t.rebuilt(term, tuple([done[each] for each in term.args])))
        return Flat(
            tuple(Write(place, done[value], done[guard]) for place, value, guard in flat.writes),
            tuple(Store(each.space, *map(done.__getitem__, each[1:])) for each in flat.stores),
            tuple(
                Effect(name, tuple(map(done.__getitem__, given)), done[guard])
                for name, given, guard in flat.effects
            ),
        )

    def _step(self, term: Term) -> Term:
        if term.op is Op.EXTRACT:
            return self.extract(term.args[0], term.value, term.bits)
        if term.op in t.TESTS:
            return _narrow_test(term)
        if term.op is Op.SELECT and not term.type.is_float:
            return _select_by_parts(*term.args)
        return term

    def extract(self, whole: Term, start: int, bits: int) -> Term:
        """A sum taken at 64 bits and cut to 32 is the sum at 32 bits."""
        if whole.op is Op.SEXT and start >= whole.args[0].bits:
            sign = self.extract(whole.args[0], whole.args[0].bits - 1, 1)
            return t.resize(sign, bits, signed=True)
        if start + bits < whole.bits and whole.op in _FROM_BELOW:
            whole = self._low_bits(whole, start + bits)
        return t.extract(whole, start, bits)

    def _low_bits(self, whole: Term, bits: int) -> Term:
        for term in t.in_order([whole], lambda each: each.op not in _FROM_BELOW or (each, bits) in self._low):
            if (term, bits) not in self._low:
                self._low[term, bits] = (
                    t.binary(term.op, *(self._low[each, bits] for each in term.args))
                    if term.op in _FROM_BELOW
                    else t.extract(term, 0, bits)
                )
        return self._low[whole, bits]


def _narrow_test(test: Term) -> Term:
    """Two values that were both widened in the same way compare as they did before."""
    op, (left, right) = test.op, test.args
    if (bits := max(map(t.significant_bits, test.args))) < left.bits:
        op = Op.ULT if op is Op.SLT else op
    elif op is Op.ULT or (bits := max(map(_signed_bits, test.args))) == left.bits:
        return test
    return t.binary(op, t.extract(left, 0, max(bits, 1)), t.extract(right, 0, max(bits, 1)))


def _signed_bits(term: Term) -> int:
    """How many low bits give the value when their sign is extended."""
    if term.op is Op.CONSTANT:
        value = t.signed_value(term.value, term.bits)
        return (~value if value < 0 else value).bit_length() + 1
    return term.args[0].bits if term.op is Op.SEXT else min(t.significant_bits(term) + 1, term.bits)


def _select_by_parts(test: Term, yes: Term, no: Term) -> Term:
    """Choosing between two registers that share a half is choosing only the other half."""
    cuts = sorted({0, yes.bits, *_cuts(yes), *_cuts(no)})
    if len(cuts) > _MAX_PARTS:
        return t.select(test, yes, no)
    return t.concat(
        t.select(test, t.extract(yes, low, high - low), t.extract(no, low, high - low))
        for low, high in itertools.pairwise(cuts)
    )


def _cuts(term: Term) -> Iterable[int]:
    return itertools.accumulate(part.bits for part in term.args) if term.op is Op.CONCAT else ()


def _merged(stores: Sequence[Store]) -> tuple[Store, ...]:
    """A store in each arm of an `if` is one store of a chosen value."""
    merged: list[Store] = []
    for store in stores:
        while merged and (joined := _joined(merged[-1], store)):
            store = joined
            merged.pop()
        merged.append(store)
    return tuple(merged)


def _joined(first: Store, second: Store) -> Store | None:
    if (first.space, first.address, first.value.type) != (second.space, second.address, second.value.type):
        return None
    ours, theirs, around = first.guard, second.guard, []
    while ours is not t.invert(theirs):
        if not (ours.op is theirs.op is Op.AND and ours.args[0] is theirs.args[0]):
            return None
        around.append(ours.args[0])
        ours, theirs = ours.args[1], theirs.args[1]
    guard = reduce(lambda inner, outer: t.both(outer, inner), reversed(around), t.TRUE)
    return first._replace(value=t.select(ours, first.value, second.value), guard=guard)
