"""Rows as arrays, one for each column. A cell is a number itself, or the code of another value."""

from __future__ import annotations

import weakref
from array import array
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import numpy as np

from analyzer.datalog.engine.packing import Packed, UnfitError
from analyzer.datalog.engine.packing.keys import Array, Lookup, Mask, groups, spread
from analyzer.datalog.language.syntax import Row, Value
from analyzer.support.columns import Chained, Columns, Repeated

# Whole numbers nearer to zero than this stand for themselves, and codes count up from it.
CODED = 2**40
_ROWS_AT_ONCE = 2**16

# What an atom asks of a row by itself: that a column has some cell, or else equals another column.
Filter = tuple[tuple[int, bool, int], ...]


class Codes(dict[Value, int]):
    """The codes of strings and wide numbers. Floats and records have none: unequal ones can compare equal."""

    _current: weakref.ref[Codes] | None = None

    def __init__(self) -> None:
        self.coded: list[Value] = []

    @classmethod
    def shared(cls) -> Codes:
        """All tables use the same codes, which last for as long as one of the tables does."""
        codes = cls._current() if cls._current else None
        if codes is None:
            codes = cls()
            cls._current = weakref.ref(codes)
        return codes

    def __missing__(self, value: Value) -> int:
        if isinstance(value, int) and -CODED < value < CODED:
            return value
        self[value] = CODED + len(self.coded)
        self.coded.append(value)
        return self[value]

    def cell(self, value: Value) -> int:
        if type(value) not in (int, str):
            raise UnfitError
        return self[value]

    def cells(self, values: Collection[Any], is_uniform: bool = False) -> Array:
        """`is_uniform` says that the values are known to have one type."""
        kinds = set(map(type, islice(values, 1) if is_uniform else values))
        if kinds <= {int, bool}:
            with suppress(OverflowError):
                if is_small(cells := np.frombuffer(array("q", values), np.int64), CODED):
                    return cells
        elif kinds != {str}:
            raise UnfitError
        return np.fromiter(map(self.__getitem__, values), np.int64, len(values))

    def column(self, values: Collection[Any]) -> Array:
        """Of `Columns`."""
        if isinstance(values, Repeated):
            return self.column(values.values).repeat(self.column(values.counts))
        if isinstance(values, Chained):
            ids = np.fromiter(map(id, values.groups), np.int64, len(values.groups))
            places, kinds = groups([ids], len(ids))
            counts = self.column(values.counts)
            cells = self.column([cell for place in places.tolist() for cell in values.groups[place]])
            return cells[spread((counts[places].cumsum() - counts[places])[kinds], counts)[1]]
        if isinstance(values, range) and max(abs(values.start), abs(values.stop)) < CODED:
            return np.arange(values.start, values.stop, values.step)
        return self.cells(values, is_uniform=True)

    def values_of(self, cells: Array) -> list[Any]:
        """Where a few values repeat, each is made only once."""
        low, high = (int(cells.min()), int(cells.max())) if len(cells) else (0, 0)
        values: list[Any]
        if high - low < len(cells) // 2 and (high < CODED or low >= CODED):
            few = range(low, high + 1) if high < CODED else self.coded[low - CODED : high + 1 - CODED]
            values = np.fromiter(few, object, len(few))[cells - low].tolist()
        elif high < CODED:
            values = cells.tolist()
        elif low >= CODED:
            values = list(map(self.coded.__getitem__, (cells - CODED).tolist()))
        else:
            values = [each if each < CODED else self.coded[each - CODED] for each in cells.tolist()]
        return values


def is_small(cells: Array, bound: int) -> bool:
    return not len(cells) or bool(-bound < cells.min() and cells.max() < bound)


class Table(Packed):
    """It never changes. The engine's loops and users see it as a collection of tuples."""

    def __init__(self, columns: Sequence[Array], size: int) -> None:
        self.columns, self.size = columns, size
        self.codes = Codes.shared()
        self._lookups: dict[tuple[Filter, tuple[int, ...]], Lookup] = {}

    @classmethod
    def of(cls, rows: Collection[Row], width: int) -> Table:
        if isinstance(rows, Table):
            return rows
        codes = Codes.shared()
        if isinstance(rows, Columns):
            return cls(list(map(codes.column, rows.columns)), len(rows))
        return cls([codes.cells(list(map(itemgetter(each), rows))) for each in range(width)], len(rows))

    @classmethod
    def joined(cls, parts: Sequence[Table]) -> Table:
        if len(parts) == 1:
            return parts[0]
        columns = zip(*(part.columns for part in parts), strict=True)
        return cls([np.concatenate(each) for each in columns], sum(map(len, parts)))

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[Row]:
        if not self.columns:
            return iter([()] * self.size)
        parts = (slice(at, at + _ROWS_AT_ONCE) for at in range(0, self.size, _ROWS_AT_ONCE))
        return chain.from_iterable(
            zip(*[self.codes.values_of(column[part]) for column in self.columns], strict=True)
            for part in parts
        )

    def __getitem__(self, place: int) -> Row:
        coded = self.codes.coded
        return tuple([cell if (cell := view[place]) < CODED else coded[cell - CODED] for view in self._views])

    def __contains__(self, row: Any) -> bool:
        return len(row) == len(self.columns) and bool(self.matching(tuple(range(len(row))), row))

    def taken(self, places: Array) -> Table:
        return Table([column[places] for column in self.columns], len(places))

    def passing(self, wanted: Filter) -> Array:
        passes: Mask = np.ones(self.size, bool)
        for column, is_cell, other in wanted:
            passes &= self.columns[column] == (other if is_cell else self.columns[other])
        return passes.nonzero()[0]

    def has_lookup(self, wanted: Filter, columns: tuple[int, ...]) -> bool:
        return (wanted, columns) in self._lookups

    def lookup(self, wanted: Filter, columns: tuple[int, ...]) -> Lookup:
        if (wanted, columns) not in self._lookups:
            if wanted:
                places = self.passing(wanted)
                lookup = Lookup([self.columns[each][places] for each in columns], len(places), places)
            else:
                lookup = Lookup([self.columns[each] for each in columns], self.size)
            self._lookups[wanted, columns] = lookup
        return self._lookups[wanted, columns]

    def matching(self, columns: tuple[int, ...], key: Row) -> list[Row]:
        code = self.codes.get
        cells: list[Any] = [
            each if isinstance(each, int) and each < CODED > -each else code(each) for each in key
        ]
        if None in cells:
            return []
        places = self.lookup((), columns).of_one(cells)
        if len(places) > 32:
            return list(self.taken(np.asarray(places)))
        return list(map(self.__getitem__, places))

    @cached_property
    def _views(self) -> list[memoryview]:
        return [column.data for column in self.columns]
