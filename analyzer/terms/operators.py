"""What each operator of a bound tree means, in terms."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from analyzer.errors import AnalyzerError
from analyzer.terms import term as t
from analyzer.terms.floats import ARITHMETIC
from analyzer.terms.term import Op, Signature, Term
from analyzer.trees.nodes import F64, Kind, Node, Type

_PLAIN = {
    Kind.ADD: Op.ADD,
    Kind.SUB: Op.SUB,
    Kind.MUL: Op.MUL,
    Kind.AND: Op.AND,
    Kind.OR: Op.OR,
    Kind.XOR: Op.XOR,
    Kind.LAND: Op.AND,
    Kind.LOR: Op.OR,
    Kind.EQ: Op.EQ,
}


class FlattenError(AnalyzerError):
    """The tree does something that cannot be put as a fixed list of writes."""


@lru_cache(maxsize=1024)
def held_as(type: Type) -> Type:
    """An array is held as the bits of all its elements."""
    return type if type.is_float and not type.length else t.unsigned(type.bits * (type.length or 1))


@lru_cache(maxsize=4096)
def literal(text: str, type: Type) -> Term:
    if type.base == "S":
        return Term(Op.CONSTANT, type, (), text)
    return _float_constant(float(text), type) if type.is_float else t.constant(int(text, 0), type.bits)


def _float_constant(value: float, type: Type) -> Term:
    if format := ARITHMETIC.get(str(type)):
        return Term(Op.CONSTANT, type, (), format.encode(value))
    return Term(Op.FLOAT, type, (_float_constant(value, F64),), Signature("cast", (F64,), type))


def cast(value: Term, source: Type, target: Type) -> Term:
    if source == target:
        return value
    if source.is_float and target.is_float:
        return Term(Op.FLOAT, target, (value,), Signature("cast", (source,), target))
    return t.bitcast(t.resize(t.raw(value), target.bits, source.is_signed), target)


@lru_cache(maxsize=16384)  # The forms of an instruction, and the trips of a loop, repeat most of their work.
def apply(node: Node, *values: Term) -> Term:
    kind, result = node.kind, node.type or Type("U", 32)
    types = tuple([child.type or result for child in node.children])
    if kind is Kind.CAST:
        return cast(values[0], types[0], result)
    if kind is Kind.BITCAT:
        return t.concat([t.raw(value) for value in reversed(values)])
    if types[0].is_float:
        return Term(Op.FLOAT, held_as(result), values, Signature(kind.name.lower(), types, result))
    return _integer(kind, values, types[0].is_signed)


def operate(kind: Kind, values: list[Term], type: Type, result: Type) -> Term:
    """An operator whose operands all have one type."""
    if type.is_float:
        return Term(
            Op.FLOAT, result, tuple(values), Signature(kind.name.lower(), (type,) * len(values), result)
        )
    return _integer(kind, values, type.is_signed)


def _integer(kind: Kind, values: Sequence[Term], signed: bool) -> Term:
    first, last = values[0], values[-1]
    less, zero = Op.SLT if signed else Op.ULT, t.constant(0, first.bits)
    match kind:
        case _ if kind in _PLAIN:
            return t.binary(_PLAIN[kind], first, last)
        case Kind.DIV:
            return t.binary(Op.SDIV if signed else Op.UDIV, first, last)
        case Kind.MOD:
            return t.binary(Op.SREM if signed else Op.UREM, first, last)
        case Kind.NE | Kind.UNORD_NE:
            return t.invert(t.binary(Op.EQ, first, last))
        case Kind.LT:
            return t.binary(less, first, last)
        case Kind.GT:
            return t.binary(less, last, first)
        case Kind.LE:
            return t.invert(t.binary(less, last, first))
        case Kind.GE:
            return t.invert(t.binary(less, first, last))
        case Kind.SHL:
            return t.shift(Op.SHL, first, last)
        case Kind.SHR:
            return t.shift(Op.ASHR if signed else Op.LSHR, first, last)
        case Kind.BITNEG | Kind.BOOLNEG:
            return t.invert(first)
        case Kind.UMINUS:
            return t.binary(Op.SUB, zero, first)
        case Kind.ABS:
            return t.select(t.binary(less, first, zero), t.binary(Op.SUB, zero, first), first)
        case Kind.SIGNEXT_FROM_BIT:
            count = t.resize(last, max(last.bits, 32))
            width, nothing = t.constant(first.bits, count.bits), t.constant(0, count.bits)
            spare = t.select(t.binary(Op.ULT, count, width), t.binary(Op.SUB, width, count), nothing)
            spare = t.resize(spare, first.bits)
            return t.binary(Op.ASHR, t.binary(Op.SHL, first, spare), spare)
    raise FlattenError(f"the operator {kind} has no meaning for integers")


def choose(options: list[Term], index: Term) -> Term:
    """An index past the end gives 0."""
    result = t.constant(0, options[0].bits)
    for number, option in enumerate(options):
        result = t.select(t.equals(index, number), option, result)
    return result


def pieces(whole: Term, bits: int) -> list[Term]:
    return [t.extract(whole, start, bits) for start in range(0, whole.bits, bits)]


def read_element(array: Term, index: Term, bits: int) -> Term:
    if index.op is Op.CONSTANT:
        return t.extract(array, index.value * bits, bits)
    return choose(pieces(array, bits), index)


def write_element(array: Term, index: Term, value: Term) -> Term:
    if index.op is Op.CONSTANT:
        return t.insert(array, index.value * value.bits, value)
    elements = enumerate(pieces(array, value.bits))
    return t.concat([t.select(t.equals(index, number), value, old) for number, old in elements])


def read_bits(whole: Term, start: Term, bits: int) -> Term:
    if start.op is Op.CONSTANT:
        return t.extract(whole, start.value, bits)
    if whole.bits <= 64:
        return t.extract(t.shift(Op.LSHR, whole, start), 0, bits)
    start = t.resize(start, 32)
    if bits > 32:
        starts = [t.binary(Op.ADD, start, t.constant(low, 32)) for low in range(0, bits, 32)]
        return t.resize(t.concat([read_bits(whole, low, 32) for low in starts]), bits)
    windows = [t.extract(whole, low, 64) for low in range(0, whole.bits, 32)]
    return read_bits(choose(windows, t.extract(start, 5, 27)), t.extract(start, 0, 5), bits)


def write_bits(whole: Term, start: Term, value: Term) -> Term:
    if start.op is Op.CONSTANT:
        return t.insert(whole, start.value, value)
    if whole.bits > 64:
        raise FlattenError("bits of a value wider than 64 can only be assigned at a fixed place")
    field = t.shift(Op.SHL, t.constant(t.ones(value.bits), whole.bits), start)
    return t.either(t.both(whole, t.invert(field)), t.shift(Op.SHL, t.resize(value, whole.bits), start))
