"""Several columns as one number for each row, by which rows are sorted, matched and told apart."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.int64]
Mask = NDArray[np.bool_]

_WIDEST_COLUMN = 2**31
_WIDEST_KEY = 2**62


class _Digit(NamedTuple):
    earlier: Array | None  # The keys of the columns before it, if those had to be replaced by their ranks.
    values: Array | None  # The same for its own values.
    low: int
    span: int


class Keys:
    """Numbers rows in their order, from 0 to before `span`. With `slack` there is room for values near these."""

    def __init__(self, columns: Sequence[Array], size: int, slack: bool = False) -> None:
        self._digits: list[_Digit] = []
        self.span = 1
        keys = np.zeros(size, np.int64)
        for column in columns if size else ():
            earlier = values = None
            low = int(column.min())
            span = int(column.max()) - low + 1
            if span > _WIDEST_COLUMN:
                values, column = np.unique(column, return_inverse=True)
                low, span = 0, len(values)
            elif slack:
                low, span = low - span // 2, 2 * span
            if self.span * span > _WIDEST_KEY:
                earlier, keys = np.unique(keys, return_inverse=True)
                self.span = len(earlier)
            keys = keys * span + (column - low) if self.span > 1 else column - low
            self.span *= span
            self._digits.append(_Digit(earlier, values, low, span))
        self.span *= bool(size)
        self._own: Array | None = keys

    def take(self) -> Array:
        """The keys of the rows that it was made from. They are given once, and not kept."""
        keys, self._own = self._own, None
        assert keys is not None
        return keys

    def of(self, columns: Sequence[Array], size: int) -> Array:
        """The keys of other rows. One that fits no key gets `span`."""
        keys, fits = np.zeros(size, np.int64), np.full(size, self.span > 0)
        for column, (earlier, values, low, span) in zip(columns, self._digits, strict=False):
            if earlier is not None:
                keys, found = ranks(earlier, keys)
                fits &= found
            if values is not None:
                column, found = ranks(values, column)
                fits &= found
            digit = column - low
            fits &= digit.view(np.uint64) < span
            keys *= span
            keys += digit
        return keys if fits.all() else np.where(fits, keys, self.span)

    def of_one(self, row: Sequence[int]) -> int:
        key = 0
        for value, (earlier, values, low, span) in zip(row, self._digits, strict=False):
            if earlier is not None or values is not None:
                return int(self.of([np.array([each]) for each in row], 1)[0])
            if not 0 <= value - low < span:
                return self.span
            key = key * span + value - low
        return key


def ranks(ordered: Array, values: Array) -> tuple[Array, Mask]:
    """Where each value is among some that are sorted, and whether it is there at all."""
    places = np.minimum(ordered.searchsorted(values), len(ordered) - 1)
    return places, ordered[places] == values


def changes(keys: Array) -> Mask:
    """Where a run of equal keys begins."""
    begins = np.ones(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=begins[1:])
    return begins


def sort(keys: Array, span: int) -> tuple[Array, Array]:
    """The keys in order, and where each was. Sorting numbers is several times as fast as sorting places."""
    places, bits = np.arange(len(keys)), len(keys).bit_length()
    if not (keys[1:] < keys[:-1]).any():
        return keys, places
    if span << bits > _WIDEST_KEY:
        places = keys.argsort(kind="stable")
        return keys[places], places
    both = keys << bits | places
    both.sort()
    return both >> bits, both & (1 << bits) - 1


def groups(columns: Sequence[Array], size: int) -> tuple[Array, Array]:
    """The place of one of each distinct row, and for each row the number of its kind among those."""
    numbering = Keys(columns, size)
    keys, places = sort(numbering.take(), numbering.span)
    begins, kinds = changes(keys), np.empty(size, np.int64)
    kinds[places] = begins.cumsum() - 1
    return places[begins], kinds


def spread(starts: Array, counts: Array) -> tuple[Array, Array]:
    """For runs of consecutive numbers: the run that each belongs to, and the number."""
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) + (starts - counts.cumsum() + counts)[owners]


class Lookup:
    """Finds rows by some of their columns. `places` lists the rows in the order of those."""

    def __init__(self, columns: Sequence[Array], size: int, places: Array | None = None) -> None:
        self._numbering = Keys(columns, size)
        keys, order = sort(self._numbering.take(), self._numbering.span)
        self.places = (order if places is None else places[order]).astype(np.int32)
        self._keys: Array | None = None
        if self._numbering.span <= 4 * size + 1000:
            self._starts = np.bincount(keys + 1, minlength=self._numbering.span + 2).cumsum(dtype=np.int32)
        else:
            begins = changes(keys)
            self._keys = keys[begins]
            self._starts = np.append(begins.nonzero()[0], [size, size]).astype(np.int32)

    def runs(self, columns: Sequence[Array], size: int) -> tuple[Array, Array]:
        """For each of these rows, where its matches start in `places`, and how many there are."""
        keys = self._numbering.of(columns, size)
        if self._keys is not None:
            keys, found = ranks(self._keys, keys)
            keys[~found] = len(self._keys)
        starts = self._starts[keys].astype(np.int64)
        return starts, self._starts[keys + 1] - starts

    def of_one(self, row: Sequence[int]) -> Sequence[int]:
        key = self._numbering.of_one(row)
        starts, places = self._views
        if self._keys is not None:
            wanted, key = key, int(self._keys.searchsorted(key))
            if key == len(self._keys) or self._keys[key] != wanted:
                return ()
        return places[starts[key] : starts[key + 1]]

    @cached_property
    def _views(self) -> tuple[memoryview, memoryview]:
        return self._starts.data, self.places.data
