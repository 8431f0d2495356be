"""Conversions, which are known by their names: `f32_to_i32`, `bf16_to_fp4_sr_scale`.

After the two types may come `sr` (stochastic rounding, by a second argument), `scale` (by a last argument, a
biased exponent), `rtz` or `rne` (a fixed rounding), or `ieee` (to nearest, and keeping denormals).
"""

from __future__ import annotations

import re

import numpy as np

from analyzer.machine.helpers.formats import (
    F32,
    FORMATS,
    IEEE,
    Controls,
    FloatMode,
    Format,
    Function,
    Rounding,
    Values,
    dtype_of,
    format_of,
)
from analyzer.machine.helpers.rounding import last_place, rounded
from analyzer.trees.nodes import Kind, Type

CONVERSION = re.compile(r"([a-z0-9]+)_to_([a-z0-9]+)(?:_(sr|rtz|rne|ieee))?(_scale)?")
_INTEGER = re.compile(r"([iu])(4|8|16|32)")
_NORMALISED = {"snorm": (-1, 32767), "unorm": (0, 65535)}
_FIXED_ROUNDINGS = {"rtz": Rounding.ZERO, "rne": Rounding.NEAREST, "sr": Rounding.NEAREST}


def conversion(name: str, types: tuple[Type, ...], result: Type, mode: FloatMode) -> Function | None:
    if name == Kind.CAST and format_of(types[0]) and format_of(result):
        name = f"{types[0]}_to_{result}"
    if not (match := CONVERSION.fullmatch(name.lower())):
        return None
    source, target, rounding, scaled = match.groups()
    read = _reader(source, types[0], mode)
    if not read or len(types) != 1 + (rounding == "sr") + bool(scaled):
        return None
    if target not in FORMATS:
        return _to_integer(read, target, result) if len(types) == 1 else None
    format = FORMATS[target]
    controls = mode.controls(format)
    controls = controls._replace(rounding=_FIXED_ROUNDINGS.get(rounding, controls.rounding))
    if rounding == "ieee":
        controls = Controls(saturates=controls.saturates)
    source_format = FORMATS.get(source)
    if str(types[0]) == source == "f32" and len(types) == 1 and format.bits in (8, 16) and controls == IEEE:
        # NumPy and ml_dtypes round an f32 to nearest as the hardware does.
        is_flushed = mode.single.flushes_inputs
        return lambda x: format.narrowed(F32.flushed(x) if is_flushed else x)
    return _to_float(read, source_format, format, controls, rounding == "sr", bool(scaled))


def scale_factor(exponent: Values) -> Values:
    """The value of an E8M0 scale."""
    exponent = np.asarray(exponent, np.int32) & 0xFF
    return np.where(exponent == 0xFF, np.nan, np.ldexp(1.0, exponent - 127))


def _reader(source: str, given: Type, mode: FloatMode) -> Function | None:
    """What gives the argument's value as float64."""
    if format := FORMATS.get(source):
        if given.is_float and given.bits != format.bits:
            return format.widened if min(given.bits, format.bits) > 8 else None
        if not given.is_float:
            return lambda x: format.widened(format.from_bits(np.asarray(x).astype(format.pattern)))
        if mode.controls(format).flushes_inputs:
            return lambda x: format.widened(format.flushed(x))
        return format.widened
    if not (limits := integer_limits(source)) or given.is_float:
        return None
    if str(given) == source:
        return lambda x: np.asarray(x, np.float64)
    low, high = limits
    return lambda x: ((np.asarray(x).astype(np.int64) - low & high - low) + low).astype(np.float64)


def integer_limits(name: str) -> tuple[int, int] | None:
    if not (match := _INTEGER.fullmatch(name)):
        return None
    count = 1 << int(match[2])
    return (0, count - 1) if match[1] == "u" else (-count // 2, count // 2 - 1)


def _to_integer(read: Function, target: str, result: Type) -> Function | None:
    """Out of range saturates, and a NaN gives 0."""
    dtype = dtype_of(result)
    if target in _NORMALISED:
        low, factor = _NORMALISED[target]
        return lambda x: np.rint(_clipped(read(x), low, 1) * factor).astype(dtype)
    if not (limits := integer_limits(target)):
        return None
    return lambda x: _clipped(read(x), *limits).astype(dtype)


def _clipped(values: Values, low: int, high: int) -> Values:
    return np.where(np.isnan(values), 0, np.minimum(np.maximum(values, low), high))


def _to_float(
    read: Function, source: Format | None, target: Format, controls: Controls, stochastic: bool, scaled: bool
) -> Function:
    def convert(x: Values, *others: Values) -> Values:
        values = read(x)
        if scaled:
            # A narrow value stands for itself times its scale.
            factor = scale_factor(others[-1])
            values = values / factor if target.bits <= 8 else values * factor
        if stochastic:
            values = _stochastic(values, others[0], target)
        if target.bits < 8:  # These have no NaN.
            values = np.where(np.isnan(values), np.copysign(np.inf, values), values)
        return rounded(values, target, controls)

    if source and source.bits <= 8 and not scaled:
        table = convert(np.arange(1 << source.bits, dtype=np.uint8))
        return lambda x: table.take(x, mode="wrap")
    return convert


def _stochastic(values: Values, random: Values, target: Format) -> Values:
    """Adds the top bits of `random` just below the last place, as many as an f32 has there, and truncates."""
    dropped = F32.fraction_bits - target.fraction_bits
    noise = np.ldexp((np.asarray(random, np.uint32) >> 32 - dropped).astype(np.float64), -dropped)
    step = last_place(values, target)
    return np.copysign(np.ldexp(np.floor(np.ldexp(np.abs(values), -step) + noise), step), values)
