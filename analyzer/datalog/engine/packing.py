"""The rows of a large, complete relation, in a list, with indexes that cost a few bytes for each row."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any

from analyzer.datalog.language.syntax import Row

# Takes the value of the leading column, and the key of the other known ones. It gives every row that has both,
# and perhaps a few more that have only the first.
Finder = Callable[[Any, Any], Collection[Row]]

# A group of more rows than this gets an index of its own, once it is asked for.
SHORT = 12
# Numbers are looked up by position if their range is at most this many times the rows.
_SPARSEST = 32


class Packed(list[Row]):
    """Distinct rows, which never change."""

    def __contains__(self, row: object) -> bool:
        return row in self._members

    @cached_property
    def _members(self) -> set[Row]:
        return set(self)


class Finders:
    """Those with one leading column share its groups, which are made at the first search."""

    def __init__(self) -> None:
        self.groups: dict[int, _Groups] = {}
        self._made: dict[tuple[int, tuple[int, ...]], Finder] = {}

    def of(self, rows: Collection[Row], lead: int, others: tuple[int, ...]) -> Finder:
        if (lead, others) not in self._made:
            self._made[lead, others] = _finder(rows, self.groups, lead, others)
        return self._made[lead, others]


def _finder(everything: Collection[Row], shared: dict[int, _Groups], lead: int, others: tuple[int, ...]) -> Finder:
    rows: Sequence[Row] = ()
    starts: Sequence[int] = ()
    finer: dict[Any, dict[Any, list[Row]]] = {}

    def find(value: Any, rest: Any) -> Collection[Row]:
        nonlocal rows, starts
        if rows and value >= 0:
            try:
                start, end = starts[value], starts[value + 1]
            except IndexError:
                return ()
            if end - start <= SHORT:
                return rows[start:end]
        if value not in finer:
            if lead not in shared:
                shared[lead] = _Groups(everything, lead)
            groups = shared[lead]
            rows, starts = groups.rows, groups.starts
            if len(group := groups.of(value)) <= SHORT:
                return group
            finer[value] = grouped(group, others) if others else {(): group}
        return finer[value].get(rest, ())

    return find


class _Groups:
    """Rows by one column. For small whole numbers they are sorted, and `starts` says where each one's begin."""

    def __init__(self, rows: Collection[Row], column: int) -> None:
        self.rows: list[Row] = []
        self.starts: Sequence[int] = ()
        self._hashed: dict[Any, list[Row]] = {}
        if not (rows and type(next(iter(rows))[column]) is int and self._sort(rows, column)):
            self._hashed = grouped(rows, (column,))

    def of(self, value: Any) -> list[Row]:
        if not self.rows:
            return self._hashed.get(value, [])
        return self.rows[self.starts[value] : self.starts[value + 1]] if 0 <= value < len(self.starts) - 1 else []

    def _sort(self, rows: Collection[Row], column: int) -> bool:
        import numpy as np

        try:
            keys = np.fromiter(map(itemgetter(column), rows), np.int64, len(rows))
        except OverflowError:
            return False
        if keys.min() < 0 or keys.max() > _SPARSEST * len(rows):
            return False
        if (keys[1:] < keys[:-1]).any():
            rows = np.fromiter(rows, object, len(rows))[keys.argsort(kind="stable")].tolist()
        self.rows = rows if isinstance(rows, list) else list(rows)
        self.starts = np.bincount(keys + 1).cumsum().astype(np.uint32).data
        return True


def grouped(rows: Collection[Row], columns: tuple[int, ...]) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for key, row in zip(map(itemgetter(*columns), rows), rows, strict=True):
        groups[key].append(row)
    return groups
