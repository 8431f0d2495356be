"""For a term, the term of its bits that depend on something that nothing wrote.

A bit that a known operand decides is not among them: that of `x & 0`, or of a select's other arm.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from analyzer.terms import term as t
from analyzer.terms.operators import pieces
from analyzer.terms.term import FALSE, Op, Term

_LEAVES = frozenset({Op.OPERAND, Op.STATE, Op.LOAD, Op.REGISTER})
_MOVES_BITS = frozenset({Op.EXTRACT, Op.CONCAT, Op.SEXT, Op.LANE_BIT, Op.BALLOT})


def has_any(bits: Term) -> Term:
    parts = pieces(bits, 32) if bits.bits > 64 else [bits]
    return t.invert(t.equals(reduce(t.either, parts), 0))


def _all_if(test: Term, bits: int) -> Term:
    if bits > 64:
        return t.resize(t.concat([_all_if(test, 32)] * -(-bits // 32)), bits)
    return t.resize(test, bits, signed=True)


def _bitwise(op: Op, left: Term, right: Term) -> Term:
    if left.bits <= 64:
        return t.binary(op, left, right)
    words = zip(pieces(left, 32), pieces(right, 32), strict=True)
    return t.resize(t.concat([t.binary(op, *pair) for pair in words]), left.bits)


def _least(value: Term, unwritten: Term) -> Term:
    return _bitwise(Op.XOR, _most(value, unwritten), unwritten)


def _most(value: Term, unwritten: Term) -> Term:
    return _bitwise(Op.OR, t.raw(value), unwritten)


class Unwritten:
    """`leaf` gives the unwritten bits of a register or a load."""

    def __init__(self, leaf: Callable[[Term], Term]) -> None:
        self._leaf = leaf
        self._done: dict[Term, Term] = {}

    def of(self, root: Term) -> Term:
        done = self._done
        for term in t.in_order([root], lambda term: term in done or term.op in _LEAVES):
            if term not in done:
                done[term] = self._leaf(term) if term.op in _LEAVES else self._derived(term)
        return done[root]

    def _derived(self, term: Term) -> Term:
        op, args, given = term.op, term.args, [self._done[each] for each in term.args]
        if all(each.known == 0 for each in given):
            return t.constant(0, term.bits or 1)
        if op in _MOVES_BITS:
            return t.rebuilt(term, tuple(given))
        if op in (Op.NOT, Op.BITCAST):
            return given[0]
        if op in (Op.SHL, Op.LSHR, Op.ASHR, Op.FROM_LANE):
            moved = t.from_lane(given[0], args[1]) if op is Op.FROM_LANE else t.binary(op, given[0], args[1])
            return _bitwise(Op.OR, moved, _all_if(has_any(given[1]), term.bits))
        if op is Op.SELECT:
            differing = _bitwise(
                Op.OR, _bitwise(Op.XOR, t.raw(args[1]), t.raw(args[2])), _bitwise(Op.OR, *given[1:])
            )
            return t.select(given[0], differing, t.select(args[0], *given[1:]))
        if op in t.BINARY and (exact := self._binary(term, *given)):
            return exact
        if op is Op.CALL and any(each.bits > 64 or each.type.base == "S" for each in args):
            return self._by_trial(term, given)
        return _all_if(reduce(t.either, map(has_any, given), FALSE), term.bits)

    def _binary(self, term: Term, first: Term, second: Term) -> Term | None:
        op, (left, right), either = term.op, term.args, t.either(first, second)
        if op is Op.XOR:
            return either
        if op in (Op.AND, Op.OR):
            left, right = (left, right) if op is Op.AND else (t.invert(left), t.invert(right))
            return t.either(t.both(first, _most(right, second)), t.both(second, left))
        if op in (Op.ADD, Op.SUB, Op.MUL):
            if op is Op.MUL:
                zero = t.constant(0, term.bits)
                is_zero = t.either(t.equals(_most(left, first), 0), t.equals(_most(right, second), 0))
                either = t.select(is_zero, zero, either)
            return t.either(either, t.binary(Op.SUB, t.constant(0, term.bits), either))  # Carries go up.
        if op is Op.EQ:
            return t.both(has_any(either), t.equals(_least(t.binary(Op.XOR, left, right), either), 0))
        if op in (Op.ULT, Op.SLT):
            sign = t.constant((op is Op.SLT) << left.bits - 1, left.bits)
            left, right = (t.binary(Op.XOR, side, sign) for side in (left, right))
            may, must = (
                t.binary(Op.ULT, low(left, first), high(right, second))
                for low, high in ((_least, _most), (_most, _least))
            )
            return t.binary(Op.XOR, may, must)
        return None

    def _by_trial(self, term: Term, given: list[Term]) -> Term:
        """A helper that works across lanes is run with those bits clear and set. Set, they make a NaN."""
        low, high = (
            t.raw(
                t.rebuilt(
                    term,
                    tuple(
                        value if bits.known == 0 else t.bitcast(fill(value, bits), value.type)
                        for value, bits in zip(term.args, given, strict=True)
                    ),
                )
            )
            for fill in (_least, _most)
        )
        return _bitwise(Op.XOR, low, high)
