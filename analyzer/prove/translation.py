"""Expressions as Z3 terms. It mirrors analyzer/expr/evaluation.py, and the tests hold each to the other."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import z3

from analyzer.expr.datatypes import DataType, data_type, promote
from analyzer.expr.evaluation import (
    BITWISE,
    COMPARISONS,
    LOGICAL,
    RING,
    SHIFTS,
    bit_positions,
    compared_as,
    evaluate_bits,
    has_meaning,
)
from analyzer.expr.nodes import Expr
from analyzer.expr.numbers import encode, integer_range, lane_bits
from analyzer.expr.printer import input_name
from analyzer.prove.solver import Formula

_UNSIGNED = {"LessThan": z3.ULT, "LessThanEqual": z3.ULE, "GreaterThan": z3.UGT, "GreaterThanEqual": z3.UGE}
_FLOAT = {
    "Add": z3.fpAdd,
    "Subtract": z3.fpSub,
    "Multiply": z3.fpMul,
    "Divide": z3.fpDiv,
    "MultiplyAdd": z3.fpFMA,
}


class _Value(NamedTuple):
    """Z3's floats have a single NaN, so a float keeps its `bits` beside its `number`."""

    type: DataType
    bits: Formula
    number: Formula = None


class Translation:
    """`add` each part after its operands."""

    def __init__(self) -> None:
        self.inputs: dict[str, Formula] = {}
        self._values: dict[Expr, _Value] = {}
        self._unknowns: dict[tuple[object, ...], tuple[Formula, list[Formula]]] = {}

    def add(self, part: Expr) -> None:
        type, operands = part.data_type, [self._values[operand] for operand in part.operands]
        if (name := input_name(part)) is not None:
            if name not in self.inputs:
                self.inputs[name] = z3.BitVec(f"input {len(self.inputs)}", lane_bits(type))
            self._values[part] = _from_bits(type, self.inputs[name])
        elif has_meaning(part):
            self._values[part] = _apply(part, operands)
        else:
            self._values[part] = _from_bits(type, self._unknown(part, operands))

    def bits(self, part: Expr) -> Formula:
        return self._values[part].bits

    def differ(self, left: Expr, right: Expr) -> Formula:
        sides = self._values[left], self._values[right]
        if left.data_type.kind == "float":
            common = compared_as(left.data_type, right.data_type)
            return z3.Not(_convert(sides[0], common).number == _convert(sides[1], common).number)
        if left.data_type == right.data_type:
            return sides[0].bits != sides[1].bits
        size = max(side.bits.size() for side in sides) + 1
        return _resized(sides[0], size) != _resized(sides[1], size)

    def _unknown(self, part: Expr, operands: Sequence[_Value]) -> Formula:
        """Any value, but the same one for the same operands.

        An uninterpreted function would claim too much: some nodes also read other lanes.
        """
        terms = [z3.simplify(operand.bits, bv_sort_ac=True) for operand in operands]
        key = (
            part.kind,
            part.data_type,
            *part.attributes.values(),
            *((operand.type, term.get_id()) for operand, term in zip(operands, terms, strict=True)),
        )
        if key not in self._unknowns:
            # The terms are kept because Z3 reuses the ids of those that are freed.
            self._unknowns[key] = (
                z3.BitVec(f"unknown {len(self._unknowns)}", lane_bits(part.data_type)),
                terms,
            )
        return self._unknowns[key][0]


def _sort(type: DataType) -> Formula:
    return z3.FPSort(type.exponent_bits, type.bits - type.exponent_bits)


def _from_bits(type: DataType, bits: Formula) -> _Value:
    return _Value(type, bits, z3.fpBVToFP(bits, _sort(type)) if type.kind == "float" else None)


def _from_float(type: DataType, number: Formula) -> _Value:
    nan = z3.BitVecVal(encode(float("nan"), type), type.bits)
    return _Value(type, z3.If(z3.fpIsNaN(number), nan, z3.fpToIEEEBV(number)), number)


def _from_truth(type: DataType, truth: Formula) -> _Value:
    return _Value(type, z3.If(truth, z3.BitVecVal(1, 1), z3.BitVecVal(0, 1)))


def _truth(value: _Value) -> Formula:
    return z3.Not(z3.fpIsZero(value.number)) if value.type.kind == "float" else value.bits != 0


def _is_signed(type: DataType) -> bool:
    return type.signed and type.kind == "integer"


def _resized(value: _Value, size: int) -> Formula:
    extra = size - value.bits.size()
    if extra < 0:
        return z3.Extract(size - 1, 0, value.bits)
    return (z3.SignExt if _is_signed(value.type) else z3.ZeroExt)(extra, value.bits) if extra else value.bits


def _convert(value: _Value, type: DataType) -> _Value:
    if value.type == type:
        return value
    if type.kind == "boolean":
        return _from_truth(type, _truth(value))
    if value.type.kind == "float":
        if type.kind == "float":
            return _from_float(type, z3.fpFPToFP(z3.RNE(), value.number, _sort(type)))
        return _Value(type, _saturated(value, type))
    if type.kind == "float":
        return _from_float(
            type, z3.fpSignedToFP(z3.RNE(), _resized(value, value.bits.size() + 1), _sort(type))
        )
    return _Value(type, _resized(value, type.bits))


def _saturated(value: _Value, type: DataType) -> Formula:
    limits, double = integer_range(type), data_type("Double")
    number = _convert(value, double).number
    # Both bounds are powers of two or zero, so a Double holds them exactly.
    low, high = (
        _from_bits(double, z3.BitVecVal(encode(end, double), 64)) for end in (limits.start, limits.stop)
    )
    cut = (z3.fpToSBV if _is_signed(type) else z3.fpToUBV)(z3.RTZ(), number, z3.BitVecSort(type.bits))
    bounded = z3.If(number <= low.number, limits[0], z3.If(number >= high.number, limits[-1], cut))
    return z3.If(z3.fpIsNaN(number), 0, bounded)


def _apply(part: Expr, operands: Sequence[_Value]) -> _Value:
    kind, type = part.kind, part.data_type
    if kind == "Literal":
        return _from_bits(type, z3.BitVecVal(evaluate_bits(part, {}), type.bits))
    if kind in ("Convert", "KernelArgument"):
        return _convert(operands[0], type)
    if kind in COMPARISONS:
        return _from_truth(type, _comparison(kind, *operands))
    if kind in LOGICAL:
        connective = {"LogicalAnd": z3.And, "LogicalOr": z3.Or, "LogicalNot": z3.Not}[kind]
        return _from_truth(type, connective(*map(_truth, operands)))
    if kind == "Conditional":
        condition, arms = _truth(operands[0]), [_convert(arm, type) for arm in operands[1:]]
        number = z3.If(condition, arms[0].number, arms[1].number) if type.kind == "float" else None
        return _Value(type, z3.If(condition, arms[0].bits, arms[1].bits), number)
    if kind in ("Reinterpret", "Concatenate", "BitFieldExtract", "BitfieldCombine"):
        return _from_bits(type, _move_bits(part, operands))
    if type.kind == "float":
        return _from_float(
            type, _float_operation(kind, [_convert(operand, type).number for operand in operands])
        )
    return _Value(type, _integer_operation(kind, type, *operands))


def _comparison(kind: str, left: _Value, right: _Value) -> Formula:
    common = compared_as(left.type, right.type)
    left, right = _convert(left, common), _convert(right, common)
    if common.kind == "float":
        compare = {"Equal": z3.fpEQ, "NotEqual": z3.fpNEQ}.get(kind, COMPARISONS[kind])
        return compare(left.number, right.number)
    compare = COMPARISONS[kind] if _is_signed(common) else _UNSIGNED.get(kind, COMPARISONS[kind])
    return compare(left.bits, right.bits)


def _float_operation(kind: str, numbers: list[Formula]) -> Formula:
    if kind == "Negate":
        return z3.fpNeg(numbers[0])
    if kind in ("Add", "Multiply", "MultiplyAdd"):
        # These commute by IEEE 754's definition, which Z3 would take minutes to rediscover from the bits.
        numbers[:2] = sorted(numbers[:2], key=lambda number: number.get_id())
    return _FLOAT[kind](z3.RNE(), *numbers)


def _integer_operation(kind: str, type: DataType, *operands: _Value) -> Formula:
    if kind == "AddShiftL":
        total = _Value(type, _integer_operation("Add", type, *operands[:2]))
        return _integer_operation("ShiftL", type, total, operands[2])
    if kind in ("ShiftLAdd", "MultiplyAdd"):
        inner = operands[0].type if kind == "ShiftLAdd" else promote(operands[0].type, operands[1].type)
        first = _Value(inner, _integer_operation(kind.removesuffix("Add"), inner, *operands[:2]))
        return _integer_operation("Add", type, first, operands[2])
    signed = _is_signed(type)
    if kind in SHIFTS:
        value, count = operands[0].bits, _resized(operands[1], type.bits) & type.bits - 1
        if kind == "ShiftL":
            return value << count
        return value >> count if signed and kind == "ArithmeticShiftR" else z3.LShR(value, count)
    values = [_convert(operand, type) for operand in operands]
    bits = [value.bits for value in values]
    if kind == "MultiplyHigh":
        product = _resized(values[0], 2 * type.bits) * _resized(values[1], 2 * type.bits)
        return z3.Extract(2 * type.bits - 1, type.bits, product)
    if kind == "Divide":
        return bits[0] / bits[1] if signed else z3.UDiv(*bits)
    if kind == "Modulo":
        return (z3.SRem if signed else z3.URem)(*bits)
    return (RING.get(kind) or BITWISE[kind])(*bits)


def _move_bits(part: Expr, operands: Sequence[_Value]) -> Formula:
    size = part.data_type.bits
    if part.kind == "BitFieldExtract":
        offset, width = bit_positions(part, "offset", "width")
        return _resized(
            _Value(operands[0].type, z3.Extract(offset + width - 1, offset, operands[0].bits)), size
        )
    if part.kind == "BitfieldCombine":
        source, destination, width = bit_positions(part, "srcOffset", "dstOffset", "width")
        ones = (1 << width) - 1
        field = _resized(_Value(operands[0].type, z3.LShR(operands[0].bits, source)), size) & ones
        return operands[1].bits & ~(ones << destination) | field << destination
    parts = [operand.bits for operand in reversed(operands)]
    return z3.Concat(*parts) if len(parts) > 1 else parts[0]
