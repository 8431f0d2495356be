"""The cheapest order of a join, judged from samples of its relations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from analyzer.datalog.engine.plan import Assignment, Step, Unpacking, candidates, key_columns, waits_its_turn
from analyzer.datalog.engine.relation import Relation
from analyzer.datalog.language.clauses import Literal, names
from analyzer.datalog.language.functors import CAST, ROW
from analyzer.datalog.language.syntax import Atom, Call, Comparison, Constant, Variable, walk

# An estimate is rough, and the author may know better: another order must seem this many times as cheap.
MARGIN = 3.0
_MOST_ATOMS = 24
_MOST_BULK_STEPS = 12  # More may not fit in one generated function.
_TEST_PASSES = 0.7
_INDEX_COST = 0.3  # For each row, in steps of a join.
# These give nothing much larger than they are given, and so may run on rows that the written order drops first.
_HARMLESS = {"+", "-", "band", "bor", "bxor", "bnot", "min", "max", "strlen", CAST, ROW}


class _Estimate(NamedTuple):
    """Of the steps so far: their cost, their matches, and the number of values of each variable."""

    cost: float
    matches: float
    values: dict[str, float]


def cheapest(
    body: Sequence[Literal], written: list[Step], relations: Mapping[str, Relation], delta: Relation
) -> list[Step]:
    """The steps before the first that can fail are put in order, so that it still meets the same values."""
    count = next((at for at, step in enumerate(written) if _stays(step, relations)), len(written))
    free = written[:count]
    atoms = [step for step in free if isinstance(step.action, Atom) and not step.action.negated]
    if not 1 < len(atoms) <= _MOST_ATOMS:
        return written
    planner = _Planner(body, free, relations, delta)
    firsts = free[:1] if free[0].is_delta else atoms
    orders = [order for first in firsts if (order := planner.greedy(first))]
    best = min(orders, key=planner.cost, default=free)
    return best + written[count:] if planner.cost(best) * MARGIN < planner.cost(free) else written


def leading_column(relation: Relation, columns: Collection[int]) -> int:
    """Of the known columns, the one to search by: one that parts the rows well, and best one that is sorted."""
    enough = len(relation) / 8
    return max(
        columns,
        key=lambda each: (min(relation.distinct(each), enough), relation.is_indexed((each,)), -each),
    )


class Bulk(NamedTuple):
    """The atom at this step gives `variable`, which only the head uses, as a set of values at once."""

    step: int
    variable: str


def in_bulk(head: Atom, steps: Sequence[Step], relations: Mapping[str, Relation], delta: Relation) -> Bulk | None:
    """Where a row is derived in many ways, it is cheaper to subtract sets than to try each value."""
    if len(steps) > _MOST_BULK_STEPS or any(waits_its_turn(step.action) for step in steps):
        return None
    results, best, most = names(*head.arguments), None, 1.9
    if all(step.uses <= results for step in steps):  # Then no row is derived twice.
        return None
    uses = Counter(name for step in steps for name in step.uses)
    for at, step in enumerate(steps):
        atom = step.action
        if not isinstance(atom, Atom) or atom.negated or len(atom.arguments) < 2:
            continue
        relation = delta if step.is_delta else relations[atom.relation]
        new = [term.name for term in atom.arguments if isinstance(term, Variable) and term.name not in step.bound]
        is_plain = len(set(new)) == len(new) == len(atom.arguments) if step.is_delta else len(new) == 1
        if not is_plain or not relation.has_sets or not (step.is_delta or key_columns(atom, step.bound)):
            continue
        for column, term in enumerate(atom.arguments):
            if isinstance(term, Variable) and term.name in results and term.name in new and uses[term.name] == 1:
                others = [each for each in range(len(atom.arguments)) if each != column]
                size = len(relation) / relation.distinct(*(others if step.is_delta else key_columns(atom, step.bound)))
                if size > most and len(steps) > 1:
                    best, most = Bulk(at, term.name), size
    return best


def _stays(step: Step, relations: Mapping[str, Relation]) -> bool:
    """Nothing is known of a relation that is derived on demand, so it is asked where its author put it."""
    action = step.action
    if isinstance(action, Atom):
        return not relations[action.relation].is_whole
    if isinstance(action, Assignment | Comparison) and not waits_its_turn(action):
        parts = walk(action.value if isinstance(action, Assignment) else action)
        return any(isinstance(part, Call) and part.functor not in _HARMLESS for part in parts)
    return True


class _Planner:
    def __init__(
        self, body: Sequence[Literal], steps: list[Step], relations: Mapping[str, Relation], delta: Relation
    ) -> None:
        self._body, self._relations, self._delta = tuple(body), relations, delta
        self._steps = {step.position: step for step in steps}
        self._uses = [self._steps[at].uses if at in self._steps else set() for at in range(len(body))]
        self._given = steps[0].bound

    def cost(self, steps: Sequence[Step]) -> float:
        estimate = _Estimate(0, 1, {})
        for step in steps:
            estimate = self._after(estimate, step)
        return estimate.cost

    def greedy(self, first: Step) -> list[Step]:
        """After `first`, always what leaves the fewest matches. Empty if that strands a condition."""
        order = [first._replace(bound=self._given)]
        estimate = self._after(_Estimate(0, 1, {}), order[0])
        pending = [at for at in sorted(self._steps) if at != first.position]
        while pending:
            bound = order[-1].bound | order[-1].uses
            steps = [
                Step(action, bound, self._uses[at], at)
                for at, action in candidates(self._body, self._uses, pending, bound)
            ]
            if not steps or any(_stays(step, self._relations) for step in steps):
                return []
            estimate, step = min(
                ((self._after(estimate, step), step) for step in steps),
                key=lambda each: each[0].cost + each[0].matches,
            )
            order.append(step)
            pending.remove(step.position)
        return order

    def _after(self, before: _Estimate, step: Step) -> _Estimate:
        atom, cost, matches, values = step.action, before.cost + before.matches, before.matches, before.values
        if isinstance(atom, Assignment | Unpacking):
            inputs = [values.get(name, 1) for name in step.uses & step.bound]
            return _Estimate(cost, matches, dict.fromkeys(step.uses, max(inputs, default=1)) | values)
        if not isinstance(atom, Atom) or atom.negated:
            return _Estimate(cost, matches * _TEST_PASSES, values)
        relation = self._delta if step.is_delta else self._relations[atom.relation]
        rows, values = len(relation) * _share(atom, relation), dict(values)
        known = [
            (column, term.name)
            for column, term in enumerate(atom.arguments)
            if isinstance(term, Variable) and term.name in step.bound
        ]
        keys = min(rows, relation.distinct(*(column for column, _ in known))) if known else 1
        matches *= rows / max(keys, 1, *(values.get(name, 1) for _, name in known))
        for column, term in enumerate(atom.arguments):
            if isinstance(term, Variable):
                values[term.name] = min(relation.distinct(column), rows, values.get(term.name, rows))
        columns = key_columns(atom, step.bound)
        if columns and not step.is_delta and not relation.is_indexed(columns):
            cost += _INDEX_COST * len(relation)
        return _Estimate(cost + matches, min(matches, before.matches) if step.uses <= step.bound else matches, values)


def _share(atom: Atom, relation: Relation) -> float:
    """The part of a relation's rows that have the atom's constants."""
    sample = relation.sample
    size = len(sample)
    for column, term in enumerate(atom.arguments):
        if isinstance(term, Constant):
            sample = [row for row in sample if row[column] == term.value]
    return max(len(sample), 0.5) / max(size, 1)
