"""A program's expressions: their types, which must fit a 32-bit register, and their terms."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field

from analyzer.support.graphs import children_first
from analyzer.terms import operators
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term
from analyzer.trees.expressions import ExpressionTyper, Helper
from analyzer.trees.nodes import Kind, Node, Type
from analyzer.trees.types import TreeError, type_of, unified


@dataclass
class _Variables:
    state: Mapping[str, Type]
    spaces: Mapping[str, Type] = field(default_factory=dict)
    helpers: Mapping[str, Helper] = field(default_factory=dict)
    typed: dict[Hashable, Node] = field(default_factory=dict)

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
    tree = _Typer(_Variables(variables), lenient=False).value(expression)
    for type in map(type_of, tree.walk()):
        if type.base not in ("B", "U", "I") or type.bits > 32:
            raise TreeError(
                f"this has type {type}; code is generated for integers of up to 32 bits", expression
            )
    return tree


def tree_term(tree: Node, variables: Mapping[str, Term]) -> Term:
    terms: dict[Node, Term] = {}
    for node in children_first([tree], lambda each: each.children):
        parts = [terms[child] for child in node.children]
        words = [t.resize(terms[child], 32, type_of(child).is_signed) for child in node.children]
        match node.kind:
            case Kind.ID:
                terms[node] = variables[node.value]
            case Kind.LIT:
                terms[node] = operators.literal(node.value, type_of(node))
            case Kind.TERNARY:
                terms[node] = t.select(*parts)
            case Kind.ARRAYDEREF | Kind.ARRAYSLICESIZE:
                terms[node] = operators.read_bits(words[0], words[1], type_of(node).bits)
            case Kind.POW:
                terms[node] = _power(*parts)
            case Kind.SHL | Kind.SHR | Kind.SIGNEXT_FROM_BIT:
                terms[node] = t.resize(operators.apply(node, *words), parts[0].bits)
            case _:
                terms[node] = operators.apply(node, *parts)
    return terms[tree]


def _power(base: Term, exponent: Term) -> Term:
    result = t.constant(1, base.bits)
    for bit in range(t.significant_bits(exponent)):
        is_clear = t.equals(t.both(exponent, t.constant(1 << bit, exponent.bits)), 0)
        result = t.select(is_clear, result, t.binary(Op.MUL, result, base))
        base = t.binary(Op.MUL, base, base)
    return result
