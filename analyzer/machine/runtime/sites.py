"""Gathers and scatters, once an access has been checked."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from analyzer.machine.runtime.arrays import UNSIGNED, Value, spread
from analyzer.machine.runtime.atomics import Update, apply_in_turn


class Bytes:
    def __init__(self, data: Value) -> None:
        self.data = data
        self.is_written = False

    def words(self, start: int, size: int, step: int) -> Value:
        """The words of `size` bytes that begin at `start`, and every `step` bytes from there."""
        count = (len(self.data) - start - size) // step + 1
        return np.ndarray((count,), UNSIGNED[size], self.data, start, (step,))


class Pattern:
    """Where each lane is, in bytes from some start. Accesses that differ only in offset share one.

    No lane's address is more than `span` past the start, which in LDS and scratch is each owner's own.
    """

    def __init__(self, offsets: Value, span: int) -> None:
        self.span, self.odd_bits = span, int(np.bitwise_or.reduce(offsets, axis=None))
        self._indices = {1: offsets}

    def step(self, size: int) -> int:
        return 1 if self.odd_bits % size else size

    def indices(self, step: int) -> Value:
        if step not in self._indices:
            self._indices[step] = self._indices[1] >> step.bit_length() - 1
        return self._indices[step]


class Part(NamedTuple):
    """The share of an access that goes to one store. `chosen` has its lanes' positions, or None for all."""

    store: Bytes
    start: int
    pattern: Pattern
    chosen: Value | None

    def words(self, distance: int, size: int) -> tuple[Value, Value]:
        """An array, and each lane's index in it."""
        step = self.pattern.step(size)
        return self.store.words(self.start + distance, size, step), self.pattern.indices(step)

    def load(self, distance: int, size: int) -> Value:
        words, indices = self.words(distance, size)
        # `take` is several times faster, but would first copy an array that is not aligned.
        return words.take(indices) if words.flags.aligned and words.flags.c_contiguous else words[indices]


class Site:
    """An access by all the lanes of a cohort. Its words are at fixed distances from one address."""

    def __init__(self, shape: tuple[int, ...], parts: list[Part]) -> None:
        self.shape, self.parts = shape, parts
        self.written: list[tuple[int, int]] = []
        self.read: list[tuple[int, int]] = []

    def load(self, distance: int, size: int) -> Value:
        self.read.append((distance, size))
        return self.peek(distance, size)

    def peek(self, distance: int, size: int) -> Value:
        if len(self.parts) == 1 and self.parts[0].chosen is None:
            return self.parts[0].load(distance, size)
        result = np.zeros(self.shape, UNSIGNED[size])
        for part in self.parts:
            result.ravel()[part.chosen] = part.load(distance, size)
        return result[()]

    def store(self, distance: int, size: int, value: Value) -> None:
        self.written.append((distance, size))
        for part in self.parts:
            words, indices = part.words(distance, size)
            words[indices.ravel()] = self.of_lanes(value, part.chosen)

    def update(self, size: int, update: Update, *inputs: Value) -> Value:
        """Change each lane's word in turn, and give what each lane found there."""
        self.written.append((0, size))
        result = np.zeros(self.shape, UNSIGNED[size])
        for part in self.parts:
            words, indices = part.words(0, size)
            found = apply_in_turn(
                words, indices.ravel(), update, [self.of_lanes(each, part.chosen) for each in inputs]
            )
            result.ravel()[slice(None) if part.chosen is None else part.chosen] = found
        return result[()]

    def of_lanes(self, value: Value, chosen: Value | None) -> Value:
        if not value.ndim:
            return value
        value = spread(value, self.shape).ravel()
        return value if chosen is None else value.take(chosen)
