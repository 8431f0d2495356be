"""How a matrix unit adds, bit for bit as `helpers.sums` and `helpers.steps` have it, while all is finite.

Values are doubles, and a vector holds neighbours in a row of D.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from analyzer.machine.helpers.adders import Adder
from analyzer.machine.helpers.formats import F32, F64, FORMATS
from analyzer.machine.native.floats import narrowed, on_grid, power, widened
from analyzer.machine.native.ir import Code, Value, Variable
from analyzer.machine.native.layouts import Matrix

_NO_PRODUCT = 2.0**-256  # Stands for the largest of products that are all 0.
_LARGEST_INTEGER = 2.0**31 - 1


class Product(NamedTuple):
    """If it `is_fused`, each of its sums is a chain of fused multiply-adds."""

    c: Matrix
    a: Matrix
    b: Matrix
    adder: Adder
    is_fused: bool
    is_scaled: bool
    flushes_singles: bool


# From a k within the step to A's element and B's vector, or to their powers.
Factors = Callable[[Value | int], tuple[Value, Value]]


def _times(factors: Factors, k: Value | int) -> Value:
    left, right = factors(k)
    return left * right


def _inverse(place: Value) -> Value:
    """Of a power of two of either sign."""
    return (place.view().like(2 * F64.greatest_exponent << F64.fraction_bits) - place.view()).view("double")


def _cut(values: list[Value], place: Value, way: str = "floor") -> Value:
    """The sum of the values, each without its bits below the place."""
    scale = _inverse(place)
    return reduce(Value.__add__, [(value * scale).intrinsic(way) for value in values]) * place


class Sums:
    def __init__(self, code: Code, product: Product) -> None:
        self.code, self.product, self.adder = code, product, product.adder
        self.format = FORMATS.get(self.adder.format, F64)
        overflows = self.adder.products_overflow
        self.factor_limit = 2.0 ** (self.format.greatest_exponent // 2) if overflows else math.inf

    def flushes(self, matrix: Matrix) -> bool:
        if self.product.is_fused:
            return matrix.format == "f32" and matrix.axes != "bij" and self.product.flushes_singles
        return matrix.format in self.adder.flushes

    def step(self, c: Value, count: int, factors: Factors, powers: Factors) -> Value:
        if self.product.is_fused:
            return self._fused(c, count, factors)
        if self.adder.format not in FORMATS:
            total = c + self._plain(c, count, factors)
            is_saturated = "saturated" in self.adder.format
            return total.maximum(-_LARGEST_INTEGER - 1).minimum(_LARGEST_INTEGER) if is_saturated else total
        if not self.adder.step:
            self._require_exact(c, count, powers)
            return on_grid(c + self._plain(c, count, factors), self.format)
        if not self.adder.pairwise:
            return self._aligned(c, count, factors, powers)
        sums = [self._rounded(_times(factors, k)) for k in range(count)]
        while len(sums) > 1:
            sums = [self._rounded(left + right) for left, right in zip(sums[::2], sums[1::2], strict=True)]
        return self._rounded(c + sums[0])

    def _fused(self, c: Value, count: int, factors: Factors) -> Value:
        element = "float" if self.format is F32 else "double"
        total = c.cast("fptrunc", element)
        for k in range(count):
            left, right = (each.cast("fptrunc", element) for each in factors(k))
            total = left.intrinsic("fma", right, total)
        return total.cast("fpext", "double")

    def _plain(self, c: Value, count: int, factors: Factors) -> Value:
        total, unrolled = Variable(c.like(0.0).spread(c.lanes)), min(count, 4)
        with self.code.loop(count, unrolled) as first:
            total.set(
                total.get() + reduce(Value.__add__, [_times(factors, first + k) for k in range(unrolled)])
            )
        return total.get()

    def _require_exact(self, c: Value, count: int, powers: Factors) -> None:
        """NumPy's BLAS adds in an order of its own, so only a sum that no order rounds can be matched."""
        total, least = (Variable(c.like(first).spread(c.lanes)) for first in (0.0, math.inf))
        with self.code.loop(count) as k:
            size = _times(powers, k)
            total.set(total.get() + size)
            least.set(least.get().minimum(size.eq(0.0).select(math.inf, size)))
        fractions = sum(FORMATS[each.format].fraction_bits for each in self.product[1:3])
        # A product is less than four times its power.
        self.code.give_if((total.get() > least.get() * 2.0 ** (F64.fraction_bits - 1 - fractions)).any(), 0)

    def _aligned(self, c: Value, count: int, factors: Factors, powers: Factors) -> Value:
        adder = self.adder
        size = min(adder.group or count, count)
        order = np.arange(count)
        groups = (order.reshape(size, -1).T if adder.interleaved else order.reshape(-1, size)).tolist()

        def place_of(ks: list[int]) -> Value:
            largest = reduce(Value.maximum, [_times(powers, k) for k in ks]).maximum(_NO_PRODUCT)
            return largest * 2.0**-adder.product_bits

        if size == 1:
            sums, place = [_times(factors, k) for k in range(count)], place_of([*range(count)])
        else:
            places, way = [place_of(ks) for ks in groups], "trunc" if adder.product_cut == "zero" else "floor"
            sums = [
                _cut([_times(factors, k) for k in ks], at, way) for ks, at in zip(groups, places, strict=True)
            ]
            place = reduce(Value.maximum, places)
        if adder.sum_cut == "joined" and len(sums) > 1:
            sums = [_cut(sums, place)]
        c_power = power(c, self.format)
        if adder.addend_reach:
            c = (c_power >= place * 2.0 ** (adder.product_bits - adder.addend_reach)).select(c, c * 0.0)
        place = place.maximum(c_power * 2.0**-adder.sum_bits)
        total = (
            self._complements(c, sums, place) if adder.sum_cut == "complement" else _cut([c, *sums], place)
        )
        if adder.result_bits:
            total = _cut([total], power(total, self.format) * 2.0**-adder.result_bits)
        return self._rounded(total)

    def _complements(self, c: Value, sums: list[Value], place: Value) -> Value:
        place = place.intrinsic("copysign", c)
        scale = _inverse(place)
        total = (c * scale).intrinsic("trunc")
        for units in [each * scale for each in sums]:
            total = (
                total + units.intrinsic("trunc") - units.view().binary("icmp slt", 0).select(c.like(1.0), 0.0)
            )
        return total * place

    def _rounded(self, total: Value) -> Value:
        format = F32 if self.adder.truncates else self.format
        if self.adder.format in self.adder.flushes:
            least = format.least_normal * (1 - 2.0 ** -(format.fraction_bits + 2))
            total = (total.intrinsic("fabs") < least).select(0.0, total)
        total = on_grid(total, format) + 0.0
        return widened(narrowed(total, F32) & 0xFFFF_0000, F32) if self.adder.truncates else total
