"""Exports expressions as terms, and asks the rules in `rules/expr/` which are the same."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from analyzer.datalog import Database, Program, Value
from analyzer.errors import InputError, did_you_mean
from analyzer.expr.nodes import Expr, Operand, as_expr, postorder
from analyzer.knowledge.folders import Knowledge, open_knowledge
from analyzer.support.collector import collector_paused
from analyzer.support.files import PathLike, listed
from analyzer.terms.equivalence_graph import LAWS, TermGraph
from analyzer.terms.equivalence_reasons import Explainer


class Step(NamedTuple):
    """One use of a law: commute, mirror, regroup, or match for differing parts that count as one."""

    law: str
    left: Expr
    right: Expr


class Difference(NamedTuple):
    """Two parts that no law makes the same, and the nodes around the left one from the root down."""

    reason: str
    left: Expr
    right: Expr
    within: tuple[str, ...]


class Exported(NamedTuple):
    graph: TermGraph
    roots: list[int]
    parts: dict[int, Expr]


class Comparison:
    """What the rules say of two expressions; `compare` makes one."""

    def __init__(self, exported: Exported, database: Database, compat: bool) -> None:
        self._exported = exported
        self._database = database
        self._compat = compat

    @property
    def identical(self) -> bool:
        return self._holds("identical")

    @property
    def equivalent(self) -> bool:
        return self._holds("equivalent")

    def steps(self) -> Iterator[Step]:
        """The laws that turn the left into the right, outermost first; none unless they are equivalent."""
        parts = self._exported.parts
        if self.equivalent:
            for law, left, right in self._explainer.steps(*self._exported.roots):
                yield Step(law, parts[left], parts[right])

    def difference(self) -> Difference | None:
        if self.equivalent:
            return None
        reason, left, right, within = self._explainer.difference(*self._exported.roots)
        return Difference(reason, self._exported.parts[left], self._exported.parts[right], within)

    def _holds(self, relation: str) -> bool:
        rows = self._database.rows(f"compat_{relation}" if self._compat else relation)
        return tuple(self._exported.roots) in rows

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self._exported.graph, self._database, self._compat)


def compare(
    left: Operand,
    right: Operand,
    properties: Iterable[str] = LAWS,
    *,
    compat: bool = False,
    rules: Sequence[PathLike] = (),
    overlays: Sequence[PathLike] = (),
) -> Comparison:
    """`properties` are the laws that may be used. `compat` gives rocRoller's answers; `rules` adds files."""
    exported = export([left, right])
    inputs = exported.graph.inputs(_laws(properties), [(exported.roots[0], exported.roots[1])])
    return Comparison(exported, Database(_program(rules, overlays), inputs), compat)


def identical(left: Operand, right: Operand, *, compat: bool = False) -> bool:
    """Whether two expressions are built alike, comments aside."""
    return compare(left, right, (), compat=compat).identical


def equivalent(
    left: Operand, right: Operand, properties: Iterable[str] = LAWS, *, compat: bool = False
) -> bool:
    """Whether the laws named in `properties` turn one expression into the other."""
    return compare(left, right, properties, compat=compat).equivalent


@collector_paused()
def group(
    expressions: Iterable[Operand],
    properties: Iterable[str] = LAWS,
    *,
    rules: Sequence[PathLike] = (),
    overlays: Sequence[PathLike] = (),
) -> list[list[int]]:
    """The positions of the expressions, in classes of equivalent ones, each in order of first appearance."""
    exported = export(expressions)
    database = Database(_program(rules, overlays), exported.graph.inputs(_laws(properties)))
    roots = set(exported.roots)
    class_of = {term: name for _, term, name in database.rows("term_class") if term in roots}
    classes: dict[Value, list[int]] = {}
    for position, root in enumerate(exported.roots):
        classes.setdefault(class_of[root], []).append(position)
    return list(classes.values())


@cache
def shipped_program() -> Program:
    return _load(Knowledge())


def _program(rules: Sequence[PathLike], overlays: Sequence[PathLike]) -> Program:
    knowledge = open_knowledge(overlays)
    return (_load(knowledge) if knowledge.overlays else shipped_program()).extended(listed(rules))


def _load(knowledge: Knowledge) -> Program:
    patterns = ("facts/expr/*.dl", "rules/expr/*.dl", "rules/compat/expr*.dl")
    return Program.load([path for pattern in patterns for path in knowledge.files(pattern)], knowledge)


@collector_paused()
def export(expressions: Iterable[Operand]) -> Exported:
    roots = [as_expr(expression) for expression in expressions]
    graph = TermGraph()
    terms: dict[Expr, int] = {}
    parts: dict[int, Expr] = {}
    for part in postorder(*roots):
        type = part.data_type
        terms[part] = term = graph.add(
            part.kind,
            ", ".join(map(str, part.attributes.values())),
            str(type) if type.kind == "pointer" else type.name,
            map(terms.__getitem__, part.operands),
        )
        parts.setdefault(term, part)
    return Exported(graph, [terms[root] for root in roots], parts)


def _laws(properties: Iterable[str]) -> list[str]:
    names = properties.split(",") if isinstance(properties, str) else properties
    laws = [law for name in names if (law := name.strip().lower()) not in ("", "none")]
    for law in laws:
        if law not in LAWS:
            hint = did_you_mean(law, LAWS) or f"; the properties are {' and '.join(LAWS)}"
            raise InputError(f"unknown algebraic property {law!r}{hint}")
    return laws
