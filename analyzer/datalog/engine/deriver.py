"""Chooses how each stratum of a database is derived, and keeps count of the tuples."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from analyzer.datalog.engine import demand, native
from analyzer.datalog.engine.evaluation import Evaluation
from analyzer.datalog.engine.fixpoint import Engine, Fixpoint, Progress, RuleProfile, limit_error
from analyzer.datalog.engine.relation import History, Relation, growing_relation
from analyzer.datalog.language.clauses import Clause
from analyzer.datalog.language.syntax import Declaration, Row, Rule


class Work(NamedTuple):
    """One stratum, with all that it stands on. `is_large` says that some of that is packed."""

    clauses: Sequence[Clause]
    declarations: Mapping[str, Declaration]
    given: Mapping[str, Collection[Row]]
    lower: Mapping[str, Relation]
    is_large: bool


class Deriver:
    def __init__(self, engine: str, max_tuples: int, profile: dict[Rule, RuleProfile] | None) -> None:
        self._engine, self._max_tuples, self._profile = engine, max_tuples, profile
        self._derived = 0

    def derive(self, work: Work, may_defer: bool = False) -> dict[str, Relation]:
        """With `may_defer`, a relation that proves very large is left to be derived on demand."""
        room = self._max_tuples - self._derived
        if self._needs_loops(work):
            growing = self._started(work)
            fixpoint = Fixpoint(_engine(self._engine), self._profile)
            self._count(fixpoint.run(work.clauses, growing, work.lower, room))
            return growing
        evaluation = Evaluation(work.clauses, work.declarations, work.lower, work.is_large)
        progress = Progress(work.given)
        most = max(demand.MANY, demand.GROWTH * max(map(len, work.lower.values()), default=0))
        if may_defer and most < room:
            progress, relations = evaluation.run(progress, most)
            if progress.is_done:
                self._count(progress)
                return relations
            if _can_wait(work):
                [name] = work.declarations
                finish = partial(self._finish, evaluation, progress)
                return {name: demand.OnDemand(evaluation, most, lambda: finish()[name])}
        return self._finish(evaluation, progress)

    def history(self, work: Work) -> dict[str, History]:
        """The stratum derived once more, noting the round in which each row appears."""
        growing = self._started(work)
        rounds = {name: dict.fromkeys(each.rows, 0) for name, each in growing.items()}

        def note(name: str, rows: list[Row], number: int) -> None:
            rounds[name].update(dict.fromkeys(rows, number))

        progress = Fixpoint(native.prepare).run(
            work.clauses, growing, work.lower, self._max_tuples, on_round=note
        )
        if progress.overflow:
            raise limit_error(progress.overflow, self._max_tuples)
        return {
            name: History(Relation(rows), rows, getattr(growing[name], "links", ()))
            for name, rows in rounds.items()
        }

    def _needs_loops(self, work: Work) -> bool:
        return (
            self._engine != "native"
            or self._profile is not None
            or any(clause.rule.better for clause in work.clauses)
            or any(each.choices or each.is_equivalence for each in work.declarations.values())
        )

    def _started(self, work: Work) -> dict[str, Relation]:
        subsumed = {clause.head.relation for clause in work.clauses if clause.rule.better}
        return {
            name: growing_relation(each, work.given[name], name in subsumed, self._max_tuples)
            for name, each in work.declarations.items()
        }

    def _finish(self, evaluation: Evaluation, start: Progress) -> dict[str, Relation]:
        progress, relations = evaluation.run(start._replace(overflow=None), self._max_tuples - self._derived)
        self._count(progress)
        return relations

    def _count(self, progress: Progress) -> None:
        if progress.overflow:
            raise limit_error(progress.overflow, self._max_tuples)
        self._derived += progress.added


def _can_wait(work: Work) -> bool:
    """Whether rows of it can be left out with no change to the others, or to the errors that are met."""
    return (
        len(work.declarations) == 1
        and not any(each.keep or work.given[name] for name, each in work.declarations.items())
        and all(each.depth < demand.MAX_DEPTH for each in work.lower.values())
        and all(demand.is_total(clause.body) for clause in work.clauses)
    )


def _engine(name: str) -> Engine:
    if name == "pydatalog":
        from analyzer.datalog.engine import stepped

        return stepped.prepare
    return native.prepare
