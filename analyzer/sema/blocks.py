"""Trees as users hold them, under the names and fields of amdisa's sema_ast.py.

Inside the tool equal subtrees are one interned `Node`. These are plain data, which are checked as they go in.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import ClassVar

from analyzer.errors import InputError, LimitError, Location
from analyzer.support.signatures import checked
from analyzer.trees.nodes import (
    MAX_DEPTH,
    Block,
    Kind,
    Node,
    Type,
    allow_deep_trees,
    assigns_pc,
    identifier,
)
from analyzer.trees.parser import Source, parse
from analyzer.trees.printer import to_text
from analyzer.trees.shapes import wrong_shape

SemaNodeKind = Kind

_VALUE_FIELDS = {
    Kind.LIT: "lit_value",
    Kind.ID: "id_name",
    Kind.INSTOPERAND: "id_name",  # The role of an operand that is bound.
    Kind.CALL: "call_name",
    Kind.SEQ: "unknown_op",
}


class ExecModel(Enum):
    SCALAR = "scalar"
    VECTOR = "vector"
    BRANCH = "branch"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class SemaType:
    """Base `B` is raw bits, `U` and `I` integers, and `F`, `BF` and `FP` floats. An array has a `length`."""

    base: str
    size: int = 0
    length: int = 0

    U1: ClassVar[SemaType]
    U32: ClassVar[SemaType]
    U64: ClassVar[SemaType]
    I32: ClassVar[SemaType]
    I64: ClassVar[SemaType]
    F16: ClassVar[SemaType]
    F32: ClassVar[SemaType]
    F64: ClassVar[SemaType]
    B32: ClassVar[SemaType]
    B64: ClassVar[SemaType]
    BF16: ClassVar[SemaType]
    BF8: ClassVar[SemaType]
    FP8: ClassVar[SemaType]
    FP6: ClassVar[SemaType]
    FP4: ClassVar[SemaType]


for _name in SemaType.__annotations__.keys() - {"base", "size", "length"}:
    _base = _name.rstrip("0123456789")
    setattr(SemaType, _name, SemaType(_base, int(_name.removeprefix(_base))))


@dataclass(frozen=True)
class SemaNode:
    kind: Kind
    ty: SemaType | None = None
    children: tuple[SemaNode, ...] = ()
    lit_value: str | None = None
    id_name: str | None = None
    cast_target: SemaType | None = None
    call_name: str | None = None
    unknown_op: str | None = None

    def __str__(self) -> str:
        return to_text(_inner_node(self, "the node"))

    def is_leaf(self) -> bool:
        return self.kind in (Kind.LIT, Kind.ID)

    def walk(self) -> Iterator[SemaNode]:
        """Each node before its children."""
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.children)


@dataclass(frozen=True)
class SemaBlock:
    """What one instruction does."""

    instruction_name: str
    pragma: ExecModel
    body: SemaNode
    enriched: bool = False

    @property
    def is_empty(self) -> bool:
        return self.body.kind is Kind.SEQ and not self.body.children


@checked
def parse_block(name: str, text: str, pragma: ExecModel | str | None = None) -> SemaBlock:
    """With no `pragma`, a name that starts with S_ is scalar or a branch, and any other is vector."""
    body = parse(Source(text, f"<{name}>"))
    if pragma is None:
        pragma = "vector" if not name.lower().startswith("s_") else "branch" if assigns_pc(body) else "scalar"
    return SemaBlock(name, _model(pragma), outer_node(body))


def inner_block(block: SemaBlock) -> Block:
    name = block.instruction_name
    return Block(
        name.lower(), _model(block.pragma).value, _inner_node(block.body, name), Location(f"<{name}>")
    )


def outer_node(root: Node) -> SemaNode:
    allow_deep_trees()
    done: dict[Node, SemaNode] = {}

    def visit(node: Node) -> SemaNode:
        if node not in done:
            type = SemaType(*node.type[:3]) if node.type else None
            field = _VALUE_FIELDS.get(node.kind)
            text = {field: node.value} if field and (node.value or node.kind is Kind.LIT) else {}
            children = tuple([visit(each) for each in node.children])
            done[node] = SemaNode(
                node.kind, type, children, cast_target=type if node.kind is Kind.CAST else None, **text
            )
        return done[node]

    return visit(root)


def _model(pragma: ExecModel | str) -> ExecModel:
    try:
        return ExecModel(pragma)
    except ValueError:
        raise InputError(
            f"the pragma is {', '.join(each.value for each in ExecModel)}, not {pragma!r:.40}"
        ) from None


def _inner_node(root: SemaNode, owner: str) -> Node:
    allow_deep_trees()
    done: dict[int, Node] = {}  # By identity, as hashing a node visits a shared child once for each path.

    def visit(node: SemaNode, depth: int) -> Node:
        if not isinstance(node, SemaNode) or not isinstance(node.kind, Kind):
            raise InputError(f"in {owner}: expected a SemaNode of a SemaNodeKind, not {node!r:.60}")
        if id(node) not in done and depth <= MAX_DEPTH:
            done[id(node)] = _checked(node, tuple([visit(each, depth + 1) for each in node.children]), owner)
        if id(node) not in done or done[id(node)].depth > MAX_DEPTH:
            raise LimitError(f"in {owner}: nested more than {MAX_DEPTH:,} levels deep")
        return done[id(node)]

    return visit(root, 1)


def _checked(node: SemaNode, children: tuple[Node, ...], owner: str) -> Node:
    kind, field = node.kind, _VALUE_FIELDS.get(node.kind)
    given, type = getattr(node, field) if field else None, node.cast_target or node.ty
    value = "" if given is None else str(given)
    if kind is Kind.CALL and value and [each.value for each in children[:1]] != [value]:
        children = (identifier(value), *children)
    cause = "" if kind is Kind.INSTOPERAND and value and not children else wrong_shape(kind, children)
    if node.is_leaf() and (given is None or children):
        cause = f"{kind.name} needs its {field}, and no children"
    if not isinstance(type, SemaType | None) or (kind is Kind.CAST and type is None):
        cause = f"{kind.name} needs a SemaType as its {'cast_target' if kind is Kind.CAST else 'ty'}"
    if cause:
        raise InputError(f"in {owner}: {cause}")
    value = (
        children[0].value
        if kind is Kind.CALL
        else "laneId"
        if (kind, value) == (Kind.ID, "laneID")
        else value
    )
    return Node(kind, children, value, Type(type.base, type.size, type.length) if type else None)
