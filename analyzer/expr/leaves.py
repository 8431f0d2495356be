"""The leaves that stand for values not known when an expression is built."""

from __future__ import annotations

import itertools
import re

from analyzer.errors import InputError
from analyzer.expr.datatypes import DataType, RegisterType, ResultType, data_type
from analyzer.expr.nodes import Expr
from analyzer.expr.printer import UNALLOCATED

REGISTER = re.compile(r"([vsa])(?:([0-9]{1,4})|\[([0-9]{1,4})(?::([0-9]{1,4}))?\])")

_FILES = {"v": RegisterType.VECTOR, "s": RegisterType.SCALAR, "a": RegisterType.ACCUMULATOR}
_serials = itertools.count(1)


def register(
    spelling: str,
    type: DataType | str = "UInt32",
    *,
    name: str = "",
    wave: int = 64,
    count: int | None = None,
) -> Expr:
    """`v0`, `s[2:3]` or `a[0:15]`. A bare `v`, `s` or `a` is a new, unallocated value in that file."""
    chosen = data_type(type)
    if wave not in (32, 64):
        raise InputError(f"a wave has 32 or 64 lanes, not {wave}")
    if spelling in _FILES:
        size, identity = 1, f"{UNALLOCATED}#{next(_serials)}"
    elif match := REGISTER.fullmatch(spelling):
        first = int(match[2] or match[3])
        last = int(match[4] or first)
        if last < first:
            raise InputError(f"the range {spelling} runs backwards")
        size = last - first + 1
        identity = f"{match[1]}{first}" if size == 1 else f"{match[1]}[{first}:{last}]"
    else:
        raise InputError(f"{spelling!r} is not a register such as v0, s[2:3] or a[0:15]")
    values = count or max(1, size // max(1, chosen.registers))
    result_type = ResultType(_FILES[spelling[0]], chosen, values)
    return Expr("Register", result_type, {"name": identity}, wave=wave, comment=name)


def kernel_argument(name: str, type: DataType | str = "UInt32", definition: Expr | None = None) -> Expr:
    """A named scalar, which is what a name in text stands for."""
    result_type = ResultType(RegisterType.SCALAR, data_type(type))
    return Expr("KernelArgument", result_type, {"name": name}, () if definition is None else (definition,))


def command_argument(name: str, type: DataType | str = "UInt32", offset: int = 0) -> Expr:
    result_type = ResultType(RegisterType.LITERAL, data_type(type))
    return Expr("CommandArgument", result_type, {"name": name, "offset": offset})


def data_flow_tag(
    tag: int, type: DataType | str = "UInt32", register_type: RegisterType = RegisterType.VECTOR
) -> Expr:
    result_type = ResultType(register_type, data_type(type))
    return Expr("DataFlowTag", result_type, {"number": tag, "regType": register_type.value})


def positional_argument(
    slot: int, type: DataType | str = "UInt32", register_type: RegisterType = RegisterType.VECTOR
) -> Expr:
    result_type = ResultType(register_type, data_type(type))
    return Expr("PositionalArgument", result_type, {"number": slot, "regType": register_type.value})


def wave_tile(type: DataType | str = "Float", count: int = 1) -> Expr:
    """A new tile in vector registers, the same as no other."""
    result_type = ResultType(RegisterType.VECTOR, data_type(type), count)
    return Expr("WaveTile", result_type, {"name": f"WaveTile#{next(_serials)}"})
