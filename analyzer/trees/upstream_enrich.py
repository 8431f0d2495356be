"""The trees that amdisa's sema_enrich.py makes of raw ones, faults included, for `--compat`."""

from __future__ import annotations

from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache

from analyzer.knowledge.folders import Knowledge
from analyzer.trees.nodes import Block, Kind, Node, allow_deep_trees, identifier, literal

_RESULT_MODIFIERS = ("omod", "clamp")  # The innermost first.


def enrich_as_upstream(block: Block, fields: frozenset[str], knowledge: Knowledge) -> Block:
    """`fields` names the encoding's fields, of which neg, abs, omod and clamp have an effect."""
    allow_deep_trees()
    name, body = block.name.upper(), block.body
    if is_named_to_return_nothing(name, knowledge):
        body = _without_returned_data(body)
    if "neg" in fields or "abs" in fields:
        body = body.rewrite(lambda node: _modified_source(node, fields))
    if not _is_listed(name, "unmodified_result", knowledge):
        body = body.rewrite(lambda node: _modified_result(node, fields))
    return replace(block, body=body)


def is_named_to_return_nothing(name: str, knowledge: Knowledge) -> bool:
    return _is_listed(name, "returns_nothing", knowledge) and not _is_listed(name, "returns", knowledge)


def _is_listed(name: str, group: str, knowledge: Knowledge) -> bool:
    return any(fnmatchcase(name, pattern) for listed, pattern in _name_lists(knowledge) if listed == group)


@lru_cache(maxsize=8)
def _name_lists(knowledge: Knowledge) -> list[tuple[str, str]]:
    return [
        (row["group"], row["pattern"]) for row in knowledge.table("upstream_enrichment", ["group", "pattern"])
    ]


def _without_returned_data(body: Node) -> Node:
    """Only statements of the outermost sequence are looked at."""
    if body.kind is not Kind.SEQ:
        return body
    return body.with_children(tuple(statement for statement in body.children if not _returns_data(statement)))


def _returns_data(statement: Node) -> bool:
    return statement.kind is Kind.ASSIGN and _is_named(statement.children[0].uncast, "RETURN_DATA")


def _modified_source(node: Node, fields: frozenset[str]) -> Node | None:
    """Only a source directly under a cast is wrapped."""
    if node.kind is not Kind.CAST or not _is_operand(node.children[0], "S"):
        return None
    index = node.children[0].children[1].value
    settings = (index, int("neg" in fields), int("abs" in fields))
    return _applied("src_mod", node, *(literal(setting, None) for setting in settings))


def _modified_result(node: Node, fields: frozenset[str]) -> Node | None:
    """Every assignment to a whole destination is wrapped, and none to a part of one."""
    if node.kind is not Kind.ASSIGN or not _is_operand(node.children[0].uncast, "D"):
        return None
    target, value = node.children
    for modifier in _RESULT_MODIFIERS:
        if modifier in fields:
            value = _applied(modifier, value)
    return node.with_children((target, value))


def _applied(modifier: str, value: Node, *settings: Node) -> Node:
    callee = f"apply_{modifier}"
    return Node(Kind.CALL, (identifier(callee), value, *settings), callee, value.type)


def _is_operand(node: Node, direction: str) -> bool:
    return node.kind is Kind.INSTOPERAND and bool(node.children) and _is_named(node.children[0], direction)


def _is_named(node: Node, name: str) -> bool:
    return node.kind is Kind.ID and node.value == name
