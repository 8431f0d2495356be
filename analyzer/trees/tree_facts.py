"""Turns trees into the facts that facts/sema.dl declares."""

from __future__ import annotations

from analyzer.support.graphs import children_first
from analyzer.trees.nodes import Kind, Node

Fact = tuple[int | str, ...]

_KIND_NAMES = {kind: kind.name.lower() for kind in Kind}
_RELATION_OF_VALUE = {Kind.ID: "id", Kind.LIT: "lit", Kind.CALL: "callee"}
RELATIONS = ("node", "child", "id", "lit", "callee", "operand_node", "node_type")


class TreeFacts:
    """Numbers each distinct subtree once, so the same trees added in the same order get the same numbers.

    `nodes` leads from a number back to its node, and `rows` holds each relation's rows by name.
    A node's number is greater than its children's.
    """

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.rows: dict[str, list[Fact]] = {name: [] for name in RELATIONS}
        self._numbers: dict[Node, int] = {}

    def add(self, root: Node) -> int:
        """The number of `root`, once whatever is new in it has been exported."""
        numbers = self._numbers
        if root not in numbers:
            for node in children_first([root], self._new_children):
                self._export(node)
        return numbers[root]

    def _new_children(self, node: Node) -> list[Node]:
        return [each for each in node.children if each not in self._numbers]

    def _export(self, node: Node) -> None:
        numbers, rows = self._numbers, self.rows
        number = numbers[node] = len(self.nodes)
        self.nodes.append(node)
        rows["node"].append((number, _KIND_NAMES[node.kind]))
        rows["child"].extend([(number, index, numbers[child]) for index, child in enumerate(node.children)])
        if relation := _RELATION_OF_VALUE.get(node.kind):
            rows[relation].append((number, node.value))
        elif node.kind is Kind.INSTOPERAND and node.value:
            rows["operand_node"].append((number, node.value))
        if node.type:
            rows["node_type"].append((number, node.type.base.lower(), node.type.bits))
