"""What types combine to, and the little arithmetic that typing needs done in advance."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable

from analyzer.trees.nodes import BOOL, I32, MAX_DEPTH, MAX_SIZE, Kind, Node, Type, cast, literal

MAX_ARITHMETIC_BITS = 64
MAX_VALUE_BITS = 4096
MAX_ARRAY_BITS = 65_536

_FOLDED: dict[Kind, Callable[[int, int], int]] = {
    Kind.ADD: operator.add,
    Kind.SUB: operator.sub,
    Kind.MUL: operator.mul,
    Kind.AND: operator.and_,
    Kind.OR: operator.or_,
    Kind.EQ: operator.eq,
    Kind.NE: operator.ne,
}


class TreeError(Exception):
    """A fault in a tree. Whoever knows the tree's text turns it into a located error."""

    def __init__(self, cause: str, node: Node) -> None:
        super().__init__(cause)
        self.node = node


TOO_DEEP = f"with the functions that it calls, this is over {2 * MAX_DEPTH:,} levels deep"


def within_limits(typed: Node, written: Node) -> Node:
    """Calls and shared subtrees can make a short text a huge tree, which printing and running would walk."""
    if typed.size > MAX_SIZE:
        raise TreeError(
            f"written out with the functions that it calls, this is over {MAX_SIZE:,} nodes", written
        )
    if typed.depth > 2 * MAX_DEPTH:
        raise TreeError(TOO_DEEP, written)
    return typed


def type_of(node: Node) -> Type:
    if node.type is None:
        raise TreeError(f"{node.value or 'this'} gives no value", node)
    return node.type


def integer(value: int, type: Type = I32) -> Node:
    """A literal of `type` with the low bits of `value`."""
    value &= (1 << type.bits) - 1
    if type.is_signed and value >> (type.bits - 1):
        value -= 1 << type.bits
    return literal(hex(value) if value > 0xFFF else value, type)


def constant(node: Node) -> int | None:
    """The value of a typed integer literal."""
    is_integer = node.kind is Kind.LIT and node.type and node.type.base in ("B", "U", "I")
    return int(node.value, 0) if is_integer else None


def operation(kind: Kind, operands: tuple[Node, ...], type: Type) -> Node:
    """A typed operator node, or its value where that is plain."""
    if kind in _FOLDED:
        left, right = map(constant, operands)
        if left is not None and right is not None:
            return integer(_FOLDED[kind](left, right), type)
    return Node(kind, operands, "", type)


def convert(node: Node, type: Type) -> Node:
    source = type_of(node)
    if source == type:
        return node
    if source.base == "S" or source.length or type.length:
        raise TreeError(f"a value of type {source} cannot be used as {type}", node)
    if node.kind is Kind.LIT and source.is_float and type.is_float:
        return literal(node.value, type)
    if (value := constant(node)) is not None and not type.is_float:
        return integer(value, type)
    if source.is_float != type.is_float and source.bits != type.bits:
        # Keeping the bits needs equal sizes, so the integer side is resized.
        return cast(convert(node, Type("U", source.bits if source.is_float else type.bits)), type)
    if node.kind is Kind.CAST and _is_redundant(type_of(node.children[0]), source, type):
        return convert(node.children[0], type)
    return cast(node, type)


def _is_redundant(inner: Type, middle: Type, outer: Type) -> bool:
    if inner.is_float and middle.is_float:
        return middle.bits > inner.bits and outer.is_float
    is_integer = not (inner.is_float or middle.is_float or outer.is_float)
    return is_integer and outer.bits <= middle.bits


def condition(node: Node) -> Node:
    type = type_of(node)
    if type.bits == 1:
        return convert(node, BOOL)
    if type.is_float or type.base == "S":
        raise TreeError(f"a value of type {type} is not a condition", node)
    return operation(Kind.NE, (node, integer(0, type)), BOOL)


def promoted(type: Type) -> Type:
    """As in C, arithmetic on narrow integers is done in 32 bits."""
    if type.is_float or type.bits >= 32:
        return Type("U", type.bits) if type.base == "B" else type
    return I32


def unified(*nodes: Node, promote: bool = False) -> tuple[Node, ...]:
    """The operands, converted to their common type."""
    floats = [node for node in nodes if type_of(node).is_float]
    if floats:
        # A literal is as wide as what it is used with.
        sized = [node for node in floats if node.kind is not Kind.LIT] or floats
        common = max(map(type_of, sized), key=lambda type: type.bits)
        values = [
            node if (value := constant(node)) is None else literal(f"{value}.0", common) for node in nodes
        ]
        return tuple([convert(node, common) for node in values])
    types = [promoted(type_of(node)) if promote else type_of(node) for node in nodes]
    common = max(types, key=lambda type: (type.bits, not type.is_signed, type.base))
    return tuple([convert(node, common) for node in nodes])


def distance(high: Node, low: Node) -> int | None:
    """`high - low` where that is the same whatever their variables hold, as in `x[i + 7 : i]`."""
    terms = _terms(high)
    terms.subtract(_terms(low))
    offset = terms.pop(None, 0)
    return None if any(terms.values()) else offset


def _terms(node: Node) -> Counter[Node | None]:
    if (value := constant(node)) is not None:
        return Counter({None: value})
    if node.kind is Kind.CAST and type_of(node).bits >= 32:
        return _terms(node.children[0])
    if node.kind not in (Kind.ADD, Kind.SUB):
        return Counter({node: 1})
    terms, right = map(_terms, node.children)
    (terms.update if node.kind is Kind.ADD else terms.subtract)(right)
    return terms
