"""Relations of which only the rows that joins ask for are derived."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, filterfalse

from analyzer.datalog.engine.fixpoint import NoRoomError
from analyzer.datalog.engine.native import Meter, SpentError, for_key
from analyzer.datalog.engine.packing import Finder
from analyzer.datalog.engine.plan import can_fail, waits_its_turn
from analyzer.datalog.engine.relation import Relation, RowSet
from analyzer.datalog.language.clauses import Clause, Conjunction, Range, Reduction
from analyzer.datalog.language.syntax import Row
from analyzer.errors import LimitError

# A relation with no more rows than this is derived whole.
FEW = 2000
# Each of a chain of such relations takes some of Python's stack.
MAX_DEPTH = 6
_STEPS_OF_A_QUESTION = 8

Asker = Callable[[Row], Collection[Row]]


def is_total(body: Conjunction) -> bool:
    """Whether no value can make it fail. Only then may rows be left out: they could hide an error."""
    for literal in body:
        if isinstance(literal, Reduction):
            if literal.type or can_fail(literal.target) or not all(map(is_total, literal.alternatives)):
                return False
        elif can_fail(literal.call) if isinstance(literal, Range) else waits_its_turn(literal):
            return False
    return True


class OnDemand(Relation):
    """A relation with no recursion, of which `first` are some rows.

    A join that knows some columns runs its clauses for those values alone. Once that has cost about as much as
    the relations beneath have rows, or if all rows are asked for, it is derived whole by `derive`.
    """

    def __init__(
        self,
        clauses: Sequence[Clause],
        lower: Mapping[str, Relation],
        first: RowSet,
        derive: Callable[[], Relation],
    ) -> None:
        self.is_growing = self.is_whole = self.has_sets = False
        self.depth = 1 + max((each.depth for each in lower.values()), default=0)
        self._clauses, self._lower, self._first, self._derive = clauses, lower, first, derive
        self._size = max([len(first), *map(len, lower.values())])
        self._meter = Meter(self._size)

    @cached_property
    def rows(self) -> Collection[Row]:  # type: ignore[override]
        whole = self._derive()
        vars(self).update(vars(whole))
        return whole.rows

    def __len__(self) -> int:
        return len(self.rows) if self.is_whole else self._size

    def scan(self) -> Collection[Row]:
        return self.rows if self.is_whole else _Scan(self, self._first)

    def finder(self, lead: int, others: tuple[int, ...]) -> Finder:
        if self.is_whole:
            return super().finder(lead, others)
        ask: Asker | None = None
        whole: Finder | None = None

        def find(value: object, rest: Row) -> Collection[Row]:
            nonlocal ask, whole
            if whole is None:
                if not self.is_whole:
                    ask = ask or self._asker((lead, *others))
                    try:
                        return ask((value, rest) if len(others) == 1 else (value, *rest))  # type: ignore[arg-type]
                    except (SpentError, NoRoomError, LimitError):
                        self.complete()
                whole = self.finder(lead, others)
            return whole(value, rest)

        return find

    def _asker(self, columns: tuple[int, ...]) -> Asker:
        found: RowSet = {}
        joins = [for_key(clause, columns, self._lower, found, self._meter) for clause in self._clauses]
        question = range(_STEPS_OF_A_QUESTION)

        def ask(key: Row) -> Collection[Row]:
            self._meter.charge(question)
            found.clear()
            for join in joins:
                join((key,), self._size)
            return [*found]

        return ask


class _Scan(Collection[Row]):
    """The rest is derived only if the reader gets past the first rows."""

    def __init__(self, relation: Relation, first: RowSet) -> None:
        self._relation, self._first = relation, first

    def __len__(self) -> int:
        return len(self._first)

    def __contains__(self, row: object) -> bool:
        return row in self._relation.rows

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self._parts())

    def _parts(self) -> Iterator[Iterator[Row]]:
        yield iter(self._first)
        yield filterfalse(self._first.__contains__, self._relation.rows)
