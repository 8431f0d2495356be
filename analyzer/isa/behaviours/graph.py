"""Flattened bodies as a graph of terms, which is how rules see them."""

from __future__ import annotations

from analyzer.terms import term as t
from analyzer.terms.equivalence_graph import TermGraph
from analyzer.terms.flatten import Flat
from analyzer.terms.normal import Normaliser, roots
from analyzer.terms.term import Op, Signature, Term


class BehaviourGraph(TermGraph):
    """Behaviours as terms for the rules. The operands of each root are its writes, stores and effects."""

    def __init__(self) -> None:
        super().__init__()
        self._exported: dict[Term, int] = {}
        self._normaliser = Normaliser()

    def widths(self) -> dict[int, int]:
        """The bits of each term that is a value."""
        return {number: term.bits for term, number in self._exported.items()}

    def add_behaviour(self, flat: Flat, label: str = "") -> int:
        flat, numbers = self._normaliser.flat(flat), self._exported
        for term in t.in_order(roots(flat), numbers.__contains__):
            if term not in numbers:
                numbers[term] = self.add(*_head(term), str(term.type), map(numbers.__getitem__, term.args))
        actions = [
            *(("write", _head(each.place)[1], (each.value, each.guard)) for each in flat.writes),
            *(("store", each.space, (each.value, each.guard, each.address)) for each in flat.stores),
            *(("effect", each.name, (each.guard, *each.arguments)) for each in flat.effects),
        ]
        parts = [self.add(kind, name, "", map(numbers.__getitem__, terms)) for kind, name, terms in actions]
        return self.add("behaviour", label, "", parts)


def _head(term: Term) -> tuple[str, str]:
    """The operator and the attributes of a term."""
    if isinstance(term.value, Signature):
        # Integer terms have no sign, so a helper's own view of its arguments is part of it.
        name, arguments, result = term.value
        types = " ".join(map(str, (*arguments, result)))
        return (f"float_{name}" if term.op is Op.FLOAT else f"call_{name}"), types
    if term.op is Op.OPERAND:
        return "operand", f"${term.value}"
    return term.op.value, "" if term.value is None else str(term.value)
