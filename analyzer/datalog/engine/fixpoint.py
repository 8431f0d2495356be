"""Semi-naive evaluation of one stratum. An engine does the joins; the rounds are the same for all."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from analyzer.datalog.engine.relation import Relation, RowSet, SubsumingRelation
from analyzer.datalog.language.clauses import Clause
from analyzer.datalog.language.syntax import Atom, Constant, Row, Rule, Value, as_written
from analyzer.errors import LimitError


class NoRoomError(Exception):
    """A join has derived more rows than it was given room for."""


class SpentError(Exception):
    """A join has read more rows than it was allowed to."""


class Progress(NamedTuple):
    """A stratum between two rounds."""

    rows: Mapping[str, Collection[Row]]
    deltas: Mapping[str, Collection[Row]] = {}  # What the last round added. Empty before the first.
    added: int = 0
    is_done: bool = False
    overflow: Rule | None = None  # The rule for whose rows the next round had no room.


@dataclass(slots=True)
class Task:
    """A join to prepare. It adds to `found` each row of its head that is not in `known`."""

    clause: Clause
    delta: int | None
    relations: Mapping[str, Relation]
    known: RowSet
    found: RowSet
    join: Join | None = None  # Once it has been needed.


# Takes the new rows of the delta atom, and the size that `found` may not pass.
Join = Callable[[Collection[Row], int], None]
Engine = Callable[[Task], Join]
Deltas = list[tuple[str | None, list[Row]]]  # The rows that a round added to each relation.


@dataclass
class RuleProfile:
    """What one rule has cost: CPU time, and the tuples that it was first to derive."""

    rule: Rule
    seconds: float = 0.0
    tuples: int = 0


class Fixpoint(NamedTuple):
    engine: Engine
    profile: dict[Rule, RuleProfile] | None = None

    def run(
        self,
        clauses: Iterable[Clause],
        growing: Mapping[str, Relation],
        lower: Mapping[str, Relation],
        most: int,
        start: Progress = Progress({}),  # noqa: B008 - It never changes.
        on_round: Callable[[str, list[Row], int], None] | None = None,
    ) -> Progress:
        """Fill the `growing` relations, unless the engine gives up or `most` rows have been added."""
        relations = {**lower, **growing}
        found: dict[str, RowSet] = {name: {} for name in growing}
        # The first round is triggered by None.
        triggered: dict[str | None, list[Task]] = {name: [] for name in (None, *growing)}
        subsumptions: list[tuple[str | None, Task]] = []
        for clause in clauses:
            name = clause.head.relation
            for trigger, delta in triggers(clause, growing, lower):
                if clause.rule.better:
                    subsumptions.append((trigger, Task(clause, delta, relations, {}, {})))
                else:
                    triggered[trigger].append(
                        Task(clause, delta, relations, growing[name].members, found[name])
                    )

        room = most - start.added
        deltas: Deltas = [(name, list(rows)) for name, rows in start.deltas.items()]
        if not deltas:
            deltas = [(None, []), *((name, list(each.rows)) for name, each in growing.items() if each.rows)]
        rows_now = {name: relation.rows for name, relation in growing.items()}
        round_number, room_before = 0, room
        try:
            if subsumptions:
                deltas = self._subsume(subsumptions, deltas, growing, most)
            while deltas:
                round_number, room_before = round_number + 1, room
                touched = {}
                for trigger, rows in deltas:
                    for task in triggered[trigger]:
                        new = task.found
                        before = len(new)
                        try:
                            (task.join or self._prepare(task))(rows, before + room)
                        except NoRoomError:
                            raise NoRoomError(task.clause.rule) from None
                        if len(new) != before:
                            room -= len(new) - before
                            touched[task.clause.head.relation] = new
                deltas = []
                for name, new in touched.items():
                    if rows := growing[name].add(new):
                        deltas.append((name, rows))
                        if on_round:
                            on_round(name, rows, round_number)
                    room += len(new) - len(rows)
                    new.clear()
                if subsumptions:
                    deltas = self._subsume(subsumptions, deltas, growing, most)
        except (NoRoomError, SpentError) as error:
            left = {} if deltas[0][0] is None else {str(name): rows for name, rows in deltas}
            return Progress(rows_now, left, most - room_before, False, *error.args)
        for relation in growing.values():
            relation.is_growing = False
        return Progress(rows_now, {}, most - room, True)

    def _subsume(
        self, tasks: list[tuple[str | None, Task]], deltas: Deltas, growing: Mapping[str, Relation], most: int
    ) -> Deltas:
        """Drop the new rows that others subsume, and then the old ones. So of two equals, the older stays."""
        for is_for_new_rows in (True, False):
            new = dict(deltas)
            due = [task for name, task in tasks if (task.delta == 0) == is_for_new_rows and new.get(name)]
            for task in due:
                atom = task.clause.body[task.delta or 0]
                assert isinstance(atom, Atom)
                try:
                    (task.join or self._prepare(task))(new[atom.relation], most)
                except NoRoomError:
                    raise NoRoomError(task.clause.rule) from None
            for task in due:
                relation = growing[task.clause.head.relation]
                assert isinstance(relation, SubsumingRelation)
                relation.drop(task.found)
                task.found.clear()
            deltas = [
                (name, [row for row in rows if row in growing[name].rows] if name else rows)
                for name, rows in deltas
            ]
        return deltas

    def _prepare(self, task: Task) -> Join:
        join = self.engine(task) if task.clause.body else _fact(task)
        if self.profile is not None:
            rule = task.clause.rule
            join = _measured(join, task.found, self.profile.setdefault(rule, RuleProfile(rule)))
        task.join = join
        return join


def limit_error(rule: Rule, limit: int) -> Exception:
    what = f"this rule for {as_written(rule.head.relation)}" if rule.head.relation else "the query"
    cause = (
        f"{what} passed the limit of {limit:,} derived tuples; "
        "look for recursion with no bound, or for atoms that share no variable"
    )
    return rule.source.error(cause, rule.head.at, LimitError)


def distinct(matches: Iterable[tuple[Row, Value]], room: int) -> Iterable[Value]:
    """The value of each match of an aggregate. One that satisfies two alternatives counts once."""
    values = {}
    for key, value in matches:
        values[key] = value
        if len(values) > room:
            raise NoRoomError
    return values.values()


def triggers(
    clause: Clause, growing: Collection[str], lower: Mapping[str, Relation]
) -> list[tuple[str | None, int | None]]:
    """The relations whose new rows make a clause run, each with the position of its atom."""
    found: list[tuple[str | None, int | None]] = []
    for position, literal in enumerate(clause.body):
        if isinstance(literal, Atom) and not literal.negated:
            if literal.relation in growing:
                found.append((literal.relation, position))
            elif not lower[literal.relation]:
                return []
    return found or [(None, None)]


def _fact(task: Task) -> Join:
    row = tuple(term.value for term in task.clause.head.arguments if isinstance(term, Constant))

    def join(delta: Collection[Row], room: int) -> None:
        if row not in task.known:
            task.found[row] = None
            if len(task.found) > room:
                raise NoRoomError

    return join


def _measured(join: Join, found: RowSet, cost: RuleProfile) -> Join:
    def measured(delta: Collection[Row], room: int) -> None:
        start, before = time.process_time(), len(found)
        join(delta, room)
        cost.seconds += time.process_time() - start
        cost.tuples += len(found) - before

    return measured
