"""What `Database.why` answers: a `Proof` of a true atom, or a `WhyNot` for a false one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from analyzer.datalog.engine.bindings import Binding, Pattern
from analyzer.datalog.language.clauses import Range, Reduction, is_hidden
from analyzer.datalog.language.functors import CAST, PRECEDENCE, STRING_TESTS
from analyzer.datalog.language.syntax import (
    RECORD,
    Atom,
    Call,
    Comparison,
    Constant,
    Declaration,
    Row,
    Rule,
    Term,
    Variable,
    as_written,
    quote,
)
from analyzer.errors import Location


class Words(str):
    """What a value stands for, in prose. Any other description is code, and is shown in quotes."""


class Condition(NamedTuple):
    """A comparison, test, range or aggregate, with the values of its variables and some rows behind it."""

    text: str
    binding: Binding
    premises: tuple[Proof, ...] = ()


class Absence(NamedTuple):
    """A negated atom: no row matches the pattern."""

    relation: Declaration
    values: Pattern


@dataclass(eq=False, repr=False)
class Proof:
    """Why a row holds. Equal subproofs are one object, and no row is among its own premises.

    `kind` is "rule", "fact" (stated in a rule file), "table", "input", "overlay" or "eqrel". Within the
    relations of `recursion`, premises have a lower `round`.
    """

    holds: ClassVar[bool] = True

    relation: Declaration
    values: Row
    kind: str = "input"
    location: Location | None = None
    source: str | None = None  # What a table's row cites.
    rule: Rule | None = None
    binding: Binding = field(default_factory=dict)
    premises: list[Proof | Absence | Condition] = field(default_factory=list)
    recursion: tuple[str, ...] = ()
    round: int = 0

    def __repr__(self) -> str:
        return f"<Proof of {spell_row(self.relation, self.values)}>"


class Attempt(NamedTuple):
    """How far one rule got. `failure` is a `Proof` where a negated atom turned out to hold."""

    rule: Rule
    binding: Binding
    matched: list[tuple[Declaration, Row]]
    failure: WhyNot | Proof | Condition


@dataclass(eq=False, repr=False)
class WhyNot:
    """Why no row matches. `near` has rows that differ in one column; `attempts` is None if not tried."""

    holds: ClassVar[bool] = False

    relation: Declaration
    values: Pattern
    near: list[Row]
    attempts: list[Attempt] | None = None
    reason: str = ""  # Why the row is left out, if a rule derives it.

    def __repr__(self) -> str:
        return f"<WhyNot {spell_row(self.relation, self.values)}>"


def steps_of(answer: Proof | WhyNot) -> Iterator[Proof]:
    """Each distinct proof inside an answer."""
    pending: list[object] = [answer]
    seen = set()
    while pending:
        step = pending.pop()
        if isinstance(step, WhyNot):
            pending += [attempt.failure for attempt in step.attempts or []]
        elif id(step) not in seen:
            seen.add(id(step))
            pending += getattr(step, "premises", ())
            if isinstance(step, Proof):
                yield step


def spell_row(relation: Declaration, values: Row | Pattern) -> str:
    cells = ", ".join("_" if value is None else quote(value) for value in values)
    return f"{as_written(relation.name)}({cells})"


def spell(literal: Atom | Comparison | Range | Reduction, binding: Binding) -> str:
    """A condition much as it was written. An expression that was moved out of it shows as its value."""
    if isinstance(literal, Atom):
        return f"{'!' * literal.negated}{as_written(literal.relation)}({_terms(literal.arguments, binding)})"
    if isinstance(literal, Comparison):
        if literal.operator in STRING_TESTS:
            return (
                f"{'!' * literal.negated}{literal.operator}({_terms((literal.left, literal.right), binding)})"
            )
        return f"{_term(literal.left, binding)} {literal.operator} {_term(literal.right, binding)}"
    result = _term(literal.result, binding)
    if isinstance(literal, Range):
        return f"{result} = {_term(literal.call, binding)}"
    target = "" if literal.function == "count" else f" {_term(literal.target, binding)}"
    body = "; ".join(", ".join(spell(each, binding) for each in body) for body in literal.alternatives)
    return f"{result} = {literal.function}{target} : {{ {body} }}"


def _terms(terms: tuple[Term, ...], binding: Binding) -> str:
    return ", ".join(_term(term, binding) for term in terms)


def _term(term: Term, binding: Binding, above: int = 0) -> str:
    if isinstance(term, Constant):
        return quote(term.value)
    if isinstance(term, Variable):
        return (
            term.name if not is_hidden(term) else quote(binding[term.name]) if term.name in binding else "_"
        )
    if not isinstance(term, Call):
        return "_"
    if term.functor in (RECORD, CAST):
        inside = _terms(term.arguments, binding)
        return f"[{inside}]" if term.functor == RECORD else f"as({inside}, {as_written(term.type)})"
    if term.functor not in PRECEDENCE:
        return f"{term.functor}({_terms(term.arguments, binding)})"
    level, (left, right) = PRECEDENCE[term.functor], term.arguments
    leans = term.functor == "^"  # To the right.
    text = f"{_term(left, binding, level - 1 + leans)} {term.functor} {_term(right, binding, level - leans)}"
    return text if level > above else f"({text})"
