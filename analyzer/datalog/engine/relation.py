"""Rows, with hash indexes that are built on first use and kept up to date, or packed in columns."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, product
from typing import TYPE_CHECKING, Any, NamedTuple

from analyzer.datalog.engine.packing import Packed, UnfitError
from analyzer.datalog.language.syntax import Declaration, Row, Value, as_written
from analyzer.errors import LimitError

if TYPE_CHECKING:
    from analyzer.datalog.engine.packing.table import Table

# Rows in the order of their making. Reading them so, and not in a set's order, spares the processor's caches.
RowSet = dict[Row, None]
Index = dict[Any, Any]
KeyOf = Callable[[Row], Any]

# A relation with no more rows than this is never packed.
LARGE = 8000
_SAMPLE = 100
_ROWS_OF_A_SEARCH = 12  # As many could be put in a hash index, in the time of one search of packed rows.


class Relation:
    """A set of rows. An index over one column is keyed by its value, and over several by their tuple."""

    is_growing = False
    is_whole = True
    is_hashed = True  # Whether it is whole, and its rows are `members`.
    _table: Table | None = None
    depth = 0  # Of the chain of relations, derived on demand, that ends with it.

    def __init__(self, rows: Iterable[Row] = ()) -> None:
        self.members: RowSet = dict.fromkeys(rows)  # Empty if the rows are packed.
        self.rows: Collection[Row] = self.members
        self._indexes: dict[tuple[int, ...], tuple[KeyOf, Index]] = {}
        self._probings: dict[tuple[int, ...], Probing] = {}

    @staticmethod
    def of_table(table: Table) -> Relation:
        relation = Relation()
        relation.rows = relation._table = table
        relation.is_hashed = False
        return relation

    @staticmethod
    def of_distinct(rows: Collection[Row]) -> Relation:
        """A complete relation, which is packed if it is large."""
        if len(rows) > LARGE:
            from analyzer.datalog.engine.packing.table import Table

            with contextlib.suppress(UnfitError):
                return Relation.of_table(
                    Table.of(rows, len(rows[0] if isinstance(rows, Table) else next(iter(rows))))
                )
        return Relation(rows)

    def __len__(self) -> int:
        return len(self.rows)

    def complete(self) -> Relation:
        """With every row derived."""
        len(self.rows)
        return self

    def part(self, columns: tuple[int, ...], keys: Collection[Row]) -> Relation:
        """At least the rows that have one of `keys` in `columns`."""
        return self

    def table(self, width: int) -> Table:
        from analyzer.datalog.engine.packing.table import Table

        rows = self.complete().rows
        if self._table is None:
            self._table = Table.of(rows, width)
        return self._table

    def everything(self) -> Any:
        """The rows, for loops to read or to test for one."""
        if self.is_hashed or not self.rows:
            return self.rows
        assert isinstance(self.rows, Packed)
        return Probing(self, tuple(range(len(self.rows[0]))), True)

    def index(self, columns: tuple[int, ...]) -> Any:
        """A dictionary, or as much of one as loops use."""
        if columns not in self._indexes:
            if not self.is_hashed:
                return self._probings.setdefault(columns, Probing(self._twin(), columns))
            key_of = operator.itemgetter(*columns)
            index = {} if self.is_growing else self._unique_index(key_of)
            if not index:
                self._fill(key_of, index, self.rows)
            self._indexes[columns] = key_of, index
        return self._indexes[columns][1]

    def _twin(self) -> Relation:
        """The same rows, for something that this holds. So there is no cycle, and both are freed at once."""
        twin = Relation()
        twin.rows, twin.is_hashed = self.rows, False
        return twin

    def probe(self, columns: tuple[int, ...], key: Row) -> Collection[Row]:
        if isinstance(self.rows, Packed):
            return self.rows.matching(columns, key)
        return self.lookup(columns, key)

    def lookup(self, columns: tuple[int, ...], key: Row) -> Collection[Row]:
        """The rows that have `key` in `columns`."""
        if not columns or not self.rows:
            return self.rows
        if self.members and len(columns) == len(next(reversed(self.members))):
            return (key,) if key in self.members else ()
        rows: Collection[Row] = self.index(columns).get(key if len(key) > 1 else key[0], ())
        return rows

    def add(self, rows: RowSet) -> list[Row]:
        """Take rows that are not here yet, and give back those that are kept."""
        self.members |= rows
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


class Probing:
    """Stands for an index of a relation that has none. It builds one only after many searches."""

    def __init__(self, relation: Relation, columns: tuple[int, ...], takes_rows: bool = False) -> None:
        self._relation, self._columns = relation, columns
        self._is_bare = len(columns) == 1 and not takes_rows  # Whether a key is a value, and not a tuple.
        self._cost = 0
        self._index: dict[Any, Collection[Row]] | None = None

    def get(self, key: Any, default: tuple[()] = ()) -> Collection[Row]:
        if self._index is not None:
            return self._index.get(key if self._is_bare or len(key) > 1 else key[0], default)
        rows = self._relation.probe(self._columns, (key,) if self._is_bare else key)
        self._cost += _ROWS_OF_A_SEARCH + len(rows)
        if self._cost > len(self._relation) and self._relation.is_whole:
            self._index = {}
            Relation._fill(operator.itemgetter(*self._columns), self._index, self._relation.rows)
        return rows

    def __contains__(self, key: Any) -> bool:
        return bool(self.get(key))

    def __len__(self) -> int:
        return len(self._relation)

    def __iter__(self) -> Iterator[Row]:
        return iter(self._relation.rows)


class _Shrinking(Relation):
    """A relation that can lose rows."""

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
    if rows:
        relation.add(dict.fromkeys(rows))
    return relation


class History(NamedTuple):
    """Every row that a relation ever held, bettered ones included, and the round that added each."""

    relation: Relation
    rounds: dict[Row, int]
    links: Sequence[Row] = ()  # Of an eqrel.
