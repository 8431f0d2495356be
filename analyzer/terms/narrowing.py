"""Does 64-bit work on registers in 32-bit halves where that is cheaper than joining and splitting them."""

from __future__ import annotations

from functools import lru_cache

from analyzer.terms import term as t
from analyzer.terms.term import Op, Term

_Halves = tuple[Term, Term]


def narrowed(term: Term) -> Term:
    """An equal term. Only parts and tests of a 64-bit value are rewritten, so an address stays whole."""
    if not term.varying or not term.args or term.args[0].bits != 64:
        return term
    if term.op is Op.EXTRACT and term.value // 32 == (term.value + term.bits - 1) // 32:
        halves = _halves(term.args[0])
        return t.extract(halves[term.value // 32], term.value % 32, term.bits) if halves else term
    if term.op in t.TESTS and (left := _halves(term.args[0])) and (right := _halves(term.args[1])):
        same_high, low_test = _equal(left[1], right[1]), Op.EQ if term.op is Op.EQ else Op.ULT
        by_low = t.both(same_high, t.binary(low_test, left[0], right[0]))
        if term.op is Op.EQ:
            return by_low
        is_zero_test = term.op is Op.ULT and right[1].known == 1
        return t.either(
            _equal(left[1], t.constant(0, 32)) if is_zero_test else t.binary(term.op, left[1], right[1]),
            by_low,
        )
    return term


def _equal(left: Term, right: Term) -> Term:
    if right.known == 0 and left.op is Op.ADD and all(t.significant_bits(part) == 1 for part in left.args):
        # The sum of two carries.
        return t.invert(t.either(*[t.extract(part, 0, 1) for part in left.args]))
    return t.binary(Op.EQ, left, right)


@lru_cache(maxsize=1024)
def _halves(term: Term) -> _Halves | None:
    if term.op in (Op.CONCAT, Op.CONSTANT):
        return t.extract(term, 0, 32), t.extract(term, 32, 32)
    if term.op not in (Op.ADD, Op.SUB, Op.SHL) or not (left := _halves(term.args[0])):
        return None
    if term.op is Op.SHL:
        if (count := term.args[1].known) is None or count >= 32:
            return None
        low, high = (t.binary(Op.SHL, half, t.constant(count, 32)) for half in left)
        return low, t.either(high, t.binary(Op.LSHR, left[0], t.constant(32 - count, 32)))
    if not (right := _halves(term.args[1])):
        return None
    low, high = (t.binary(term.op, *pair) for pair in zip(left, right, strict=True))
    carry = t.binary(Op.ULT, low, left[0]) if term.op is Op.ADD else t.binary(Op.ULT, left[0], right[0])
    return low, t.binary(term.op, high, t.resize(carry, 32))
