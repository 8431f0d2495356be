"""Dense matrix products, summed bit for bit as `helpers.sums` and `helpers.steps` have it.

Values are doubles, and a vector holds neighbours in a row of D. Wherever an infinity or a NaN takes part or
comes out, the routine fails and NumPy does the product.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from analyzer.errors import InputError
from analyzer.machine.helpers.adders import Adder, read_adder
from analyzer.machine.helpers.formats import F32, F64, FORMATS, FloatMode
from analyzer.machine.helpers.layouts import read_layout
from analyzer.machine.helpers.matrices import element_bits
from analyzer.machine.native.floats import narrowed, on_grid, power, widened
from analyzer.machine.native.ir import Code, Uncovered, Value, Variable
from analyzer.machine.native.jit import Jit
from analyzer.machine.runtime import arrays
from analyzer.terms.term import Term

_AT_ONCE = 8
_NO_PRODUCT = 2.0**-256  # Stands for the largest of products that are all 0.
_LARGEST_INTEGER = 2.0**31 - 1


class Matrix(NamedTuple):
    """It fills `words` registers of each of `lanes` lanes."""

    format: str
    layout: str
    axes: str
    words: int
    lanes: int

    @property
    def bits(self) -> int:
        return element_bits(self.format)

    @property
    def items(self) -> int:
        return self.words * self.lanes * 32 // self.bits


class Product(NamedTuple):
    c: Matrix
    a: Matrix
    b: Matrix
    adder: Adder
    flushes_singles: bool


@cache  # Native code holds the address.
def _positions(matrix: Matrix) -> arrays.Value:
    """For each element, its number among the items in a buffer that holds one register after another."""
    bits, in_word = matrix.bits, max(32 // matrix.bits, 1)
    layout = read_layout(matrix.layout, matrix.axes, 32 * matrix.words // bits)
    if layout.lanes != matrix.lanes:
        raise Uncovered("a layout for another size of wave")
    word, item = np.divmod(np.arange(32 * matrix.words // bits), in_word)
    numbers = (word * matrix.lanes + np.arange(matrix.lanes)[:, None]) * in_word + item
    return np.ascontiguousarray(layout.gather(numbers[None])[0], np.int32)


@cache  # Native code holds the address.
def _small_values(name: str) -> arrays.Value:
    format = FORMATS[name]
    return format.widened(np.arange(1 << format.bits, dtype=np.uint8))


def product_of(term: Term, mode: FloatMode, wave: int) -> Product:
    if term.value.name != "matrix_product" or len(term.args) != 9:
        raise Uncovered(term.value.name)
    try:
        adder = read_adder(term.args[1].value)
        formats = (adder.format, term.args[4].value, term.args[7].value)
        c, a, b = (
            Matrix(format, term.args[3 * n + 2].value, axes, -(-term.args[3 * n].bits // 32), wave)
            for n, (format, axes) in enumerate(zip(formats, ("bij", "bik", "bkj"), strict=True))
        )
        (blocks, rows, columns), left, right = (_positions(each).shape for each in (c, a, b))
    except InputError:
        raise Uncovered("a matrix that cannot be read") from None
    if mode.fast_matrices:
        # A sum that the hardware makes in steps is never one of fused multiply-adds.
        adder = Adder(adder.format, group=bool(adder.step))
    are_floats = [each.format in FORMATS for each in (c, a, b)]
    if (
        (left[:2], right) != ((blocks, rows), (blocks, left[2], columns))
        or len(set(are_floats)) > 1
        or c.bits < (16 if are_floats[0] else 32)
        or 6 in (a.bits, b.bits)
        or (64 in (c.bits, a.bits, b.bits) and (adder.step or len({*formats}) > 1))
        or (not are_floats[0] and max(a.bits, b.bits) > 16)
    ):
        raise Uncovered(f"a product of {a.format} and {b.format}")
    return Product(c, a, b, adder, mode.single.flushes_inputs)


def multiply(_jit: Jit, product: Product) -> Code:
    """Takes buffers with the registers of C, A and B, and leaves D in the first. Gives whether it could."""
    code, (c, a, b, adder, _) = Code(3), product
    (blocks, rows, columns), depth = _positions(c).shape, _positions(a).shape[2]
    sums = _Sums(code, product, depth)
    totals, left, right = (
        _read(code, matrix, registers, limit, sums.flushes(matrix))
        for matrix, registers, limit in zip(
            (c, a, b), code.parameters, (math.inf, sums.factor_limit, sums.factor_limit), strict=True
        )
    )
    powers = [
        _powers(code, each, values) if each.format in FORMATS and not sums.is_fused else values
        for each, values in ((a, left), (b, right))
    ]
    lanes, step = min(columns, _AT_ONCE), min(adder.step, depth) or depth
    # The steps are the outer loop, so that the processor can overlap the chains of different elements.
    with (
        code.loop(depth, step) as start,
        code.loop(blocks * rows) as line,
        code.loop(columns, lanes) as column,
    ):
        in_a = (line * depth + start) * 8
        in_b = ((line.binary("udiv", rows) * depth + start) * columns + column) * 8

        def factors(first: Value, second: Value) -> _Factors:
            row, corner = first + in_a, second + in_b
            return lambda k: (
                (row + k * 8).load("double"),
                (corner + k * (8 * columns)).load("double", lanes),
            )

        place = totals + (line * columns + column) * 8
        place.store(sums.step(place.load("double", lanes), step, factors(left, right), factors(*powers)))
    _write(code, c, totals, code.parameters[0])
    code.give(1)
    return code


def _read(code: Code, matrix: Matrix, registers: Value, limit: float, flushes: bool) -> Value:
    """A buffer with the matrix as doubles, row by row."""
    positions, bits, format = _positions(matrix), matrix.bits, FORMATS.get(matrix.format)
    is_small = format is not None and bits <= 8
    width = 64 if is_small else max(bits, 8)
    items, values = code.buffer(positions.size * width // 8), code.buffer(positions.size * 8)
    with code.loop(positions.size, _AT_ONCE) as first:
        numbers, results = first * 4 + int(positions.ctypes.data), items + first * (width // 8)
        for each in range(_AT_ONCE):
            item = _item(matrix, registers, (numbers + 4 * each).load("i32").resize(64))
            if is_small:
                item = code.constant(_small_values(matrix.format).ctypes.data)[item.resize(64)]
            (results + each * width // 8).store(item.resize(width, matrix.format.startswith("i")))
    with code.loop(positions.size, _AT_ONCE) as first:
        item = (items + first * (width // 8)).load(f"i{width}", _AT_ONCE)
        if format:
            value = item.view("double") if is_small else widened(item, format)
            code.give_if((~((size := value.intrinsic("fabs")) < limit)).any(), 0)
            if flushes:
                value = (size < format.least_normal).select(value * 0.0, value)
        else:
            value = item.cast("sitofp" if matrix.format.startswith("i") else "uitofp", "double")
        (values + first * 8).store(value)
    return values


def _halves(matrix: Matrix, registers: Value, number: Value) -> tuple[Value, Value]:
    """Where the dwords of an item of 64 bits are."""
    low = registers + (number + (number & -matrix.lanes)) * 4
    return low, low + 4 * matrix.lanes


def _item(matrix: Matrix, registers: Value, number: Value) -> Value:
    if matrix.bits == 64:
        low, high = (each.load("i32").resize(64) for each in _halves(matrix, registers, number))
        return low | high << 32
    if matrix.bits == 4:
        return ((registers + (number >> 1)).load("i8") >> (number.resize(8) & 1) * 4).resize(4)
    return (registers + number * (matrix.bits // 8)).load(f"i{matrix.bits}")


def _powers(code: Code, matrix: Matrix, values: Value) -> Value:
    """2 to each factor's exponent, or 0 for a zero."""
    count = _positions(matrix).size
    powers = code.buffer(8 * count)
    with code.loop(8 * count, 8 * _AT_ONCE) as at:
        value = (values + at).load("double", _AT_ONCE)
        (powers + at).store(value.eq(0.0).select(0.0, power(value, FORMATS[matrix.format])))
    return powers


def _write(code: Code, matrix: Matrix, totals: Value, registers: Value) -> None:
    positions, size = _positions(matrix), matrix.bits // 8
    items = code.buffer(positions.size * size)
    with code.loop(positions.size, _AT_ONCE) as first:
        total = (totals + first * 8).load("double", _AT_ONCE)
        if format := FORMATS.get(matrix.format):
            code.give_if((~(total.intrinsic("fabs") < math.inf)).any(), 0)
        (items + first * size).store(
            narrowed(total, format) if format else total.cast("fptosi", "i64").resize(32)
        )
    with code.loop(positions.size, _AT_ONCE) as first:
        numbers, results = first * 4 + int(positions.ctypes.data), items + first * size
        for each in range(_AT_ONCE):
            number = (numbers + 4 * each).load("i32").resize(64)
            item = (results + each * size).load(f"i{matrix.bits}")
            if size == 8:
                low, high = _halves(matrix, registers, number)
                low.store(item.resize(32))
                high.store((item >> 32).resize(32))
            else:
                (registers + number * size).store(item)


# From a k within the step to A's element and B's vector, or to their powers.
_Factors = Callable[[Value | int], tuple[Value, Value]]


def _times(factors: _Factors, k: Value | int) -> Value:
    left, right = factors(k)
    return left * right


def _inverse(place: Value) -> Value:
    """Of a power of two of either sign."""
    return (place.view().like(2 * F64.greatest_exponent << F64.fraction_bits) - place.view()).view("double")


def _cut(values: list[Value], place: Value, way: str = "floor") -> Value:
    """The sum of the values, each without its bits below the place."""
    scale = _inverse(place)
    return reduce(Value.__add__, [(value * scale).intrinsic(way) for value in values]) * place


class _Sums:
    def __init__(self, code: Code, product: Product, depth: int) -> None:
        self.code, self.product, self.adder = code, product, product.adder
        self.format = FORMATS.get(self.adder.format, F64)
        self.is_fused = product.a.format in ("f32", "f64") and not (self.adder.step or self.adder.group)
        if self.is_fused and len({each.format for each in product[:3]}) > 1:
            raise Uncovered("a fused sum of mixed formats")
        overflows = self.adder.products_overflow
        self.factor_limit = 2.0 ** (self.format.greatest_exponent // 2) if overflows else math.inf

    def flushes(self, matrix: Matrix) -> bool:
        if self.is_fused:
            return matrix.format == "f32" and matrix.axes != "bij" and self.product.flushes_singles
        return matrix.format in self.adder.flushes

    def step(self, c: Value, count: int, factors: _Factors, powers: _Factors) -> Value:
        if self.is_fused:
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

    def _fused(self, c: Value, count: int, factors: _Factors) -> Value:
        element = "float" if self.format is F32 else "double"
        total = c.cast("fptrunc", element)
        for k in range(count):
            left, right = (each.cast("fptrunc", element) for each in factors(k))
            total = left.intrinsic("fma", right, total)
        return total.cast("fpext", "double")

    def _plain(self, c: Value, count: int, factors: _Factors) -> Value:
        total, unrolled = Variable(c.like(0.0).spread(c.lanes)), min(count, 4)
        with self.code.loop(count, unrolled) as first:
            total.set(
                total.get() + reduce(Value.__add__, [_times(factors, first + k) for k in range(unrolled)])
            )
        return total.get()

    def _require_exact(self, c: Value, count: int, powers: _Factors) -> None:
        """NumPy's BLAS adds in an order of its own, so only a sum that no order rounds can be matched."""
        total, least = (Variable(c.like(first).spread(c.lanes)) for first in (0.0, math.inf))
        with self.code.loop(count) as k:
            size = _times(powers, k)
            total.set(total.get() + size)
            least.set(least.get().minimum(size.eq(0.0).select(math.inf, size)))
        fractions = sum(FORMATS[each.format].fraction_bits for each in self.product[1:3])
        # A product is less than four times its power.
        self.code.give_if((total.get() > least.get() * 2.0 ** (F64.fraction_bits - 1 - fractions)).any(), 0)

    def _aligned(self, c: Value, count: int, factors: _Factors, powers: _Factors) -> Value:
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
