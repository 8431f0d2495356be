"""Expressions as terms, which is how the prover and the generator read them.

A lane mask is this lane's bit. Where float arithmetic gives a NaN, it stands for the positive quiet one.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from analyzer.expr.datatypes import DataType, promote
from analyzer.expr.evaluation import COMPARISONS, LOGICAL, SHIFTS, bit_positions, compared_as
from analyzer.expr.nodes import Expr, postorder
from analyzer.expr.numbers import encode, lane_bits
from analyzer.expr.operators import INFIX_SYMBOLS
from analyzer.expr.printer import input_name
from analyzer.terms import term as t
from analyzer.terms.operators import cast, held_as, operate
from analyzer.terms.term import Op, Signature, Term
from analyzer.trees.nodes import BOOL, Kind, Type

# An infix operator means what its symbol does in pseudocode. Shifts do not: their counts wrap.
_KINDS = {
    **{name: Kind(symbol) for name, symbol in INFIX_SYMBOLS.items() if name not in SHIFTS},
    "Negate": Kind.UMINUS,
    "BitwiseNegate": Kind.BITNEG,
    "LogicalNot": Kind.BOOLNEG,
    "MultiplyAdd": Kind.FMA,
}


class _Value(NamedTuple):
    term: Term
    type: DataType


def held_type(type: DataType) -> Type:
    if type.kind == "float":
        return Type(type.float_format.rstrip("0123456789").upper(), type.bits)
    return Type("I" if type.signed and type.kind == "integer" else "U", lane_bits(type))


def from_bits(bits: Term, type: DataType) -> Term:
    return t.bitcast(bits, held_type(type))


def lowered_tree(root: Expr, input_term: Callable[[str, DataType], Term]) -> Term:
    """The term of a whole expression, given that of each input by its name and type."""
    terms: dict[Expr, Term] = {}
    for part in postorder(root):
        name, operands = input_name(part), [terms[each] for each in part.operands]
        terms[part] = lowered(part, operands) if name is None else input_term(name, part.data_type)
    return terms[root]


def lowered(part: Expr, operands: Sequence[Term]) -> Term:
    """The term of one node, given its operands'. It is for the nodes that `has_meaning` takes."""
    kind, type = part.kind, part.data_type
    values = [_Value(term, operand.data_type) for term, operand in zip(operands, part.operands, strict=True)]
    if kind == "Literal":
        number = part.attributes["value"]
        assert isinstance(number, int | float)
        return from_bits(t.constant(encode(number, type), lane_bits(type)), type)
    if kind in ("Convert", "KernelArgument"):
        return _converted(values[0], type)
    if kind in COMPARISONS:
        common = compared_as(values[0].type, values[1].type)
        return operate(_KINDS[kind], [_converted(each, common) for each in values], held_type(common), BOOL)
    if kind in LOGICAL:
        return operate(_KINDS[kind], [_truth(each) for each in values], BOOL, BOOL)
    if kind == "Conditional":
        return t.select(_truth(values[0]), *(_converted(arm, type) for arm in values[1:]))
    if kind in ("Reinterpret", "Concatenate", "BitFieldExtract", "BitfieldCombine"):
        return from_bits(_moved_bits(part, [t.raw(term) for term in operands]), type)
    return (_on_floats if type.kind == "float" else _on_integers)(kind, type, *values)


def differ(left: Expr, right: Expr, terms: Sequence[Term]) -> Term:
    """Whether the terms of two expressions are different numbers. The zeros are, and two NaNs are not."""
    values = _Value(terms[0], left.data_type), _Value(terms[1], right.data_type)
    if left.data_type.kind != "float":
        bits = max(term.bits for term in terms) + (left.data_type != right.data_type)
        return t.invert(t.binary(Op.EQ, *(_resized(each, bits) for each in values)))
    common = compared_as(left.data_type, right.data_type)
    type = held_type(common)
    same = Signature("same_number", (type, type), BOOL)
    return t.invert(Term(Op.FLOAT, BOOL, tuple([_converted(each, common) for each in values]), same))


def _resized(value: _Value, bits: int) -> Term:
    return t.resize(value.term, bits, held_type(value.type).is_signed)


def _truth(value: _Value) -> Term:
    zero = from_bits(t.constant(0, value.term.bits), value.type)
    return operate(Kind.NE, [value.term, zero], held_type(value.type), BOOL)


def _converted(value: _Value, type: DataType) -> Term:
    source, target = held_type(value.type), held_type(type)
    if type.kind in ("boolean", "mask"):
        return _truth(value)
    if source.is_float == target.is_float:
        return cast(value.term, source, target)
    return t.call(Signature(f"{source}_to_{target}", (source,), target), held_as(target), (value.term,))


def _on_floats(kind: str, type: DataType, *values: _Value) -> Term:
    held, terms = held_type(type), [_converted(each, type) for each in values]
    if kind == "Negate":  # Arithmetic, where an instruction's minus would only flip the sign of a NaN.
        return Term(Op.FLOAT, held, tuple(terms), Signature("negate", (held,), held))
    return operate(_KINDS[kind], terms, held, held)


def _on_integers(kind: str, type: DataType, *values: _Value) -> Term:
    held, first = held_type(type), values[0]
    if kind == "AddShiftL":
        return _on_integers("ShiftL", type, _Value(_on_integers("Add", type, *values[:2]), type), values[2])
    if kind in ("ShiftLAdd", "MultiplyAdd"):
        inner = first.type if kind == "ShiftLAdd" else promote(first.type, values[1].type)
        addend = _Value(_on_integers(kind.removesuffix("Add"), inner, *values[:2]), inner)
        return _on_integers("Add", type, addend, values[2])
    if kind in SHIFTS:
        count = t.both(_resized(values[1], held.bits), t.constant(held.bits - 1, held.bits))
        right = Op.ASHR if held.is_signed and kind == "ArithmeticShiftR" else Op.LSHR
        return t.binary(Op.SHL if kind == "ShiftL" else right, first.term, count)
    terms = [_converted(each, type) for each in values]
    if kind == "MultiplyHigh":
        return t.high_product(terms[0], terms[1], held.is_signed)
    result = operate(_KINDS[kind], terms, held, held)
    if kind not in ("Divide", "Modulo"):
        return result
    # Division by 0 is as in SMT-LIB.
    zero, one, minus_one = (t.constant(number, held.bits) for number in (0, 1, -1))
    unbounded = t.select(operate(Kind.LT, [terms[0], zero], held, BOOL), one, minus_one)
    return t.select(t.equals(terms[1], 0), unbounded if kind == "Divide" else terms[0], result)


def _moved_bits(part: Expr, terms: Sequence[Term]) -> Term:
    if part.kind == "BitFieldExtract":
        field = t.extract(terms[0], *bit_positions(part, "offset", "width"))
        return t.resize(field, part.data_type.bits, held_type(part.operands[0].data_type).is_signed)
    if part.kind == "BitfieldCombine":
        source, destination, width = bit_positions(part, "srcOffset", "dstOffset", "width")
        return t.insert(terms[1], destination, t.extract(terms[0], source, width)) if width else terms[1]
    return t.concat(terms)
