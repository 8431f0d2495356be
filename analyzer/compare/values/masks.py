"""Scalar words in which each bit belongs to a lane."""

from __future__ import annotations

import numpy as np

from analyzer.compare.values.graph import INDEX, Head, Kind, is_symbolic, placeholder
from analyzer.compare.values.logic import NOT, OR, SELECT, Logic
from analyzer.machine.runtime.arrays import Value
from analyzer.terms import term as t
from analyzer.terms.term import Op

_POSITIONS = np.arange(32)
_WORDS = placeholder(0, 32), placeholder(1, 32)
_MASK = Head(Kind.MASK, t.concat([placeholder(number, 1) for number in range(32)]))
_ANY = Head(Kind.ANY, t.invert(t.equals(t.either(*_WORDS), 0)))
_BIT = Head(Kind.OPERATION, t.extract(t.binary(Op.LSHR, *_WORDS), 0, 1))
_KEPT_DEPTH = 4


class Masks:
    """A word is (waves, 1) or a scalar, and its bits are (waves, 32)."""

    def __init__(self, logic: Logic) -> None:
        self._logic, self._graph = logic, logic.graph

    def is_mask(self, word: Value) -> bool:
        """In some wave. Junk counts, since compilers build a mask in a register that they never cleared."""
        return is_symbolic(word) and bool(np.isin(self._graph.kinds(word), (Kind.MASK, Kind.JUNK)).any())

    def has_lanes(self, word: Value) -> bool:
        return is_symbolic(word) and bool((self._graph.kinds(word) == Kind.MASK).any())

    def bits(self, word: Value) -> Value:
        return self._bits(np.ravel(self._graph.numbered(word)), _KEPT_DEPTH)

    def _bits(self, words: Value, depth: int) -> Value:
        graph, kinds = self._graph, self._graph.kinds(words)
        bits = (words[:, None] & INDEX) >> _POSITIONS & 1
        if (is_mask := kinds == Kind.MASK).any():
            bits[is_mask] = graph.operands(graph.head(_MASK), words[is_mask]).T
        if (is_kept := (kinds == Kind.KEPT) & (depth > 0)).any():
            test, *arms = self._logic.kept_parts(words[is_kept])
            columns = [self._bits(arm, depth - 1).ravel() for arm in arms]
            bits[is_kept] = self._logic.numbers(SELECT, test.repeat(32), *columns).reshape(-1, 32)
        if (is_other := (kinds != Kind.CONSTANT) & ~is_mask & ~is_kept).any():
            _, columns = graph.flat([words[is_other, None], _POSITIONS])
            bits[is_other] = graph.node(_BIT, columns).reshape(-1, 32)
        return bits

    def word(self, bits: Value) -> Value:
        bits = self._graph.numbered(bits)
        words = ((bits & 1) << _POSITIONS).sum(axis=1)
        if (is_open := (bits > 1).any(axis=1)).any():
            words[is_open] = self._graph.node(_MASK, bits[is_open].T)
        return self._graph.settled(words[:, None], 32)

    def any(self, low: Value, high: Value) -> Value:
        """Whether some bit of the two words is set."""
        _, words = self._graph.flat([low, high])
        bits = np.hstack([self.bits(each) for each in words])
        found = (bits == 1).any(axis=1).astype(np.int64)
        if (is_open := (bits > 1).any(axis=1) & (found == 0)).any():
            found[is_open] = self._graph.node(_ANY, [each[is_open] for each in words])
        return self._graph.settled(found[:, None], 1)

    def in_each_lane(self, condition: Value, lanes: int) -> Value:
        """An equal condition that shows what it means for a lane: if no lane is active, neither is
        this one.
        """
        graph, logic = self._graph, self._logic
        opposite = logic.numbers(NOT, condition.ravel())
        result = condition.repeat(lanes, axis=1)
        for test, is_opposite in ((condition.ravel(), False), (opposite, True)):
            if (rows := graph.kinds(test) == Kind.ANY).any():
                own = np.hstack([self.bits(each) for each in graph.operands(graph.head(_ANY), test[rows])])
                shown = logic.of(OR, test[rows, None], own[:, :lanes])
                result[rows] = logic.of(NOT, shown) if is_opposite else shown
        return result
