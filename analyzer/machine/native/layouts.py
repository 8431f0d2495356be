"""The elements of a matrix in a buffer that holds one register of a wave after another."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from analyzer.machine.helpers.layouts import read_layout
from analyzer.machine.native.ir import Code, Uncovered, Value
from analyzer.machine.native.jit import Jit
from analyzer.machine.runtime import arrays

AT_ONCE = 8


class Matrix(NamedTuple):
    """Its elements have so many `bits`, in `words` registers. Its buffer has room for one more register."""

    format: str
    bits: int
    layout: str
    axes: str
    words: int
    lanes: int

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(_positions(self).shape)

    @property
    def size(self) -> int:
        return int(_positions(self).size)

    def positions(self, first: Value) -> Iterator[Value]:
        """Of AT_ONCE elements from this one on, row by row."""
        table = first * 4 + int(_positions(self).ctypes.data)
        return ((table + 4 * each).load("i32").resize(64) for each in range(AT_ONCE))

    @property
    def _is_in_bytes(self) -> bool:
        return self.bits in (8, 16, 32)

    def _dwords(self, registers: Value, position: Value) -> tuple[Value, Value]:
        """Where an item begins, and where it may go on."""
        low = registers + (position >> 5) * 4
        return low, low + 4 * self.lanes

    def get(self, registers: Value, position: Value) -> Value:
        if self._is_in_bytes:
            return (registers + position).load(f"i{self.bits}")
        low, high = (each.load("i32").resize(64) for each in self._dwords(registers, position))
        return ((low | high << 32) >> (position & 31)).resize(self.bits)

    def put(self, registers: Value, position: Value, item: Value) -> None:
        if self._is_in_bytes:
            (registers + position).store(item)
            return
        field, bits = (each.resize(64) << (position & 31) for each in (item.like(-1), item))
        for place, shift in zip(self._dwords(registers, position), (0, 32), strict=True):
            place.store(place.load("i32") & ~(field >> shift).resize(32) | (bits >> shift).resize(32))


@cache  # Native code holds the address.
def _positions(matrix: Matrix) -> arrays.Value:
    """For each element, how far into the buffer it begins: in bytes where items fill those, else in bits."""
    count = 32 * matrix.words // matrix.bits
    layout = read_layout(matrix.layout, matrix.axes, count)
    if layout.lanes != matrix.lanes or np.prod(layout.shape) % AT_ONCE:
        raise Uncovered("a layout for another size of wave")
    word, shift = np.divmod(np.arange(count) * matrix.bits, 32)
    bits = (word * matrix.lanes + np.arange(matrix.lanes)[:, None]) * 32 + shift
    return np.ascontiguousarray(layout.gather(bits[None])[0] // (8 if matrix._is_in_bytes else 1), np.int32)


def relay(_jit: Jit, old: Matrix, new: Matrix) -> Code:
    """Takes a buffer for the new layout, which starts as zeros, and one with the old."""
    code = Code(2)
    results, given = code.parameters
    with code.loop(old.size, AT_ONCE) as first:
        for source, destination in zip(old.positions(first), new.positions(first), strict=True):
            new.put(results, destination, old.get(given, source))
    code.give(1)
    return code
