"""Types an expression of the pseudocode dialect, and refuses what does not fit a 32-bit register."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from analyzer.sema.expressions import ExpressionTyper, Helper
from analyzer.sema.nodes import COMPARISONS, F32, Kind, Node, Type
from analyzer.sema.types import TreeError, type_of, unified


@dataclass
class _Variables:
    state: Mapping[str, Type]
    spaces: Mapping[str, Type] = field(default_factory=dict)
    helpers: Mapping[str, Helper] = field(default_factory=dict)

    def function(self, name: str, arguments: tuple[Type, ...]) -> Node | None:
        return None

    def function_names(self) -> Iterable[str]:
        return ()


class _Typer(ExpressionTyper):
    def local_function(self, node: Node, arguments: tuple[Type, ...]) -> Node | None:
        return None

    def operator(self, node: Node, operands: tuple[Node, ...]) -> Node:
        if node.kind is Kind.POW and not any(type_of(operand).is_float for operand in operands):
            operands = unified(*operands, promote=True)
            return Node(Kind.POW, operands, "", operands[0].type)
        return super().operator(node, operands)


def typed(expression: Node, variables: Mapping[str, Type]) -> Node:
    """Integers of up to 32 bits. An `f32` variable can only be compared."""
    tree = _Typer(_Variables(variables), lenient=False).value(expression)
    compared = {
        part
        for node in tree.walk()
        if node.kind in COMPARISONS and any(part.kind is Kind.ID for part in node.children)
        for part in node.children
        if part.type == F32 and not part.children
    }
    for node in tree.walk():
        type = type_of(node)
        is_integer = type.base in ("B", "U", "I") and type.bits <= 32
        uses_float = node.kind not in COMPARISONS and not compared.isdisjoint(node.children)
        if uses_float or not (is_integer or node in compared):
            found = F32 if uses_float else type
            raise TreeError(
                f"this has type {found}; code is generated for integers of up to 32 bits", expression
            )
    return tree
