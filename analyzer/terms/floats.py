"""The float formats of `facts/isa/float_formats.tsv`, and exact conversions between numbers and bits."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from analyzer.knowledge.folders import Knowledge

if TYPE_CHECKING:
    from fractions import Fraction


class FloatFormat(NamedTuple):
    """The bias, the special values and the conversions hold for the formats in `ARITHMETIC`."""

    bits: int
    exponent_bits: int
    dtype: str

    @property
    def fraction_bits(self) -> int:
        return self.bits - 1 - self.exponent_bits

    @property
    def bias(self) -> int:
        return (1 << self.exponent_bits - 1) - 1

    @property
    def infinity(self) -> int:
        return (1 << self.exponent_bits) - 1 << self.fraction_bits

    @property
    def nan(self) -> int:
        """The positive quiet one."""
        return self.infinity | 1 << self.fraction_bits - 1

    def encode(self, value: float | Fraction) -> int:
        """Rounds once, to nearest, with ties to even."""
        if value != value:
            return self.nan
        is_negative = math.copysign(1, value) < 0 if isinstance(value, float) else value < 0
        sign = is_negative << self.bits - 1
        if abs(value) in (0, math.inf):
            return sign | (self.infinity if value else 0)
        top, bottom = (-value if is_negative else value).as_integer_ratio()
        exponent = top.bit_length() - bottom.bit_length()
        exponent -= top << max(-exponent, 0) < bottom << max(exponent, 0)
        exponent = max(exponent, 1 - self.bias)
        step = exponent - self.fraction_bits
        bottom <<= max(step, 0)
        significand, rest = divmod(top << max(-step, 0), bottom)
        significand += 2 * rest + significand % 2 > bottom
        # The significand's leading bit carries into the exponent, which also handles subnormals and overflow.
        return sign | min((exponent + self.bias - 1 << self.fraction_bits) + significand, self.infinity)

    def decode(self, bits: int) -> float:
        sign, rest = divmod(bits, 1 << self.bits - 1)
        exponent, fraction = divmod(rest, 1 << self.fraction_bits)
        if rest >= self.infinity:
            size = math.nan if fraction else math.inf
        else:
            significand = fraction + (1 << self.fraction_bits if exponent else 0)
            size = math.ldexp(significand, max(exponent, 1) - self.bias - self.fraction_bits)
        return -size if sign else size


FORMATS = {
    row["format"]: FloatFormat(row.number("bits"), row.number("exponent_bits"), row["dtype"])
    for row in Knowledge().table("float_formats", ("format", "bits", "exponent_bits", "dtype"))
}
# Those that instructions compute in. They follow IEEE 754; the narrower ones are only converted.
ARITHMETIC = {name: format for name, format in FORMATS.items() if format.bits > 8}
