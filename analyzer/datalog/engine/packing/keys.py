"""Several columns as one number for each row, by which rows are sorted, matched and told apart."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.int64]
Mask = NDArray[np.bool_]

_WIDEST_COLUMN = 2**31
_WIDEST_KEY = 2**62
_MOST_FLAGS = 2**23
_SCATTER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio.


class _Digit(NamedTuple):
    earlier: Array | None  # The keys of the columns before it, if those had to be replaced by their ranks.
    values: Array | None  # The same for its own values.
    low: int
    span: int


class Keys:
    """Numbers rows in their order, from 0 to before `span`. `slack` leaves room for nearby values."""

    def __init__(self, columns: Sequence[Array], size: int, slack: bool = False) -> None:
        self._digits: list[_Digit] = []
        self.span = 1
        keys = np.zeros(0 if columns else size, np.int64)
        for column in columns if size else ():
            earlier = values = None
            low = int(column.min())
            span = int(column.max()) - low + 1
            if span > _WIDEST_COLUMN:
                values, column = np.unique(column, return_inverse=True)
                low, span = 0, len(values)
            elif slack:
                low, span = low - span // 2, 2 * span
            if self.span > 1 and self.span * span > _WIDEST_KEY:
                earlier, keys = np.unique(keys, return_inverse=True)
                self.span = len(earlier)
            if self.span > 1:
                keys *= span
                keys += column
                keys -= low
            else:
                keys = column - low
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
        if not self._digits:
            return np.zeros(size, np.int64)
        keys, tests = columns[0], list[Mask]()
        for column, (earlier, values, low, span) in zip(columns, self._digits, strict=True):
            is_first = not tests
            if earlier is not None:
                keys, found = ranks(earlier, keys)
                tests.append(found)
            if values is not None:
                column, found = ranks(values, column)
                tests.append(found)
            digit = column - low
            tests.append(digit.view(np.uint64) < span)
            if not is_first:
                keys *= span
                digit += keys
            keys = digit
        fits = reduce(np.logical_and, tests)
        return keys if np.count_nonzero(fits) == size else np.where(fits, keys, self.span)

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
    begins = np.empty(len(keys), bool)
    begins[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=begins[1:])
    return begins


def sort(keys: Array, span: int) -> tuple[Array, Array]:
    """The keys in order, and where each was. Sorting numbers is several times as fast as sorting places."""
    places, bits = np.arange(len(keys)), len(keys).bit_length()
    if not np.count_nonzero(keys[1:] < keys[:-1]):
        return keys, places
    if span << bits > _WIDEST_KEY:
        places = keys.argsort(kind="stable")
        return keys[places], places
    both = keys << bits
    both |= places
    both.sort()
    np.bitwise_and(both, (1 << bits) - 1, out=places)
    both >>= bits
    return both, places


def distinct(columns: Sequence[Array], size: int) -> Array:
    """The place of one of each distinct row."""
    numbering = Keys(columns, size)
    keys, places = sort(numbering.take(), numbering.span)
    return places[changes(keys)]


def groups(columns: Sequence[Array], size: int) -> tuple[Array, Array]:
    """As `distinct`, and for each row the number of its kind among those."""
    numbering = Keys(columns, size)
    keys, places = sort(numbering.take(), numbering.span)
    begins, kinds = changes(keys), np.empty(size, np.int64)
    kinds[places] = begins.cumsum() - 1
    return places[begins], kinds


def fingerprints(columns: Sequence[Array], size: int) -> Array:
    """A number for each row. Rows that differ nearly always get different ones."""
    mixed = np.zeros(size, np.uint64)
    for column in columns:
        mixed ^= column.view(np.uint64)
        mixed *= _SCATTER
        mixed ^= mixed >> np.uint64(32)
    return mixed.view(np.int64)


def perhaps_among(cells: Array, wanted: Array) -> Array:
    """The places of all cells that are wanted, and of a few that only share their low bits."""
    flags = np.zeros(16 << len(wanted).bit_length(), bool)
    flags[wanted & len(flags) - 1] = True
    return flags.take(cells & len(flags) - 1).nonzero()[0]


def spread(starts: Array, counts: Array) -> tuple[Array, Array]:
    """For runs of consecutive numbers: the run that each belongs to, and the number."""
    owners = np.arange(len(counts)).repeat(counts)
    return owners, np.arange(len(owners)) + (starts - counts.cumsum() + counts)[owners]


class KeySet:
    """Of keys below `span`. If those are few, each has a flag.

    Otherwise they are in sorted runs, of which each is less than half the last. Most are in a hash table too,
    where one may take another's slot; that settles most questions with no search.
    """

    def __init__(self, span: int) -> None:
        self._span = span
        self._flags = np.zeros(span, bool) if span <= _MOST_FLAGS else None
        self._runs: list[Array] = []
        self._slots = np.full(2, -1)

    def add(self, keys: Array) -> Array:
        """Gives the place of one of each key that is new."""
        flags = self._flags
        unseen = (self._slots[self._slot_of(keys)] != keys if flags is None else ~flags[keys]).nonzero()[0]
        keys, places = sort(keys[unseen], self._span)
        is_new = changes(keys)
        if flags is not None:
            flags[keys] = True
        else:
            unsure = (is_new & (self._slots[self._slot_of(keys)] >= 0)).nonzero()[0]
            for run in self._runs:
                is_new[unsure[ranks(run, keys[unsure])[1]]] = False
            if is_new.any():
                self._note(keys[is_new])
        return unseen[places[is_new]]

    def _note(self, keys: Array) -> None:
        run = keys
        while self._runs and len(self._runs[-1]) < 2 * len(run):
            run = np.sort(np.concatenate([self._runs.pop(), run]), kind="stable")
        self._runs.append(run)
        if 2 * (size := sum(map(len, self._runs))) > len(self._slots):
            self._slots, keys = np.full(4 << size.bit_length(), -1), np.concatenate(self._runs)
        self._slots[self._slot_of(keys)] = keys

    def _slot_of(self, keys: Array) -> Array:
        slots = keys.view(np.uint64) * _SCATTER
        slots >>= np.uint64(65 - len(self._slots).bit_length())
        return slots.view(np.int64)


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
