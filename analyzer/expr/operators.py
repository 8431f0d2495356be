"""The kinds of node, from `facts/expr/expr_operators.tsv`, and the attributes that they carry."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from analyzer.errors import InputError, did_you_mean
from analyzer.expr.datatypes import DataType, data_type
from analyzer.knowledge.folders import Knowledge

Attribute = int | float | str | DataType | None

BIT_POSITIONS = ("width", "offset", "srcOffset", "dstOffset")
FLAGS = ("srcIsZero", "dstIsZero")
TARGET_TYPES = ("destinationType", "outputDataType")
MAX_BIT_POSITION = 4096

PREFIX = {"-": "Negate", "~": "BitwiseNegate", "!": "LogicalNot"}
# From the loosest binding to the tightest, as in C.
INFIX_LEVELS = (
    {"||": "LogicalOr"},
    {"&&": "LogicalAnd"},
    {"|": "BitwiseOr"},
    {"^": "BitwiseXor"},
    {"&": "BitwiseAnd"},
    {"==": "Equal", "!=": "NotEqual"},
    {"<": "LessThan", "<=": "LessThanEqual", ">": "GreaterThan", ">=": "GreaterThanEqual"},
    {"<<": "ShiftL", ">>": "ArithmeticShiftR", ">>>": "LogicalShiftR"},
    {"+": "Add", "-": "Subtract"},
    {"*": "Multiply", "/": "Divide", "%": "Modulo"},
)
INFIX_SYMBOLS = {kind: symbol for level in INFIX_LEVELS for symbol, kind in level.items()}


@dataclass(frozen=True)
class Operator:
    name: str
    arity: int | None
    complexity: int
    typing: str
    fixed_type: DataType | None
    attributes: tuple[str, ...]

    @property
    def target_attribute(self) -> str | None:
        """The attribute that names the type of the result, if one does."""
        return next((name for name in self.attributes if name in TARGET_TYPES), None)

    def checked(self, given: Mapping[str, Attribute]) -> dict[str, Attribute]:
        """Every attribute of this operator, in the table's order and with defaults filled in."""
        for name in given:
            if name not in self.attributes:
                raise InputError(f"{self.name} has no attribute {name}{did_you_mean(name, self.attributes)}")
        return {name: self._checked_value(name, given.get(name)) for name in self.attributes}

    def _checked_value(self, name: str, value: Attribute) -> Attribute:
        if name in FLAGS:
            if value not in (None, True, False):
                raise InputError(f"{name} of {self.name} is true or false, not {value!r}")
            return None if value is None else bool(value)
        if name in BIT_POSITIONS:
            if not isinstance(value, int) or not 0 <= value <= MAX_BIT_POSITION:
                raise InputError(f"{self.name} needs {name}, a whole number from 0 to {MAX_BIT_POSITION}")
            return int(value)
        if value is None and name in TARGET_TYPES:
            raise InputError(f"{self.name} needs a type for its result ({name})")
        return value if isinstance(value, DataType) else data_type("Float" if value is None else str(value))


@cache
def operators() -> dict[str, Operator]:
    found = {}
    for row in Knowledge().table(
        "expr_operators", ["operator", "arity", "complexity", "typing", "attributes"]
    ):
        typing, _, fixed_type = row["typing"].partition(":")
        found[row["operator"]] = Operator(
            name=row["operator"],
            arity=None if row["arity"] == "any" else row.number("arity"),
            complexity=row.number("complexity"),
            typing=typing,
            fixed_type=data_type(fixed_type) if fixed_type else None,
            attributes=tuple(row.words("attributes")),
        )
    return found


def operator_named(name: str) -> Operator:
    known = operators()
    if name in known:
        return known[name]
    for candidate in known.values():
        if candidate.name.lower() == name.lower():
            return candidate
    raise InputError(f"unknown node {name!r}{did_you_mean(name, known)}")
