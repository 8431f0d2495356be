"""Operators and tests on floats, under the wave's denormal and rounding modes."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from analyzer.machine.helpers.formats import (
    F16,
    F64,
    Controls,
    FloatMode,
    Format,
    Function,
    Rounding,
    Values,
    format_of,
)
from analyzer.machine.helpers.rounding import fused, rounded, with_right_nans
from analyzer.trees.nodes import Kind, Type

# Scaling by more than this overflows or underflows every double.
_MAX_SCALE = 2200

# x86 makes NaNs as the GPU does, which spares ordinary arithmetic a look at its results.
_HOST_HAS_LIKE_NANS = bool(np.signbit(float("inf") * 0))

# No rounding or flushing applies to the results of these.
_UNROUNDED: dict[str, Function] = {
    Kind.EQ: np.equal,
    Kind.NE: np.not_equal,
    Kind.LT: np.less,
    Kind.GT: np.greater,
    Kind.LE: np.less_equal,
    Kind.GE: np.greater_equal,
    Kind.UNORD_NE: lambda a, b: (a < b) | (a > b),
    "by_denormal_mode": lambda x: x,
    "isEven": lambda x: np.fmod(x, 2) == 0,
    "frexp_exponent": lambda x: np.where(np.isfinite(x), np.frexp(x)[1], 0),
}

_EXACT: dict[str, Function] = {
    Kind.FLOOR: np.floor,
    Kind.TRUNC: np.trunc,
    Kind.MANTISSA: lambda x: np.frexp(x)[0],
    "round_to_even": np.rint,
}


def _keeping_first_nan(function: Function) -> Function:
    """Of two NaNs, NumPy keeps either: it swaps the sides of a sum or product to suit their shapes."""

    def apply(a: Values, b: Values) -> Values:
        result = function(a, b)
        return np.where(np.isnan(a), function(a, a), result) if np.isnan(result).any() else result

    return apply


plain_sum = _keeping_first_nan(np.add)

# NumPy rounds these correctly, to nearest.
_BASIC: dict[str, Function] = {
    Kind.ADD: plain_sum,
    Kind.SUB: np.subtract,
    Kind.MUL: _keeping_first_nan(np.multiply),
    Kind.DIV: np.divide,
    Kind.SQRT: np.sqrt,
    Kind.FRACT: lambda x: x - np.floor(x),
}

_AS_FUSED: dict[str, Callable[..., tuple[Values, Values, Values]]] = {
    Kind.ADD: lambda a, b: (a, np.ones((), a.dtype), b),
    Kind.SUB: lambda a, b: (a, np.ones((), a.dtype), np.where(np.isnan(b), b, -b)),
    Kind.MUL: lambda a, b: (a, b, np.copysign(np.zeros((), a.dtype), a * b)),
    Kind.FMA: lambda a, b, c: (a, b, c),
}

# Hardware approximates these. They are worked out in float64 and rounded to nearest.
_TRANSCENDENTAL: dict[str, Function] = {
    Kind.SIN: np.sin,
    Kind.COS: np.cos,
    Kind.LOG2: np.log2,
    Kind.POW: np.power,
    Kind.FPOW: lambda base, x: np.exp2(x) if base.ndim == 0 and base == 2 else np.power(base, x),
}


def float_operation(name: str, types: tuple[Type, ...], mode: FloatMode) -> Function | None:
    format = format_of(types[0])
    if not format or format.bits <= 8:
        return None
    if function := _on_bits(name, format):
        return function
    controls = mode.controls(format)
    if name == "keeps_denormals":
        return lambda _: np.bool_(not controls.flushes_results)
    if name == "scaled_fma":  # The last step of a division keeps its denormal inputs in every mode.
        return lambda a, b, c, scale: fused(a, b, c, format, controls, _as_scale(scale))
    if name == "fma_without_denormals":
        name, controls = Kind.FMA, controls._replace(flushes_inputs=True, flushes_results=True)
    function = _on_values(name, format, controls)
    if not function or not controls.flushes_inputs:
        return function
    floats = [type.is_float for type in types]
    return lambda *values: function(
        *[
            format.flushed(value) if is_float else value
            for value, is_float in zip(values, floats, strict=True)
        ]
    )


def _on_bits(name: str, format: Format) -> Function | None:
    """What no mode affects."""
    bits, quiet = format.bits_of, 1 << format.fraction_bits - 1
    exponents = (1 << format.exponent_bits) - 1
    functions: dict[str, Function] = {
        Kind.UMINUS: np.negative,
        Kind.ABS: np.abs,
        Kind.SIGN: np.signbit,
        Kind.EXPONENT: lambda x: (bits(x) >> format.fraction_bits & exponents).astype(np.int32),
        "isNAN": np.isnan,
        "isQuietNAN": lambda x: np.isnan(x) & (bits(x) & quiet != 0),
        "isSignalNAN": lambda x: nan & (bits(x) & quiet == 0) if (nan := np.isnan(x)).any() else nan,
        "cvtToQuietNAN": lambda x: format.from_bits(bits(x) | quiet),
        "without_denormal": format.flushed,
    }
    return functions.get(name)


def _on_values(name: str, format: Format, controls: Controls) -> Function | None:
    if name in _UNROUNDED:
        return _UNROUNDED[name]
    is_plain = not controls.rounding and not controls.saturates
    if name in _AS_FUSED and (name == Kind.FMA or not is_plain):
        return lambda *values: fused(*_AS_FUSED[name](*values), format, controls)
    if name == Kind.MUL and controls.flushes_results:
        return partial(_flushed_product, format, controls)
    if function := _EXACT.get(name) or _BASIC.get(name):
        if name in _BASIC and (format is F16 or not _HOST_HAS_LIKE_NANS):
            function = _mending_nans(function, format)
        return (lambda *values: format.flushed(function(*values))) if controls.flushes_results else function
    if name == Kind.LDEXP:
        return lambda x, scale: _ldexp(x, _as_scale(scale), format, controls)
    if wide := _TRANSCENDENTAL.get(name):
        nearest = controls._replace(rounding=Rounding.NEAREST)
        return _mending_nans(
            lambda *values: rounded(wide(*map(F64.widened, values)), format, nearest), format
        )
    return None


def _mending_nans(function: Function, format: Format) -> Function:
    return lambda *values: with_right_nans(function(*values), format, *values)


def _flushed_product(format: Format, controls: Controls, a: Values, b: Values) -> Values:
    product = a * b
    sizes = format.sizes(product)
    if ((sizes == 1 << format.fraction_bits) | (sizes > format.infinity)).any():
        return fused(*_AS_FUSED[Kind.MUL](a, b), format, controls)
    return format.flushed(product)


def _as_scale(scale: Values) -> Values:
    return np.clip(np.asarray(scale, np.int64), -_MAX_SCALE, _MAX_SCALE).astype(np.int32)


def _ldexp(x: Values, scale: Values, format: Format, controls: Controls) -> Values:
    if format is not F64:
        # The limit keeps the scaled value a normal double, far outside the format's range.
        return rounded(np.ldexp(format.widened(x), np.clip(scale, -600, 600)), format, controls)
    if controls.rounding:
        return fused(x, np.float64(1), np.copysign(0.0, x), F64, controls, scale)
    return rounded(np.ldexp(x, scale), F64, controls)
