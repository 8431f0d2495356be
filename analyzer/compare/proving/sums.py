"""Spells fused operations and matrix products as sums of products, for when the user lets sums be
regrouped.
"""

from __future__ import annotations

import re
from functools import reduce

from analyzer.compare.values.matrices import Dot
from analyzer.machine.helpers.matrices import element_bits
from analyzer.terms import term as t
from analyzer.terms.floats import ARITHMETIC, FORMATS
from analyzer.terms.operators import operate, pieces
from analyzer.terms.term import Op, Signature, Term
from analyzer.trees.nodes import Kind, Type

_WIDENING = re.compile(r"(b?f16)_to_f32|(f32)_to_f64")


def as_sums(term: Term) -> Term:
    """One operation, from raw bits to raw bits."""
    inner = term.args[0] if term.op is Op.BITCAST else term
    if inner.op not in (Op.FLOAT, Op.CALL) or not inner.type.is_float:
        return term
    name, args = inner.value.name, inner.args
    if name == "fma":
        return t.raw(_sum(operate(Kind.MUL, list(args[:2]), inner.type, inner.type), args[2]))
    if name in ("add", "sub"):
        return t.raw(
            _sum(
                args[0], args[1] if name == "add" else operate(Kind.UMINUS, [args[1]], inner.type, inner.type)
            )
        )
    found = _WIDENING.fullmatch(f"{args[0].type}_to_{inner.type}" if name == "cast" else name)
    if found and args[0].bits == FORMATS[format := found[1] or found[2]].bits:
        return t.raw(_widened(t.raw(args[0]), format, inner.type))
    return term


def dot_as_sum(dot: Dot, addend: Term, row: Term, column: Term) -> Term | None:
    """None for a sum of integers that saturates, since that is no sum."""
    format = dot.adder.split()[0]
    pairs = zip(pieces(row, element_bits(dot.left)), pieces(column, element_bits(dot.right)), strict=True)
    if format in ARITHMETIC:
        type = _type(format)
        factors = [[_widened(a, dot.left, type), _widened(b, dot.right, type)] for a, b in pairs]
        products = [operate(Kind.MUL, each, type, type) for each in factors]
        return t.raw(reduce(_sum, products, t.bitcast(addend, type)))
    if "saturated" in format:
        return None
    for a, b in pairs:
        wide = (t.resize(each, addend.bits, name[0] == "i") for each, name in ((a, dot.left), (b, dot.right)))
        addend = t.binary(Op.ADD, addend, t.binary(Op.MUL, *wide))
    return addend


def _type(format: str) -> Type:
    return Type(format.rstrip("0123456789").upper(), FORMATS[format].bits)


def _widened(bits: Term, format: str, type: Type) -> Term:
    if format == str(type):
        return t.bitcast(bits, type)
    if bits.known == 0:
        return t.bitcast(t.constant(0, type.bits), type)
    return Term(Op.CALL, type, (bits,), Signature(f"{format}_to_{type}", (bits.type,), type))


def _sum(left: Term, right: Term) -> Term:
    """Each part of a split sum starts at a zero of its own."""
    if _is_zero(left) or _is_zero(right):
        return right if _is_zero(left) else left
    return operate(Kind.ADD, [left, right], left.type, left.type)


def _is_zero(term: Term) -> bool:
    if term.op is Op.FLOAT and term.value.name == "mul":
        return all(each.known is not None for each in term.args) and all(map(_is_zero, term.args))
    return term.known in (0, 1 << term.bits - 1)
