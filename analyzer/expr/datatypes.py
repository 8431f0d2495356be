"""The types of expressions, from `facts/expr/expr_types.tsv`, and how two of them combine."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum
from functools import cache
from typing import NamedTuple

from analyzer.errors import InputError, did_you_mean
from analyzer.knowledge.folders import Knowledge
from analyzer.terms.floats import ARITHMETIC


@dataclass(frozen=True, repr=False)
class DataType:
    name: str
    abbreviation: str
    kind: str
    bits: int
    signed: bool
    registers: int
    packing: int
    element: str
    exponent_bits: int
    pointee: str = "None"
    float_format: str = ""  # Its name in facts/isa/float_formats.tsv, if its kind is "float".

    @property
    def integral(self) -> bool:
        return data_type(self.element).kind in ("integer", "boolean", "mask")

    def __str__(self) -> str:
        return f"{self.name}: {self.pointee}" if self.kind == "pointer" else f"Value: {self.name}"

    def __repr__(self) -> str:
        return self.name


class RegisterType(Enum):
    """Where a value lives. An operation takes the latest of its operands' places in this order."""

    NONE = "Count"
    LITERAL = "Literal"
    SCALAR = "SGPR"
    VECTOR = "VGPR"
    ACCUMULATOR = "ACCVGPR"


class ResultType(NamedTuple):
    register_type: RegisterType
    data_type: DataType
    value_count: int = 1

    def __str__(self) -> str:
        return f"{{{self.register_type.value}, {self.data_type}, {self.value_count}}}"


def mismatch(first: DataType, second: DataType, advice: str) -> InputError:
    return InputError(f"type mismatch between {first.name} and {second.name}: {advice}")


@cache
def _spellings() -> dict[str, DataType]:
    """Abbreviations keep their case, so that `b` and `d` stay free as names; the rest is in lower case."""
    columns = "type abbreviation alias kind bits signed registers packing element"
    spellings = {}
    for row in Knowledge().table("expr_types", columns.split()):
        format = row["alias"] if row["kind"] == "float" else ""
        described = DataType(
            name=row["type"],
            abbreviation=row["abbreviation"],
            kind=row["kind"],
            bits=row.number("bits"),
            signed=row["signed"] == "yes",
            registers=row.number("registers"),
            packing=row.number("packing"),
            element=row["element"] if row.words("element") else row["type"],
            exponent_bits=ARITHMETIC[format].exponent_bits if format else 0,
            float_format=format,
        )
        for spelling in (described.abbreviation, described.name.lower(), *row.words("alias")):
            spellings[spelling] = described
    return spellings


def find_type(spelling: str) -> DataType | None:
    return _spellings().get(spelling) or _spellings().get(spelling.lower())


def data_type(spelling: DataType | str) -> DataType:
    """The type with a name (`UInt32`), abbreviation (`U32`) or alias (`u32`), or `PointerGlobal: Float`."""
    if isinstance(spelling, DataType):
        return spelling
    name, colon, pointee = str(spelling).partition(":")
    found = find_type(name)
    if found is None or (colon and found.kind != "pointer"):
        raise InputError(f"unknown type {spelling!r}{did_you_mean(name, _spellings())}")
    return replace(found, pointee=data_type(pointee.strip()).name) if colon else found


def promote(left: DataType, right: DataType) -> DataType:
    """The type in which an operation on both is done, by the rules of rocRoller's `VariableType::Promote`."""
    if left.kind == right.kind == "pointer":
        raise mismatch(left, right, "two pointers can only be subtracted or compared, if of one type")
    if left is right:
        return left
    if "none" in (left.kind, right.kind):
        return data_type("None")
    for one, other in ((left, right), (right, left)):
        if one.kind == "pointer":
            if not other.integral:
                raise mismatch(left, right, "a pointer takes an integer offset")
            return one
    for one, other in ((left, right), (right, left)):
        if other.name == "Raw32":
            return one
    if left.integral != right.integral or (left.kind == "complex") != (right.kind == "complex"):
        raise mismatch(left, right, "neither is promoted to the other; use Convert")
    if left.element == right.element:
        return min(left, right, key=lambda candidate: candidate.packing)
    if (left.bits, left.packing) != (right.bits, right.packing):
        return max(left, right, key=lambda candidate: (candidate.bits, -candidate.packing))
    return left if right.signed else right
