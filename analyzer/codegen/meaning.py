"""What a program means, worked out in NumPy.

It is the oracle for generated code, so on purpose it uses neither terms nor any code of the interpreter.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from analyzer.codegen.program import Assignment, Conditional, Program, Statement
from analyzer.trees.nodes import Kind, Node, Type
from analyzer.trees.types import constant, type_of

# Every value is held as the number that it stands for, so no operator needs to know about signs.
Numbers = NDArray[np.int64]
Mask = NDArray[np.bool_]

_OPERATORS: dict[Kind, Callable[..., Any]] = {
    Kind.ADD: operator.add,
    Kind.SUB: operator.sub,
    Kind.MUL: operator.mul,
    Kind.DIV: lambda a, b: np.sign(a) * np.sign(b) * (abs(a) // np.maximum(abs(b), 1)),
    Kind.MOD: lambda a, b: np.fmod(a, np.where(b == 0, 1, b)),
    Kind.POW: lambda a, b: np.power(a, b & 0xFFFFFFFF),
    Kind.AND: operator.and_,
    Kind.OR: operator.or_,
    Kind.XOR: operator.xor,
    Kind.LAND: operator.and_,
    Kind.LOR: operator.or_,
    Kind.SHL: lambda a, b: a << _count(b),
    Kind.SHR: lambda a, b: a >> _count(b),
    Kind.ARRAYDEREF: lambda a, b: (a & 0xFFFFFFFF) >> _count(b),
    Kind.ARRAYSLICESIZE: lambda a, b, _: (a & 0xFFFFFFFF) >> _count(b),
    Kind.EQ: operator.eq,
    Kind.NE: operator.ne,
    Kind.UNORD_NE: operator.ne,
    Kind.LT: operator.lt,
    Kind.LE: operator.le,
    Kind.GT: operator.gt,
    Kind.GE: operator.ge,
    Kind.BITNEG: operator.invert,
    Kind.BOOLNEG: lambda a: a == 0,
    Kind.UMINUS: operator.neg,
    Kind.ABS: abs,
    Kind.CAST: lambda a: a,
    Kind.TERNARY: lambda test, a, b: np.where(test != 0, a, b),
    Kind.SIGNEXT_FROM_BIT: lambda a, b: _signed(a, _count(b)),
}


class Arms(NamedTuple):
    """The lanes that run each arm of a conditional."""

    then: Mask
    otherwise: Mask


@dataclass
class Outcome:
    values: dict[str, Numbers]
    arms: dict[Conditional, Arms] = field(default_factory=dict)

    @property
    def out(self) -> NDArray[np.uint32]:
        return self.values["out"].astype(np.uint32)


def evaluate(program: Program, mode: str, lane: Numbers, inputs: Sequence[Numbers], active: Mask) -> Outcome:
    """Each array has a row for each wave, and a column for each of its lanes."""
    values = {name: np.zeros(active.shape, np.int64) for name in program.variables}
    outcome = Outcome({**values, "lane": lane, **{f"in{number}": each for number, each in enumerate(inputs)}})
    _run(program.statements, mode, active, outcome)
    return outcome


def _run(statements: Sequence[Statement], mode: str, active: Mask, outcome: Outcome) -> None:
    values = outcome.values
    for statement in statements:
        if isinstance(statement, Assignment):
            values[statement.name] = np.where(active, _value(statement.value, values), values[statement.name])
            continue
        holds = active & (_value(statement.test, values) != 0)
        if (statement.mode or mode) == "branch":
            holds = active & holds.any(axis=-1, keepdims=True)
        arms = outcome.arms[statement] = Arms(holds, active & ~holds)
        _run(statement.then, mode, arms.then, outcome)
        _run(statement.otherwise or (), mode, arms.otherwise, outcome)


def _value(node: Node, values: dict[str, Numbers]) -> Numbers:
    if node.kind is Kind.ID:
        return values[node.value]
    if node.kind is Kind.LIT:
        return np.array([constant(node)], np.int64)
    operands = [_value(child, values) for child in node.children]
    if node.kind is not Kind.BITCAT:
        return _wrapped(_OPERATORS[node.kind](*operands), type_of(node))
    joined = np.zeros(1, np.int64)
    for child, part in zip(node.children, operands, strict=True):
        joined = joined << type_of(child).bits | part & (1 << type_of(child).bits) - 1
    return joined


def _count(count: Numbers) -> Numbers:
    limited: Numbers = np.minimum(count & 0xFFFFFFFF, 32)
    return limited


def _signed(value: Numbers, bits: Any) -> Numbers:
    sign = (1 << bits) >> 1
    result: Numbers = ((value & (1 << bits) - 1) ^ sign) - sign
    return result


def _wrapped(value: NDArray[Any], type: Type) -> Numbers:
    numbers = value.astype(np.int64, copy=False)
    low_bits: Numbers = numbers & (1 << type.bits) - 1
    return _signed(numbers, type.bits) if type.is_signed else low_bits
