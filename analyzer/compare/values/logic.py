"""Conditions. Each is a truth table over sorted *atoms*, so that masks which are restored get their old
number.
"""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from analyzer.compare.values.graph import Graph, Head, Kind, groups, is_symbolic, placeholder
from analyzer.machine.runtime.arrays import Value
from analyzer.terms import term as t
from analyzer.terms.term import Term

MAX_ATOMS = 12
_KEPT_DEPTH = 6

# Entry N is the result where operand I is bit I of N.
AND, OR, XOR = bytes([0, 0, 0, 1]), bytes([0, 1, 1, 1]), bytes([0, 1, 1, 0])
NOT, SAME = bytes([1, 0]), bytes([0, 1])
AND_NOT, SELECT = bytes([0, 1, 0, 0]), bytes([0, 0, 0, 1, 1, 0, 1, 1])

_AS_ATOM = Head(Kind.OPERATION, placeholder(0, 1))
_KEPT = Head(Kind.KEPT, t.select(placeholder(0, 1), placeholder(1, 32), placeholder(2, 32)))


class Logic:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph

    def of(self, table: bytes, *operands: Value) -> Value:
        """A function of some bits."""
        if not any(map(is_symbolic, operands)):
            index = sum(each.astype(np.uint8) << number for number, each in enumerate(operands))
            return np.frombuffer(table, np.bool_)[index]
        shape, columns = self.graph.flat(operands)
        return self.graph.settled(self.numbers(table, *columns).reshape(shape), 1)

    def numbers(self, table: bytes, *columns: Value) -> Value:
        """The same, on flat arrays of numbers."""
        graph, result = self.graph, np.empty_like(columns[0])
        views = [np.where(each < 2, -1 - each, graph.heads_of(each, Kind.LOGIC)) for each in columns]
        for heads, rows in groups(*views):
            tables, atoms = [], []
            for head, column in zip(heads, columns, strict=True):
                tables.append(bytes([-1 - head]) if head < 0 else graph.heads[head].detail if head else SAME)
                atoms += (
                    [] if head < 0 else list(graph.operands(head, column[rows])) if head else [column[rows]]
                )
            part = (
                self._over(table, tuple(tables), np.array(atoms))
                if atoms
                else _composed(table, tuple(tables), ())[0][0]
            )
            if part is None:
                wrapped = [
                    graph.node(_AS_ATOM, [column[rows]]) if head > 0 else column[rows]
                    for head, column in zip(heads, columns, strict=True)
                ]
                part = self.numbers(table, *wrapped)
            result[rows] = part
        return result

    def _over(self, table: bytes, tables: tuple[object, ...], atoms: Value) -> Value | None:
        """None if there are too many atoms."""
        order = np.argsort(atoms, axis=0)
        rising = np.take_along_axis(atoms, order, axis=0)
        ranks = np.empty_like(order)
        np.put_along_axis(
            ranks, order, np.cumsum(np.diff(rising, axis=0, prepend=rising[:1]) != 0, axis=0), axis=0
        )
        if ranks.max() >= MAX_ATOMS:
            return None
        result = np.empty_like(atoms[0])
        for places, rows in groups(*ranks):
            whole, used = _composed(table, tables, tuple(places))
            kept = [atoms[places.index(rank)][rows] for rank in used]
            is_simple = not kept or whole == SAME
            result[rows] = (
                (kept or whole)[0] if is_simple else self.graph.node(Head(Kind.LOGIC, detail=whole), kept)
            )
        return result

    def atom_count(self, bits: Value) -> int:
        heads = np.unique(self.graph.heads_of(bits, Kind.LOGIC)).tolist()
        return max(len(self.graph.children(head << 32)) for head in heads)

    def kept(self, condition: Value, new: Value, old: Value) -> Value:
        """A word after a write that happens only where `condition` holds."""
        if not is_symbolic(condition):
            if condition.all():
                return new
            return self.graph.settled(np.where(condition, new, old), 32)
        shape, (test, new, old) = self.graph.flat([condition, new, old])
        old = self._given(self.numbers(NOT, test), old, _KEPT_DEPTH)
        return self.graph.settled(self._kept(test, new, old).reshape(shape), 32)

    def _kept(self, test: Value, new: Value, old: Value) -> Value:
        result: Value = np.where(test == 1, new, old)
        if len(rows := np.flatnonzero((test > 1) & (new != old))):
            result[rows] = self.graph.node(_KEPT, [test[rows], new[rows], old[rows]])
        return result

    def given(self, condition: Value, word: Value) -> Value:
        """The word as it is wherever `condition` holds. Elsewhere the result may be anything."""
        if not (is_symbolic(condition) and is_symbolic(word) and (self.graph.kinds(word) == Kind.KEPT).any()):
            return word
        shape, (condition, word) = self.graph.flat([condition, word])
        return self.graph.settled(self._given(condition, word, _KEPT_DEPTH).reshape(shape), 32)

    def _given(self, condition: Value, words: Value, depth: int) -> Value:
        rows = np.flatnonzero((self.graph.kinds(words) == Kind.KEPT) & (condition > 1))
        if not (depth and len(rows)):
            return words
        test, new, old = self.kept_parts(words[rows])
        written, left = (self.numbers(table, condition[rows], test) for table in (AND, AND_NOT))
        test = np.where(written == 0, 0, np.where(left == 0, 1, test))
        words = words.copy()
        words[rows] = self._kept(
            test, self._given(written, new, depth - 1), self._given(left, old, depth - 1)
        )
        return words

    def kept_parts(self, words: Value) -> Value:
        return self.graph.operands(self.graph.head(_KEPT), words)


@lru_cache(maxsize=4096)
def _composed(table: bytes, tables: tuple[bytes, ...], ranks: tuple[int, ...]) -> tuple[bytes, list[int]]:
    """`table` on the results of `tables`, whose atoms have these ranks; and the ranks that it depends on."""
    count, places = max(ranks, default=-1) + 1, iter(ranks)
    cases = np.arange(1 << count)
    outer = np.zeros_like(cases)
    for number, inner in enumerate(tables):
        index = sum((cases >> next(places) & 1) << bit for bit in range(len(inner).bit_length() - 1))
        outer |= np.frombuffer(inner, np.uint8)[index] << number
    results = np.frombuffer(table, np.uint8)[outer]
    used = [rank for rank in range(count) if (results != results[cases ^ 1 << rank]).any()]
    return results[cases & ~sum(1 << rank for rank in used) == 0].tobytes(), used


@lru_cache(maxsize=4096)
def table_term(table: bytes) -> Term:
    if len(table) == 1:
        return t.constant(table[0], 1)
    half = len(table) // 2
    return t.select(placeholder(half.bit_length() - 1, 1), table_term(table[half:]), table_term(table[:half]))
