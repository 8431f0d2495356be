"""Adds a matrix of products to C, as an `Adder` says. All values are held exactly, as float64."""

from __future__ import annotations

import numpy as np

from analyzer.machine.helpers.adders import Adder
from analyzer.machine.helpers.factors import Factors
from analyzer.machine.helpers.formats import F32, F64, FORMATS, Controls, FloatMode, Values
from analyzer.machine.helpers.rounding import fused, rounded
from analyzer.machine.helpers.steps import stepped_sum

_INTEGER_RANGE = -(2.0**31), 2.0**31 - 1


def summed(c: Values, factors: Factors, adder: Adder, mode: FloatMode) -> Values:
    """C plus the product, in values of the adder's format."""
    step = 0 if mode.fast_matrices else adder.step
    if not (format := FORMATS.get(adder.format)):
        return _saturated_sum(c, factors, step) if "saturated" in adder.format else c + factors.product()
    controls = Controls(saturates=adder.saturates and mode.saturates_narrow)
    if step:
        return stepped_sum(c, factors, adder, controls.saturates)
    if factors.a_format in ("f32", "f64") and not adder.step:
        return _fused_sum(c, factors, controls, mode)
    return format.widened(rounded(c + factors.product(), format, controls))


def _saturated_sum(total: Values, factors: Factors, step: int) -> Values:
    depth = factors.depth
    reach = depth * np.abs(factors.a).max() * np.abs(factors.b).max()
    if not step or np.abs(total).max() + reach <= _INTEGER_RANGE[1]:
        step = depth
    for start in range(0, depth, step):
        total = np.clip(total + factors.product(start, start + step), *_INTEGER_RANGE)
    return total


def _fused_sum(c: Values, factors: Factors, controls: Controls, mode: FloatMode) -> Values:
    format = FORMATS[factors.a_format]
    total, a, b = map(format.narrowed, (c, factors.a, factors.b))
    if format is F32 and mode.single.flushes_inputs:
        a, b = F32.flushed(a), F32.flushed(b)
    for k in range(a.shape[-1]):
        total = fused(a[..., k, None], b[..., k, :], total, format, controls)
    return F64.widened(total)
