"""Rules that look only at how a name is spelt, as one test that holds of any string.

Upstream judges names that no target has, so no list of names could stand in for its rules.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from analyzer.datalog import Database, Value
from analyzer.datalog.language.clauses import Clause, Literal
from analyzer.datalog.language.syntax import Atom, Comparison, Constant, Term, Variable
from analyzer.errors import InputError

_NAME = object()  # Stands for the name that is tested.
_TESTS = ("starts_with", "ends_with", "contains")


class Test(NamedTuple):
    """`kind` is "all", "any" or "not" of `parts`, or else "equals" or a rule's string test, of `text`."""

    kind: str
    parts: tuple[Test, ...] = ()
    text: str = ""


TRUE, FALSE = Test("all"), Test("any")

_Binding = Mapping[str, object]


def name_test(database: Database, relation: str, value: str) -> Test:
    """When `relation(NAME, value)` holds, were NAME an instruction."""
    return _holds(database, relation, (_NAME, value))


def _joined(kind: str, parts: Iterable[Test]) -> Test:
    flat = dict.fromkeys(each for part in parts for each in (part.parts if part.kind == kind else (part,)))
    if (decisive := FALSE if kind == "all" else TRUE) in flat:
        return decisive
    return next(iter(flat)) if len(flat) == 1 else Test(kind, tuple(flat))


def _negated(test: Test) -> Test:
    return {TRUE: FALSE, FALSE: TRUE}.get(test, Test("not", (test,)))


def _holds(database: Database, relation: str, arguments: Sequence[object]) -> Test:
    if relation == "instruction":
        return TRUE
    stratum = database.program.strata[relation]
    if stratum.is_recursive or stratum.inputs != {"instruction"}:
        cause = f"{relation} is more than a test of a name, so tables with --compat cannot hold it"
        raise InputError(cause, database.program.relations[relation].location)
    ways = []
    for clause in database.program.clauses(relation):
        if (bound := _unified(clause.head.arguments, arguments, {})) is not None:
            spelt = [
                Test("equals", text=str(term.value))
                for term, given in zip(clause.head.arguments, arguments, strict=True)
                if given is _NAME and isinstance(term, Constant)
            ]
            ways += [_joined("all", [*spelt, each]) for each in _ways(database, clause, clause.body, bound)]
    return _joined("any", ways)


def _unified(terms: Sequence[Term], values: Sequence[object], binding: _Binding) -> _Binding | None:
    bound = dict(binding)
    for term, value in zip(terms, values, strict=True):
        if isinstance(term, Variable) and bound.setdefault(term.name, value) != value:
            return None
        if isinstance(term, Constant) and value is not _NAME and term.value != value:
            return None
    return bound


def _ways(database: Database, clause: Clause, body: Sequence[Literal], binding: _Binding) -> Iterator[Test]:
    """Atoms that no name bears on, such as tables, go first. They give the other variables their values."""
    for at, literal in enumerate(body):
        if (
            isinstance(literal, Atom)
            and not literal.negated
            and not database.program.strata[literal.relation].inputs
        ):
            for row in sorted(database.rows(literal.relation)):
                if (bound := _unified(literal.arguments, row, binding)) is not None:
                    yield from _ways(database, clause, [*body[:at], *body[at + 1 :]], bound)
            return
    yield _joined("all", [_condition(database, clause, literal, binding) for literal in body])


def _condition(database: Database, clause: Clause, literal: Literal, binding: _Binding) -> Test:
    def value(term: Term) -> Value | object | None:
        return (
            term.value
            if isinstance(term, Constant)
            else binding.get(term.name)
            if isinstance(term, Variable)
            else None
        )

    test = None
    if isinstance(literal, Atom):
        arguments = list(map(value, literal.arguments))
        if None not in arguments and (_NAME in arguments or literal.relation == "instruction"):
            test = _holds(database, literal.relation, arguments)
    elif isinstance(literal, Comparison) and literal.operator in _TESTS:
        text = value(literal.left)
        if isinstance(text, str) and value(literal.right) is _NAME:
            test = Test(literal.operator, text=text)
    if test is None or not isinstance(literal, Atom | Comparison):
        cause = "this rule is more than a test of a name, so tables with --compat cannot hold it"
        raise clause.rule.source.error(cause, clause.rule.head.at)
    return _negated(test) if literal.negated else test
