"""Rewrites the dialect's shorthand assignments as plain ones."""

from __future__ import annotations

from analyzer.trees.nodes import ASSIGNMENTS, Kind, Node, assign, identifier, sequence

_OPERATORS = {Kind.ADD_ASSIGN: Kind.ADD, Kind.SUB_ASSIGN: Kind.SUB}


def desugar(body: Node) -> Node:
    return body.rewrite(_plain)


def _plain(node: Node) -> Node | None:
    if node.kind not in ASSIGNMENTS:
        return None
    target, value = node.children
    if value.kind in ASSIGNMENTS:
        shared = identifier("chained")
        inner = value
        targets = [(node.kind, target)]
        while inner.kind in ASSIGNMENTS:
            targets.append((inner.kind, inner.children[0]))
            inner = inner.children[1]
        steps = [desugar(Node(kind, (place, shared))) for kind, place in reversed(targets)]
        return sequence(assign(shared, inner), *steps)
    if node.kind in _OPERATORS:
        return assign(target, Node(_OPERATORS[node.kind], (target, value)))
    return assign(target, desugar(value)) if value.kind is Kind.LAMBDA else node
