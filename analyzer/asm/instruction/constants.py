"""The bit pattern that an operand sees for a written number, and whether it needs a literal word."""

from __future__ import annotations

import math
from functools import cache, lru_cache

from analyzer.asm.model import Constant
from analyzer.errors import InputError
from analyzer.terms.floats import ARITHMETIC

FLOAT_FORMATS = {name: format.bits for name, format in ARITHMETIC.items()}

# The last is 1 / (2 pi), as the hardware rounds it.
_INLINE_FLOATS = (0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0, 0.15915494309189532)
_INLINE_INTEGERS = range(-16, 65)


def element_format(format: str) -> str:
    return format.rpartition("_")[2]


def constant(number: int | float, format: str, bits: int, force_literal: bool = False) -> Constant:
    """`format` and `bits` are the operand's."""
    # The two zeros are equal, and so would be one key.
    return (_constant if number else _constant.__wrapped__)(number, format, bits, force_literal)


@lru_cache(maxsize=4096, typed=True)
def _constant(number: int | float, format: str, bits: int, force_literal: bool) -> Constant:
    element = element_format(format)
    if element == "f64" or (bits == 64 and element == format and element not in FLOAT_FORMATS):
        value, is_inline = _wide(number, element)
    elif element in ("f16", "bf16"):
        width = 32 if format.startswith("pk2_") else 16
        value = float_bits(number, element) if isinstance(number, float) else _fitted(number, width)
        is_inline = _signed(value, width) in _INLINE_INTEGERS or value in _inline_patterns(element)
    elif bits == 16 and isinstance(number, int):
        value, is_inline = _fitted(number, 16), number in _INLINE_INTEGERS
    else:
        value = float_bits(number, "f32") if isinstance(number, float) else _fitted(number, 32)
        is_inline = _signed(value, 32) in _INLINE_INTEGERS or value in _inline_patterns("f32")
        value &= 0xFFFF if bits == 16 else 0xFFFFFFFF
    return Constant(value, "inline" if is_inline and not force_literal else "literal")


def wide_constant(number: int | float, format: str, force_literal: bool, force_wide: bool) -> Constant:
    """For a 64-bit operand, where its literal may have two words. The assembler extends no sign there."""
    if isinstance(number, float):
        value = float_bits(number, "f64")
    else:
        is_high_word = format == "f64" and 0 <= number < 2**32 and number not in _INLINE_INTEGERS
        value = number << 32 if is_high_word and not force_wide else _fitted(number, 64)
    is_inline = _signed(value, 64) in _INLINE_INTEGERS or value in _inline_patterns("f64")
    if is_inline and not (force_literal or force_wide):
        return Constant(value, "inline")
    return Constant(
        value, "literal", "", force_wide or bool(value % 2**32 if format == "f64" else value >> 31)
    )


def immediate(number: int | float, bits: int) -> Constant:
    if isinstance(number, float):
        raise InputError(f"expected a whole number, found {number}")
    return Constant(_fitted(number, bits), "immediate")


def widen_literal(word: int, format: str, bits: int) -> int:
    """What an operand makes of a literal's 32 bits."""
    if format == "f64":
        return word << 32
    return _signed(word, 32) % 2**64 if format == "i64" else word & (1 << bits) - 1


def float_bits(number: float, format: str) -> int:
    # The hardware's bf16 for 1 / (2 pi) is cut short, not rounded.
    if format == "bf16" and math.isclose(number, _INLINE_FLOATS[-1], rel_tol=1e-7):
        return float_bits(number, "f32") >> 16
    bits = ARITHMETIC[format].encode(number)
    if math.isfinite(number) and math.isinf(ARITHMETIC[format].decode(bits)):
        raise InputError(f"{number} is too large for {format}")
    return bits


def _wide(number: int | float, format: str) -> tuple[int, bool]:
    value = float_bits(number, "f64") if isinstance(number, float) else number % 2**64
    if _signed(value, 64) in _INLINE_INTEGERS or value in _inline_patterns("f64"):
        return value, True
    if isinstance(number, float) and format != "f64":
        raise InputError(f"{number} cannot be a 64-bit integer operand")
    if value >> 31 == 2**33 - 1 and isinstance(number, int):  # A negative word may be printed in 64 bits.
        number = _signed(value, 64)
    value = widen_literal(value >> 32 if isinstance(number, float) else _fitted(number, 32), format, 64)
    return value, value in _inline_patterns("f64")


@cache
def _inline_patterns(format: str) -> frozenset[int]:
    return frozenset(float_bits(number, format) for number in _INLINE_FLOATS)


def _fitted(number: int, bits: int) -> int:
    if not -(1 << bits - 1) <= number < 1 << bits:
        raise InputError(f"{number:#x} does not fit in {bits} bits")
    return number % (1 << bits)


def _signed(value: int, bits: int) -> int:
    return value - (value >> bits - 1 << bits)
