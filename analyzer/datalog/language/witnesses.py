"""Variables that leave a `min` or `max`, as Name does in `Best = max Mark : { mark(Name, Mark) }`."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import partial

from analyzer.datalog.language.clauses import (
    MAX_ALTERNATIVES,
    Clause,
    Conjunction,
    Literal,
    Reduction,
    bound_by,
    names,
    scoped,
    substituted,
    terms_of,
)
from analyzer.datalog.language.syntax import Atom, Call, Comparison, Term, Variable
from analyzer.errors import LimitError


def with_witnesses(clause: Clause) -> Iterator[Clause]:
    """Such an aggregate gets variables of its own, and its body is repeated outside to find who reached it.

    A variable of the target that nothing outside binds first is the aggregate's own: `X = sum X : p(X)`.
    """
    pending, count = [clause.body], 0
    while pending:
        body = pending.pop()
        if (count := count + 1) > MAX_ALTERNATIVES:
            cause = f"the rule passes the limit of {MAX_ALTERNATIVES:,} alternatives; split it"
            raise clause.rule.source.error(cause, clause.head.at, LimitError)
        if opened := _opened(body):
            pending += [scoped(each, names(*clause.head.arguments)) for each in reversed(opened)]
        else:
            yield clause if body is clause.body else Clause(clause.rule, clause.head, body)


def _opened(body: Conjunction) -> list[Conjunction]:
    """The body once the first aggregate that cannot run has been mended, if one can be."""
    if not any(isinstance(each, Reduction) and each.outer for each in body):
        return []
    bound = _bound(body, set())
    results = {each.result.name for each in body if isinstance(each, Reduction)}
    later = _bound(body, bound | results)  # What only waits for some aggregate.
    for position, literal in enumerate(body):
        if not isinstance(literal, Reduction) or not (free := names(*literal.outer) - bound):
            continue
        before, after = body[:position], body[position + 1 :]
        if own := free & names(literal.target) & _bound(body, bound | {literal.result.name}):
            return [(*before, _renamed(literal, own), *after)]
        if literal.function in ("min", "max") and (leaving := free - later):
            if not all(leaving <= _bound(each, later) for each in literal.alternatives):
                continue
            inner = _renamed(literal, leaving)
            change = partial(_hidden, names(*literal.outer), f"#{literal.at}")
            reached = Comparison("=", literal.result, change(literal.target), False, literal.at)
            return [
                (*before, inner, *substituted(each, change), reached, *after) for each in literal.alternatives
            ]
    return []


def _bound(body: Conjunction, given: set[str]) -> set[str]:
    bound = given.union(
        *(names(*each.arguments) for each in body if isinstance(each, Atom) and not each.negated)
    )
    while new := {name for literal in body for name in _gives(literal, bound)} - bound:
        bound |= new
    return bound


def _gives(literal: Literal, bound: set[str]) -> set[str]:
    if isinstance(literal, Comparison):
        return bound_by(literal, bound)
    if isinstance(literal, Atom) or not names(*terms_of(literal)[1:]) <= bound:
        return set()
    return {literal.result.name}


def _renamed(reduction: Reduction, chosen: Collection[str]) -> Reduction:
    def change(term: Term) -> Term:
        if isinstance(term, Call):
            return term._replace(arguments=tuple(map(change, term.arguments)))
        is_chosen = isinstance(term, Variable) and term.name in chosen
        return Variable(f"{term[0]}'", term.at) if is_chosen else term

    return reduction._replace(
        target=change(reduction.target),
        alternatives=tuple(substituted(body, change) for body in reduction.alternatives),
    )


def _hidden(kept: Collection[str], prefix: str, term: Term) -> Term:
    if isinstance(term, Call):
        return term._replace(arguments=tuple(_hidden(kept, prefix, each) for each in term.arguments))
    if isinstance(term, Variable) and term.name not in kept:
        return Variable(prefix + term.name, term.at)
    return term
