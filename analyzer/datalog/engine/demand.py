"""Large relations, of which only the rows that joins ask for are derived, by the method of magic sets.

The rewritten clauses live only here, and never leave a stratum. So negation and aggregates need no care, and
proofs, which read whole relations, never meet them.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

from analyzer.datalog.engine.evaluation import Evaluation
from analyzer.datalog.engine.fixpoint import Progress, triggers
from analyzer.datalog.engine.plan import can_fail, key_columns, plan, waits_its_turn
from analyzer.datalog.engine.relation import Probing, Relation
from analyzer.datalog.language.clauses import Clause, Conjunction, Range, Reduction
from analyzer.datalog.language.syntax import Atom, Declaration, Row
from analyzer.errors import LimitError

# A relation is derived whole unless it has more rows than this, and `GROWTH` times those of any it uses.
MANY = 150_000
GROWTH = 4
# Each of a chain of such relations takes some of Python's stack.
MAX_DEPTH = 3
_ALLOWANCE = 4  # What all questions may cost, in times the rows that the relation is known to have.
_ROWS_OF_A_QUESTION = 1000  # What one costs, apart from the rows of its answer.

Columns = tuple[int, ...]


def is_total(body: Conjunction) -> bool:
    """Whether no value can make it fail. Only then may rows be left out: they could hide an error."""
    for literal in body:
        if isinstance(literal, Reduction):
            first, *others = literal.alternatives  # The matches of several count towards the limit on rows.
            if literal.type or others or can_fail(literal.target) or not is_total(first):
                return False
        elif can_fail(literal.call) if isinstance(literal, Range) else waits_its_turn(literal):
            return False
    return True


def _asked(atom: Atom, columns: Columns) -> Atom:
    """Holds for the values of these columns whose rows are needed. No rule can spell its name."""
    return Atom(f"asked {columns}", tuple(atom.arguments[each] for each in columns), False, atom.at)


def rewritten(clauses: Sequence[Clause], columns: Columns) -> Iterator[tuple[Clause, Columns | None]]:
    """A relation's clauses limited to what is asked, and those that pass a question on, with its columns."""
    patterns = [columns]
    for known in patterns:
        for clause in clauses:
            body = (_asked(clause.head, known), *clause.body)
            yield Clause(clause.rule, clause.head, body), None
            steps = plan(body, 0)
            for at, step in enumerate(steps):
                if isinstance(atom := step.action, Atom) and atom.relation == clause.head.relation:
                    wanted = key_columns(atom, step.bound)
                    before = tuple(
                        body[position] for position in sorted(each.position for each in steps[:at])
                    )
                    yield Clause(clause.rule, _asked(atom, wanted), before), wanted
                    patterns += [wanted] * (wanted not in patterns)


class OnDemand(Relation):
    """A relation that is known to have over `least` rows. `finish` derives them all.

    That happens if all are asked for, or once the questions have cost several times that many rows.
    """

    def __init__(self, evaluation: Evaluation, least: int, finish: Callable[[], Relation]) -> None:
        self.is_whole = self.is_hashed = False
        self.depth = 1 + max((each.depth for each in evaluation.lower.values()), default=0)
        self._evaluation, self._least, self._finish = evaluation, least, finish
        self._allowed = _ALLOWANCE * least
        self._questions: dict[Columns, Evaluation] = {}

    @cached_property
    def rows(self) -> Collection[Row]:  # type: ignore[override]
        whole = self._finish()
        del self._finish, self._questions
        vars(self).update(vars(whole), is_whole=True, is_hashed=whole.is_hashed)
        return whole.rows

    def __len__(self) -> int:
        return len(self.rows) if self.is_whole else self._least

    def index(self, columns: Columns) -> Any:
        return super().index(columns) if self.is_whole else Probing(self, columns)

    def everything(self) -> Any:
        [declaration] = self._evaluation.declarations.values()
        return (
            super().everything()
            if self.is_whole
            else Probing(self, tuple(range(len(declaration.columns))), True)
        )

    def probe(self, columns: Columns, key: Row) -> Collection[Row]:
        return (
            super().probe(columns, key) if self.is_whole else self.part(columns, [key]).lookup(columns, key)
        )

    def part(self, columns: Columns, keys: Collection[Row]) -> Relation:
        self._allowed -= _ROWS_OF_A_QUESTION
        if self.is_whole or self._allowed < 0:
            return self.complete()
        [(name, declaration)] = self._evaluation.declarations.items()
        if columns not in self._questions:
            self._questions[columns] = self._question(declaration, columns)
        question = self._questions[columns]
        rows: dict[str, Collection[Row]] = dict.fromkeys(question.declarations, ()) | {
            f"asked {columns}": keys
        }
        try:
            progress, relations = question.run(Progress(rows), self._allowed)
        except LimitError:  # A value that the relation never holds can be too large to compute with.
            return self.complete()
        self._allowed -= progress.added
        return relations[name] if progress.is_done else self.complete()

    def _question(self, declaration: Declaration, columns: Columns) -> Evaluation:
        clauses, own, lower, _ = self._evaluation
        parts = list(rewritten([each for each in clauses if triggers(each, own, lower)], columns))
        patterns = [columns, *(known for _, known in parts if known is not None)]
        asked = {
            f"asked {known}": declaration._replace(columns=tuple(declaration.columns[each] for each in known))
            for known in patterns
        }
        return self._evaluation._replace(
            clauses=[clause for clause, _ in parts], declarations={**own, **asked}
        )
