"""The rounds of one stratum in columns, for as long as they are large enough to pay."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from analyzer.datalog.engine.columnar.best_rows import BestRows
from analyzer.datalog.engine.columnar.joins import BATCH, Effort, Join
from analyzer.datalog.engine.fixpoint import NoRoomError, Progress, triggers
from analyzer.datalog.engine.packing import UnfitError
from analyzer.datalog.engine.packing.keys import Array, Keys, KeySet, distinct
from analyzer.datalog.engine.packing.table import Table
from analyzer.datalog.engine.relation import Relation
from analyzer.datalog.language.clauses import Clause
from analyzer.datalog.language.syntax import Declaration, Rule
from analyzer.errors import InputError

_LOOPS_COST = 8  # A row in loops, in rows of columns.
_CREDIT = 200_000  # The rows' worth of time that columns may lose to loops before they give way.


class _Growing:
    """A relation's rows. Those that a round `offer`s are seen by joins only after it has ended."""

    def __init__(self, declaration: Declaration, effort: Effort) -> None:
        self._effort = effort
        self._offered: list[Table] = []
        self.waiting = 0
        self._none = Table([np.zeros(0, np.int64)] * len(declaration.columns), 0)
        self._parts = [self._none]
        self.added = 0  # In this round.
        self.size = 0  # Before it.

    @property
    def rows(self) -> Table:
        self._parts = [Table.joined([part for part in self._parts if part] or [self._none])]
        return self._parts[0]

    def offer(self, rows: Table) -> None:
        self._offered.append(rows)
        self.waiting += len(rows)
        if self.waiting > 2 * BATCH:
            self.settle()

    def settle(self) -> None:
        if self.waiting:
            self._effort.spent += 2 * self.waiting + 3000
            self._take(Table.joined(self._offered))
        self._offered, self.waiting = [], 0

    def _take(self, rows: Table) -> None:
        raise NotImplementedError

    def end_round(self) -> Table:
        """Gives the rows that are new."""
        raise NotImplementedError


class _Set(_Growing):
    def __init__(self, declaration: Declaration, effort: Effort) -> None:
        super().__init__(declaration, effort)
        self._new: list[Table] = []
        self._numbering: Keys | None = None
        self._known: KeySet | None = None

    def _take(self, rows: Table) -> None:
        if self._new or any(self._parts):
            keys, known = self._keys(rows)
            places = known.add(keys)
        else:  # Most relations take rows only once, and need no set.
            places = distinct(rows.columns, rows.size)
        self._new.append(rows.taken(places))
        self.added += len(places)

    def _keys(self, rows: Table) -> tuple[Array, KeySet]:
        """All rows are numbered anew if one of these fits no key."""
        if self._numbering and self._known:
            keys = self._numbering.of(rows.columns, rows.size)
            if keys.max() < self._numbering.span:
                return keys, self._known
        both = Table.joined([*self._parts, *self._new, rows])
        self._effort.spent += 2 * len(both)
        self._numbering = Keys(both.columns, both.size, slack=True)
        keys, self._known = self._numbering.take(), KeySet(self._numbering.span)
        self._known.add(keys[: -rows.size])
        return keys[-rows.size :], self._known

    def end_round(self) -> Table:
        new = Table.joined(self._new or [self._none])
        self._parts += [new] * bool(new)
        self.size += len(new)
        self._new, self.added = [], 0
        return new


class _Best(_Growing):
    """Of a relation with `keep`."""

    def __init__(self, declaration: Declaration, effort: Effort) -> None:
        super().__init__(declaration, effort)
        self._best = BestRows(declaration)
        self._new, self._slots = self._none, np.zeros(0, np.int64)

    @property
    def rows(self) -> Table:
        self._parts = self._parts or [self._best.table()]
        return self._parts[0]

    def _take(self, rows: Table) -> None:
        self._effort.spent += 2 * len(self._new) + len(rows)
        self._new, self._slots = self._best.improvements(
            Table.joined([self._new, rows]) if self._new else rows
        )
        self.added = len(self._new)

    def end_round(self) -> Table:
        new, self._new, self.added = self._new, self._none, 0
        if new:
            self._parts = [] if self._best.size else [new]
            self._best.put(new, self._slots)
            self.size = self._best.size
        return new


class _Seen(Relation):
    """A growing relation as the joins of one round see it. Its parts are put together only if one looks."""

    is_growing = True

    def __init__(self, growing: _Growing, effort: Effort) -> None:
        super().__init__()
        self._growing, self._effort = growing, effort

    def __len__(self) -> int:
        return self._growing.size

    def complete(self) -> Relation:
        if self.rows is self.members:
            self._effort.spent += self._growing.size // 4
            self.rows = self._growing.rows
        return self


def advance(
    clauses: Sequence[Clause],
    declarations: Mapping[str, Declaration],
    lower: Mapping[str, Relation],
    start: Progress,
    room: int,
) -> Progress:
    """Go on from `start`, by whole rounds. It stops before one that would fail, for the loops to say why."""
    effort = Effort()
    growing = {name: (_Best if each.keep else _Set)(each, effort) for name, each in declarations.items()}
    relations = dict(lower)
    deltas: dict[str | None, Table] = {} if start.deltas else {None: Table([], 0)}
    try:
        for name, each in growing.items():
            width = len(declarations[name].columns)
            each.offer(Table.of(start.rows[name], width))
            each.settle()
            deltas[name] = each.end_round()
            if start.deltas:
                deltas[name] = Table.of(start.deltas.get(name, ()), width)
        joins = [
            (trigger, clause.rule, growing[clause.head.relation], Join(clause, delta, relations, effort))
            for clause in clauses
            for trigger, delta in triggers(clause, growing, lower)
        ]
    except UnfitError:
        return start
    added, effort.spent = start.added, 0
    overflow: Rule | None = None
    while None in deltas or any(deltas.values()):
        if (
            effort.spent
            > _LOOPS_COST * (effort.useful + sum(each.size for each in growing.values())) + _CREDIT
            and None not in deltas
        ):
            break
        relations.update({name: _Seen(each, effort) for name, each in growing.items()})
        try:
            _round(joins, deltas, growing.values(), room - added)
        except NoRoomError as error:
            overflow = error.args[0]
            break
        except (UnfitError, InputError):
            break
        added += sum(each.added for each in growing.values())
        deltas = {name: each.end_round() for name, each in growing.items()}
    if None in deltas:
        return start._replace(overflow=overflow)
    left = {name: deltas[name] for name in growing if deltas[name]}
    return Progress({name: each.rows for name, each in growing.items()}, left, added, not left, overflow)


def _round(
    joins: Sequence[tuple[str | None, Rule, _Growing, Join]],
    deltas: Mapping[str | None, Table],
    growing: Collection[_Growing],
    room: int,
) -> None:
    for trigger, rule, head, join in joins:
        if trigger in deltas and (trigger is None or deltas[trigger]):
            for rows in join.rows(Relation.of_table(deltas[trigger])):
                head.offer(rows)
                if sum(each.added + each.waiting for each in growing) > room:
                    for each in growing:
                        each.settle()
                    if sum(each.added for each in growing) > room:
                        raise NoRoomError(rule)
    for each in growing:
        each.settle()
