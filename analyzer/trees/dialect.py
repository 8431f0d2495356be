"""The spellings and precedences of AMD's pseudocode, shared by its parser and printer."""

from __future__ import annotations

import re

from analyzer.trees.nodes import F32, F64, I32, I64, U32, U64, Kind, Type

_LOOSEST_FIRST = (
    (Kind.LOR,),
    (Kind.LAND,),
    (Kind.OR,),
    (Kind.XOR,),
    (Kind.AND,),
    (Kind.EQ, Kind.NE, Kind.UNORD_NE),
    (Kind.LT, Kind.GT, Kind.LE, Kind.GE),
    (Kind.SHL, Kind.SHR),
    (Kind.ADD, Kind.SUB),
    (Kind.MUL, Kind.DIV, Kind.MOD),
    (Kind.POW,),
)
PRECEDENCE: dict[str, int] = {kind: level for level, kinds in enumerate(_LOOSEST_FIRST, 1) for kind in kinds}

PREFIX_OPERATORS = {"~": Kind.BITNEG, "!": Kind.BOOLNEG, "-": Kind.UMINUS, "+": Kind.UPLUS}

# Operators written like calls, with the numbers of arguments that they take.
_UNARY = "abs sign signext sqrt sin cos log2 floor trunc fract exponent mantissa"
FUNCTION_ARITIES: dict[Kind, tuple[int, ...]] = {
    **{Kind(f".{name}"): (1,) for name in _UNARY.split()},
    Kind.FPOW: (2,),
    Kind.LDEXP: (2,),
    Kind.FMA: (3,),
    Kind.SIGNEXT_FROM_BIT: (1, 2),
    Kind.SUM: (1, 2),
    Kind.WITHIN: (2, 3),
}
FUNCTIONS = {kind.removeprefix("."): kind for kind in FUNCTION_ARITIES}

INTEGER_SUFFIXES = {"": I32, "U": U32, "LL": I64, "ULL": U64}
FLOAT_SUFFIXES = {"": F64, "F": F32}

_TYPE_NAME = re.compile(r"(bf|fp|[buif])([1-9][0-9]{0,3})")


def named_type(name: str) -> Type | None:
    """The type that a suffix such as `u32` or `bf16` names."""
    match = _TYPE_NAME.fullmatch(name)
    return Type(match[1].upper(), int(match[2])) if match else None
