"""A hash-consed graph of terms: all that the equivalence rules see of any language of expressions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from analyzer.datalog import Row

LAWS = ("commutative", "associative")


class Term(NamedTuple):
    operator: str
    attributes: str
    type: str
    operands: tuple[int, ...]


class TermGraph:
    """Terms by number. A term's number is greater than those of its operands."""

    def __init__(self) -> None:
        self.terms: list[Term] = []
        self._numbers: dict[Term, int] = {}

    @staticmethod
    def of(nodes: Iterable[Sequence[Any]], operands: Iterable[Sequence[Any]]) -> TermGraph:
        """The graph whose `inputs` gave these rows."""
        below: dict[int, list[int]] = {}
        for term, _, operand in sorted(map(tuple, operands)):
            below.setdefault(term, []).append(operand)
        graph = TermGraph()
        for term, operator, attributes, type, _ in sorted(map(tuple, nodes)):
            graph.add(operator, attributes, type, below.get(term, ()))
        return graph

    def add(self, operator: str, attributes: str, type: str, operands: Iterable[int] = ()) -> int:
        term = Term(operator, attributes, type, tuple(operands))
        number = self._numbers.setdefault(term, len(self.terms))
        if number == len(self.terms):
            self.terms.append(term)
        return number

    def inputs(
        self, laws: Iterable[str], compared: Sequence[tuple[int, int]] = ()
    ) -> dict[str, Sequence[Row]]:
        """The rows of the relations that facts/expr/terms.dl declares."""
        return {
            "term_node": [
                (number, term.operator, term.attributes, term.type, len(term.operands))
                for number, term in enumerate(self.terms)
            ],
            "term_operand": [
                (number, position, operand)
                for number, term in enumerate(self.terms)
                for position, operand in enumerate(term.operands)
            ],
            "compared": compared,
            "selected_law": [(law,) for law in laws],
        }
