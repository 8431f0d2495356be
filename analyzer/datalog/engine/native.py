"""The default engine. A join runs as written until it proves costly, and then in the order that seems cheapest."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from analyzer.datalog.engine.fixpoint import Join, Task
from analyzer.datalog.engine.loops import Compiled, compiled
from analyzer.datalog.engine.ordering import Bulk, cheapest, in_bulk, leading_column
from analyzer.datalog.engine.plan import Step, plan
from analyzer.datalog.engine.relation import Relation, RowSet
from analyzer.datalog.language.clauses import Clause, names
from analyzer.datalog.language.syntax import Atom, Row

# The rows that a join may read before it is worth planning.
PATIENCE = 20_000
# A recursive join is planned again when its relation has grown this many times.
_GROWTH = 4


class SpentError(Exception):
    """A join has read more rows than its meter allows."""


class Meter:
    def __init__(self, allowed: int) -> None:
        self.left = allowed

    def charge(self, rows: Collection[Any]) -> Collection[Any]:
        self.left -= len(rows)
        if self.left < 0:
            raise SpentError
        return rows


def prepare(task: Task) -> Join:
    return _Join(task).run


def for_key(
    clause: Clause, columns: tuple[int, ...], relations: Mapping[str, Relation], found: RowSet, meter: Meter
) -> Join:
    """A join that takes values of these columns of the head, and derives only the rows that have them."""
    if ("demand", columns) not in clause.compiled:
        asked = Atom("", tuple(clause.head.arguments[each] for each in columns), False, clause.head.at)
        clause.compiled["demand", columns] = Clause(clause.rule, clause.head, (asked, *clause.body))
    task = Task(clause.compiled["demand", columns], 0, relations, {}, found)
    if not _is_ready(clause, relations):
        return lambda keys, room: None
    return _bind(task, _written(task), None, meter.charge)


def _is_ready(clause: Clause, relations: Mapping[str, Relation]) -> bool:
    """What follows an empty atom was never obtained."""
    return all(relations[each.relation] for each in clause.body if isinstance(each, Atom) and not each.negated)


class _Join:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._meter = Meter(PATIENCE)
        self._steps = _written(task)
        self._bulk: Bulk | None = None
        self._meter_is_off = False
        self._join = _bind(task, self._steps, None, self._meter.charge)
        self._plans = 0
        self._outgrown_at = sys.maxsize

    def run(self, delta: Collection[Row], room: int) -> None:
        if len(self._task.known) > self._outgrown_at:
            self._plan(delta)
        while True:
            try:
                return self._join(delta, room)
            except SpentError:
                self._plan(delta)  # What it has found stays, and to find that again does no harm.

    def _plan(self, delta: Collection[Row]) -> None:
        """While a relation is still derived on demand, the meter runs on. If it runs out, all are completed."""
        task, written = self._task, _written(self._task)
        atoms = [(step, step.action) for step in written if isinstance(step.action, Atom)]
        for step, atom in atoms:
            if self._plans or not (names(*atom.arguments) & step.bound):
                task.relations[atom.relation].complete()
        used = [task.relations[atom.relation] for _, atom in atoms]
        new = Relation()
        new.rows = delta
        steps = cheapest(task.clause.body, written, task.relations, new)
        bulk = in_bulk(task.clause.head, steps, task.relations, new)
        is_settled = all(each.is_whole for each in used)
        self._meter.left = PATIENCE + 10 * sum(map(len, used))
        if not (self._meter_is_off and (steps, bulk) == (self._steps, self._bulk)):
            self._join = _bind(task, steps, bulk, iter if is_settled else self._meter.charge)
        self._steps, self._bulk, self._meter_is_off = steps, bulk, is_settled
        self._plans += 1
        self._outgrown_at = _GROWTH * max(len(task.known), PATIENCE // 20)


def _written(task: Task) -> list[Step]:
    made = task.clause.compiled
    if task.delta not in made:
        made[task.delta] = plan(task.clause.body, task.delta)
    steps: list[Step] = made[task.delta]
    return steps


def _bind(task: Task, steps: Sequence[Step], bulk: Bulk | None, charge: Callable[[Any], Iterable[Any]]) -> Join:
    relations = task.relations

    def lead(name: str, columns: tuple[int, ...]) -> int | None:
        relation = relations[name]
        if relation.is_hashed:
            return None
        return leading_column(relation, columns) if relation.is_whole else columns[0]

    key = (task.delta, bulk, *(step.position for step in steps))
    versions: list[Compiled] = task.clause.compiled.setdefault(key, [])
    for version in versions:
        if all(lead(*each) == chosen for each, chosen in version.leads.items()):
            break
    else:
        versions.append(version := compiled(task.clause, steps, bulk, lead))
    tables = [getattr(relations[name], method)(*arguments) for name, method, *arguments in version.tables]
    join: Join = version.factory(task.known, task.found, charge, *version.constants, *tables)
    return join
