"""The cheapest order of a join, judged from samples of its relations."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

from analyzer.datalog.engine.packing import Packed
from analyzer.datalog.engine.plan import Assignment, Step, Unpacking, candidates, key_columns, waits_its_turn
from analyzer.datalog.engine.relation import Relation
from analyzer.datalog.language.clauses import Literal
from analyzer.datalog.language.functors import CAST, ROW
from analyzer.datalog.language.syntax import Atom, Call, Comparison, Constant, Row, Variable, walk

# An estimate is rough, and the author may know better: another order must seem this many times as cheap.
MARGIN = 3.0
_MOST_ATOMS = 24
_SAMPLE = 400
_TEST_PASSES = 0.7
_INDEX_COST = 0.3  # For each row, in steps of a join.
# These give nothing much larger than they take, and so may run on rows that the written order drops first.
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
    count = next((at for at, step in enumerate(written) if _stays(step)), len(written))
    free = written[:count]
    atoms = [step for step in free if isinstance(step.action, Atom) and not step.action.negated]
    if not 1 < len(atoms) <= _MOST_ATOMS:
        return written
    planner = _Planner(body, free, relations, delta)
    firsts = free[:1] if free[0].is_delta else atoms
    orders = [order for first in firsts if (order := planner.greedy(first))]
    best = min(orders, key=planner.cost, default=free)
    return best + written[count:] if planner.cost(best) * MARGIN < planner.cost(free) else written


def _stays(step: Step) -> bool:
    action = step.action
    if isinstance(action, Atom):
        return False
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
        self._samples: dict[int, _Sample] = {}

    def cost(self, steps: Sequence[Step]) -> float:
        estimate = _Estimate(0, 1, {})
        for step in steps:
            estimate = self._after(estimate, step)
        return estimate.cost

    def greedy(self, first: Step) -> list[Step]:
        """After `first`, always what leaves the fewest matches. Empty if that strands a condition."""
        order = [first._replace(bound=frozenset())]
        estimate = self._after(_Estimate(0, 1, {}), order[0])
        pending = [at for at in sorted(self._steps) if at != first.position]
        while pending:
            bound = order[-1].bound | order[-1].uses
            steps = [
                Step(action, bound, self._uses[at], at)
                for at, action in candidates(self._body, self._uses, pending, bound)
            ]
            if not steps or any(map(_stays, steps)):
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
        if id(relation) not in self._samples:
            self._samples[id(relation)] = _Sample(relation.rows)
        sample = self._samples[id(relation)]
        rows, values = len(relation) * sample.share(atom), dict(values)
        known = [
            (column, term.name)
            for column, term in enumerate(atom.arguments)
            if isinstance(term, Variable) and term.name in step.bound
        ]
        keys = min(rows, sample.distinct(*(column for column, _ in known))) if known else 1
        matches *= rows / max(keys, 1, *(values.get(name, 1) for _, name in known))
        for column, term in enumerate(atom.arguments):
            if isinstance(term, Variable):
                values[term.name] = min(sample.distinct(column), rows, values.get(term.name, rows))
        if key_columns(atom, step.bound) and not step.is_delta:
            cost += _INDEX_COST * len(relation)
        return _Estimate(
            cost + matches, min(matches, before.matches) if step.uses <= step.bound else matches, values
        )


class _Sample:
    """Rows from all over a relation. They are drawn at random, to keep clear of patterns in their order."""

    def __init__(self, rows: Collection[Row]) -> None:
        self._size = len(rows)
        places = random.Random(0).sample(range(len(rows)), min(len(rows), _SAMPLE))
        listed = rows if isinstance(rows, Packed) else list(rows)
        self._rows = [listed[at] for at in places]
        self._distinct: dict[tuple[int, ...], float] = {}

    def share(self, atom: Atom) -> float:
        """The part of the rows that have the atom's constants."""
        rows = self._rows
        for column, term in enumerate(atom.arguments):
            if isinstance(term, Constant):
                rows = [row for row in rows if row[column] == term.value]
        return max(len(rows), 0.5) / max(len(self._rows), 1)

    def distinct(self, *columns: int) -> float:
        """About how many values these columns have, by the estimator of Haas and Stokes."""
        if not self._rows:
            return 1
        if columns not in self._distinct:
            counts = list(Counter(map(itemgetter(*columns), self._rows)).values())
            unseen = counts.count(1) / len(self._rows) * (1 - len(self._rows) / self._size)
            self._distinct[columns] = len(counts) / (1 - unseen)
        return self._distinct[columns]
