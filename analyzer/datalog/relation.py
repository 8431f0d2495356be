"""Rows, with hash indexes that are built on first use and kept up to date."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Iterable
from typing import Any

from analyzer.datalog.syntax import Declaration, Row

Index = dict[Any, Any]


class Relation:
    """A set of rows. An index over one column is keyed by its value, and over several by their tuple."""

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self.rows = set(rows)
        self._indexes: dict[tuple[int, ...], tuple[Callable[[Row], Any], Index]] = {}

    def index(self, columns: tuple[int, ...]) -> Index:
        if columns not in self._indexes:
            entry: tuple[Callable[[Row], Any], Index] = (operator.itemgetter(*columns), {})
            self._fill(*entry, self.rows)
            self._indexes[columns] = entry
        return self._indexes[columns][1]

    def lookup(self, columns: tuple[int, ...], key: Row) -> Collection[Row]:
        """The rows that have `key` in `columns`."""
        if not columns or not self.rows:
            return self.rows
        if len(columns) == len(next(iter(self.rows))):
            return (key,) if key in self.rows else ()
        rows: Collection[Row] = self.index(columns).get(key if len(key) > 1 else key[0], ())
        return rows

    def add(self, rows: set[Row]) -> list[Row]:
        """Take rows that are not here yet, and give back those that are kept."""
        self.rows |= rows
        for key_of, index in self._indexes.values():
            self._fill(key_of, index, rows)
        return list(rows)

    @staticmethod
    def _fill(key_of: Callable[[Row], Any], index: Index, rows: Iterable[Row]) -> None:
        for row in rows:
            key = key_of(row)
            if key in index:
                index[key].append(row)
            else:
                index[key] = [row]


class BestRelation(Relation):
    """Holds only the least or greatest last column for each value of the other columns."""

    def __init__(self, keep: str) -> None:
        super().__init__()
        self._is_better: Callable[[Any, Any], bool] = operator.lt if keep == "min" else operator.gt
        self._best: dict[Row, Row] = {}

    def add(self, rows: set[Row]) -> list[Row]:
        best, is_better = self._best, self._is_better
        improved: dict[Row, Row] = {}
        for row in rows:
            key = row[:-1]
            old = best.get(key)
            if old is None or is_better(row[-1], old[-1]):
                if old is not None and key not in improved:
                    self._remove(old)
                best[key] = improved[key] = row
        return super().add(set(improved.values()))

    def _remove(self, row: Row) -> None:
        self.rows.remove(row)
        for key_of, index in self._indexes.values():
            bucket = index[key := key_of(row)]
            bucket.remove(row)
            if not bucket:
                del index[key]

    @staticmethod
    def _fill(key_of: Callable[[Row], Any], index: Index, rows: Iterable[Row]) -> None:
        for row in rows:
            key = key_of(row)
            if key in index:
                index[key].add(row)
            else:
                index[key] = {row}


def empty_relation(declaration: Declaration) -> Relation:
    return BestRelation(declaration.keep) if declaration.keep else Relation()
