"""Division, which no instruction does, as terms of the operations that some do."""

from __future__ import annotations

from analyzer.terms import term as t
from analyzer.terms.term import Op, Signature, Term
from analyzer.trees.nodes import U32

DIVISIONS = frozenset({Op.UDIV, Op.UREM, Op.SDIV, Op.SREM})
# Roughly 2**32 over its argument, and never more. Only the vector unit can work it out.
RECIPROCAL = Signature("reciprocal_guess", (U32,), U32)

_ZERO = t.constant(0, 32)


def without_division(term: Term) -> Term:
    """A quotient or remainder, in 32 bits. Both are 0 for a divisor of 0."""
    is_signed, is_remainder = term.op in t.SIGNED, term.op in (Op.UREM, Op.SREM)
    dividend, divisor = (t.resize(each, 32, is_signed) for each in term.args)
    if not is_signed:
        return _divided(dividend, divisor)[is_remainder]
    size = _divided(_with_sign(dividend, dividend), _with_sign(divisor, divisor))[is_remainder]
    return _with_sign(size, dividend if is_remainder else t.binary(Op.XOR, dividend, divisor))


def _do(op: Op, left: Term, right: Term | int) -> Term:
    return t.binary(op, left, t.constant(right, 32) if isinstance(right, int) else right)


def _with_sign(value: Term, sign: Term) -> Term:
    """`value`, negated where `sign` is negative."""
    spread = _do(Op.ASHR, sign, 31) if t.significant_bits(sign) == 32 else _ZERO
    return _do(Op.SUB, _do(Op.XOR, value, spread), spread)


def _divided(dividend: Term, divisor: Term) -> tuple[Term, Term]:
    if divisor.known is not None:
        return _by_constant(dividend, divisor.known)
    method = _by_reciprocal if dividend.varying or divisor.varying else _by_subtraction
    quotient, remainder = (t.select(t.equals(divisor, 0), _ZERO, each) for each in method(dividend, divisor))
    return quotient, remainder


def _by_constant(dividend: Term, divisor: int) -> tuple[Term, Term]:
    bits = (divisor - 1).bit_length()
    if divisor == 1 << bits:
        return _do(Op.LSHR, dividend, bits), _do(Op.AND, dividend, divisor - 1)
    # Granlund and Montgomery's method. The multiplier has a 33rd bit, which the averaging stands for.
    high = t.high_product(dividend, t.constant(((1 << bits) - divisor << 32) // divisor + 1, 32))
    average = _do(Op.ADD, _do(Op.LSHR, _do(Op.SUB, dividend, high), 1), high)
    quotient = _do(Op.LSHR, average, bits - 1)
    return quotient, _do(Op.SUB, dividend, _do(Op.MUL, quotient, divisor))


def _by_reciprocal(dividend: Term, divisor: Term) -> tuple[Term, Term]:
    """One Newton step on a float reciprocal leaves the quotient at most 2 too low."""
    guess = t.call(RECIPROCAL, U32, (divisor,), varying=True)
    guess = _do(Op.ADD, guess, t.high_product(guess, _do(Op.MUL, _do(Op.SUB, _ZERO, divisor), guess)))
    quotient = t.high_product(dividend, guess)
    remainder = _do(Op.SUB, dividend, _do(Op.MUL, quotient, divisor))
    for _ in range(2):
        is_right = _do(Op.ULT, remainder, divisor)
        quotient = t.select(is_right, quotient, _do(Op.ADD, quotient, 1))
        remainder = t.select(is_right, remainder, _do(Op.SUB, remainder, divisor))
    return quotient, remainder


def _by_subtraction(dividend: Term, divisor: Term) -> tuple[Term, Term]:
    """The scalar unit has no reciprocal, and the vector unit gives nothing while EXEC is zero."""
    quotient, remainder = _ZERO, dividend
    for bit in reversed(range(32)):
        fits = t.resize(t.invert(_do(Op.ULT, _do(Op.LSHR, remainder, bit), divisor)), 32)
        quotient = _do(Op.OR, quotient, _do(Op.SHL, fits, bit))
        remainder = _do(Op.SUB, remainder, _do(Op.MUL, fits, _do(Op.SHL, divisor, bit)))
    return quotient, remainder
