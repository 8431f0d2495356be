"""Writes a SemaAST as pseudocode that parses back to the same raw tree."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from analyzer.trees import dialect
from analyzer.trees.nodes import ASSIGNMENTS, I32, STRING, Kind, Node, allow_deep_trees, literal

_INDENT = "    "
_LINE_WIDTH = 100
_UNARY_LEVEL = max(dialect.PRECEDENCE.values()) + 1
_POSTFIX_LEVEL = _UNARY_LEVEL + 1
_PREFIXES = {kind: symbol for symbol, kind in dialect.PREFIX_OPERATORS.items()}
_SUBSCRIPTS = {Kind.ARRAYDEREF: "", Kind.ARRAYSLICE: " : ", Kind.ARRAYSLICESIZE: " +: "}
_TAKES_A_SUFFIX = frozenset({Kind.ID, Kind.INSTOPERAND, Kind.FIELDDEREF, *_SUBSCRIPTS})
_BITWISE = frozenset({Kind.AND, Kind.OR, Kind.XOR, Kind.SHL, Kind.SHR})


def to_text(node: Node) -> str:
    allow_deep_trees()
    return "\n".join(_statements(node))


@lru_cache(maxsize=16384)
def to_line(node: Node) -> str:
    """The text on one line, cut short if it is long."""
    line = " ".join(to_text(node).split())
    return line if len(line) <= _LINE_WIDTH else f"{line[: _LINE_WIDTH - 3]}..."


def _statements(node: Node) -> list[str]:
    statements = node.children if node.kind is Kind.SEQ and not node.value else (node,)
    code = [index for index, statement in enumerate(statements) if statement.kind is not Kind.COMMENT]
    lines: list[str] = []
    for index, statement in enumerate(statements):
        lines.extend(_statement(statement))
        if lines and statement.kind is not Kind.COMMENT and index != code[-1]:
            lines[-1] += ";"
    return lines


def _indented(node: Node) -> Iterator[str]:
    return (_INDENT + line for line in _statements(node))


def _statement(node: Node) -> Iterator[str]:
    match node.kind, node.children:
        case Kind.SEQ, _ if not node.value:
            yield from _statements(node)
        case Kind.IF, (_, _, *_) as parts:
            for index in range(0, len(parts) - 1, 2):
                yield f"{'elsif' if index else 'if'} {_expression(parts[index])} then"
                yield from _indented(parts[index + 1])
            if len(parts) % 2:
                yield "else"
                yield from _indented(parts[-1])
            yield "endif"
        case Kind.FOR, (start, condition, step, body) if _counts_up(start, condition, step):
            counter, first = map(_expression, start.children)
            yield f"for {counter} in {first} : {_expression(condition.children[1])} do"
            yield from _indented(body)
            yield "endfor"
        case Kind.FOR, (start, condition, step, body):
            loop = Node(Kind.WHILE, (condition, Node(Kind.SEQ, (body, step))))
            yield from _statements(Node(Kind.SEQ, (start, loop)))
        case Kind.WHILE | Kind.PRAGMA, (head, body):
            keyword = node.kind.name.lower()
            yield f"{keyword} {head.value if node.kind is Kind.PRAGMA else _expression(head)} do"
            yield from _indented(body)
            yield f"end{keyword}"
        case Kind.DECLARE, (name,) if name.type:
            length = f"[{name.type.length}]" if name.type.length else ""
            yield f"declare {name.value} : {name.type.bits}'{name.type.base}{length}"
        case Kind.COMMENT, (text, *_):
            yield from (f"// {line}".rstrip() for line in text.value.split("\n"))
        case Kind.RETURN, (value,):
            yield f"return {_expression(value)}"
        case Kind.BREAK | Kind.CONTINUE, _:
            yield node.kind.name.lower()
        case Kind.EVAL, (value,):
            yield _expression(value)
        case _:
            yield from _expression(node).split("\n") if node.kind in ASSIGNMENTS else [_expression(node)]


def _counts_up(start: Node, condition: Node, step: Node) -> bool:
    if start.kind is not Kind.ASSIGN or condition.kind is not Kind.LE or len(start.children) != 2:
        return False
    counter = start.children[0]
    return (
        counter.kind is Kind.ID
        and condition.children[:-1] == (counter,)
        and step is Node(Kind.ADD_ASSIGN, (counter, literal(1, counter.type or I32)))
    )


def _expression(node: Node, loosest: int = 0) -> str:
    text, level = _spelling(node)
    return f"({text})" if level < loosest else text


def _spelling(node: Node) -> tuple[str, int]:
    """The text, and the precedence of its outermost operator."""
    match node.kind, node.children:
        case kind, (target, value) if kind in ASSIGNMENTS:
            return f"{_expression(target)} {kind} {_expression(value)}", 0
        case Kind.TERNARY, (condition, chosen, other):
            return f"{_expression(condition, 1)} ? {_expression(chosen, 1)} : {_expression(other)}", 0
        case kind, (left, right) if level := dialect.PRECEDENCE.get(kind):
            # Few readers know C's precedence for bitwise operators, so those get spare brackets.
            tighter = _UNARY_LEVEL if kind in _BITWISE else level + 1
            same = level if left.kind is kind or kind not in _BITWISE else tighter
            levels = (tighter, level) if kind is Kind.POW else (same, tighter)
            return f"{_expression(left, levels[0])} {kind} {_expression(right, levels[1])}", level
        case kind, (operand,) if kind in _PREFIXES:
            return _PREFIXES[kind] + _expression(operand, _UNARY_LEVEL), _UNARY_LEVEL
    return _postfix(node), _POSTFIX_LEVEL


def _postfix(node: Node) -> str:
    match node.kind, node.children:
        case Kind.LIT, _:
            return _literal(node)
        case Kind.ID, _:
            return node.value
        case Kind.INSTOPERAND, parts:
            return "".join(part.value for part in parts) or f"${node.value}"
        case Kind.CAST, (operand,) if node.type:
            if operand.kind in _TAKES_A_SUFFIX:
                return f"{_expression(operand)}.{node.type}"
            return f"{node.type.bits}'{node.type.base}({_expression(operand)})"
        case kind, (base, *indices) if kind in _SUBSCRIPTS:
            return f"{_expression(base, _POSTFIX_LEVEL)}[{_SUBSCRIPTS[kind].join(map(_expression, indices))}]"
        case Kind.FIELDDEREF, (record, field):
            return f"{_expression(record, _POSTFIX_LEVEL)}.{field.value}"
        case Kind.BITCAT, parts:
            return f"{{ {_listed(parts)} }}"
        case Kind.CONS_ARRAY, parts:
            return f"[{_listed(parts)}]"
        case Kind.CALL, (_, *arguments):
            return f"{node.value}({_listed(tuple(arguments))})"
        case Kind.LAMBDA, (*parameters, body):
            inside = "\n".join(["", *_indented(body), ""]) if body.kind is Kind.SEQ else _expression(body)
            return f"lambda({_listed(tuple(parameters))}) ({inside})"
    return f"{(node.value or node.kind).lstrip('.:')}({_listed(node.children)})"


def _listed(nodes: tuple[Node, ...]) -> str:
    return ", ".join(map(_expression, nodes))


def _literal(node: Node) -> str:
    if node.type is None:
        return node.value
    if node.type == STRING:
        return f'"{node.value}"'
    for suffix, type in (dialect.FLOAT_SUFFIXES if node.type.is_float else dialect.INTEGER_SUFFIXES).items():
        if node.type == type:
            return node.value + suffix
    return f"{node.type.bits}'{node.value}{'U' if node.type.base in ('U', 'B') else ''}"
