"""Rules in the form that engines take: no disjunction, and only variables and constants in atoms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Set
from typing import Any, NamedTuple

from analyzer.datalog.language.functors import CAST, ROW
from analyzer.datalog.language.syntax import (
    NIL,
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
    type: str = ""  # That of the target, if it is "float".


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


def flattened(rule: Rule, has_nil: bool = False) -> list[Clause]:
    """Unless `has_nil`, that word is a variable like any other.

    The clauses of a subsumption give the rows to drop. Their first two atoms are that row and the better one.
    """
    flattener = _Flattener(rule, has_nil)
    alternatives = flattener.body(rule.body, in_aggregate=False)
    computed: list[Literal] = []
    head = flattener.atom(rule.head, computed, names_wildcards=bool(rule.better))
    first: Conjunction = ()
    if rule.better:
        first = (head, better := flattener.atom(rule.better, computed, names_wildcards=True))
        one, other = (Call(ROW, atom.arguments, atom.at) for atom in (head, better))
        computed.append(Comparison("!=", one, other, False, better.at))
    bodies = [(*first, *alternative, *computed) for alternative in alternatives]
    if flattener.has_aggregates:
        bodies = [scoped(body, names(*head.arguments)) for body in bodies]
    return [Clause(rule, head, body) for body in bodies]


class _Flattener:
    def __init__(self, rule: Rule, has_nil: bool) -> None:
        self.rule = rule
        self.has_nil = has_nil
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
                kinds = {type(literal.left), type(literal.right)}
                if literal.operator != "=" or kinds != {Wildcard, Aggregate}:  # That only asks for a result.
                    flat.append(Comparison(literal.operator, left, right, literal.negated, literal.at))
            for alternative in alternatives:
                alternative += flat
                if len(alternative) > MAX_LITERALS:
                    raise self.too_many(f"{MAX_LITERALS} conditions", literal.at)
        return alternatives

    def too_many(self, limit: str, at: int) -> Exception:
        return self.rule.source.error(f"the rule passes the limit of {limit}; split it", at, LimitError)

    def atom(self, atom: Atom, before: list[Literal], names_wildcards: bool) -> Atom:
        arguments = []
        for term in atom.arguments:
            if isinstance(term, Variable):
                if self.has_nil and term.name == NIL:
                    term = Constant(NIL, term.at)
                elif atom.negated and term.name[0] == "_" and self.is_used_once(term):
                    term = Wildcard(term.at)
            elif isinstance(term, Wildcard):
                if names_wildcards and not atom.negated:  # Rows that differ only here still count apart.
                    term = self.fresh(term.at)
            elif not isinstance(term, Constant):
                term = self.named(self.term(term, before), before)
            arguments.append(term)
        return Atom(atom.relation, tuple(arguments), atom.negated, atom.at)

    def named(self, term: Term, before: list[Literal]) -> Term:
        if not isinstance(term, Call):
            return self.fresh(term.at) if isinstance(term, Wildcard) else term
        before.append(Comparison("=", result := self.fresh(term.at), term, False, term.at))
        return result

    def is_used_once(self, variable: Variable) -> bool:
        return sum(isinstance(part, Variable) and part.name == variable.name for part in self.rule.parts) == 1

    def term(self, term: Term, before: list[Literal]) -> Term:
        """The term with its ranges, records and aggregates moved out into `before`."""
        if self.has_nil and isinstance(term, Variable) and term.name == NIL:
            return Constant(NIL, term.at)
        if isinstance(term, Call):
            arguments = tuple(self.term(each, before) for each in term.arguments)
            if term.is_record:  # With plain fields, one equation can make a record or take it apart.
                fields = tuple(self.named(each, before) for each in arguments)
                return self.named(term._replace(arguments=fields), before)
            call = Call(term.functor, arguments, term.at, term.type)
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


def scoped(body: Conjunction, visible: set[str]) -> Conjunction:
    """Tell each aggregate which of its variables belong to the rule around it."""
    visible = visible.union(*(names(*terms_of(literal)) for literal in body))
    return tuple(_scope(each, visible) if isinstance(each, Reduction) else each for each in body)


def _scope(reduction: Reduction, visible: set[str]) -> Reduction:
    alternatives = tuple(scoped(body, visible | names(reduction.target)) for body in reduction.alternatives)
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


def substituted(body: Conjunction, change: Callable[[Term], Term]) -> Conjunction:
    """With each whole term changed, also inside aggregates."""
    return tuple(_substituted(literal, change) for literal in body)


def _substituted(literal: Literal, change: Callable[[Term], Any]) -> Literal:
    if isinstance(literal, Atom):
        return literal._replace(arguments=tuple(map(change, literal.arguments)))
    if isinstance(literal, Comparison):
        return literal._replace(left=change(literal.left), right=change(literal.right))
    if isinstance(literal, Range):
        return Range(change(literal.result), change(literal.call))
    return literal._replace(
        result=change(literal.result),
        target=change(literal.target),
        alternatives=tuple(substituted(body, change) for body in literal.alternatives),
        outer=tuple(map(change, literal.outer)),
        counted=tuple(map(change, literal.counted)),
    )


def bound_by(equation: Comparison, bound: Set[str]) -> set[str]:
    """The variables that get values from an equation, if those of `bound` have theirs."""
    if equation.operator == "=":
        for unknown, known in ((equation.left, equation.right), (equation.right, equation.left)):
            while isinstance(unknown, Call) and unknown.functor == CAST:
                unknown = unknown.arguments[0]
            is_open = isinstance(unknown, Variable) or (isinstance(unknown, Call) and unknown.is_record)
            if is_open and names(known) <= bound and (new := names(unknown) - bound):
                return new
    return set()
