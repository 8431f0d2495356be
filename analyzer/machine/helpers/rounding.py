"""Sums, products and narrowings that round once, in any mode."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from analyzer.machine.helpers.formats import F16, F32, F64, IEEE, Controls, Format, Rounding, Values

_TO_INTEGER = (np.rint, np.ceil, np.floor, np.trunc)
_CHUNK = 4096  # Few enough doubles for some twenty temporaries to stay in cache.
_SPLITTER = 2.0**27 + 1
# The rounding error of a smaller product of doubles may underflow.
_LEAST_SAFE_PRODUCT = 2.0**-900


def rounded(values: Values, format: Format, controls: Controls) -> Values:
    """Rounds float64 values, each either exact or rounded to odd."""
    if format is F64 or (format in (F16, F32) and not controls.rounding and not controls.saturates):
        result = np.asarray(values, format.dtype)
    elif format in (F16, F32) and controls.rounding is Rounding.ZERO:
        nearest = np.asarray(values, format.dtype)
        result = format.from_bits(format.bits_of(nearest) - (np.abs(nearest) > np.abs(values)))
    else:
        step = last_place(values, format)
        on_grid = np.ldexp(_TO_INTEGER[controls.rounding](np.ldexp(values, -step)), step)
        stays_finite = controls.saturates or _rounds_inwards(controls.rounding, values < 0)
        # Only the narrowest formats saturate an infinity.
        stays_finite = stays_finite & (np.isfinite(values) | (format.bits <= 8))
        limit = np.copysign(np.where(stays_finite, format.largest, np.inf), values)
        result = format.narrowed(np.where(np.abs(on_grid) > format.largest, limit, on_grid))
    return format.flushed(result) if controls.flushes_results else result


def last_place(values: Values, format: Format) -> Values:
    """The exponent of the last bit that `format` keeps of each value."""
    return np.maximum(np.frexp(values)[1] - 1, format.least_exponent) - format.fraction_bits


def fused(
    a: Values, b: Values, c: Values, format: Format, controls: Controls, scale: Values = None
) -> Values:
    """`(a * b + c) * 2 ** scale`, rounded once."""
    if scale is not None and not scale.any():
        scale = None
    if controls.flushes_results and format is not F64:
        return _flushed_fused(a, b, c, format, controls._replace(flushes_results=False), scale)
    if format is F64:
        given = np.broadcast_arrays(a, b, c, np.int32(0) if scale is None else scale)
        flat = [values.reshape(-1) for values in given]
        chunks = [
            _fused_doubles(controls.rounding, *[values[start : start + _CHUNK] for values in flat])
            for start in range(0, given[0].size or 1, _CHUNK)
        ]
        result = np.concatenate(chunks).reshape(given[0].shape)
        return F64.flushed(result) if controls.flushes_results else result
    product = np.multiply(a, b, dtype=np.float64)  # Exact.
    if scale is None and format in (F16, F32) and controls._replace(flushes_inputs=False) == IEEE:
        total = product + c
        result = total.astype(format.dtype)
        if format is F16:  # The sum is inexact only where the result overflows, or the product is negligible.
            return with_right_nans(result, format, a, b, c)
        # Rounding twice can differ only where the first rounding lands on a tie of the second.
        # A NaN looks like such a tie.
        is_short = F64.bits_of(total) & 0x0FFFFFFF == 0
        if not is_short.any() or not (is_short & (result != total)).any():
            return result
    total = _odd_sum(product, format.widened(c))
    if controls.rounding is Rounding.DOWN:
        total = np.where(total == 0, -(-product - c), total)
    result = rounded(total if scale is None else np.ldexp(total, scale), format, controls)
    return with_right_nans(result, format, a, b, c)


def _flushed_fused(
    a: Values, b: Values, c: Values, format: Format, controls: Controls, scale: Values
) -> Values:
    """A result is flushed if it would be too small even when rounded to all its bits."""
    result = fused(a, b, c, format, controls, scale)
    sizes = format.sizes(result)
    if sizes.min(initial=format.infinity) > (least := 1 << format.fraction_bits):
        return result
    is_tiny = sizes < least
    if (sizes == least).any():
        doubled = fused(a, b, c, format, controls, np.int32(1) + (0 if scale is None else scale))
        is_tiny = is_tiny | (format.sizes(doubled) < 2 * least)
    return format.from_bits(format.bits_of(result) ^ sizes * is_tiny)


def with_right_nans(result: Values, format: Format, *sources: Values) -> Values:
    """A NaN result is the first NaN among the sources, made quiet, or else the negative quiet NaN.

    Of three sources, the first two are factors, and infinity times zero goes before a NaN in the third.
    """
    if format.sizes(result).max(initial=0) <= format.infinity:
        return result
    quiet = 1 << format.fraction_bits - 1
    invalid = nans = format.pattern.type(1 << format.bits - 1 | format.infinity | quiet)
    for number, source in reversed(list(enumerate(sources))):
        nans = np.where(np.isnan(source), format.bits_of(source) | quiet, nans)
        if number == 2:
            nans = np.where(np.isnan(np.multiply(*sources[:2], dtype=np.float64)), invalid, nans)
    return format.from_bits(np.where(np.isnan(result), nans, format.bits_of(result)))


def _rounds_inwards(rounding: Rounding, is_negative: Values) -> Values:
    if rounding in (Rounding.UP, Rounding.DOWN):
        return is_negative == (rounding is Rounding.UP)
    return rounding is Rounding.ZERO


def _two_sum(a: Values, b: Values) -> tuple[Values, Values]:
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _odd_sum(a: Values, b: Values) -> Values:
    """An inexact sum gets an odd last bit, so that a later, coarser rounding is still right."""
    total, error = _two_sum(a, b)
    is_inexact = np.abs(error) > 0
    went_outwards = is_inexact & (np.signbit(error) != np.signbit(total))
    return F64.from_bits(F64.bits_of(total) - went_outwards | is_inexact)


def _halves(values: Values) -> tuple[Values, Values]:
    spread = values * _SPLITTER
    high = spread - (spread - values)
    return high, values - high


def _fused_doubles(rounding: Rounding, a: Values, b: Values, c: Values, scale: Values) -> Values:
    """Dekker's exact product, then Boldo and Melquiond's sum through rounding to odd."""
    product = a * b
    (a_high, a_low), (b_high, b_low) = _halves(a), _halves(b)
    product_error = ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low
    total, total_error = _two_sum(c, product)
    result = total + _odd_sum(total_error, product_error)
    is_safe = np.isfinite(result) & (np.abs(product) > _LEAST_SAFE_PRODUCT)
    if rounding or scale.any():
        is_safe &= (scale == 0) & (not rounding)
    if is_safe.all():
        return result
    has_finite_factors = np.isfinite(a) & np.isfinite(b)
    plain = -(-product - c) if rounding is Rounding.DOWN else product + c
    plain = np.where(has_finite_factors & ~np.isfinite(c), c + c, plain)
    result = np.where(is_safe, result, np.ldexp(plain, scale))
    is_hard = ~is_safe & has_finite_factors & np.isfinite(c) & (a != 0) & (b != 0)
    cases = zip(*(values[is_hard].tolist() for values in (a, b, c, scale)), strict=True)
    result[is_hard] = [
        _rounded_fraction((Fraction(x) * Fraction(y) + Fraction(z)) * Fraction(2) ** n, rounding)
        for x, y, z, n in cases
    ]
    return with_right_nans(result, F64, a, b, c)


def _rounded_fraction(exact: Fraction, rounding: Rounding) -> float:
    if not exact:
        return -0.0 if rounding is Rounding.DOWN else 0.0
    size, sign = abs(exact), -1 if exact < 0 else 1
    try:
        nearest = float(size)
    except OverflowError:
        nearest = math.inf
    if rounding and _rounds_inwards(rounding, exact < 0):
        return sign * (math.nextafter(nearest, 0) if nearest > size else nearest)
    return sign * (math.nextafter(nearest, math.inf) if rounding and nearest < size else nearest)
