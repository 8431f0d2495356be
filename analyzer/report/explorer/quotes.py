"""Finds, for a node of a bound tree, the words of the pseudocode that it came from.

Binding renames operands and typing adds casts, so nodes are matched by their shape with the casts left out.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache

from analyzer.isa.binding.binder import Binder
from analyzer.isa.binding.names import Names
from analyzer.isa.opcodes.variants import Variant
from analyzer.support.graphs import children_first
from analyzer.trees.nodes import ASSIGNMENTS, Kind, Node
from analyzer.trees.printer import to_text
from analyzer.trees.types import TreeError

_BLOCKS = frozenset({Kind.SEQ, Kind.FOR, Kind.WHILE, Kind.PRAGMA, Kind.LAMBDA, Kind.COMMENT})
_SKIPPED = " \t\n()"


class _Recorder(Binder):
    """Notes what each part of the text became."""

    def __init__(self, names: Names, variant: Variant | None) -> None:
        super().__init__(names, variant)
        self.became: list[tuple[Node, Node]] = []

    def bind(self, node: Node, writing: bool = False) -> Node:
        bound = super().bind(node, writing)
        self.became.append((node, bound))
        return bound


class Quotes:
    """`texts` are the instruction's pseudocode and its functions', each as shown and as a raw tree."""

    def __init__(self, texts: Sequence[tuple[str, Node]], names: Names, variants: Sequence[Variant]) -> None:
        self._texts, self._names, self._variants = texts, names, variants
        self._tables: dict[Variant | None, dict[object, Node]] = {}
        self._words = cache(self._find_words)

    def of(self, node: Node, variant_name: str) -> str | None:
        """None for a block, and for what binding has added."""
        if node in self._written:
            raw: Node | None = node
        else:
            variant = next((each for each in self._variants if each.name == variant_name), None)
            table = self._table(variant or next(iter(self._variants), None))
            raw = next((table[key] for key in _keys(node) if key in table), None)
        if raw is None or raw.kind in _BLOCKS:
            return None
        return f"if {self._words(raw.children[0])}" if raw.kind is Kind.IF else self._words(raw)

    @cached_property
    def _written(self) -> set[Node]:
        return {node for _, tree in self._texts for node in _parts(tree)}

    def _table(self, variant: Variant | None) -> dict[object, Node]:
        if variant not in self._tables:
            pairs = [
                pair
                for number, (_, tree) in enumerate(self._texts)
                for pair in self._pairs(tree, None if number else variant)
            ]
            table: dict[object, Node] = {}
            for raw, bound in pairs:
                for key in _keys(bound):
                    table.setdefault(key, raw)
            # A name such as ADDR stands for a formula, and so for each part of that.
            for raw, bound in pairs:
                for part in _parts(bound):
                    table.setdefault(_shape(part), raw)
            self._tables[variant] = table
        return self._tables[variant]

    def _pairs(self, tree: Node, variant: Variant | None) -> list[tuple[Node, Node]]:
        """Parts come before what holds them."""
        found = [pair for pair in _bindings(tree, self._names, variant) if pair[0] in self._written]
        # Each step of `a = b = c` is quoted as the whole.
        chains = {
            raw.children[1]: raw
            for raw, _ in found
            if raw.kind in ASSIGNMENTS and raw.children[1].kind in ASSIGNMENTS
        }
        return [(chains.get(raw, raw), bound) for raw, bound in found]

    def _find_words(self, raw: Node) -> str:
        """As the text has them, which may have more parentheses than a tree needs."""
        printed = " ".join(to_text(raw).split())
        wanted = "".join(each for each in printed if each not in _SKIPPED)
        for text, (packed, places) in self._packed:
            if printed in text:
                break
            if wanted and (at := packed.find(wanted)) >= 0:
                return " ".join(_balanced(text, places[at], places[at + len(wanted) - 1] + 1).split())
        return printed

    @cached_property
    def _packed(self) -> list[tuple[str, tuple[str, list[int]]]]:
        kept = [
            (text, [at for at, each in enumerate(text) if each not in _SKIPPED]) for text, _ in self._texts
        ]
        return [(text, ("".join(text[at] for at in places), places)) for text, places in kept]


@lru_cache(maxsize=256)
def _bindings(tree: Node, names: Names, variant: Variant | None) -> list[tuple[Node, Node]]:
    recorder = _Recorder(names, variant)
    with contextlib.suppress(TreeError):
        recorder.bind_body(tree)
        for each in _parts(tree):
            if each.kind in (Kind.ADD_ASSIGN, Kind.SUB_ASSIGN):
                recorder.became.append((each, recorder.bind(Node(Kind.ASSIGN, each.children))))
    roles = [(each, each) for each in _parts(tree) if each.kind is Kind.INSTOPERAND and each.value]
    return list(dict.fromkeys([*roles, *recorder.became]))


def _balanced(text: str, start: int, end: int) -> str:
    depth = lowest = 0
    for each in text[start:end]:
        depth += (each == "(") - (each == ")")
        lowest = min(lowest, depth)
    return "(" * -lowest + text[start:end] + ")" * (depth - lowest)


@lru_cache(maxsize=4096)
def _parts(tree: Node) -> list[Node]:
    """The bodies of called functions are left out."""
    return list(children_first([tree], lambda node: node.children[node.kind is Kind.CALL :]))


def _keys(node: Node) -> Iterator[object]:
    """The best first. Modifiers change a value's shape, so a statement is also known by its start."""
    yield _shape(node)
    if node.kind in (Kind.ASSIGN, Kind.IF):
        yield node.kind, _shape(node.children[0])
    if node.kind is Kind.CALL:
        yield node.kind, node.value


@lru_cache(maxsize=65536)
def _shape(node: Node) -> Node:
    if node.kind in (Kind.CAST, Kind.EVAL) and node.children:
        return _shape(node.children[0])
    children = node.children[1:] if node.kind is Kind.CALL else node.children
    return Node(node.kind, tuple(map(_shape, children)), node.value)
