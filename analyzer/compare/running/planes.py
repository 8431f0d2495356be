"""Memory as one value number for each aligned word."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from analyzer.compare.running.contacts import Contact
from analyzer.compare.values.algebra import Algebra
from analyzer.compare.values.graph import groups, is_symbolic, placeholder
from analyzer.machine.runtime.arrays import Value
from analyzer.terms import term as t


class Plane:
    """Offsets are in bytes, as flat arrays. A `guard` is True, or a condition for each offset."""

    def __init__(self, algebra: Algebra, words: Value) -> None:
        self._algebra, self.words = algebra, words
        self.contacts: list[Contact] = []

    def load(self, offsets: Value, size: int, guard: Value, odd_bits: int) -> Value:
        """No offset has a bit set that `odd_bits` lacks."""
        algebra = self._algebra
        if size == 4 and not odd_bits & 3:
            return algebra.graph.numbered(algebra.logic.given(guard, self.words.take(offsets >> 2)))
        result = np.empty(len(offsets), np.int64)
        for (skew,), rows in groups(offsets & 3):
            pieces = list(_pieces(skew, size))
            template = t.concat(
                [t.extract(placeholder(word, 32), low, bits) for word, low, bits, _ in pieces]
            )
            first, test = offsets[rows] >> 2, guard[rows] if guard.ndim else guard
            words = [algebra.logic.given(test, self.words.take(first + word)) for word, *_ in pieces]
            result[rows] = algebra.graph.numbered(algebra.apply(template, words))
        return result

    def store(self, offsets: Value, size: int, guard: Value, value: Value) -> None:
        """Lanes that touch one byte must store the same there."""
        algebra, logic = self._algebra, self._algebra.logic
        for (skew,), rows in groups(offsets & 3):
            first, test = offsets[rows] >> 2, guard[rows] if guard.ndim else guard
            for word, low, bits, start in _pieces(skew, size):
                new, old = algebra.extract(value[rows], 8 * size, start, bits), None
                if bits < 32 or is_symbolic(test):
                    old = self.words.take(first + word)
                if bits < 32:
                    template = t.insert(placeholder(0, 32), low, placeholder(1, bits))
                    new = algebra.apply(template, [logic.given(test, old), new])
                self.words[first + word] = new if old is None else logic.kept(test, new, old)


def _pieces(skew: int, size: int) -> Iterator[tuple[int, int, int, int]]:
    """For each word that an access touches: its number, the first bit and count in it, and the bit of the
    value.
    """
    for word in range((skew + size + 3) // 4):
        low, high = max(skew, 4 * word), min(skew + size, 4 * word + 4)
        yield word, 8 * (low - 4 * word), 8 * (high - low), 8 * (low - skew)
