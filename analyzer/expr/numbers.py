"""Numbers as the bits of a type, and back. Floats round to nearest, ties to even, exactly once."""

from __future__ import annotations

from fractions import Fraction

from analyzer.errors import InputError
from analyzer.expr.datatypes import DataType, data_type
from analyzer.terms.floats import ARITHMETIC, FloatFormat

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
    return float_format(type).encode(value)


def decode(bits: int, type: DataType) -> Number:
    if type.kind in ("boolean", "mask"):
        return bool(bits)
    if type.kind != "float":
        return bits if bits in integer_range(type) else bits - (1 << type.bits)
    return float_format(type).decode(bits)


def float_format(type: DataType) -> FloatFormat:
    return ARITHMETIC[type.float_format]
