"""The second engine: pyDatalog does each join and each negation, a batch of bindings at a time.

pyDatalog can stall on recursion, and runs no signal handler while it works. So it is only ever asked one
bounded, non-recursive clause, and its clauses are built as objects, since it would run text as Python.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from pyDatalog import pyEngine
from pyDatalog.Logic import Logic

from analyzer.datalog.engine.bindings import Binding, aggregate, extend, pattern_of, value_of
from analyzer.datalog.engine.fixpoint import Join, NoRoomError, Task
from analyzer.datalog.engine.plan import Step, plan
from analyzer.datalog.engine.relation import Relation
from analyzer.datalog.engine.search import matching
from analyzer.datalog.language.clauses import Conjunction, Reduction, names
from analyzer.datalog.language.syntax import Atom, Constant, Row, Value, Variable, Wildcard

# The most pairs of a binding and a row that one question to pyDatalog may have to consider.
_BATCH = 500


def prepare(task: Task) -> Join:
    return _Join(task).run


class _Join:
    def __init__(self, task: Task) -> None:
        self.task = task
        self.source = task.clause.rule.source
        self.steps = plan(task.clause.body, task.delta)
        self.memo: dict[tuple[int, Row], Value | None] = {}
        self.plans: dict[int, list[Step]] = {}
        self.delta = Relation()
        self.room = 0

    def run(self, delta: Collection[Row], room: int) -> None:
        head, found = self.task.clause.head.arguments, self.task.found
        self.delta, self.room = Relation(delta), room
        with _private_logic():
            for binding in self.solve(self.steps, {}, names(*head)):
                row = tuple(value_of(term, binding, self.source) for term in head)
                if row not in self.task.known:
                    found[row] = None
                    if len(found) > room:
                        raise NoRoomError

    def solve(self, steps: Sequence[Step], given: Binding, results: set[str]) -> Iterator[Binding]:
        """Depth first, so that only a batch of bindings is held for each step."""
        stack: list[Iterator[Binding]] = [iter([given])]
        while stack:
            batch, position = list(islice(stack[-1], _BATCH)), len(stack) - 1
            if not batch:
                stack.pop()
            elif position == len(steps):
                yield from batch
            else:
                needed = results.union(*(later.uses for later in steps[position + 1 :]))
                stack.append(self.advance(steps[position], batch, needed))

    def advance(self, step: Step, batch: list[Binding], needed: set[str]) -> Iterator[Binding]:
        atom = step.action
        if not isinstance(atom, Atom):
            for binding in batch:
                yield from extend(atom, binding, self.source, self.reduce)
            return
        relation = self.delta if step.is_delta else self.task.relations[atom.relation]
        kept = sorted(needed & (step.bound | step.uses))
        most = 1 if atom.negated or not (step.uses - step.bound) else None
        part: list[Binding] = []
        pairs = 0
        for binding in batch:
            rows = matching(relation, pattern_of(atom, binding))
            size = most or len(rows)
            if size > _BATCH:
                remaining = iter(rows)
                while piece := list(islice(remaining, _BATCH)):
                    yield from _ask([binding], atom, Relation(piece), kept)
                continue
            if pairs + size > _BATCH:
                yield from _ask(part, atom, relation, kept)
                part, pairs = [], 0
            if size:
                part.append(binding)
                pairs += size
        if part:
            yield from _ask(part, atom, relation, kept)

    def reduce(self, reduction: Reduction, binding: Binding) -> Value | None:
        outer = {variable.name: binding[variable.name] for variable in reduction.outer}

        def solve(body: Conjunction) -> Iterator[Binding]:
            if id(body) not in self.plans:
                self.plans[id(body)] = plan(body, given=outer)
            return self.solve(self.plans[id(body)], outer, names(*reduction.counted, reduction.target))

        if (key := (id(reduction), tuple(outer.values()))) not in self.memo:
            self.memo[key] = aggregate(reduction, solve, self.source, self.room)
        return self.memo[key]


def _ask(bindings: list[Binding], atom: Atom, relation: Relation, kept: list[str]) -> list[Binding]:
    """Have pyDatalog answer `joined(kept) <= left(bound variables) & right(the atom's arguments)`."""
    bound = sorted(bindings[0].keys() & {*kept, *names(*atom.arguments)})
    terms = [_term(column, term) for column, term in enumerate(atom.arguments)]
    left = pyEngine.Literal("_left", [pyEngine.Var(name) for name in bound])
    right = pyEngine.Literal("_right", terms)
    joined = pyEngine.Literal("_joined", [pyEngine.Var(name) for name in kept])
    _serve(left, lambda terms: (tuple(binding[name] for name in bound) for binding in bindings))
    _serve(right, lambda terms: resolve(relation, terms))
    clause = pyEngine.Clause(joined, [left, pyEngine.Literal("~_right", terms) if atom.negated else right])
    pyEngine.assert_(clause)
    rows = joined.ask()
    pyEngine.retract(clause)
    return [dict(zip(kept, row, strict=True)) for row in rows]


def _term(column: int, term: object) -> Any:
    if isinstance(term, Constant):
        return pyEngine.Const(term.value)
    assert isinstance(term, Variable | Wildcard)
    return pyEngine.Var(term.name if isinstance(term, Variable) else f"?{column}")


def _serve(literal: Any, rows: Callable[[Sequence[Any]], Iterable[Row]]) -> None:
    """Make a predicate a primitive. Unlike a resolver, that is seen by no other user of pyDatalog."""

    def primitive(asked: Any, subgoal: Any) -> None:
        for row in rows(asked.terms):
            subgoal.fact(pyEngine.Literal(asked.pred, [pyEngine.Const(value) for value in row]))

    literal.pred.prim = primitive


def resolve(relation: Relation, terms: Sequence[Any]) -> Iterable[Row]:
    """The rows that fit pyDatalog's terms, of which two may be the same variable."""
    rows = matching(relation, tuple(term.id if term.is_const() else None for term in terms))
    ids = [term.id for term in terms]
    twins = [(first, column) for column, each in enumerate(ids) if (first := ids.index(each)) != column]
    return [row for row in rows if all(row[one] == row[other] for one, other in twins)] if twins else rows


@contextlib.contextmanager
def _private_logic() -> Iterator[None]:
    """pyDatalog's state belongs to the thread, and the caller may have clauses of its own there."""
    theirs = Logic(True)
    Logic()
    try:
        yield
    finally:
        Logic.tl.logic = theirs
