"""The matrix products, and the helpers that work on whole groups of registers."""

from __future__ import annotations

import re
from functools import partial
from typing import NamedTuple

import numpy as np

from analyzer.errors import InputError
from analyzer.machine.helpers.adders import read_adder
from analyzer.machine.helpers.conversions import scale_factor
from analyzer.machine.helpers.factors import Factors
from analyzer.machine.helpers.formats import FORMATS, FloatMode, Function, Values
from analyzer.machine.helpers.layouts import Layout, as_dwords, from_dwords, pack, read_layout, unpack
from analyzer.machine.helpers.sums import summed
from analyzer.trees.nodes import Type

_INTEGER = re.compile(r"([iu])(4|8|16|32)(_saturated)?")
_PRODUCTS = {
    "matrix_product": 9,
    "sparse_matrix_product": 10,
    "scaled_matrix_product": 11,
    "block_scaled_product": 13,
}


class _Operand(NamedTuple):
    items: Values  # (waves, lanes, items), as bit patterns.
    format: str
    layout: Layout

    def values(self) -> Values:
        """As float64 matrices, which is exact."""
        bits = self.layout.gather(self.items)
        if format := FORMATS.get(self.format):
            return format.widened(format.from_bits(bits))
        sign = 1 << element_bits(self.format) - 1 if self.format.startswith("i") else 0
        return ((bits ^ sign).astype(np.int64) - sign).astype(np.float64)


def string_positions(name: str) -> tuple[int, ...]:
    """The arguments that are formats and layouts. No other helper with a result takes a string."""
    if name in _PRODUCTS:
        return (1, 2, 4, 5, 7, 8, *[10, 12] * (_PRODUCTS[name] == 13))
    return (2, 3) if name == "relaid" else ()


def matrix_operation(name: str, types: tuple[Type, ...], mode: FloatMode) -> Function | None:
    bits = types[0].bits
    if name != "from_lane" and any(type.is_float and type.bits < 32 for type in types):
        return None  # The others work on whole registers.
    if _PRODUCTS.get(name) == len(types):
        return partial(_multiply, [type.bits for type in types], mode)
    functions: dict[str, Function] = {
        "flip_bits": lambda value, pattern: from_dwords(as_dwords(value, bits) ^ _repeated(pattern, bits)),
        "clear_bits": lambda value, pattern: from_dwords(as_dwords(value, bits) & ~_repeated(pattern, bits)),
        "from_lane": _from_lane,
        "relaid": partial(_relaid, bits),
    }
    return functions.get(name)


def _repeated(pattern: Values, bits: int) -> Values:
    """A 64-bit pattern, over as many dwords as a value has."""
    return as_dwords(pattern, 64)[..., np.arange((bits + 31) // 32) % 2]


def _from_lane(value: Values, lane: Values) -> Values:
    value, lane = np.broadcast_arrays(value, lane)
    return np.take_along_axis(value, lane % value.shape[-1], axis=-1) if value.ndim else value


def _relaid(bits: int, value: Values, width: Values, old: str, new: str) -> Values:
    if width not in (2, 4, 6, 8, 16, 32, 64):
        raise InputError(f"a matrix cannot have items of {width} bits")
    dwords = as_dwords(value, bits)
    source = _operand(dwords, dwords.shape[:-2], int(width), "", old, "ik")
    result = np.zeros_like(source.items)
    read_layout(new, "ik", result.shape[-1]).scatter(source.layout.gather(source.items), result)
    return _registers(result, int(width), dwords.shape[:-2])


def element_bits(format: str) -> int:
    if integer := _INTEGER.fullmatch(format):
        return int(integer[2])
    if format not in FORMATS:
        raise InputError(f"a matrix cannot have elements of the format {format!r}")
    return FORMATS[format].bits


def _operand(
    dwords: Values, waves: tuple[int, ...], width: int, format: str, text: str, axes: str
) -> _Operand:
    layout = read_layout(text, axes, 32 * dwords.shape[-1] // width)
    if dwords.ndim > 1 and dwords.shape[-2] not in (1, layout.lanes):
        raise InputError(f"the matrix layout {text!r} is not for a wave of {dwords.shape[-2]} lanes")
    items = unpack(np.broadcast_to(dwords, (*waves, layout.lanes, dwords.shape[-1])), width)
    return _Operand(items.reshape(-1, *items.shape[-2:]), format, layout)


def _registers(items: Values, width: int, waves: tuple[int, ...]) -> Values:
    return from_dwords(pack(items, width).reshape(*waves, items.shape[1], -1))


def _multiply(sizes: list[int], mode: FloatMode, *arguments: Values) -> Values:
    """The arguments are C, A and B, each with its format and layout, then an index or two scales.

    Those may have layouts too.
    """
    has_layouts = len(arguments) == 13
    positions = (0, 3, 6, *range(9, len(arguments), 1 + has_layouts))
    registers = [as_dwords(arguments[position], sizes[position]) for position in positions]
    waves = np.broadcast_shapes(*(dwords.shape[:-2] for dwords in registers))

    adder = read_adder(arguments[1])
    formats = adder.format, arguments[4], arguments[7]

    def read(number: int, axes: str) -> _Operand:
        format, layout = formats[number], arguments[3 * number + 2]
        return _operand(registers[number], waves, element_bits(format), format, layout, axes)

    c, a, b = read(0, "bij"), read(1, "bik"), read(2, "bkj")
    total, left, right = c.values(), a.values(), b.values()
    depth = left.shape[-1] * (2 if len(registers) == 4 else 1)
    if left.shape[:3] != total.shape[:3] or right.shape != (*total.shape[:2], depth, total.shape[3]):
        raise InputError("the layouts of a matrix product do not give shapes that can be multiplied")
    if has_layouts:
        rows = _operand(registers[3], waves, 32, "f32", arguments[10], "bik").values()
        columns = _operand(registers[4], waves, 32, "f32", arguments[12], "bkj").values()
        if (
            rows.shape[2] != left.shape[2]
            or columns.shape[3] != right.shape[3]
            or depth < max(rows.shape[3], columns.shape[2])
        ):
            raise InputError("the layouts of a matrix product's scales do not fit its factors")
        left = left * rows.repeat(depth // rows.shape[3], axis=3)
        right = right * columns.repeat(depth // columns.shape[2], axis=2)
    elif len(registers) == 5:
        left = left * _scales(registers[3], waves, left.shape[2], depth)
        right = right * _scales(registers[4], waves, right.shape[3], depth).swapaxes(-1, -2)
    if len(registers) == 4:
        # Each lane's indices are in the order of its elements of A.
        indices = unpack(np.broadcast_to(registers[3], (*waves, a.layout.lanes, registers[3].shape[-1])), 2)
        right = _picked_rows(right, a.layout.gather(indices))
    else:
        right = right[:, :, None]
    factors = Factors(
        left.reshape(-1, *left.shape[2:]), right.reshape(-1, *right.shape[2:]), a.format, b.format
    )
    total = summed(total.reshape(-1, *total.shape[2:]), factors, adder, mode)
    result = c.items.copy()
    c.layout.scatter(_encoded(total, c.format), result)
    return _registers(result, element_bits(c.format), waves)


def _scales(dwords: Values, waves: tuple[int, ...], rows: int, depth: int) -> Values:
    """Each group of `rows` lanes has, in its low bytes, the scales of one stretch of k."""
    factors = scale_factor(np.broadcast_to(dwords[..., 0], (*waves, 64)))
    by_row = factors.reshape(-1, 1, 64 // rows, rows).swapaxes(-1, -2)
    return by_row.repeat(depth * rows // 64, axis=-1)


def _picked_rows(right: Values, indices: Values) -> Values:
    """The element of B that meets each of a sparse A, as (waves, blocks, i, k, j).

    Each pair of A's columns multiplies two of four rows of B.
    """
    waves, blocks, depth, columns = right.shape
    firsts = np.arange(waves * blocks).reshape(waves, blocks, 1, 1) * depth + np.arange(depth // 2) // 2 * 4
    return right.reshape(-1, columns)[firsts + indices]


def _encoded(total: Values, name: str) -> Values:
    if format := FORMATS.get(name):
        return format.bits_of_exact(total)
    return total.astype(np.int64).astype(np.uint32)
