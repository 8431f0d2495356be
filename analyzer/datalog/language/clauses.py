"""Rules in the form that engines take: no disjunction, and only variables and constants in atoms."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from analyzer.datalog.language.syntax import (
    Aggregate,
    Atom,
    Body,
    Call,
    Comparison,
    Constant,
    Disjunction,
    Rule,
    Term,
    Variable,
    Wildcard,
    variables,
    walk,
)
from analyzer.errors import LimitError

MAX_ALTERNATIVES = 4096
MAX_LITERALS = 500


class Range(NamedTuple):
    """`result` is each number that `call` generates."""

    result: Variable
    call: Call


class Reduction(NamedTuple):
    """`result` aggregates `target` over the distinct values of `counted`, given those of `outer`."""

    result: Variable
    function: str
    target: Term
    alternatives: tuple[Conjunction, ...]
    at: int
    outer: tuple[Variable, ...] = ()
    counted: tuple[Variable, ...] = ()


Literal = Atom | Comparison | Range | Reduction
Conjunction = tuple[Literal, ...]


class Clause:
    """One alternative of a rule. Engines keep what they compile from it in `compiled`."""

    def __init__(self, rule: Rule, head: Atom, body: Conjunction) -> None:
        self.rule = rule
        self.head = head
        self.body = body
        self.compiled: dict[object, Any] = {}


def is_hidden(term: Term) -> bool:
    """Whether this is a variable that stands for an expression, and that the user never wrote."""
    return isinstance(term, Variable) and term.name[0] == "#"


def terms_of(literal: Literal) -> tuple[Term, ...]:
    """What a literal shares with the rest of its conjunction."""
    if isinstance(literal, Atom):
        return literal.arguments
    if isinstance(literal, Comparison):
        return literal.left, literal.right
    return (literal.result, literal.call) if isinstance(literal, Range) else (literal.result, *literal.outer)


def names(*terms: Term) -> set[str]:
    return {variable.name for variable in variables(*terms)}


def atoms(body: Conjunction, aggregated: bool = False) -> Iterator[tuple[Atom, bool]]:
    """Each atom of a body, and whether it is inside an aggregate."""
    for literal in body:
        if isinstance(literal, Atom):
            yield literal, aggregated
        elif isinstance(literal, Reduction):
            for alternative in literal.alternatives:
                yield from atoms(alternative, True)


def clauses_of(rule: Rule) -> list[Clause]:
    flattener = _Flattener(rule)
    alternatives = flattener.body(rule.body, in_aggregate=False)
    computed: list[Literal] = []
    head = flattener.atom(rule.head, computed, in_aggregate=False)
    bodies = [(*alternative, *computed) for alternative in alternatives]
    if flattener.has_aggregates:
        bodies = [_scoped(body, names(*head.arguments)) for body in bodies]
    return [Clause(rule, head, body) for body in bodies]


class _Flattener:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.hidden = 0
        self.has_aggregates = False

    def fresh(self, at: int) -> Variable:
        self.hidden += 1
        return Variable(f"#{self.hidden}", at)

    def body(self, body: Body, in_aggregate: bool) -> list[list[Literal]]:
        alternatives: list[list[Literal]] = [[]]
        for literal in body:
            if isinstance(literal, Disjunction):
                choices = [each for branch in literal.branches for each in self.body(branch, in_aggregate)]
                if len(alternatives) * len(choices) > MAX_ALTERNATIVES:
                    raise self.too_many(f"{MAX_ALTERNATIVES:,} alternatives", literal.at)
                alternatives = [before + choice for before in alternatives for choice in choices]
                continue
            flat: list[Literal] = []
            if isinstance(literal, Atom):
                flat.append(self.atom(literal, flat, in_aggregate))
            else:
                left, right = self.term(literal.left, flat), self.term(literal.right, flat)
                flat.append(Comparison(literal.operator, left, right, literal.negated, literal.at))
            for alternative in alternatives:
                alternative += flat
                if len(alternative) > MAX_LITERALS:
                    raise self.too_many(f"{MAX_LITERALS} conditions", literal.at)
        return alternatives

    def too_many(self, limit: str, at: int) -> Exception:
        return self.rule.source.error(f"the rule passes the limit of {limit}; split it", at, LimitError)

    def atom(self, atom: Atom, before: list[Literal], in_aggregate: bool) -> Atom:
        arguments = []
        for term in atom.arguments:
            if isinstance(term, Variable):
                if atom.negated and term.name[0] == "_" and self.is_used_once(term):
                    term = Wildcard(term.at)
            elif isinstance(term, Wildcard):
                if in_aggregate and not atom.negated:  # Rows that differ only here still count apart.
                    term = self.fresh(term.at)
            elif not isinstance(term, Constant) and isinstance(term := self.term(term, before), Call):
                result = self.fresh(term.at)
                before.append(Comparison("=", result, term, False, term.at))
                term = result
            arguments.append(term)
        return Atom(atom.relation, tuple(arguments), atom.negated, atom.at)

    def is_used_once(self, variable: Variable) -> bool:
        parts = walk(self.rule.head, *self.rule.body)
        return sum(isinstance(part, Variable) and part.name == variable.name for part in parts) == 1

    def term(self, term: Term, before: list[Literal]) -> Term:
        """The term with its ranges and aggregates moved out into `before`."""
        if isinstance(term, Call):
            call = Call(term.functor, tuple(self.term(each, before) for each in term.arguments), term.at)
            if call.functor != "range":
                return call
            before.append(Range(result := self.fresh(term.at), call))
            return result
        if not isinstance(term, Aggregate):
            return term
        self.has_aggregates = True
        after: list[Literal] = []
        target = self.term(term.target, after) if term.target else Constant(1, term.at)
        alternatives = tuple((*each, *after) for each in self.body(term.body, in_aggregate=True))
        before.append(Reduction(result := self.fresh(term.at), term.function, target, alternatives, term.at))
        return result


def _scoped(body: Conjunction, visible: set[str]) -> Conjunction:
    """Tell each aggregate which of its variables belong to the rule around it."""
    visible = visible.union(*(names(*terms_of(literal)) for literal in body))
    return tuple(_scope(each, visible) if isinstance(each, Reduction) else each for each in body)


def _scope(reduction: Reduction, visible: set[str]) -> Reduction:
    alternatives = tuple(_scoped(body, visible | names(reduction.target)) for body in reduction.alternatives)
    uses = [
        {each.name: each for literal in body for each in variables(*terms_of(literal), reduction.target)}
        for body in alternatives
    ]
    everywhere = {name: variable for used in uses for name, variable in used.items()}
    return reduction._replace(
        alternatives=alternatives,
        outer=tuple(variable for name, variable in everywhere.items() if name in visible),
        counted=tuple(
            variable
            for name, variable in everywhere.items()
            if name not in visible and all(name in used for used in uses)
        ),
    )
