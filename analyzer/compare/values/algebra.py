"""Applies one operation to arrays of value numbers.

Lanes are sorted into a few groups whose operands look alike. Each group's term is folded once, by the terms'
own constructors, and its arrays then follow that recipe.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from analyzer.compare.values import logic
from analyzer.compare.values.graph import Graph, Head, Kind, groups, is_constant, is_symbolic, placeholder
from analyzer.compare.values.masks import Masks
from analyzer.compare.values.primitives import (
    computed,
    computed_flat,
    operands_of,
    operation_of,
    primitive,
    widths,
)
from analyzer.compare.values.wiring import WIRES, tidied
from analyzer.machine.helpers import FloatMode
from analyzer.machine.runtime.arrays import Value
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term

TABLES = {Op.AND: logic.AND, Op.OR: logic.OR, Op.XOR: logic.XOR, Op.NOT: logic.NOT, Op.SELECT: logic.SELECT}

_ANY_MODE = FloatMode()
# A constant of these decides which bits move where, so each of its values is worth a group.
_STEERED = frozenset({Op.SHL, Op.LSHR, Op.ASHR, Op.AND, Op.OR})
_MOST_CONSTANTS = 64
# What is known of an operand, if not its value. Below these, it is the same as an earlier operand.
_UNKNOWN, _SOME_CONSTANT = -1, -2


class Algebra:
    """`commutes` says of an operation whether its first two operands may change places."""

    def __init__(self, commutes: Callable[[Term], bool]) -> None:
        self.graph = Graph()
        self.logic = logic.Logic(self.graph)
        self.masks = Masks(self.logic)
        self._commutes = commutes

    def apply(self, template: Term, operands: Sequence[Value], mode: FloatMode = _ANY_MODE) -> Value:
        """`template` is a primitive, or any term of integers over placeholders."""
        if not any(map(is_symbolic, operands)):
            return computed(template, mode, operands)
        shape, columns = self.graph.flat(operands)
        if operation_of(template).op in (Op.FLOAT, Op.CALL):
            result = self._opaque(template, columns, mode)
        elif _is_logic(template):
            result = self.logic.numbers(TABLES[template.op], *columns)
        else:
            result = self._folded(template, columns)
        return self.graph.settled(result.reshape(shape), template.bits)

    def extract(self, value: Value, width: int, start: int, bits: int) -> Value:
        return self.apply(t.extract(placeholder(0, width), start, bits), [value]) if bits < width else value

    def concat(self, parts: Sequence[Value], bits: int) -> Value:
        """Of parts that have `bits` each, the lowest first."""
        template = t.concat([placeholder(number, bits) for number in range(len(parts))])
        return self.apply(template, parts) if len(parts) > 1 else parts[0]

    def _opaque(self, template: Term, columns: list[Value], mode: FloatMode) -> Value:
        if any(not is_constant(column.min()) for column in reversed(columns)):
            return self._node(template, columns, mode)
        is_plain = np.logical_and.reduce([is_constant(column) for column in columns])
        result = np.empty_like(columns[0])
        if is_plain.any():
            result[is_plain] = self._computed(template, [column[is_plain] for column in columns], mode)
        if not is_plain.all():
            result[~is_plain] = self._node(template, [column[~is_plain] for column in columns], mode)
        return result

    def _computed(self, template: Term, columns: Sequence[Value], mode: FloatMode = _ANY_MODE) -> Value:
        plain = [self.graph.constants(*pair) for pair in zip(columns, widths(template), strict=True)]
        return self.graph.numbered(computed_flat(template, mode, plain))

    def _node(self, template: Term, columns: list[Value], mode: FloatMode | None = None) -> Value:
        if self._commutes(operation_of(template)):
            columns = [np.minimum(*columns[:2]), np.maximum(*columns[:2]), *columns[2:]]
        return self.graph.node(Head(Kind.OPERATION, template, mode), columns)

    def _folded(self, template: Term, columns: list[Value]) -> Value:
        """Operands that are wiring are looked into."""
        graph, result = self.graph, np.empty_like(columns[0])
        for heads, rows in groups(*[graph.heads_of(column, Kind.WIRING) for column in columns]):
            leaves: list[Value] = []
            for head, column in zip(heads, columns, strict=True):
                leaves += list(graph.operands(head, column[rows])) if head else [column[rows]]
            opened, sizes = _opened(template, tuple([graph.heads[head].template for head in heads]))
            part = np.empty_like(leaves[0])
            for known, chosen in groups(*self._knowledge(leaves, sizes, template.op in _STEERED)):
                values = [
                    int(graph.constants(np.int64(each), size)) if each >= 0 else each
                    for each, size in zip(known, sizes, strict=True)
                ]
                recipe, constant = _recipe(opened, sizes, tuple(values))
                part[chosen] = self._built(recipe, [leaf[chosen] for leaf in leaves], constant)
            result[rows] = part
        return result

    def _knowledge(self, leaves: list[Value], sizes: tuple[int, ...], is_steered: bool) -> list[Value]:
        columns = []
        for number, (leaf, size) in enumerate(zip(leaves, sizes, strict=True)):
            known = np.full(len(leaf), _UNKNOWN)
            for earlier in reversed(range(number)):
                known[leaves[earlier] == leaf] = _SOME_CONSTANT - 1 - earlier
            if (is_plain := is_constant(leaf)).any():
                values = leaf[is_plain]
                is_few = size == 1 or (values == values[0]).all()
                is_few = is_few or (is_steered and len(np.unique(values)) <= _MOST_CONSTANTS)
                known[is_plain] = values if is_few else np.where(values == 0, 0, _SOME_CONSTANT)
            columns.append(known)
        return columns

    def _built(self, term: Term, leaves: list[Value], constant: frozenset[Term]) -> Value:
        """`constant` has the parts of the recipe that depend on constants alone."""
        if term.op is Op.OPERAND:
            return leaves[int(term.value)]
        if term.op is Op.CONSTANT:
            return np.full(len(leaves[0]), self.graph.numbered(np.uint64(term.value)))
        is_wiring = term.op in WIRES and term not in constant
        template, parts = _wires(term, constant) if is_wiring else (primitive(term), operands_of(term))
        columns = [self._built(part, leaves, constant) for part in parts]
        if term in constant:
            return self._computed(template, columns)
        if is_wiring:
            return self.graph.node(Head(Kind.WIRING, template), columns)
        if _is_logic(template):
            return self.logic.numbers(TABLES[template.op], *columns)
        return self._node(template, columns)


def _is_logic(template: Term) -> bool:
    return template.bits == 1 and template.op in TABLES and primitive(template) is template


@lru_cache(maxsize=16384)
def _opened(template: Term, views: tuple[Term | None, ...]) -> tuple[Term, tuple[int, ...]]:
    """The template over the leaves of its operands' wiring, and the widths of those."""
    sizes: list[int] = []
    replacements = {}
    for number, (view, bits) in enumerate(zip(views, widths(template), strict=True)):
        view = view or placeholder(0, bits)
        moved = {
            placeholder(n, size): placeholder(len(sizes) + n, size) for n, size in enumerate(widths(view))
        }
        replacements[placeholder(number, bits)] = t.substitute(view, moved)
        sizes += widths(view)
    return t.substitute(template, replacements), tuple(sizes)


@lru_cache(maxsize=16384)
def _recipe(opened: Term, sizes: tuple[int, ...], known: tuple[int, ...]) -> tuple[Term, frozenset[Term]]:
    replacements, constant = {}, set()
    for number, (size, each) in enumerate(zip(sizes, known, strict=True)):
        leaf = placeholder(number, size)
        if each == _SOME_CONSTANT:
            constant.add(leaf)
        elif each != _UNKNOWN:
            replacements[leaf] = (
                t.constant(each, size) if each >= 0 else placeholder(_SOME_CONSTANT - 1 - each, size)
            )
    recipe = tidied(t.substitute(opened, replacements))
    for term in t.in_order([recipe]):
        if term.op is Op.CONSTANT or (term.args and constant.issuperset(term.args)):
            constant.add(term)
    return recipe, frozenset(constant)


@lru_cache(maxsize=16384)
def _wires(root: Term, constant: frozenset[Term]) -> tuple[Term, list[Term]]:
    """The wiring at the top of a term as a template, and what it takes. Only zeros stay in the template."""
    parts: list[Term] = []

    def wired(term: Term) -> Term:
        if term.op in WIRES and term not in constant:
            return t.rebuilt(term, tuple(map(wired, term.args)))
        if term.known == 0:
            return term
        if term in constant or term not in parts:
            parts.append(term)
            return placeholder(len(parts) - 1, term.bits)
        return placeholder(parts.index(term), term.bits)

    return wired(root), parts
