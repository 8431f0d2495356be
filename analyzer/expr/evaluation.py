"""The value of an expression in one lane, computed exactly on bits.

It uses no terms on purpose: it replays the prover's counterexamples, and the tests hold lowering.py to it.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from analyzer.errors import InputError
from analyzer.expr.datatypes import DataType, data_type, promote
from analyzer.expr.nodes import Expr, postorder
from analyzer.expr.numbers import Number, checked, decode, encode, integer_range
from analyzer.expr.printer import input_name

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Equal": operator.eq,
    "NotEqual": operator.ne,
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
}
BITWISE: dict[str, Callable[..., Any]] = {
    "BitwiseAnd": operator.and_,
    "BitwiseOr": operator.or_,
    "BitwiseXor": operator.xor,
    "BitwiseNegate": operator.invert,
}
RING: dict[str, Callable[..., Any]] = {
    "Add": operator.add,
    "Subtract": operator.sub,
    "Multiply": operator.mul,
    "Negate": operator.neg,
}
SHIFTS = ("ShiftL", "LogicalShiftR", "ArithmeticShiftR")
LOGICAL = ("LogicalAnd", "LogicalOr", "LogicalNot")

_WHOLE = {"integer", "pointer", "boolean"}
_NUMERIC = _WHOLE | {"float"}
_WHOLE_ONLY = (*SHIFTS, "Modulo", "MultiplyHigh", "AddShiftL", "ShiftLAdd")


class NoMeaning(InputError):
    """The expression holds a node whose value this package does not define."""


class _Value(NamedTuple):
    bits: int
    type: DataType

    @property
    def number(self) -> Number:
        return decode(self.bits, self.type)


def evaluate(expression: Expr, inputs: Mapping[str, int | float] | None = None) -> int | float:
    """The value of `expression`, given those of its leaves by name. A lane mask is this lane's bit."""
    given, bits = inputs or {}, {}
    for part in postorder(expression):
        if (name := input_name(part)) is not None and name in given:
            type = part.data_type
            if type.kind == "minifloat":
                raise NoMeaning(f"{name} of type {type.name} cannot be evaluated")
            bits[name] = encode(checked(given[name], type), type)
    return decode(evaluate_bits(expression, bits), expression.data_type)


def evaluate_bits(expression: Expr, inputs: Mapping[str, int]) -> int:
    values: dict[Expr, _Value] = {}
    for part in postorder(expression):
        if (name := input_name(part)) is not None:
            if name not in inputs:
                raise InputError(f"no value is given for {name}")
            bits = inputs[name]
        elif has_meaning(part):
            bits = _apply(part, [values[operand] for operand in part.operands])
        else:
            operands = ", ".join(operand.data_type.name for operand in part.operands)
            raise NoMeaning(f"{part.kind}({operands}) of type {part.data_type.name} cannot be evaluated")
        values[part] = _Value(bits, part.data_type)
    return values[expression].bits


def has_meaning(part: Expr) -> bool:
    """Whether the value of `part` in a lane is defined here from its operands' values in that lane."""
    kind, result = part.kind, part.data_type.kind
    types = [operand.data_type for operand in part.operands]
    kinds = {type.kind for type in types}
    if kind in ("Literal", "Convert", "KernelArgument"):
        return {result, *kinds} <= _NUMERIC
    if kind in COMPARISONS:
        return result != "none" and (kinds <= _WHOLE or kinds == {"float"})
    if kind in LOGICAL:
        return "none" not in {result, *kinds}
    if kind == "Conditional":
        arms = {result, types[1].kind, types[2].kind}
        return types[0].kind in _NUMERIC | {"mask"} and (arms <= _WHOLE or arms == {"float"})
    if kind in BITWISE:
        return kinds <= _WHOLE or (result == "mask" and len(set(types)) == 1)
    if kind in (*RING, "Divide", "MultiplyAdd", *_WHOLE_ONLY):
        if result == "float":
            return kinds == {"float"} and kind not in _WHOLE_ONLY
        return (
            kinds <= _WHOLE and result != "boolean" and not (types[0].kind == "boolean" and len(types) == 3)
        )
    return kinds.isdisjoint({"mask", "none"}) and result not in ("mask", "none") and _moves_whole_bits(part)


def _moves_whole_bits(part: Expr) -> bool:
    sizes = [operand.data_type.bits for operand in part.operands]
    if part.kind == "BitFieldExtract":
        offset, width = bit_positions(part, "offset", "width")
        return 0 < width <= min(sizes[0] - offset, part.data_type.bits)
    if part.kind == "BitfieldCombine":
        source, destination, width = bit_positions(part, "srcOffset", "dstOffset", "width")
        return width <= min(sizes[0] - source, sizes[1] - destination)
    if part.kind == "Concatenate":
        return sum(sizes) == part.data_type.bits and part.result_type.value_count == 1
    return part.kind == "Reinterpret"


def bit_positions(part: Expr, *names: str) -> list[int]:
    return [value for name in names if isinstance(value := part.attributes[name], int)]


def compared_as(left: DataType, right: DataType) -> DataType:
    """The type in which two values are compared. Floats are compared exactly, so as Doubles."""
    if left == right:
        return left
    return data_type("Double") if left.kind == "float" else promote(left, right)


def _apply(part: Expr, operands: Sequence[_Value]) -> int:
    kind, type = part.kind, part.data_type
    if kind == "Literal":
        value = part.attributes["value"]
        assert isinstance(value, int | float)
        return encode(value, type)
    if kind in ("Convert", "KernelArgument"):
        return _convert(operands[0], type).bits
    if kind in COMPARISONS:
        common = compared_as(operands[0].type, operands[1].type)
        return int(COMPARISONS[kind](*(_convert(operand, common).number for operand in operands)))
    if kind in LOGICAL:
        truths = [operand.bits != 0 for operand in operands]
        return int(
            all(truths) if kind == "LogicalAnd" else any(truths) if kind == "LogicalOr" else not truths[0]
        )
    if kind == "Conditional":
        return _convert(operands[1] if operands[0].number != 0 else operands[2], type).bits
    if kind in ("Reinterpret", "Concatenate", "BitFieldExtract", "BitfieldCombine"):
        return _move_bits(part, operands) % (1 << type.bits)
    if type.kind == "float":
        return encode(_float_operation(kind, [_convert(operand, type).number for operand in operands]), type)
    return _integer_operation(kind, type, *operands).bits


def _convert(value: _Value, type: DataType) -> _Value:
    if value.type == type:
        return value
    number = value.number
    if type.kind == "boolean":
        number = number != 0
    elif isinstance(number, float) and type.kind != "float":
        limits = integer_range(type)
        number = 0 if math.isnan(number) else int(max(limits[0], min(limits[-1], number)))
    return _Value(encode(number, type), type)


def _integer_operation(kind: str, type: DataType, *operands: _Value) -> _Value:
    if kind == "AddShiftL":
        return _integer_operation("ShiftL", type, _integer_operation("Add", type, *operands[:2]), operands[2])
    if kind == "ShiftLAdd":
        shifted = _integer_operation("ShiftL", operands[0].type, *operands[:2])
        return _integer_operation("Add", type, shifted, operands[2])
    if kind == "MultiplyAdd":
        product = _integer_operation("Multiply", promote(operands[0].type, operands[1].type), *operands[:2])
        return _integer_operation("Add", type, product, operands[2])
    if kind in SHIFTS:
        value = operands[0].bits if kind == "LogicalShiftR" else int(operands[0].number)
        count = int(operands[1].number) % type.bits
        return _Value(encode(value << count if kind == "ShiftL" else value >> count, type), type)
    numbers = [int(_convert(operand, type).number) for operand in operands]
    if kind == "MultiplyHigh":
        result = numbers[0] * numbers[1] >> type.bits
    elif kind in ("Divide", "Modulo"):
        dividend, divisor = numbers
        quotient = int(Fraction(dividend, divisor)) if divisor else 1 if dividend < 0 else -1
        result = quotient if kind == "Divide" else dividend - quotient * divisor
    else:
        result = (RING.get(kind) or BITWISE[kind])(*numbers)
    return _Value(encode(result, type), type)


def _float_operation(kind: str, numbers: Sequence[float]) -> float | Fraction:
    """Doubles are wide enough that one operation on a narrower format still rounds correctly."""
    if kind == "Divide":
        dividend, divisor = numbers
        return dividend / divisor if divisor else dividend * math.copysign(math.inf, divisor)
    if kind != "MultiplyAdd":
        return float(RING[kind](*numbers))
    left, right, addend = numbers
    if not (math.isfinite(left) and math.isfinite(right) and left and right):
        return left * right + addend
    return Fraction(left) * Fraction(right) + Fraction(addend) if math.isfinite(addend) else addend


def _move_bits(part: Expr, operands: Sequence[_Value]) -> int:
    if part.kind == "BitFieldExtract":
        offset, width = bit_positions(part, "offset", "width")
        field = (operands[0].bits >> offset) % (1 << width)
        negative = operands[0].type.kind == "integer" and operands[0].type.signed and field >> width - 1
        return field - (1 << width) if negative else field
    if part.kind == "BitfieldCombine":
        source, destination, width = bit_positions(part, "srcOffset", "dstOffset", "width")
        ones = (1 << width) - 1
        return operands[1].bits & ~(ones << destination) | (operands[0].bits >> source & ones) << destination
    bits = 0
    for operand in reversed(operands):
        bits = bits << operand.type.bits | operand.bits
    return bits
