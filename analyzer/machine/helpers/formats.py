"""The floating-point formats and modes, and how each type is held in NumPy."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from analyzer.machine.helpers.mode import mode_fields
from analyzer.terms import floats
from analyzer.trees.nodes import Type

# An array or a NumPy scalar, whose dtype is known only at run time.
Values = Any
Function = Callable[..., Values]


class Rounding(IntEnum):
    """In the order of MODE.FP_ROUND."""

    NEAREST = 0
    UP = 1
    DOWN = 2
    ZERO = 3


class Controls(NamedTuple):
    """What the mode means for one format."""

    rounding: Rounding = Rounding.NEAREST
    flushes_inputs: bool = False
    flushes_results: bool = False
    saturates: bool = False


IEEE = Controls()


@dataclass(frozen=True)
class FloatMode:
    single: Controls = IEEE
    half_and_double: Controls = IEEE
    saturates_narrow: bool = False
    fast_matrices: bool = False  # The user's choice, and no part of MODE.

    @classmethod
    @lru_cache(maxsize=64)
    def of(cls, register: int, fast_matrices: bool = False) -> FloatMode:
        """From the value of the MODE register."""
        fields = mode_fields(register)

        def controls(sizes: str) -> Controls:
            keeps = fields[f"float_denorm_mode_{sizes}"]
            return Controls(Rounding(fields[f"float_round_mode_{sizes}"]), not keeps & 1, not keeps & 2)

        return cls(controls("32"), controls("16_64"), bool(fields["fp16_overflow"]), fast_matrices)

    def controls(self, format: Format) -> Controls:
        if format is F32:
            return self.single
        if format is F64:
            return self.half_and_double
        if format is F16:
            return self.half_and_double._replace(saturates=self.saturates_narrow)
        return Controls(saturates=format.bits < 8 or (format.bits == 8 and self.saturates_narrow))


class Format:
    """Formats of 8 bits or fewer are held as bit patterns, since fp8 differs between targets."""

    def __init__(self, layout: floats.FloatFormat) -> None:
        self.dtype_name = layout.dtype
        self.bits, self.exponent_bits, self.fraction_bits = (
            layout.bits,
            layout.exponent_bits,
            layout.fraction_bits,
        )
        self.pattern: np.dtype[Any] = np.dtype(f"u{-(-self.bits // 8)}")
        self.infinity = layout.infinity

    @cached_property
    def _info(self) -> Any:
        if self.dtype_name in ("float16", "float32", "float64"):
            return np.finfo(self.dtype_name)
        import ml_dtypes  # It takes longer to load than most kernels take to run.

        return ml_dtypes.finfo(self.dtype_name)  # type: ignore[no-untyped-call]

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        dtype: np.dtype[Any] = self._info.dtype
        return dtype

    @cached_property
    def held(self) -> np.dtype[Any]:
        return self.dtype if self.bits > 8 else self.pattern

    @cached_property
    def least_exponent(self) -> int:
        return int(self._info.minexp)

    @cached_property
    def greatest_exponent(self) -> int:
        return int(self._info.maxexp) - 1

    @cached_property
    def least_normal(self) -> float:
        return 2.0**self.least_exponent

    @cached_property
    def largest(self) -> float:
        return float(self._info.max)

    def bits_of(self, values: Values) -> Values:
        return np.asarray(values, self.held).view(self.pattern)

    def from_bits(self, bits: Values) -> Values:
        return np.asarray(bits, self.pattern).view(self.held)

    def widened(self, values: Values) -> Values:
        """As float64, which is exact."""
        return np.asarray(values, np.float64) if self.bits > 8 else self._table.take(values, mode="wrap")

    def narrowed(self, values: Values) -> Values:
        """Rounds to nearest. From float64, ml_dtypes rounds twice, so those values must fit the format."""
        return np.asarray(values).astype(self.dtype).view(self.held)

    def bits_of_exact(self, values: Values) -> Values:
        """Of float64 values that the format holds. ml_dtypes alone would drop the payload of a NaN."""
        if self.bits == 16 and self.exponent_bits == F32.exponent_bits:
            return (F32.bits_of(values) >> 16).astype(self.pattern)
        return self.bits_of(self.narrowed(values))

    def sizes(self, values: Values) -> Values:
        """The bits below the sign."""
        return self.bits_of(values) & (1 << self.bits - 1) - 1

    def is_nan(self, bits: int) -> bool:
        return bool(np.isnan(self.widened(self.from_bits(bits))))

    def flushed(self, values: Values) -> Values:
        """With denormals made zeros of the same sign."""
        bits, sign = self.bits_of(values), 1 << self.bits - 1
        exponent = bits & sign - (1 << self.fraction_bits)
        return values if exponent.all() else self.from_bits(np.where(exponent, bits, bits & sign))

    @cached_property
    def _table(self) -> Values:
        return np.arange(1 << self.bits, dtype=np.uint8).view(self.dtype).astype(np.float64)


FORMATS = {name: Format(layout) for name, layout in floats.FORMATS.items()}
F16, F32, F64 = FORMATS["f16"], FORMATS["f32"], FORMATS["f64"]


def format_of(type: Type) -> Format | None:
    return FORMATS.get(str(type))


def dtype_of(type: Type) -> np.dtype[Any]:
    """A value of over 64 bits is held as dwords along a leading axis, the low one first."""
    if format := FORMATS.get(f"{type.base.lower()}{type.bits}"):
        return format.held
    if type.bits > 64:
        return np.dtype(np.uint32)
    if type.bits == 1 and not type.is_signed:
        return np.dtype(np.bool_)
    size = next(size for size in (1, 2, 4, 8) if type.bits <= 8 * size)
    return np.dtype(f"{'i' if type.is_signed else 'u'}{size}")
