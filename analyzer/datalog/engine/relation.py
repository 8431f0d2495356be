"""Rows, with hash indexes that are built on first use and kept up to date."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import chain, islice, product
from typing import Any, NamedTuple

from analyzer.datalog.engine.packing import Finder, Finders, Packed
from analyzer.datalog.language.syntax import Declaration, Row, Value, as_written
from analyzer.errors import LimitError

# Rows in the order of their making. Reading them so, and not in a set's order, spares the processor's caches.
RowSet = dict[Row, None]
Index = dict[Any, Any]
KeyOf = Callable[[Row], Any]

# A complete relation with more rows than this is packed.
LARGE = 8000
_SAMPLE = 100
_ESTIMATED_FROM = 400  # Rows.


class Relation:
    """A set of rows. An index over one column is keyed by its value, and over several by their tuple."""

    depth = 0  # Of the relations beneath it that are derived on demand.

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self.members: RowSet = dict.fromkeys(rows)  # Empty once the rows are packed.
        self.rows: Collection[Row] = self.members
        self.is_growing = False
        self.is_whole = True
        self.has_sets = True
        self._indexes: dict[tuple[int, ...], tuple[KeyOf, Index]] = {}
        self._sets: dict[tuple[tuple[int, ...], int], Index] = {}
        self._finders: Finders | None = None
        self._sampled = 0
        self._sample: list[Row] = []
        self._distinct: dict[tuple[int, ...], float] = {}

    @staticmethod
    def of_distinct(rows: Collection[Row]) -> Relation:
        """A complete relation, of rows that are known to differ."""
        if len(rows) <= LARGE:
            return Relation(rows)
        relation = Relation()
        relation.rows = Packed(rows)
        return relation

    def __len__(self) -> int:
        return len(self.rows)

    def seal(self) -> Relation:
        """No row will be added."""
        self.is_growing = False
        if len(self.members) > LARGE:
            self.rows, self.members, self._indexes, self._sets = Packed(self.members), {}, {}, {}
        return self

    def complete(self) -> Relation:
        """With every row derived."""
        len(self.rows)
        return self

    @property
    def is_hashed(self) -> bool:
        """Whether joins use `index`, and not `finder`."""
        return self.is_whole and self.rows is self.members

    def scan(self) -> Collection[Row]:
        return self.rows

    def finder(self, lead: int, others: tuple[int, ...]) -> Finder:
        self._finders = self._finders or Finders()
        return self._finders.of(self.rows, lead, others)

    def is_indexed(self, columns: tuple[int, ...]) -> bool:
        return columns in self._indexes or bool(self._finders and self._finders.groups.keys() & columns)

    @property
    def sample(self) -> list[Row]:
        """Rows from all over the relation. An uneven stride keeps clear of patterns in their order."""
        if self._sampled != (size := len(self.rows)):
            rows = self.rows if isinstance(self.rows, list) else list(self.rows)
            stride = size // _ESTIMATED_FROM
            self._sample = [rows[at + at * at // 7 % stride] for at in range(0, size - stride, stride)] if stride > 1 else rows
            self._sampled, self._distinct = size, {}
        return self._sample

    def distinct(self, *columns: int) -> float:
        """About how many values these columns have, by the estimator of Haas and Stokes."""
        sample = self.sample
        if not sample:
            return 1
        if columns not in self._distinct:
            counts = list(Counter(map(operator.itemgetter(*columns), sample)).values())
            unseen = counts.count(1) / len(sample) * (1 - len(sample) / len(self.rows))
            self._distinct[columns] = len(counts) / (1 - unseen)
        return self._distinct[columns]

    def sets(self, columns: tuple[int, ...], column: int) -> Index:
        """As `index`, with the set of the values of one column in place of the rows."""
        if (columns, column) not in self._sets:
            self._sets[columns, column] = value_sets(self.rows, columns, column, {})
        return self._sets[columns, column]

    def index(self, columns: tuple[int, ...]) -> Index:
        self.complete()
        if columns not in self._indexes:
            key_of = operator.itemgetter(*columns)
            index = {} if self.is_growing else self._unique_index(key_of)
            if not index:
                self._fill(key_of, index, self.rows)
            self._indexes[columns] = key_of, index
        return self._indexes[columns][1]

    def lookup(self, columns: tuple[int, ...], key: Row) -> Collection[Row]:
        """The rows that have `key` in `columns`."""
        if not columns or not self.rows:
            return self.rows
        if len(columns) == len(next(iter(self.rows))):
            return (key,) if key in self.rows else ()
        rows: Collection[Row] = self.index(columns).get(key if len(key) > 1 else key[0], ())
        return rows

    def add(self, rows: RowSet) -> list[Row]:
        """Take rows that are not here yet, and give back those that are kept."""
        self.members |= rows
        for (columns, column), index in self._sets.items():
            value_sets(rows, columns, column, index)
        if self._indexes:
            for key_of, index in self._indexes.values():
                self._fill(key_of, index, rows)
        return [*rows]

    def _unique_index(self, key_of: KeyOf) -> Index:
        """Where no two rows share a key, as is common, this needs no loop in Python. Else it is empty."""
        sample = list(map(key_of, islice(self.rows, _SAMPLE)))
        if len(set(sample)) < len(sample):
            return {}
        index = dict(zip(map(key_of, self.rows), zip(self.rows), strict=True))
        return index if len(index) == len(self.rows) else {}

    @staticmethod
    def _fill(key_of: KeyOf, index: Index, rows: Iterable[Row]) -> None:
        for row in rows:
            key = key_of(row)
            if key in index:
                index[key].append(row)
            else:
                index[key] = [row]


def value_sets(rows: Collection[Row], columns: tuple[int, ...], column: int, index: Index) -> Index:
    for key, row in zip(map(operator.itemgetter(*columns), rows), rows, strict=True):
        if key in index:
            index[key].add(row[column])
        else:
            index[key] = {row[column]}
    return index


class _Shrinking(Relation):
    """A relation that can lose rows."""

    def __init__(self) -> None:
        super().__init__()
        self.has_sets = False

    def _remove(self, row: Row) -> None:
        del self.members[row]
        for key_of, index in self._indexes.values():
            bucket = index[key := key_of(row)]
            del bucket[row]
            if not bucket:
                del index[key]

    @staticmethod
    def _fill(key_of: KeyOf, index: Index, rows: Iterable[Row]) -> None:
        for row in rows:
            key = key_of(row)
            if key in index:
                index[key][row] = None
            else:
                index[key] = {row: None}


class BestRelation(_Shrinking):
    """Holds only the best row for each value of the columns that are not kept."""

    def __init__(self, declaration: Declaration) -> None:
        super().__init__()
        keep = declaration.keep
        others = sorted(set(range(len(declaration.columns))) - {each.column for each in keep})
        self._key_of: KeyOf = operator.itemgetter(*others) if others else len
        self._kept: KeyOf = operator.itemgetter(*(each.column for each in keep))
        orders = [operator.lt if each.best == "min" else operator.gt for each in keep]
        self._is_better: Callable[[Any, Any], bool] = (
            orders[0] if len(set(orders)) == 1 else partial(_comes_first, orders)
        )
        self._best: dict[Any, Row] = {}

    def seal(self) -> Relation:
        self._best = {}
        return super().seal()

    def add(self, rows: RowSet) -> list[Row]:
        best, key_of, kept, is_better = self._best, self._key_of, self._kept, self._is_better
        improved: dict[Any, Row] = {}
        for row in rows:
            key = key_of(row)
            old = best.get(key)
            if old is None or is_better(kept(row), kept(old)):
                if old is not None and key not in improved:
                    self._remove(old)
                best[key] = improved[key] = row
        return super().add(dict.fromkeys(improved.values()))


def _comes_first(orders: Iterable[Callable[[Any, Any], bool]], one: Row, other: Row) -> bool:
    return next((order(a, b) for order, a, b in zip(orders, one, other, strict=True) if a != b), False)


class SubsumingRelation(_Shrinking):
    """A row that was dropped stays out, so that a recursion ends."""

    def __init__(self) -> None:
        super().__init__()
        self._dropped: set[Row] = set()

    def add(self, rows: RowSet) -> list[Row]:
        return super().add({row: None for row in rows if row not in self._dropped})

    def drop(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if row in self.rows:
                self._remove(row)
                self._dropped.add(row)


class ChoosingRelation(Relation):
    """Holds the first row for each value of a key. Among those of one round, the least comes first."""

    def __init__(self, declaration: Declaration) -> None:
        super().__init__()
        self._taken: dict[tuple[int, ...], set[Row]] = {columns: set() for columns in declaration.choices}

    def add(self, rows: RowSet) -> list[Row]:
        chosen: RowSet = {}
        for row in sorted(rows):
            keys = [(tuple(row[each] for each in columns), taken) for columns, taken in self._taken.items()]
            if not any(key in taken for key, taken in keys):
                chosen[row] = None
                for key, taken in keys:
                    taken.add(key)
        return super().add(chosen)


class Equivalence(Relation):
    """Holds every pair within each class. `links` are the rows that joined classes, or began one."""

    def __init__(self, declaration: Declaration, limit: int) -> None:
        super().__init__()
        self._declaration, self._limit = declaration, limit
        self._classes: dict[Value, list[Value]] = {}
        self.links: list[Row] = []

    def add(self, rows: RowSet) -> list[Row]:
        pairs: RowSet = {}
        for row in rows:
            if row in pairs:
                continue
            self.links.append(row)
            for value in row:
                if value not in self._classes:
                    self._classes[value], pairs[value, value] = [value], None
            small, large = sorted((self._classes[value] for value in row), key=len)
            if small is large:
                continue
            if len(self.rows) + len(pairs) + 2 * len(small) * len(large) > self._limit:
                name = as_written(self._declaration.name)
                cause = f"the pairs of the eqrel {name} passed the limit of {self._limit:,} derived tuples"
                raise LimitError(cause, self._declaration.location)
            pairs.update(dict.fromkeys(chain(product(small, large), product(large, small))))
            self._classes.update(dict.fromkeys(small, large))
            large += small
        return super().add(pairs)


def growing_relation(declaration: Declaration, rows: Collection[Row], subsumes: bool, limit: int) -> Relation:
    relation = Relation()
    if declaration.keep:
        relation = BestRelation(declaration)
    elif declaration.choices:
        relation = ChoosingRelation(declaration)
    elif declaration.is_equivalence:
        relation = Equivalence(declaration, limit)
    elif subsumes:
        relation = SubsumingRelation()
    relation.is_growing = True
    relation.add(dict.fromkeys(rows))
    return relation


class History(NamedTuple):
    """Every row that a relation ever held, bettered ones included, and the round that added each."""

    relation: Relation
    rounds: dict[Row, int]
    links: Sequence[Row] = ()  # Of an eqrel.
