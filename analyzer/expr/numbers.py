"""Numbers as the bits of a type, and back. Floats round to nearest, ties to even, exactly once."""

from __future__ import annotations

import math
from fractions import Fraction

from analyzer.errors import InputError
from analyzer.expr.datatypes import DataType, data_type

Number = int | float


def lane_bits(type: DataType) -> int:
    """How many bits one lane sees: of a lane mask, only its own."""
    return 1 if type.kind == "mask" else type.bits


def integer_range(type: DataType) -> range:
    if type.signed and type.kind == "integer":
        return range(-(1 << type.bits - 1), 1 << type.bits - 1)
    return range(1 << type.bits)


def checked(value: Number, type: DataType) -> Number:
    """`value` as a constant of `type`: a float is rounded to it, and an integer must fit."""
    if not isinstance(value, int | float):
        raise InputError(f"expected a number, not {value!r}")
    if type.kind == "float":
        return decode(encode(value, type), type)
    if type.kind == "minifloat":
        return checked(value, data_type("Double"))
    if not isinstance(value, int) or value not in integer_range(type) or type.kind == "none":
        raise InputError(f"{value!r:.40} is not a value of type {type.name}")
    return bool(value) if type.kind == "boolean" else int(value)


def encode(value: Number | Fraction, type: DataType) -> int:
    """An integer wraps; every NaN becomes the positive quiet one."""
    if type.kind != "float":
        return int(value) % (1 << lane_bits(type))
    fraction_bits, bias = _layout(type)
    infinity = (2 * bias + 1) << fraction_bits
    if isinstance(value, float) and math.isnan(value):
        return infinity | 1 << fraction_bits - 1
    negative = math.copysign(1, value) < 0 if isinstance(value, float) else value < 0
    sign = negative << type.bits - 1
    if isinstance(value, float) and math.isinf(value):
        return sign | infinity
    size = abs(Fraction(value))
    if size == 0:
        return sign
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent = max(exponent - (size < Fraction(2) ** exponent), 1 - bias)
    significand = round(size / Fraction(2) ** (exponent - fraction_bits))
    # The significand's leading bit carries into the exponent, which also handles subnormals and overflow.
    return sign | min(((exponent + bias - 1) << fraction_bits) + significand, infinity)


def decode(bits: int, type: DataType) -> Number:
    if type.kind in ("boolean", "mask"):
        return bool(bits)
    if type.kind != "float":
        return bits if bits in integer_range(type) else bits - (1 << type.bits)
    fraction_bits, bias = _layout(type)
    sign, rest = divmod(bits, 1 << type.bits - 1)
    exponent, fraction = divmod(rest, 1 << fraction_bits)
    if exponent == 2 * bias + 1:
        size = math.nan if fraction else math.inf
    else:
        significand = fraction + (1 << fraction_bits if exponent else 0)
        size = math.ldexp(significand, max(exponent, 1) - bias - fraction_bits)
    return -size if sign else size


def _layout(type: DataType) -> tuple[int, int]:
    return type.bits - 1 - type.exponent_bits, (1 << type.exponent_bits - 1) - 1
