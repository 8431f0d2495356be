"""Division, which no instruction does, as terms of the operations that some do."""

from __future__ import annotations

from collections.abc import Callable

from analyzer.terms import term as t
from analyzer.terms.term import Op, Signature, Term
from analyzer.trees.nodes import U32

DIVISIONS = frozenset({Op.UDIV, Op.UREM, Op.SDIV, Op.SREM})
# Roughly 2**32 over its argument, and never more. Only the vector unit can work it out.
RECIPROCAL = Signature("reciprocal_guess", (U32,), U32)

_ZERO = t.constant(0, 32)


def without_division(term: Term, highest: Callable[[Term], int]) -> Term:
    """A quotient or remainder, in 32 bits. Both are 0 for a divisor of 0. `highest` bounds a term's value."""
    is_signed, is_remainder = term.op in t.SIGNED, term.op in (Op.UREM, Op.SREM)
    dividend, divisor = (t.resize(each, 32, is_signed) for each in term.args)
    if divisor.known is not None:
        if is_signed:
            quotient = _signed_by_constant(dividend, t.signed_value(divisor.known, 32))
        elif highest(dividend) < 2 * divisor.known:
            less = _do(Op.SUB, dividend, divisor)
            fits = t.invert(_do(Op.ULT, dividend, divisor))
            return (
                t.select(_do(Op.ULT, less, dividend), less, dividend) if is_remainder else t.resize(fits, 32)
            )
        else:
            quotient = _by_constant(dividend, divisor.known, highest(dividend))
        return _do(Op.SUB, dividend, _do(Op.MUL, quotient, divisor)) if is_remainder else quotient
    method = _by_reciprocal if dividend.varying or divisor.varying else _by_subtraction
    if is_signed:
        size = method(_size(dividend, highest), _size(divisor, highest))[is_remainder]
        result = _with_sign(size, dividend if is_remainder else t.binary(Op.XOR, dividend, divisor))
    else:
        result = method(dividend, divisor)[is_remainder]
    return t.select(t.equals(divisor, 0), _ZERO, result)


def _do(op: Op, left: Term, right: Term | int) -> Term:
    return t.binary(op, left, t.constant(right, 32) if isinstance(right, int) else right)


def _with_sign(value: Term, sign: Term) -> Term:
    """`value`, negated where `sign` is negative."""
    spread = _do(Op.ASHR, sign, 31) if t.significant_bits(sign) == 32 else _ZERO
    return _do(Op.SUB, _do(Op.XOR, value, spread), spread)


def _size(value: Term, highest: Callable[[Term], int]) -> Term:
    negated = _do(Op.SUB, _ZERO, value)
    return t.select(_do(Op.SLT, value, negated), negated, value) if highest(value) >> 31 else value


def _multiplier(divisor: int, highest: int) -> tuple[int, int]:
    """The least m and s with x * m >> 32 + s = x / divisor up to `highest` (Granlund and Montgomery)."""
    shift = next(s for s in range(33) if -(1 << 32 + s) % divisor * highest < 1 << 32 + s)
    return (1 << 32 + shift) // divisor + 1, shift


def _by_constant(dividend: Term, divisor: int, highest: int) -> Term:
    twos = (divisor & -divisor).bit_length() - 1
    if divisor == 1 << twos:
        return _do(Op.LSHR, dividend, twos)
    multiplier, shift = _multiplier(divisor, highest)
    high = t.high_product(dividend, t.constant(multiplier, 32))
    if not multiplier >> 32:
        return _do(Op.LSHR, high, shift)
    if twos:
        return _by_constant(_do(Op.LSHR, dividend, twos), divisor >> twos, highest >> twos)
    # The multiplier has a 33rd bit, which the averaging stands for.
    return _do(Op.LSHR, _do(Op.ADD, _do(Op.LSHR, _do(Op.SUB, dividend, high), 1), high), shift - 1)


def _signed_by_constant(dividend: Term, divisor: int) -> Term:
    """A shift rounds down, so a negative number is corrected towards zero."""
    if (size := abs(divisor)).bit_count() == 1:
        bits = size.bit_length() - 1
        bias = _do(Op.LSHR, _do(Op.ASHR, dividend, 31), 32 - bits)
        quotient = _do(Op.ASHR, _do(Op.ADD, dividend, bias), bits)
    else:
        multiplier, shift = _multiplier(size, 2**31)
        high = t.high_product(dividend, t.constant(multiplier, 32), signed=True)
        high = _do(Op.ADD, high, dividend) if multiplier >> 31 else high
        quotient = _do(Op.ADD, _do(Op.ASHR, high, shift), _do(Op.LSHR, dividend, 31))
    return quotient if divisor > 0 else _do(Op.SUB, _ZERO, quotient)


def _by_reciprocal(dividend: Term, divisor: Term) -> tuple[Term, Term]:
    """One Newton step on a float reciprocal leaves the quotient at most 2 too low."""
    guess = t.call(RECIPROCAL, U32, (divisor,), varying=True)
    guess = _do(Op.ADD, guess, t.high_product(guess, _do(Op.MUL, _do(Op.SUB, _ZERO, divisor), guess)))
    quotient = t.high_product(dividend, guess)
    remainder = _do(Op.SUB, dividend, _do(Op.MUL, quotient, divisor))
    for _ in range(2):
        quotient = t.select(_do(Op.ULT, remainder, divisor), quotient, _do(Op.ADD, quotient, 1))
        # If the remainder was right, this wraps to more than it.
        less = _do(Op.SUB, remainder, divisor)
        remainder = t.select(_do(Op.ULT, less, remainder), less, remainder)
    return quotient, remainder


def _by_subtraction(dividend: Term, divisor: Term) -> tuple[Term, Term]:
    """The scalar unit has no reciprocal, and the vector unit gives nothing while EXEC is zero."""
    quotient, remainder = _ZERO, dividend
    for bit in reversed(range(32)):
        fits = t.resize(t.invert(_do(Op.ULT, _do(Op.LSHR, remainder, bit), divisor)), 32)
        quotient = _do(Op.OR, quotient, _do(Op.SHL, fits, bit))
        remainder = _do(Op.SUB, remainder, _do(Op.MUL, fits, _do(Op.SHL, divisor, bit)))
    return quotient, remainder
