"""The default engine's joins in loops. One runs as written until it proves costly."""

from __future__ import annotations

import sys
from collections.abc import Collection, Sequence

from analyzer.datalog.engine.fixpoint import Join, SpentError, Task
from analyzer.datalog.engine.loops import compiled
from analyzer.datalog.engine.ordering import cheapest
from analyzer.datalog.engine.plan import Step, written
from analyzer.datalog.engine.relation import Relation
from analyzer.datalog.language.syntax import Atom, Row

# The rows that a join may read before it is worth more thought, and how much more while NumPy is not loaded:
# importing that takes as long as reading so many.
PATIENCE = 10_000
_BEFORE_NUMPY = 20


def prepare_briefly(task: Task) -> Join:
    """A join that gives up, with a `SpentError`, once it has read many rows."""
    patience = PATIENCE * (1 if "numpy" in sys.modules else _BEFORE_NUMPY)
    return _bound(task, None, patience)


def prepare(task: Task) -> Join:
    """A join that then goes on in the order that seems cheapest. To find a row again does no harm."""
    join = prepare_briefly(task)

    def run(delta: Collection[Row], room: int) -> None:
        nonlocal join
        try:
            join(delta, room)
        except SpentError:
            steps = written(task.clause, task.delta)
            for step in steps:
                if isinstance(step.action, Atom):
                    task.relations[step.action.relation].complete()
            join = _bound(
                task, cheapest(task.clause.body, steps, task.relations, Relation(delta)), sys.maxsize
            )
            join(delta, room)

    return run


def _bound(task: Task, steps: Sequence[Step] | None, patience: int) -> Join:
    """With no `steps`, in the written order."""
    made, key = task.clause.compiled, (task.delta, tuple(step.position for step in steps) if steps else None)
    if key not in made:
        made[key] = compiled(task.clause, steps or written(task.clause, task.delta))
    factory, constants, lookups = made[key]
    relations = task.relations
    tables = [
        relations[name].index(columns) if columns else relations[name].everything()
        for name, columns in lookups
    ]
    join: Join = factory(task.known, task.found, patience, *constants, *tables)
    return join
