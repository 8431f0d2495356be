"""Where two behaviours differ, in words and in a line of pseudocode for each side."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from analyzer.terms.equivalence_graph import Term, TermGraph
from analyzer.terms.equivalence_reasons import Explainer
from analyzer.terms.graph_text import short_text, whole_text


class Change(NamedTuple):
    """`left` and `right` are what differs in the value of `place`; empty for a side that leaves it be."""

    variant: str
    place: str
    left: str
    right: str

    def __str__(self) -> str:
        if self.left and self.right:
            return f"{self.place}: {self.left}  =>  {self.right}"
        return f"{self.place}: only on the {'left' if self.left else 'right'}"


def describe(
    graph: TermGraph, explainer: Explainer, left: int, right: int, variant: str, whole: bool = False
) -> list[Change]:
    """A change for each register, store or effect that differs, those that one side lacks first."""
    ours, theirs = _actions(graph, left), _actions(graph, right)
    spell = whole_text if whole else short_text
    changes = [Change(variant, place, spell(graph, ours[place]), "") for place in ours if place not in theirs]
    changes += [
        Change(variant, place, "", spell(graph, theirs[place])) for place in theirs if place not in ours
    ]
    for place in ours:
        if place in theirs and not explainer.same((ours[place], theirs[place])):
            found = explainer.difference(ours[place], theirs[place])
            lines = [spell(graph, part) for part in (found.left, found.right)]
            if lines[0] == lines[1]:
                terms = [graph.terms[part] for part in (found.left, found.right)]
                lines = [f"{line} ({_qualities(term)})" for line, term in zip(lines, terms, strict=True)]
            changes.append(
                Change(variant, place + _bits(graph, ours[place], theirs[place], explainer), *lines)
            )
    return changes or [Change(variant, "order", ", ".join(ours), ", ".join(theirs))]


def _bits(graph: TermGraph, left: int, right: int, explainer: Explainer) -> str:
    """The range of bits in which two writes differ, if that is one part of the register."""
    ours, theirs = (graph.terms[graph.terms[action].operands[0]] for action in (left, right))
    if not ours.operator == theirs.operator == "concat" or len(ours.operands) != len(theirs.operands):
        return ""
    low, unlike = 0, []
    for pair in zip(ours.operands, theirs.operands, strict=True):
        sizes = [int(graph.terms[part].type[1:]) for part in pair]
        if sizes[0] != sizes[1]:
            return ""
        unlike += [] if explainer.same(pair) else [f"[{low + sizes[0] - 1}:{low}]"]
        low += sizes[0]
    return unlike[0] if len(unlike) == 1 and graph.terms[left].operator == "write" else ""


def _qualities(term: Term) -> str:
    return term.attributes if term.operator.startswith(("float_", "call_")) else term.type


def _actions(graph: TermGraph, root: int) -> dict[str, int]:
    actions, seen = {}, Counter[str]()
    for action in graph.terms[root].operands:
        kind, name = graph.terms[action][:2]
        place = {"write": name, "store": f"store to {name}", "effect": f"{name}()"}[kind]
        seen[place] += 1
        actions[place if seen[place] == 1 else f"{place} number {seen[place]}"] = action
    return actions
