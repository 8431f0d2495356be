"""A matrix unit that adds floats in steps, cutting off what lies below the largest of them.

Every value is held exactly in a float64. A *place* is the power of two below which bits are cut.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

import numpy as np

from analyzer.errors import InputError
from analyzer.machine.helpers.adders import Adder
from analyzer.machine.helpers.factors import Factors
from analyzer.machine.helpers.formats import F32, F64, FORMATS, Controls, Format, Values
from analyzer.machine.helpers.rounding import rounded

_CHUNK = 16384  # Elements of D at a time, so that a step's arrays stay in cache.
_EXPONENT = 0x7FF << F64.fraction_bits
_BIAS = F64.greatest_exponent
# Stands for a zero factor whose sign counts, which BLAS would lose. Its products are below every place.
_SIGNED_ZERO = 2.0**-350
_MOST_COMPARED = 8


def stepped_sum(c: Values, factors: Factors, adder: Adder, saturates: bool) -> Values:
    if not {factors.a_format, factors.b_format} <= FORMATS.keys() - {"f64"}:
        raise InputError("a sum of floats in steps needs factors that are floats of at most 32 bits")
    unit, count = _Unit(adder, saturates, factors.depth), max(_CHUNK // c[0].size, 1)
    parts = [slice(start, start + count) for start in range(0, len(c), count)]
    return np.concatenate(
        [unit.total(c[part], factors._replace(a=factors.a[part], b=factors.b[part])) for part in parts]
    )


class _Unit:
    def __init__(self, adder: Adder, saturates: bool, depth: int) -> None:
        self.adder, self.format, self.controls = adder, FORMATS[adder.format], Controls(saturates=saturates)
        self.step = min(adder.step, depth)
        self.group = min(adder.group or self.step, self.step)
        overflows = adder.products_overflow and not saturates
        self.infinite_from = 2.0 ** (self.format.greatest_exponent + 1) if overflows else np.inf
        self.factor_nan, self.invalid_nan = (
            self.format.widened(self.format.from_bits(bits)) if bits else -np.nan
            for bits in (adder.factor_nan, adder.invalid_nan)
        )

    def total(self, total: Values, factors: Factors) -> Values:
        adder = self.adder
        total = self._flushed(total, adder.format)
        a, b = self._flushed(factors.a, factors.a_format), self._flushed(factors.b, factors.b_format)
        factors = factors._replace(a=a, b=b)
        if adder.interleaved:
            order = np.arange(factors.depth).reshape(-1, self.group, self.step // self.group)
            factors = factors.along(order.swapaxes(1, 2).ravel())
        is_ordinary = np.abs(a).max() * np.abs(b).max() < self.infinite_from
        products = _Products(factors, adder)
        for start in range(0, factors.depth, self.step):
            ks = slice(start, start + self.step)
            if adder.pairwise:
                finite = self._add_pairwise(total, factors.along(ks).terms())
            else:
                finite = self._add_aligned(total, products, start)
            total = finite if is_ordinary else self._with_specials(finite, total, factors.along(ks))
        return np.where(np.isnan(total), self.invalid_nan, total) if adder.replaces_nan else total

    def _flushed(self, values: Values, name: str) -> Values:
        return (
            values * (np.abs(values) >= FORMATS[name].least_normal) if name in self.adder.flushes else values
        )

    def _with_specials(self, finite: Values, c: Values, factors: Factors) -> Values:
        """Mends a step's result wherever a product is infinite or no number."""
        terms = factors.terms()
        infinities = np.where(np.abs(terms) < self.infinite_from, 0, terms * np.inf).sum(axis=0)
        result = np.where(infinities == 0, finite, c + infinities)
        result = np.where(np.isnan(infinities) | (np.isnan(result) & ~np.isnan(c)), self.invalid_nan, result)
        has_nan = np.isnan(factors.a).any(axis=-1, keepdims=True) | np.isnan(factors.b).any(axis=-2)
        return np.where(has_nan, self.factor_nan, result)

    def _add_pairwise(self, c: Values, terms: Values) -> Values:
        sums = self._rounded(terms)
        while len(sums) > 1:
            sums = self._rounded(sums[::2] + sums[1::2])
        return self._rounded(c + sums[0])

    def _add_aligned(self, c: Values, products: _Products, start: int) -> Values:
        adder, stop = self.adder, start + self.step
        if self.group == 1:  # A product by itself loses nothing.
            sums, place = [products.one(k) for k in range(start, stop)], products.place(start, stop)
        else:
            groups = [
                products.group_sum(first, first + self.group) for first in range(start, stop, self.group)
            ]
            sums, place = [total for total, _ in groups], reduce(np.maximum, [place for _, place in groups])
        if adder.sum_cut == "joined" and len(sums) > 1:
            sums = [_add_cut_down(sums[0], sums[1:], place)]
        c_power = _powers(c, self.format)
        if adder.addend_reach:
            is_near = c_power >= place * 2.0 ** (adder.product_bits - adder.addend_reach)
            c = c if is_near.all() else c * (is_near | np.isinf(c))
        c_power *= 2.0**-adder.sum_bits
        place = np.maximum(place, c_power, out=c_power)
        total = (_add_complements if adder.sum_cut == "complement" else _add_cut_down)(c, sums, place)
        if adder.result_bits:
            total = _add_cut_down(total, (), _powers(total, self.format) * 2.0**-adder.result_bits)
        return self._rounded(total)

    def _rounded(self, totals: Values) -> Values:
        """To nearest. A zero is positive."""
        format = F32 if self.adder.truncates else self.format
        if self.adder.format in self.adder.flushes:
            # What counts is whether it would round to a normal number, were the exponent to have no limit.
            least = format.least_normal * (1 - 2.0 ** -(format.fraction_bits + 2))
            if (is_tiny := np.abs(totals) < least).any():
                totals = np.where(is_tiny, 0, totals)
        result = rounded(totals, format, self.controls) + format.dtype.type(0)
        if self.adder.truncates:
            result = F32.from_bits(F32.bits_of(result) & np.uint32(0xFFFF0000))
        return F64.widened(result)


class _Products:
    """The products along k, and their places."""

    def __init__(self, factors: Factors, adder: Adder) -> None:
        self.bits, self.cut = adder.product_bits, np.trunc if adder.product_cut == "zero" else np.floor
        a, b = factors.a, factors.b
        self.fourths = Factors(2 * _fourth_powers(a, factors.a_format), _fourth_powers(b, factors.b_format))
        if adder.sum_cut == "complement":
            a, b = (side + np.copysign(_SIGNED_ZERO, side) for side in (a, b))
        self.is_dense = b.shape[1] == 1
        self.factors = Factors(a, b).spaced() if self.is_dense else Factors(a, b)

    def one(self, k: int) -> Values:
        if self.is_dense:
            return self.factors.product(2 * k, 2 * k + 2)
        return self.factors.a[..., k, None] * self.factors.b[..., k, :]

    def place(self, start: int, stop: int) -> Values:
        """That of the largest product, which one matrix product finds for all elements.

        Up to eight powers of 16 add to less than the power after their largest, 16 ** e. With the factor
        of 2 in `fourths`, the exponent field of their sum is therefore 4 * (e + 256), plus at most 3.
        """
        firsts = range(start, stop, _MOST_COMPARED)
        sums = [self.fourths.product(first, min(first + _MOST_COMPARED, stop)) for first in firsts]
        fields = reduce(np.maximum, sums).view(np.int64)
        fields >>= 2
        fields &= _EXPONENT
        fields += _BIAS - (_BIAS + 1) // 4 - self.bits << F64.fraction_bits
        return fields.view(np.float64)

    def group_sum(self, start: int, stop: int) -> tuple[Values, Values]:
        """The sum of the products once they are cut, and their place."""
        place = self.place(start, stop)
        scale, total = 1 / place, None
        for k in range(start, stop):
            units = self.one(k)
            units *= scale
            self.cut(units, out=units)
            total = units if total is None else np.add(total, units, out=total)
        return total * place, place


def _powers(values: Values, format: Format) -> Values:
    """2 to each value's exponent in `format`. It is finite even where the value is not."""
    powers = (values.view(np.int64) & _EXPONENT).view(np.float64)
    return powers.clip(format.least_normal, 2.0**format.greatest_exponent, out=powers)


def _fourth_powers(factors: Values, name: str) -> Values:
    """16 to each factor's exponent, or 0 for a zero."""
    return np.square(np.square(_powers(factors, FORMATS[name]))) * (factors != 0)


def _add_cut_down(first: Values, others: Sequence[Values], place: Values) -> Values:
    """Changes `others`."""
    total = first / place
    np.floor(total, out=total)
    for each in others:
        each /= place
        total += np.floor(each, out=each)
    total *= place
    return total


def _add_complements(c: Values, others: Sequence[Values], place: Values) -> Values:
    """Counts in units of C's sign, where the other sign is a ones' complement. Changes `others`."""
    place = np.copysign(place, c)
    total, opposed = c / place, np.uint8(0)
    np.trunc(total, out=total)
    for each in others:
        each /= place
        opposed = opposed + np.signbit(each).view(np.uint8)
        total += np.trunc(each, out=each)
    total -= opposed
    total *= place
    return total
