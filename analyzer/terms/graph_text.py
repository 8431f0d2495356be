"""The terms of a behaviour, as rules see them, written as pseudocode."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from analyzer.support.graphs import children_first
from analyzer.terms.equivalence_graph import Term, TermGraph
from analyzer.terms.floats import ARITHMETIC

_WIDTH = 110
_MAX_DEPTH = 12
_NAMED_HEIGHT = 3
_ARITHMETIC = {"add": "+", "sub": "-", "mul": "*", "eq": "=="}
_FLOAT_ONLY = {"div": "/", "ne": "!=", "unord_ne": "<>", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_INFIX = {
    **_ARITHMETIC,
    **{"and": "&", "or": "|", "xor": "^", "shl": "<<", "lshr": ">>", "ult": "<", "udiv": "/", "urem": "%"},
    **{f"float_{name}": symbol for name, symbol in (_ARITHMETIC | _FLOAT_ONLY).items()},
}


def short_text(graph: TermGraph, term: int) -> str:
    """As deep as fits on a line."""
    best = _text(graph, term, 1)
    for depth in range(2, _MAX_DEPTH):
        if len(deeper := _text(graph, term, depth)) > _WIDTH or deeper == best:
            break
        best = deeper
    return best if len(best) <= 2 * _WIDTH else best[: 2 * _WIDTH] + "..."


def whole_text(graph: TermGraph, root: int) -> str:
    """A part that is used twice, or that lies deep, gets a name and a line of its own."""
    terms = list(children_first([root], lambda term: graph.terms[term].operands))
    uses = Counter(operand for term in terms for operand in graph.terms[term].operands)
    heights: dict[int, int] = {}
    names: dict[int, str] = {}
    lines: list[str] = []
    for term in terms:
        heights[term] = max((heights[each] + 1 for each in graph.terms[term].operands), default=0)
        if term != root and (heights[term] > _NAMED_HEIGHT or (heights[term] > 1 and uses[term] > 1)):
            lines.append(f"t{len(lines) + 1} = {_text(graph, term, _MAX_DEPTH, names=names)}")
            names[term], heights[term] = f"t{len(lines)}", 0
    return "\n".join([*lines, _text(graph, root, _MAX_DEPTH, names=names)])


def _text(
    graph: TermGraph, number: int, depth: int, is_inner: bool = False, names: Mapping[int, str] = {}
) -> str:
    operator, attributes, type, operands = term = graph.terms[number]
    if number in names:
        return names[number]
    if not operands:
        return _leaf(term)
    if operator == "bitcast":
        return _text(graph, operands[0], depth, True, names) + f".{type}"
    if not depth:
        return "..."
    binds = operator in _INFIX or operator in ("select", "not", "extract", "lane_bit")
    parts = [_text(graph, operand, depth - 1, binds, names) for operand in operands]
    if operator in _INFIX or operator == "select":
        text = "{} ? {} : {}".format(*parts) if operator == "select" else f" {_INFIX[operator]} ".join(parts)
        return f"({text})" if is_inner else text
    match operator:
        case "behaviour":
            return "; ".join(parts)
        case "write":
            return f"{attributes} = {parts[0]}"
        case "store":
            return f"{attributes}[{parts[2]}] = {parts[0]}"
        case "effect":
            return f"{attributes}({', '.join(parts[1:])})"
        case "load":
            return f"{attributes}[{parts[0]}].{type}"
        case "register":
            return f"{attributes}[{parts[0]}]"
        case "not":
            return f"{'!' if type == 'u1' else '~'}{parts[0]}"
        case "lane_bit":
            return f"{parts[0]}[laneId]"
        case "extract":
            low, bits = int(attributes), int(type[1:])
            return f"{parts[0]}[{low}]" if bits == 1 else f"{parts[0]}[{low + bits - 1}:{low}]"
        case "concat":
            return "{" + ", ".join(reversed(parts)) + "}"
    return f"{operator.removeprefix('call_').removeprefix('float_')}({', '.join(parts)})"


def _leaf(term: Term) -> str:
    operator, attributes, type, _ = term
    if operator == "constant" and type in ARITHMETIC:
        return f"{ARITHMETIC[type].decode(int(attributes)):.9}"
    if operator == "constant":
        return (
            f'"{attributes}"'
            if type == "s"
            else attributes
            if int(attributes) < 256
            else hex(int(attributes))
        )
    if operator.startswith("call_"):
        return operator.removeprefix("call_") + "()"
    return {"lane": "laneId", "number": f"register_number(${attributes})"}.get(operator, attributes)
