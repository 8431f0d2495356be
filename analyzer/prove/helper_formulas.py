"""Float operators and built-in helpers on Z3 bit-vectors, in the mode that a kernel starts in.

It mirrors analyzer/machine/helpers, and the tests hold each to the other.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

import z3

from analyzer.prove.solver import Formula
from analyzer.sema.nodes import Type
from analyzer.terms.floats import ARITHMETIC
from analyzer.terms.term import Signature

_NUMBER = rf"([iu]\d+|{'|'.join(ARITHMETIC)})"
_CONVERSION = re.compile(f"{_NUMBER}_to_{_NUMBER}(_rtz|_rne|_ieee)?")

_TESTS: dict[str, Callable[..., Formula]] = {
    "eq": z3.fpEQ,
    "ne": z3.fpNEQ,
    "lt": z3.fpLT,
    "gt": z3.fpGT,
    "le": z3.fpLEQ,
    "ge": z3.fpGEQ,
    "unord_ne": lambda left, right: z3.Or(left < right, left > right),
    "isNAN": z3.fpIsNaN,
    "same_number": lambda left, right: left == right,  # The zeros differ, and all NaNs are alike.
}
_ROUNDED = {
    "add": z3.fpAdd,
    "sub": z3.fpSub,
    "mul": z3.fpMul,
    "div": z3.fpDiv,
    "fma": z3.fpFMA,
    "sqrt": z3.fpSqrt,
    "negate": lambda _, number: z3.fpNeg(number),
}
_TO_INTEGRAL = {"floor": z3.RTN, "trunc": z3.RTZ, "round_to_even": z3.RNE}


def _sort(name: str) -> Formula:
    return z3.FPSort(ARITHMETIC[name].exponent_bits, ARITHMETIC[name].fraction_bits + 1)


def _number(bits: Formula, name: str) -> Formula:
    """What `_bits` made is taken back as it was, which spares Z3 the round trip."""
    if z3.is_app_of(bits, z3.Z3_OP_ITE) and z3.is_app_of(packed := bits.arg(2), z3.Z3_OP_FPA_TO_IEEE_BV):
        number = packed.arg(0)
        if number.sort() == _sort(name) and bits.arg(0).eq(z3.fpIsNaN(number)):
            return number
    return z3.fpBVToFP(bits, _sort(name))


def as_bit(truth: Formula) -> Formula:
    return z3.If(truth, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1))


def _resized(bits: Formula, size: int, is_signed: bool = False) -> Formula:
    if size <= bits.size():
        return bits if size == bits.size() else z3.Extract(size - 1, 0, bits)
    return (z3.SignExt if is_signed else z3.ZeroExt)(size - bits.size(), bits)


def exact_formula(signature: Signature, arguments: Sequence[Formula]) -> Formula | None:
    """None for what has no exact model here."""
    name, types, result = signature
    if name == "cast":
        name = f"{types[0]}_to_{result}"
    if conversion := _CONVERSION.fullmatch(name):
        value = _convert(arguments[0], types[0], *conversion.groups())
    elif all(str(type) == str(types[0]) in ARITHMETIC for type in types):
        value = _on_floats(name, str(types[0]), arguments)
    else:
        value = None if any(type.is_float for type in types) else _on_integers(name, types, arguments)
    return None if value is None else _resized(value, result.bits, result.is_signed and name != "exponent")


def nan_payload(name: str) -> Formula:
    return z3.BitVec(f"{name} NaN", ARITHMETIC[name].bits)


def _bits(number: Formula, name: str) -> Formula:
    """Arithmetic gives one quiet NaN of each format. A proof must hold whichever one that is."""
    nan = nan_payload(name) | ARITHMETIC[name].nan
    return z3.If(z3.fpIsNaN(number), nan, z3.fpToIEEEBV(number))


def chosen_float(test: Formula, yes: Formula, no: Formula, name: str) -> Formula:
    """A choice between floats is one between their numbers, in the shape that `_number` knows."""
    number = z3.If(test == 1, _number(yes, name), _number(no, name))
    return z3.If(z3.fpIsNaN(number), z3.If(test == 1, yes, no), z3.fpToIEEEBV(number))


def _on_floats(name: str, format: str, arguments: Sequence[Formula]) -> Formula | None:
    bits, numbers = arguments[0], [_number(each, format) for each in arguments]
    top, fraction = bits.size() - 1, ARITHMETIC[format].fraction_bits
    if name in _TESTS:
        return as_bit(_TESTS[name](*numbers))
    if name in ("add", "mul", "fma"):
        # These commute by IEEE 754's definition, which Z3 would take minutes to rediscover from the bits.
        numbers[:2] = sorted(numbers[:2], key=lambda number: number.get_id())
    if name in _ROUNDED:
        return _bits(_ROUNDED[name](z3.RNE(), *numbers), format)
    if name in _TO_INTEGRAL:
        return _bits(z3.fpRoundToIntegral(_TO_INTEGRAL[name](), numbers[0]), format)
    if name == "fma_without_denormals":
        return _flushed_fma(arguments, format)
    is_nan, quiet = as_bit(z3.fpIsNaN(numbers[0])), z3.Extract(fraction - 1, fraction - 1, bits)
    return {
        "uminus": bits ^ 1 << top,
        "abs": bits & (1 << top) - 1,
        "sign": z3.Extract(top, top, bits),
        "exponent": z3.Extract(top - 1, fraction, bits),
        "isQuietNAN": is_nan & quiet,
        "isSignalNAN": is_nan & ~quiet,
        "cvtToQuietNAN": bits | 1 << fraction - 1,
        "by_denormal_mode": bits,
        "without_denormal": _flushed(bits, format),
    }.get(name)


def _flushed(bits: Formula, format: str) -> Formula:
    return z3.If(bits & ARITHMETIC[format].infinity == 0, bits & 1 << bits.size() - 1, bits)


def _flushed_fma(arguments: Sequence[Formula], format: str) -> Formula:
    """Rounds with room in the exponent, and flushes what is then too small."""
    layout = ARITHMETIC[format]
    roomy = z3.FPSort(layout.exponent_bits + 2, layout.fraction_bits + 1)
    numbers = [z3.fpFPToFP(z3.RNE(), _number(_flushed(each, format), format), roomy) for each in arguments]
    numbers[:2] = sorted(numbers[:2], key=lambda number: number.get_id())
    total = z3.fpFMA(z3.RNE(), *numbers)
    is_tiny = z3.fpAbs(total) < z3.FPVal(2.0 ** (1 - layout.bias), roomy)
    zero = z3.If(z3.fpIsNegative(total), z3.fpMinusZero(roomy), z3.fpPlusZero(roomy))
    return _bits(z3.fpFPToFP(z3.RNE(), z3.If(is_tiny, zero, total), _sort(format)), format)


def _convert(bits: Formula, given: Type, source: str, target: str, fixed: str | None) -> Formula | None:
    rounding = z3.RTZ() if fixed == "_rtz" else z3.RNE()
    size = max([int(name[1:]) for name in (source, target) if name not in ARITHMETIC], default=0)
    if source in ARITHMETIC:
        if given.is_float and str(given) != source:
            return None
        number = _number(_resized(bits, ARITHMETIC[source].bits), source)
        if target in ARITHMETIC:
            return _bits(z3.fpFPToFP(rounding, number, _sort(target)), target)
        # Every integer of the target lies well within the bounds, and a double holds the value exactly.
        wide, bound = z3.fpFPToFP(rounding, number, _sort("f64")), z3.FPVal(2.0 ** (size + 1), _sort("f64"))
        cut = z3.fpToSBV(z3.RTZ(), wide, z3.BitVecSort(size + 3))
        whole = z3.If(wide >= bound, 2 << size, z3.If(wide <= -bound, -2 << size, cut))
        whole = z3.If(z3.fpIsNaN(number), 0, whole)
    elif given.is_float:
        return None
    else:
        whole = _resized(_resized(bits, int(source[1:]), given.is_signed), size + 3, source[0] == "i")
        if target in ARITHMETIC:
            return _bits(z3.fpSignedToFP(rounding, whole, _sort(target)), target)
    count = 1 << int(target[1:])
    low, high = (0, count - 1) if target[0] == "u" else (-count // 2, count // 2 - 1)
    return z3.If(whole < low, low, z3.If(whole > high, high, whole))


def _on_integers(name: str, types: Sequence[Type], arguments: Sequence[Formula]) -> Formula | None:
    if name == "saturate":
        size = max(each.size() for each in arguments) + 1
        value, low, high = (
            _resized(each, size, type.is_signed) for each, type in zip(arguments, types, strict=True)
        )
        value = z3.If(value < low, low, value)
        return z3.If(value > high, high, value)
    bits = [z3.Extract(position, position, arguments[0]) for position in range(arguments[0].size())]
    if name == "bitCount":
        return z3.Sum([z3.ZeroExt(7, bit) for bit in bits])
    return z3.Concat(z3.BitVecVal(0, 1), *bits) if name == "reverse_bits" else None
