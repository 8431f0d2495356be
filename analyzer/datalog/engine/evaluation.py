"""Deriving one stratum: in loops while its rounds are small, and in columns while they are large."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from analyzer.datalog.engine import native
from analyzer.datalog.engine.fixpoint import Fixpoint, Progress
from analyzer.datalog.engine.packing import Packed
from analyzer.datalog.engine.relation import Relation, growing_relation
from analyzer.datalog.language.clauses import Clause
from analyzer.datalog.language.syntax import Declaration


class Outcome(NamedTuple):
    progress: Progress
    relations: dict[str, Relation]  # Empty unless it is done.


class Evaluation(NamedTuple):
    """Of relations that are plain or have `keep`. `is_large` says that loops need not be tried first."""

    clauses: Sequence[Clause]
    declarations: Mapping[str, Declaration]
    lower: Mapping[str, Relation]
    is_large: bool

    def run(self, progress: Progress, room: int) -> Outcome:
        """To the end, or to the last round before more than `room` rows have been added."""
        if not self.is_large and not any(isinstance(rows, Packed) for rows in progress.rows.values()):
            outcome = self._in_loops(Fixpoint(native.prepare_briefly), progress, room)
            if (progress := outcome.progress).is_done or progress.overflow:
                return outcome
        from analyzer.datalog.engine.columnar.rounds import advance

        progress = advance(self.clauses, self.declarations, self.lower, progress, room)
        if progress.is_done:
            return Outcome(
                progress, {name: Relation.of_distinct(rows) for name, rows in progress.rows.items()}
            )
        if progress.overflow:
            return Outcome(progress, {})
        return self._in_loops(Fixpoint(native.prepare), progress, room)

    def _in_loops(self, fixpoint: Fixpoint, start: Progress, room: int) -> Outcome:
        growing = {
            name: growing_relation(each, start.rows[name], False, room)
            for name, each in self.declarations.items()
        }
        progress = fixpoint.run(self.clauses, growing, self.lower, room, start)
        return Outcome(progress, growing if progress.is_done else {})
