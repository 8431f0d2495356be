"""Float operators and built-in helpers on Z3 bit-vectors, under a given MODE.

It mirrors analyzer/machine/helpers, and the tests hold each to the other.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import z3

from analyzer.machine.helpers.formats import FORMATS, IEEE, Controls, FloatMode
from analyzer.prove.solver import Formula
from analyzer.terms.floats import ARITHMETIC
from analyzer.terms.term import Signature
from analyzer.trees.nodes import Type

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
_ROUNDINGS = (z3.RNE, z3.RTP, z3.RTN, z3.RTZ)
_COSTLY = ("add", "sub", "mul", "div", "fma", "sqrt")
_MAX_SCALE = 14  # Powers of two up to this are normal in every format.


class Model(NamedTuple):
    """With `is_rough`, costly arithmetic on unknowns is any function. What holds of all holds of it."""

    mode: FloatMode = FloatMode()
    is_rough: bool = False

    def controls(self, format: str) -> Controls:
        return self.mode.controls(FORMATS[format]) if format in ARITHMETIC else IEEE


DEFAULT_MODEL = Model()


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


def exact_formula(
    signature: Signature, arguments: Sequence[Formula], model: Model = DEFAULT_MODEL
) -> Formula | None:
    """None for what has no exact model here."""
    name, types, result = signature
    if name == "cast":
        name = f"{types[0]}_to_{result}"
    if conversion := _CONVERSION.fullmatch(name):
        is_plain = all(model.controls(each) == IEEE for each in conversion.groups()[:2])
        value = _convert(arguments[0], types[0], *conversion.groups()) if is_plain else None
    elif name == "ldexp" and str(types[0]) in ARITHMETIC:
        value = _scaled(
            str(types[0]), arguments[0], z3.simplify(_resized(arguments[1], 64, types[1].is_signed)), model
        )
    elif all(str(type) == str(types[0]) in ARITHMETIC for type in types):
        value = _on_floats(name, str(types[0]), arguments, model)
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


def _on_floats(name: str, format: str, arguments: Sequence[Formula], model: Model) -> Formula | None:
    bits, controls = arguments[0], model.controls(format)
    if name == "fma_without_denormals":
        name, controls = "fma", controls._replace(flushes_inputs=True, flushes_results=True)
    inputs = [_flushed(each, format) if controls.flushes_inputs else each for each in arguments]
    numbers = [_number(each, format) for each in inputs]
    top, fraction = bits.size() - 1, ARITHMETIC[format].fraction_bits
    if name in _TESTS:
        return as_bit(_TESTS[name](*numbers))
    if name in _ROUNDED:
        is_rough = model.is_rough and not any(map(z3.is_bv_value, arguments[:2]))
        number = _rounded(name, format, numbers, controls, is_rough)
        return None if number is None else _bits(number, format)
    if name in _TO_INTEGRAL:
        return _bits(z3.fpRoundToIntegral(_TO_INTEGRAL[name](), numbers[0]), format)
    is_nan, quiet = as_bit(z3.fpIsNaN(_number(bits, format))), z3.Extract(fraction - 1, fraction - 1, bits)
    return {
        "uminus": bits ^ 1 << top,
        "abs": bits & (1 << top) - 1,
        "sign": z3.Extract(top, top, bits),
        "exponent": z3.Extract(top - 1, fraction, bits),
        "isQuietNAN": is_nan & quiet,
        "isSignalNAN": is_nan & ~quiet,
        "cvtToQuietNAN": bits | 1 << fraction - 1,
        "by_denormal_mode": inputs[0],
        "without_denormal": _flushed(bits, format),
        "keeps_denormals": z3.BitVecVal(not controls.flushes_results, 1),
    }.get(name)


def _flushed(bits: Formula, format: str) -> Formula:
    return z3.If(bits & ARITHMETIC[format].infinity == 0, bits & 1 << bits.size() - 1, bits)


def _scaled(format: str, bits: Formula, scale: Formula, model: Model) -> Formula | None:
    """By a small, known power of two, which is a product. It is rounded as a denormal before any flush."""
    if not z3.is_bv_value(scale) or abs(scale.as_signed_long()) > _MAX_SCALE:
        return None
    controls = model.controls(format)
    factor = z3.BitVecVal(ARITHMETIC[format].encode(2.0 ** scale.as_signed_long()), bits.size())
    numbers = [
        _number(_flushed(bits, format) if controls.flushes_inputs else bits, format),
        _number(factor, format),
    ]
    if (product := _rounded("mul", format, numbers, controls._replace(flushes_results=False), False)) is None:
        return None
    return _bits(_without_denormal(product) if controls.flushes_results else product, format)


def _rounded(
    name: str, format: str, numbers: list[Formula], controls: Controls, is_rough: bool
) -> Formula | None:
    if controls.saturates or (name in ("div", "sqrt") and controls != IEEE):
        return None
    if is_rough and name in _COSTLY:
        number = _any_function(f"{name} {format} {controls}", format, numbers, name in ("add", "mul", "fma"))
        return _without_denormal(number) if controls.flushes_results else number
    if name in ("add", "mul", "fma"):
        # These commute by IEEE 754's definition, which Z3 would take minutes to rediscover from the bits.
        numbers[:2] = sorted(numbers[:2], key=lambda number: number.get_id())
    rounding = _ROUNDINGS[controls.rounding]()
    number = _ROUNDED[name](rounding, *numbers)
    if not controls.flushes_results:
        return number
    # What is too small is told after rounding with room in the exponent. A sum that is that small is exact.
    if name not in ("mul", "fma"):
        return _without_denormal(number)
    layout = ARITHMETIC[format]
    roomy = z3.FPSort(layout.exponent_bits + 2, layout.fraction_bits + 1)
    total = _ROUNDED[name](rounding, *(z3.fpFPToFP(rounding, each, roomy) for each in numbers))
    is_tiny = z3.fpLT(z3.fpAbs(total), z3.fpFPToFP(rounding, _least_normal(format), roomy))
    return z3.fpFPToFP(rounding, z3.If(is_tiny, _zero_like(total), total), _sort(format))


def _least_normal(format: str) -> Formula:
    return _number(z3.BitVecVal(1 << ARITHMETIC[format].fraction_bits, ARITHMETIC[format].bits), format)


def _zero_like(number: Formula) -> Formula:
    return z3.If(z3.fpIsNegative(number), z3.fpMinusZero(number.sort()), z3.fpPlusZero(number.sort()))


def _without_denormal(number: Formula) -> Formula:
    return z3.If(z3.fpIsSubnormal(number), _zero_like(number), number)


def _any_function(name: str, format: str, numbers: Sequence[Formula], commutes: bool) -> Formula:
    """All that is known of it is that equal numbers give equal results, and perhaps that it commutes."""
    bits = [z3.If(z3.fpIsNaN(each), ARITHMETIC[format].nan, z3.fpToIEEEBV(each)) for each in numbers]
    if commutes:
        is_sorted = z3.ULE(bits[0], bits[1])
        bits[:2] = z3.If(is_sorted, bits[0], bits[1]), z3.If(is_sorted, bits[1], bits[0])
    function = z3.Function(name, *[bits[0].sort()] * (len(bits) + 1))
    return z3.fpBVToFP(function(*bits), _sort(format))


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
