"""The result type of a node, from those of its operands, as rocRoller's `resultType` gives it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import NamedTuple

from analyzer.errors import InputError
from analyzer.expr.datatypes import DataType, RegisterType, ResultType, data_type, mismatch, promote
from analyzer.expr.operators import Operator

_PLACES = list(RegisterType)
_PER_LANE = (RegisterType.VECTOR, RegisterType.ACCUMULATOR)


class _Use(NamedTuple):
    operands: Sequence[ResultType]
    target: DataType | None
    wave: int


def infer(
    operator: Operator, operands: Sequence[ResultType], target: DataType | None, wave: int
) -> ResultType:
    return _SCHEMES[operator.typing](_Use(operands, target or operator.fixed_type, wave))


def _place(operands: Iterable[ResultType]) -> RegisterType:
    return max((operand.register_type for operand in operands), key=_PLACES.index)


def _common_type(operands: Iterable[ResultType]) -> DataType:
    return reduce(promote, (operand.data_type for operand in operands))


def _count(operands: Iterable[ResultType]) -> int:
    """A single value is broadcast to match a longer one."""
    counts = sorted({operand.value_count * operand.data_type.packing for operand in operands} - {0, 1})
    if len(counts) > 1:
        raise InputError(f"one operand has {counts[0]} values and another has {counts[1]}")
    return counts[0] if counts else 1


def _promoted(use: _Use) -> ResultType:
    return ResultType(_place(use.operands), _common_type(use.operands), _count(use.operands))


def _same_pointers(use: _Use) -> bool:
    left, right = (operand.data_type for operand in use.operands)
    return left.kind == "pointer" and left == right


def _difference(use: _Use) -> ResultType:
    if _same_pointers(use):
        return ResultType(_place(use.operands), data_type("Int64"), _count(use.operands))
    return _promoted(use)


def _shift(use: _Use) -> ResultType:
    value, count = (operand.data_type for operand in use.operands)
    if count.kind == "float":
        raise mismatch(value, count, "a shift count is an integer")
    return ResultType(_place(use.operands), value, _count(use.operands))


def _destination(use: _Use) -> ResultType:
    return ResultType(_place(use.operands), use.operands[1].data_type, _count(use.operands))


def _add_shift(use: _Use) -> ResultType:
    addends = use.operands[:2]
    return ResultType(_place(addends), _common_type(addends), _count(use.operands))


def _shift_add(use: _Use) -> ResultType:
    addends = use.operands[::2]
    return ResultType(_place(addends), _common_type(addends), _count(use.operands))


def _matrix(use: _Use) -> ResultType:
    matrices = use.operands[:3]
    return ResultType(_place(matrices), _common_type(matrices), matrices[2].value_count)


def _first(use: _Use) -> ResultType:
    return use.operands[0]._replace(data_type=use.target) if use.target else use.operands[0]


def _reinterpret(use: _Use) -> ResultType:
    source, result = use.operands[0].data_type, _first(use)
    if source.bits not in (0, result.data_type.bits):
        raise mismatch(source, result.data_type, "Reinterpret keeps the number of bits")
    return result


def _scalar(use: _Use) -> ResultType:
    return use.operands[0]._replace(register_type=RegisterType.SCALAR)


def _check_alike(left: ResultType, right: ResultType, advice: str) -> None:
    """Only a literal is promoted; two registers must already have one type."""
    adapts = any(
        side.register_type == RegisterType.LITERAL or side.data_type.kind == "none" for side in (left, right)
    )
    if left.data_type != right.data_type and not adapts:
        raise mismatch(left.data_type, right.data_type, advice)


def _comparison(use: _Use) -> ResultType:
    _check_alike(use.operands[0], use.operands[1], "a comparison needs one type; use Convert")
    place, count = _place(use.operands), _count(use.operands)
    if not _same_pointers(use) and _common_type(use.operands).kind == "none":
        return ResultType(place, data_type("None"), count)
    if place in _PER_LANE:
        return ResultType(RegisterType.SCALAR, data_type(f"Bool{use.wave}"), count)
    return ResultType(place, data_type("Bool"), count)


def _logical(use: _Use) -> ResultType:
    """rocRoller takes only truth values; an integer here stands for "not zero", as in C."""
    truths = [_as_truth(operand, use.wave) for operand in use.operands]
    masks = [truth.data_type for truth in truths if truth.data_type.kind == "mask"]
    if masks and masks[0] != masks[-1]:
        raise mismatch(masks[0], masks[-1], "the lane masks are of different wave sizes")
    return ResultType(_place(truths), _common_type(truths), _count(truths))


def _as_truth(operand: ResultType, wave: int) -> ResultType:
    if operand.data_type.kind in ("boolean", "mask", "none"):
        return operand
    if operand.data_type.kind != "integer":
        raise mismatch(operand.data_type, data_type("Bool"), "compare it with zero")
    if operand.register_type in _PER_LANE:
        return ResultType(RegisterType.SCALAR, data_type(f"Bool{wave}"), operand.value_count)
    return operand._replace(data_type=data_type("Bool"))


def _conditional(use: _Use) -> ResultType:
    condition, if_true, if_false = use.operands
    _check_alike(if_true, if_false, "both arms need one type; use Convert")
    arms = if_true.data_type
    if arms != if_false.data_type:
        arms = promote(arms, if_false.data_type)
    diverges = condition.data_type.kind == "mask" or any(
        operand.register_type == RegisterType.VECTOR for operand in use.operands
    )
    return ResultType(RegisterType.VECTOR if diverges else RegisterType.SCALAR, arms, _count(use.operands))


def _concatenate(use: _Use) -> ResultType:
    assert use.target is not None
    parts = [operand.data_type for operand in use.operands]
    filled = sum(part.registers for part in parts)
    if filled != use.target.registers and all(part.kind != "none" for part in parts):
        raise InputError(
            f"{use.target.name} takes {use.target.registers} registers, "
            f"but {' and '.join(part.name for part in parts[:8])} fill {filled}"
        )
    return ResultType(_place(use.operands), use.target, _count(use.operands))


_SCHEMES: dict[str, Callable[[_Use], ResultType]] = {
    "promote": _promoted,
    "difference": _difference,
    "shift": _shift,
    "destination": _destination,
    "add_shift": _add_shift,
    "shift_add": _shift_add,
    "matrix": _matrix,
    "first": _first,
    "reinterpret": _reinterpret,
    "scalar": _scalar,
    "comparison": _comparison,
    "logical": _logical,
    "conditional": _conditional,
    "concatenate": _concatenate,
}
