"""Gives each distinct row of numbers one index, many rows at a time.

Rows are compared whole, so it is exact.
"""

from __future__ import annotations

from functools import reduce

import numpy as np

from analyzer.machine.runtime.arrays import Value

_MIXER = np.int64(0x2545_F491_4F6C_DD1D)
_EMPTY = -1


class Table:
    """`columns[:, index]` is a row. Open addressing, at most half full."""

    def __init__(self, width: int) -> None:
        self.size = 0
        self.columns = np.empty((width, 0), np.int64)
        self._slots = np.empty(0, np.int32)

    def indexes(self, rows: Value) -> Value:
        """Of `rows`, which is (width, count). Those that are new are added."""
        self._reserve(rows.shape[1])
        found = np.empty(rows.shape[1], np.int64)
        waiting: Value = slice(None)
        slots, hashes = _first_slots(rows), None
        while True:
            slots &= len(self._slots) - 1
            found[waiting] = held = self._held_or_added(slots, rows)
            missed = np.flatnonzero((self.columns.take(held, axis=1) != rows).any(axis=0))
            if not len(missed):
                return found
            rows = rows.take(missed, axis=1)
            waiting = missed if hashes is None else waiting[missed]
            hashes = _hashes(rows) if hashes is None else _mixed(hashes[missed])
            slots = hashes >> 8

    def _held_or_added(self, slots: Value, rows: Value) -> Value:
        """What each slot holds, once one of the rows that want an empty slot has been put there."""
        held = self._slots.take(slots)
        free = np.flatnonzero(held == _EMPTY)
        if not len(free):
            return held
        wanted = slots.take(free)
        self._slots[wanted] = free
        winners = free[self._slots.take(wanted) == free]
        start, self.size = self.size, self.size + len(winners)
        self.columns[:, start : self.size] = (
            rows if len(winners) == len(slots) else rows.take(winners, axis=1)
        )
        self._slots[slots.take(winners)] = np.arange(start, self.size, dtype=np.int32)
        return self._slots.take(slots)

    def _reserve(self, count: int) -> None:
        if self.size + count <= self.columns.shape[1]:
            return
        rows = self.columns[:, : self.size]
        capacity = 1 << max((self.size + count).bit_length() + 2 * (self.size < 2**19), 6)
        self.columns = np.empty((len(rows), capacity), np.int64)
        self.columns[:, : self.size] = rows
        self._slots = np.full(2 * capacity, _EMPTY, np.int32)
        waiting, slots, hashes = np.arange(self.size, dtype=np.int32), _first_slots(rows), None
        while len(waiting):
            slots &= len(self._slots) - 1
            is_free = self._slots.take(slots) == _EMPTY
            self._slots[slots[is_free]] = waiting[is_free]
            missed = np.flatnonzero(self._slots.take(slots) != waiting)
            waiting = waiting[missed]
            hashes = _hashes(rows.take(waiting, axis=1)) if hashes is None else _mixed(hashes[missed])
            slots = hashes >> 8


def _first_slots(rows: Value) -> Value:
    """Most rows are the first to use the newest number in them, and neighbours then get
    neighbouring slots.
    """
    return rows.max(axis=0)


def _hashes(rows: Value) -> Value:
    return reduce(lambda hashes, column: _mixed(hashes ^ column), rows, np.int64(0))


def _mixed(hashes: Value) -> Value:
    hashes = (hashes + 1) * _MIXER
    return hashes ^ hashes >> 29
