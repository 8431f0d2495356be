"""Expressions as text: rocRoller's printed form in full, and short infix sketches for messages."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Protocol

from analyzer.errors import LimitError
from analyzer.expr import numbers
from analyzer.expr.datatypes import DataType
from analyzer.expr.operators import BIT_POSITIONS, INFIX_SYMBOLS, PREFIX, TARGET_TYPES, Attribute
from analyzer.support.graphs import children_first

UNALLOCATED = "UNALLOCATED"
MAX_PRINTED_NODES = 2_000_000
SKETCH_WIDTH = 100
SKETCH_DEPTH = 6

_PREFIX_SYMBOLS = {kind: symbol for symbol, kind in PREFIX.items()}
_LITERAL_SUFFIXES = {"Int32": "", "UInt32": "u", "Int64": "l", "UInt64": "ul", "Float": "f", "Double": ""}


class Printable(Protocol):
    """What is needed of an `Expr`, which prints itself with this module."""

    kind: str
    attributes: Mapping[str, Attribute]

    @property
    def operands(self) -> Sequence[Printable]: ...

    @property
    def data_type(self) -> DataType: ...

    @property
    def is_leaf(self) -> bool: ...

    def get_comment(self) -> str: ...

    def __hash__(self) -> int: ...


def input_name(leaf: Printable) -> str | None:
    """The name under which a leaf takes its value, or None for anything that needs no value."""
    if leaf.operands or leaf.kind in ("Literal", "Null"):
        return None
    if "number" in leaf.attributes:
        return f"{leaf.kind}({leaf.attributes['number']})"
    name = leaf.attributes["name"]
    if leaf.kind != "CommandArgument":
        return str(name)
    offset = leaf.attributes["offset"]
    return f"CommandArgument({name}, offset:{offset})" if offset else f"CommandArgument({name})"


def printed(root: Printable) -> str:
    """The text that rocRoller's `toString` gives."""
    _check_tree_size(root)
    pieces: list[str] = []
    pending: list[Printable | str] = [root]
    while pending:
        part = pending.pop()
        if isinstance(part, str):
            pieces.append(part)
            continue
        if comment := part.get_comment():
            pieces.append(f"{{{comment}: ")
            pending.append("}")
        if part.is_leaf:
            pieces.append(_printed_leaf(part))
            continue
        shown = [f", {name}:{value}" for name, value in part.attributes.items() if name in BIT_POSITIONS]
        pieces.append(f"{part.kind}(")
        pending.append(f"{''.join(shown)}){part.data_type.abbreviation}")
        for operand in reversed(part.operands[1:]):
            pending += [operand, ", "]
        pending.append(part.operands[0])
    return "".join(pieces)


def sketch(root: Printable) -> str:
    """Infix text that fits on a line, with `...` for the parts that lie too deep."""
    for depth in range(SKETCH_DEPTH, 0, -1):
        text = _sketch(root, depth)
        if len(text) <= SKETCH_WIDTH:
            break
    return text


def _check_tree_size(root: Printable) -> None:
    sizes: dict[Printable, int] = {}
    for part in children_first([root], lambda part: part.operands):
        below = 0 if part.is_leaf else sum(sizes[operand] for operand in part.operands)
        sizes[part] = min(1 + below, MAX_PRINTED_NODES + 1)
    if sizes[root] > MAX_PRINTED_NODES:
        raise LimitError(f"written out, the expression passes the limit of {MAX_PRINTED_NODES:,} nodes")


def _printed_leaf(leaf: Printable) -> str:
    suffix = leaf.data_type.abbreviation
    name = str(leaf.attributes.get("name"))
    match leaf.kind:
        case "Null":
            return "nullptr"
        case "Literal":
            return f"{_printed_number(leaf)}:{suffix}"
        case "Register" if name.startswith(UNALLOCATED):
            return f"{UNALLOCATED}:{suffix}"
        case "Register" | "KernelArgument":
            return f"{name}:{suffix}"
        case "CommandArgument":
            return f"CommandArgument({name}){suffix}"
        case "WaveTile":
            return f"WaveTile{suffix}"
    return f"{input_name(leaf)}{suffix}"


def _printed_number(literal: Printable) -> str:
    """Six digits as in C++, and more only where six would be read back as another value."""
    value = literal.attributes["value"]
    if not isinstance(value, float) or not math.isfinite(value):
        return str(value).lower()
    texts = (f"{value:#.{digits}g}" for digits in range(6, 18))
    return next(text for text in texts if numbers.checked(float(text), literal.data_type) == value)


def _sketch(part: Printable, depth: int, nested: bool = False) -> str:
    if part.is_leaf:
        return _sketched_leaf(part)
    if depth == 0:
        return "..."
    if part.kind in INFIX_SYMBOLS or part.kind in _PREFIX_SYMBOLS or part.kind == "Conditional":
        operands = [_sketch(operand, depth - 1, nested=True) for operand in part.operands]
        if part.kind in _PREFIX_SYMBOLS:
            # `-1` is a literal, so a negated one keeps its parentheses.
            is_constant = part.operands[0].kind == "Literal"
            return _PREFIX_SYMBOLS[part.kind] + (f"({operands[0]})" if is_constant else operands[0])
        if part.kind == "Conditional":
            text = "{} ? {} : {}".format(*operands)
        else:
            text = f" {INFIX_SYMBOLS[part.kind]} ".join(operands)
        return f"({text})" if nested else text
    arguments = [_sketch(operand, depth - 1) for operand in part.operands]
    for name, value in part.attributes.items():
        if name in TARGET_TYPES:
            arguments.insert(0, repr(value))
        elif value is not None:
            arguments.append(f"{name}:{value!r}")
    return f"{part.kind}({', '.join(arguments)})"


def _sketched_leaf(leaf: Printable) -> str:
    if leaf.kind == "Literal" and leaf.data_type.name in _LITERAL_SUFFIXES:
        value = leaf.attributes["value"]
        if not isinstance(value, float):
            return f"{value}{_LITERAL_SUFFIXES[leaf.data_type.name]}"
        if math.isfinite(value):
            return f"{float(_printed_number(leaf))}{_LITERAL_SUFFIXES[leaf.data_type.name]}"
    if leaf.kind in ("Register", "KernelArgument"):
        return _printed_leaf(leaf).removesuffix(":U32")
    return _printed_leaf(leaf)
