"""The written order of a body's literals. docs/reference/rule-language.md describes it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from analyzer.datalog.language.clauses import Clause, Conjunction, Literal, Range, Reduction, names, terms_of
from analyzer.datalog.language.functors import CAST
from analyzer.datalog.language.syntax import Atom, Call, Comparison, Constant, Term, Variable, walk


class Assignment(NamedTuple):
    result: Variable
    value: Term


class Unpacking(NamedTuple):
    """Matches the value of `record` with the fields of `pattern`, of which some may have values already."""

    record: Variable
    pattern: Call


Action = Literal | Assignment | Unpacking


class Step(NamedTuple):
    action: Action
    bound: frozenset[str]  # The variables that have values before this step.
    uses: set[str]
    position: int  # In the body.
    is_delta: bool = False  # Whether the atom reads only the rows that the last round added.


def plan(body: Conjunction, delta: int | None = None, given: Iterable[str] = ()) -> list[Step]:
    """`delta` is the position of the atom to start from; `given` are variables bound from outside."""
    uses = [names(*terms_of(literal)) for literal in body]
    pending = list(range(len(body)))
    bound = frozenset(given)
    varying = set(bound)  # A variable that only names a constant connects no atoms.
    steps: list[Step] = []

    def choose() -> tuple[int, Action]:
        if delta in pending:
            return delta, body[delta]
        possible = candidates(body, uses, pending, bound)
        if isinstance(possible[0][1], Atom):
            for index, action in possible:
                if isinstance(action, Atom) and uses[index] & varying:
                    return index, action
        return possible[0]

    while pending:
        index, action = choose()
        pending.remove(index)
        steps.append(Step(action, bound, uses[index], index, index == delta))
        if not isinstance(action, Assignment) or uses[index] & varying:
            varying |= uses[index] - bound
        bound |= uses[index]
    return steps


def written(clause: Clause, delta: int | None) -> list[Step]:
    if delta not in clause.compiled:
        clause.compiled[delta] = plan(clause.body, delta)
    steps: list[Step] = clause.compiled[delta]
    return steps


def candidates(
    body: Conjunction, uses: list[set[str]], pending: Iterable[int], bound: frozenset[str]
) -> list[tuple[int, Action]]:
    """What can run next, by position. A cheap test or assignment is the only choice."""
    possible = []
    for index in pending:
        if action := _runnable(body[index], uses[index], bound):
            if (uses[index] <= bound or isinstance(action, Assignment | Unpacking)) and not waits_its_turn(
                body[index]
            ):
                return [(index, action)]
            possible.append((index, action))
    return possible


def _runnable(literal: Literal, uses: set[str], bound: frozenset[str]) -> Action | None:
    """What to do for a literal, or None if it needs a variable that has no value yet."""
    if uses <= bound:
        return literal
    if isinstance(literal, Atom):
        return None if literal.negated else literal
    if isinstance(literal, Range | Reduction):
        return literal if names(*terms_of(literal)[1:]) <= bound else None
    if literal.operator == "=":
        record, pattern = literal.left, literal.right
        if isinstance(pattern, Call) and pattern.is_record and names(record) <= bound:
            assert isinstance(record, Variable)
            return Unpacking(record, pattern)
        for unknown, known in ((literal.left, literal.right), (literal.right, literal.left)):
            if names(known) <= bound:
                return _solve(unknown, known, bound)
    return None


def _solve(unknown: Term, known: Term, bound: frozenset[str]) -> Assignment | None:
    """Undoing sums lets `live(I) :- step(I), live(I + 1)` go from a new row of `live` straight to I."""
    if isinstance(unknown, Variable):
        return Assignment(unknown, known)
    if isinstance(unknown, Call) and unknown.functor == CAST:
        return _solve(unknown.arguments[0], known, bound)
    if not isinstance(unknown, Call) or unknown.functor not in ("+", "-") or unknown.type:
        return None
    (left, right), adds = unknown.arguments, unknown.functor == "+"
    if names(right) <= bound:
        return _solve(left, Call("-" if adds else "+", (known, right), unknown.at), bound)
    if names(left) <= bound:
        return _solve(right, Call("-", (known, left) if adds else (left, known), unknown.at), bound)
    return None


def waits_its_turn(literal: Action) -> bool:
    """Whether it is costly or can fail, and so must let the conditions written before it guard it."""
    if isinstance(literal, Assignment):
        return can_fail(literal.value)
    if isinstance(literal, Comparison):
        computed_pattern = literal.operator == "match" and not isinstance(literal.left, Constant)
        return computed_pattern or can_fail(literal.left) or can_fail(literal.right)
    return not isinstance(literal, Atom | Unpacking)


def can_fail(term: Term) -> bool:
    for part in walk(term):
        if not isinstance(part, Call) or part.functor == CAST:
            continue
        if part.type in ("unsigned", "float") or part.functor in ("^", "bshru", "to_unsigned", "to_float"):
            return True
        if part.functor in ("/", "%", "bshl", "bshr", "to_number"):
            last = part.arguments[-1]
            if not (isinstance(last, Constant) and isinstance(last.value, int) and last.value > 0):
                return True
    return False


def key_columns(atom: Atom, bound: Iterable[str]) -> tuple[int, ...]:
    """The columns whose values are known before the atom is looked up."""
    return tuple(
        column
        for column, term in enumerate(atom.arguments)
        if isinstance(term, Constant) or (isinstance(term, Variable) and term.name in bound)
    )
