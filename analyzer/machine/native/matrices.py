"""The helpers that work on a wave's whole registers: dense matrix products, and changes of layout.

If an infinity or a NaN takes part in a product or comes out of it, the routine fails, and NumPy does it.
"""

from __future__ import annotations

import math
from functools import cache

import numpy as np

from analyzer.errors import InputError
from analyzer.machine.helpers import FloatMode, implementation
from analyzer.machine.helpers.adders import Adder, read_adder
from analyzer.machine.helpers.conversions import scale_factor
from analyzer.machine.helpers.formats import FORMATS
from analyzer.machine.helpers.matrices import element_bits
from analyzer.machine.native.floats import narrowed, power, widened
from analyzer.machine.native.ir import Code, Uncovered, Value
from analyzer.machine.native.jit import Jit
from analyzer.machine.native.layouts import AT_ONCE, Matrix, relay
from analyzer.machine.native.sums import Factors, Product, Sums
from analyzer.machine.runtime import arrays
from analyzer.terms import term as t
from analyzer.terms.term import Term

_SCALES = np.ascontiguousarray(scale_factor(np.arange(256)))


def routine_for(jit: Jit, call: Term, mode: FloatMode, wave: int) -> tuple[int, list[Term]]:
    """A routine, and the values whose buffers it takes. Unless it gives 0, the first then has the result."""
    name, given = call.value.name, call.args
    try:
        if not implementation(name, call.value.arguments, call.value.result, mode):
            raise Uncovered(name)
        if name == "relaid" and given[1].known in (2, 4, 6, 8, 16, 32, 64):
            old, new = (
                Matrix("", given[1].value, each.value, "ik", given[0].bits // 32, wave) for each in given[2:]
            )
            if old.shape == new.shape:
                return jit.routine(relay, old, new), [t.constant(0, call.bits), given[0]]
        if name in ("matrix_product", "scaled_matrix_product"):
            scales = [t.resize(t.raw(each), 32) for each in given[9:]]
            return jit.routine(_multiply, _product(given, mode, wave)), [*given[:9:3], *scales]
    except InputError:
        pass  # The interpreter says what is wrong.
    raise Uncovered(name.replace("_", " "))


def _product(given: tuple[Term, ...], mode: FloatMode, wave: int) -> Product:
    adder = read_adder(given[1].value)
    formats = (adder.format, given[4].value, given[7].value)
    c, a, b = (
        Matrix(format, element_bits(format), given[3 * n + 2].value, axes, -(-given[3 * n].bits // 32), wave)
        for n, (format, axes) in enumerate(zip(formats, ("bij", "bik", "bkj"), strict=True))
    )
    (blocks, rows, columns), depth, is_scaled = c.shape, a.shape[2], len(given) > 9
    is_fused = a.format in ("f32", "f64") and not adder.step
    adder = Adder(adder.format) if mode.fast_matrices else adder
    is_float = c.format in FORMATS
    if (
        (a.shape[:2], b.shape) != ((blocks, rows), (blocks, depth, columns))
        or any((each.format in FORMATS) != is_float for each in (a, b))
        or (c.bits < 16 if is_float else c.bits < 32 or max(a.bits, b.bits) > 16)
        or (len({*formats}) > 1 if is_fused else 64 in (c.bits, a.bits, b.bits))
        or (is_scaled and (adder.step or is_fused or not is_float or (wave, blocks) != (64, 1)))
        or (is_scaled and (max(rows, columns) > 64 or depth * min(rows, columns) < 64))
    ):
        raise Uncovered(f"a product of {a.format} and {b.format}")
    return Product(c, a, b, adder, is_fused, is_scaled, mode.single.flushes_inputs)


def _multiply(_jit: Jit, product: Product) -> Code:
    code, (c, a, b, adder, *_) = Code(5 if product.is_scaled else 3), product
    (blocks, rows, columns), depth, sums = c.shape, a.shape[2], Sums(code, product)
    totals, left, right = (
        _read(matrix, registers, limit, sums.flushes(matrix))
        for matrix, registers, limit in zip(
            (c, a, b), code.parameters, (math.inf, sums.factor_limit, sums.factor_limit), strict=False
        )
    )
    powers = [
        _powers(each, values) if each.format in FORMATS and not product.is_fused else values
        for each, values in ((a, left), (b, right))
    ]
    if product.is_scaled:
        _scale(a, code.parameters[3], left, powers[0])
        _scale(b, code.parameters[4], right, powers[1])
    lanes, step = min(columns, AT_ONCE), min(adder.step, depth) or depth
    # The steps are the outer loop, so that the processor can overlap the chains of different elements.
    with (
        code.loop(depth, step) as start,
        code.loop(blocks * rows) as line,
        code.loop(columns, lanes) as column,
    ):
        in_a = (line * depth + start) * 8
        in_b = ((line.binary("udiv", rows) * depth + start) * columns + column) * 8

        def factors(first: Value, second: Value) -> Factors:
            row, corner = first + in_a, second + in_b
            return lambda k: (
                (row + k * 8).load("double"),
                (corner + k * (8 * columns)).load("double", lanes),
            )

        place = totals + (line * columns + column) * 8
        place.store(sums.step(place.load("double", lanes), step, factors(left, right), factors(*powers)))
    _write(c, totals, code.parameters[0])
    code.give(1)
    return code


@cache  # Native code holds the address.
def _small_values(name: str) -> arrays.Value:
    format = FORMATS[name]
    with np.errstate(all="ignore"):
        return format.widened(np.arange(1 << format.bits, dtype=np.uint8))


def _read(matrix: Matrix, registers: Value, limit: float, flushes: bool) -> Value:
    """A buffer with the matrix as doubles, row by row."""
    code, format, is_signed = registers.code, FORMATS.get(matrix.format), matrix.format.startswith("i")
    is_small = format is not None and matrix.bits <= 8
    size = 8 if is_small else max(matrix.bits // 8, 1)
    items, values = code.buffer(matrix.size * size), code.buffer(matrix.size * 8)
    with code.loop(matrix.size, AT_ONCE) as first:
        results = items + first * size
        for number, position in enumerate(matrix.positions(first)):
            item = matrix.get(registers, position)
            if is_small:
                item = code.constant(_small_values(matrix.format).ctypes.data)[item.resize(64)]
            (results + number * size).store(item.resize(8 * size, is_signed))
    with code.loop(matrix.size, AT_ONCE) as first:
        item = (items + first * size).load(f"i{8 * size}", AT_ONCE)
        if format:
            value = item.view("double") if is_small else widened(item, format)
            code.give_if((~((magnitude := value.intrinsic("fabs")) < limit)).any(), 0)
            if flushes:
                value = (magnitude < format.least_normal).select(value * 0.0, value)
        else:
            value = item.cast("sitofp" if is_signed else "uitofp", "double")
        (values + first * 8).store(value)
    return values


def _powers(matrix: Matrix, values: Value) -> Value:
    """2 to each factor's exponent, or 0 for a zero."""
    powers = values.code.buffer(8 * matrix.size)
    with values.code.loop(8 * matrix.size, 8 * AT_ONCE) as at:
        value = (values + at).load("double", AT_ONCE)
        (powers + at).store(value.eq(0.0).select(0.0, power(value, FORMATS[matrix.format])))
    return powers


def _scale(matrix: Matrix, scales: Value, *buffers: Value) -> None:
    """Each group of lanes has, in its low bytes, the scales of one stretch of k."""
    code, (_, height, width) = scales.code, matrix.shape
    with code.loop(height) as row, code.loop(width) as column:
        line, k, lines = (row, column, height) if matrix.axes == "bik" else (column, row, width)
        lane = k.binary("udiv", matrix.size // matrix.lanes) * lines + line
        factor = code.constant(_SCALES.ctypes.data)[(scales + lane * 4).load("i8").resize(64)].view("double")
        for buffer in buffers:
            place = buffer + (row * width + column) * 8
            place.store(place.load("double") * factor)


def _write(matrix: Matrix, totals: Value, registers: Value) -> None:
    code, size = totals.code, matrix.bits // 8
    items = code.buffer(matrix.size * size)
    with code.loop(matrix.size, AT_ONCE) as first:
        total = (totals + first * 8).load("double", AT_ONCE)
        if format := FORMATS.get(matrix.format):
            code.give_if((~(total.intrinsic("fabs") < math.inf)).any(), 0)
        (items + first * size).store(
            narrowed(total, format) if format else total.cast("fptosi", "i64").resize(32)
        )
    with code.loop(matrix.size, AT_ONCE) as first:
        results = items + first * size
        for number, position in enumerate(matrix.positions(first)):
            matrix.put(registers, position, (results + number * size).load(f"i{matrix.bits}"))
