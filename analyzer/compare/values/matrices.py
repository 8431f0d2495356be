"""Helpers that take whole groups of registers. A value of more than 64 bits is a list of its words."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analyzer.compare.values.algebra import Algebra
from analyzer.compare.values.graph import Head, Kind, placeholder
from analyzer.machine.helpers import FloatMode
from analyzer.machine.helpers.layouts import read_layout
from analyzer.machine.helpers.matrices import element_bits
from analyzer.machine.runtime.arrays import Value
from analyzer.terms import term as t
from analyzer.terms.term import Op, Signature, Term

_DENSE = "matrix_product"
_WIDTHS = (4, 8, 16, 32, 64)


class Dot(NamedTuple):
    """The detail of one element of a matrix product, which is made from C's, a row of A and a column of B."""

    adder: str
    left: str
    right: str


def called(
    algebra: Algebra,
    call: Term,
    words: Sequence[list[Value]],
    shape: tuple[int, ...],
    mode: FloatMode,
    mixes: bool,
) -> list[Value]:
    """The words of the result.

    `words` has those of each argument but the strings. `mixes`: it reads other lanes.
    """
    strings = [each.value for each in call.args if each.type.base == "S"]
    if call.value.name == _DENSE and all(bits in _WIDTHS for bits in _sizes(strings)):
        return _product(algebra, strings, words, shape, mode)
    graph = algebra.graph
    given = np.stack(
        [np.broadcast_to(graph.numbered(word), shape) for each in words for word in each], axis=-1
    )
    if mixes:
        whole = _row(algebra, given.reshape(shape[0], -1), 32)
        columns = [whole.repeat(shape[1]), np.tile(np.arange(shape[1]), shape[0])]
        sizes = [32 * given[0].size, 32]
    else:
        columns, sizes = [_row(algebra, given, 32).ravel()], [32 * given.shape[-1]]
    name = f"{call.value.name} {call.value[1:]} {strings}"
    templates = [_uninterpreted(f"word {low // 32} of {name}", sizes, 32) for low in range(0, call.bits, 32)]
    return [graph.node(Head(Kind.OPERATION, each, mode), columns).reshape(shape) for each in templates]


def _sizes(strings: list[str]) -> list[int]:
    """Of the elements of C, A and B. C's format is the first word of its adder."""
    return [element_bits(each.split()[0]) for each in strings[::2]]


def _uninterpreted(name: str, sizes: Sequence[int], bits: int) -> Term:
    arguments = tuple(placeholder(number, size) for number, size in enumerate(sizes))
    signature = Signature(name, tuple(each.type for each in arguments), t.unsigned(bits))
    return Term(Op.CALL, signature.result, arguments, signature)


def _row(algebra: Algebra, items: Value, bits: int) -> Value:
    """One number for all the items along the last axis."""
    count = items.shape[-1]
    head = Head(Kind.OPERATION, t.concat([placeholder(number, bits) for number in range(count)]))
    return algebra.graph.node(head, items.reshape(-1, count).T).reshape(items.shape[:-1])


def _product(
    algebra: Algebra,
    strings: list[str],
    words: Sequence[list[Value]],
    shape: tuple[int, ...],
    mode: FloatMode,
) -> list[Value]:
    """Element by element, so that it does not matter which lane or instruction holds which part of
    a matrix.
    """
    sizes = _sizes(strings)
    items = [_items(algebra, each, bits, shape) for each, bits in zip(words, sizes, strict=True)]
    layouts = [
        read_layout(text, axes, each.shape[-1])
        for text, axes, each in zip(strings[1::2], ("bij", "bik", "bkj"), items, strict=True)
    ]
    c, a, b = (layout.gather(each) for layout, each in zip(layouts, items, strict=True))
    rows, columns = _row(algebra, a, sizes[1]), _row(algebra, b.swapaxes(-1, -2), sizes[2])
    template = _uninterpreted(
        f"element of {strings[::2]}", [sizes[0], *(a.shape[-1] * each for each in sizes[1:])], sizes[0]
    )
    _, operands = algebra.graph.flat([c, rows[..., :, None], columns[..., None, :]])
    result = items[0]
    layouts[0].scatter(
        algebra.graph.node(Head(Kind.OPERATION, template, mode, Dot(*strings[::2])), operands), result
    )
    if sizes[0] == 64:
        halves = [algebra.extract(result, 64, low, 32) for low in (0, 32)]
        result = np.stack(halves, axis=-1).reshape(*shape, -1)
    elif (share := 32 // sizes[0]) > 1:
        result = algebra.concat([result[..., number::share] for number in range(share)], sizes[0])
    return list(np.moveaxis(result, -1, 0).copy())


def _items(algebra: Algebra, words: list[Value], bits: int, shape: tuple[int, ...]) -> Value:
    """As (waves, lanes, items)."""
    graph = algebra.graph
    whole = np.stack([np.broadcast_to(graph.numbered(word), shape) for word in words], axis=-1)
    if bits == 64:
        return graph.numbered(algebra.concat([whole[..., 0::2], whole[..., 1::2]], 32))
    parts = [graph.numbered(algebra.extract(whole, 32, low, bits)) for low in range(0, 32, bits)]
    return np.stack(parts, axis=-1).reshape(*shape, -1)
