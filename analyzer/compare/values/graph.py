"""Value numbers. Two values with one number are equal whatever the buffers hold.

A number is a *head* in its upper half and an index in its lower. The head says what was done, as a term over
placeholders, and the index finds the operands in that head's table. A constant below 2**32 is its own number.
An array is *plain* if its type is unsigned or bool, and holds numbers if it is int64.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from analyzer.compare.values.table import Table
from analyzer.machine.compile.numpy_source import RUNTIME, container
from analyzer.machine.helpers import FloatMode
from analyzer.machine.order.events import alike
from analyzer.machine.runtime.arrays import Value
from analyzer.prove.solver import Undecided
from analyzer.terms import term as t
from analyzer.terms.term import Term

MAX_VALUES = 20_000_000

INDEX = 2**32 - 1
_WIDE = 1  # The head of the constants that need 64 bits.
_FIRST_SYMBOL = 2 << 32


class Kind(IntEnum):
    CONSTANT = 0
    INPUT = 1  # The word of a buffer that the index counts to.
    JUNK = 2  # What a register or local memory held at the start.
    WIRING = 3  # Bits of other values, moved about.
    OPERATION = 4
    LOGIC = 5  # A function of some bits, by its truth table.
    MASK = 6  # 32 bits, each with a number of its own.
    ANY = 7  # Whether either of two masks has a bit set.
    KEPT = 8  # A write under a condition: the condition, the new value and the old.


class Head(NamedTuple):
    """`detail` is an input's buffer, a truth table, a matrix's formats, or what keeps one piece of junk from
    the next.
    """

    kind: Kind
    template: Term | None = None
    mode: FloatMode | None = None
    detail: Any = None


@cache
def placeholder(number: int, bits: int) -> Term:
    return t.operand(str(number), bits, False)


def is_symbolic(value: Value) -> bool:
    return bool(value.dtype == np.int64)


def plain_type(bits: int) -> Value:
    return RUNTIME[f"u{container(bits)}"]


def is_constant(numbers: Value) -> Value:
    return numbers < _FIRST_SYMBOL


def groups(*columns: Value) -> Iterator[tuple[list[int], Value]]:
    """Each distinct row of these columns, and what picks the places at which it stands."""
    if all((column == column[0]).all() for column in columns):
        yield [int(column[0]) for column in columns], slice(None)
    else:
        yield from alike(*columns)


class Graph:
    """All the values of both kernels."""

    def __init__(self) -> None:
        self.heads: list[Head] = []
        self._numbers: dict[Head, int] = {}
        self._tables: dict[int, Table] = {}
        self._kinds = np.zeros(64, np.uint8)
        self._size = 0
        self.head(Head(Kind.CONSTANT))
        self.head(Head(Kind.CONSTANT, t.concat([placeholder(0, 32), placeholder(1, 32)])))

    def head(self, head: Head) -> int:
        if head not in self._numbers:
            if len(self.heads) == len(self._kinds):
                self._kinds = np.tile(self._kinds, 2)
            self._kinds[len(self.heads)] = head.kind
            self._numbers[head] = len(self.heads)
            self.heads.append(head)
        return self._numbers[head]

    def inputs(self, buffer: int, words: int) -> Value:
        return np.arange(words) + (self.head(Head(Kind.INPUT, detail=buffer)) << 32)

    def junk(self, *shape: int) -> Value:
        """Values that equal no others."""
        head = self.head(Head(Kind.JUNK, detail=len(self.heads)))
        return np.arange(head << 32, (head << 32) + np.prod(shape, dtype=np.int64)).reshape(shape)

    def node(self, head: Head, operands: Sequence[Value]) -> Value:
        """The numbers of `head` on these operands, which are flat arrays of numbers."""
        number = self.head(head)
        if number not in self._tables:
            self._tables[number] = Table(len(operands))
        table = self._tables[number]
        self._size -= table.size
        found = table.indexes(np.asarray(operands))
        self._size += table.size
        if self._size > MAX_VALUES:
            raise Undecided(
                f"the kernels compute more than {MAX_VALUES:,} distinct values; try a smaller launch"
            )
        found += number << 32
        return found

    def operands(self, head: int, numbers: Value) -> Value:
        """Of numbers that all have this head, as (operands, count)."""
        return self._tables[head].columns.take(numbers & INDEX, axis=1)

    def children(self, number: int) -> list[int]:
        """The operands of one value. A constant has none."""
        table = self._tables.get(number >> 32) if number >= _FIRST_SYMBOL else None
        return list(table.columns[:, number & INDEX].tolist()) if table else []

    def kinds(self, numbers: Value) -> Value:
        return self._kinds.take(numbers >> 32)

    def heads_of(self, numbers: Value, kind: Kind) -> Value:
        """The head of each number that is of this kind, and 0 for the others."""
        heads = numbers >> 32
        return heads * (self._kinds.take(heads) == kind)

    def numbered(self, value: Value) -> Value:
        if is_symbolic(value):
            return value
        if value.dtype != np.uint64 or not (high := value >> np.uint64(32)).any():
            return value.astype(np.int64)
        low, high = (np.ravel(half).astype(np.int64) for half in (value & np.uint64(INDEX), high))
        wide = np.flatnonzero(high)
        low[wide] = self.node(self.heads[_WIDE], [low[wide], high[wide]])
        return low.reshape(value.shape)

    def constants(self, numbers: Value, bits: int) -> Value:
        """The plain array for numbers that are all constants."""
        if bits <= 32 or not (is_wide := numbers > INDEX).any():
            return numbers.astype(plain_type(bits))
        low, high = self.operands(_WIDE, np.where(is_wide, numbers, 0).ravel()).astype(np.uint64)
        return np.where(
            is_wide, (high << np.uint64(32) | low).reshape(numbers.shape), numbers.astype(np.uint64)
        )[()]

    def settled(self, value: Value, bits: int) -> Value:
        """Plain, if it can be."""
        if is_symbolic(value) and value.flat[0] < _FIRST_SYMBOL and value.max() < _FIRST_SYMBOL:
            return self.constants(value, bits)
        return value

    def flat(self, values: Sequence[Value]) -> tuple[tuple[int, ...], list[Value]]:
        """The shape that these broadcast to, and each as a flat array of numbers."""
        shape = np.broadcast_shapes(*(value.shape for value in values))
        numbers = map(self.numbered, values)
        return shape, [
            (each if each.shape == shape else np.broadcast_to(each, shape)).ravel() for each in numbers
        ]
