"""Terms on integers, as `terms.term` defines them: no count or divisor is out of range."""

from __future__ import annotations

import operator
from functools import reduce

from analyzer.machine.native.ir import Uncovered, Value
from analyzer.terms import term as t
from analyzer.terms.term import Op, Signature, Term

_OPCODES = {Op.EQ: "icmp eq", Op.ULT: "icmp ult", Op.SLT: "icmp slt"}
_HELPERS = {"bitCount": "ctpop", "reverse_bits": "bitreverse"}


def operation(term: Term, given: list[Value]) -> Value:
    op, bits = term.op, term.bits
    if op in (Op.UDIV, Op.UREM, Op.SDIV, Op.SREM):
        width = max(32, 1 << (bits - 1).bit_length())
        return _divided(op, *[side.resize(width, op in t.SIGNED) for side in given]).resize(bits)
    if op in (Op.SHL, Op.LSHR, Op.ASHR):
        value, count = given
        if (known := term.args[1].known) is not None and known < bits:
            return value.binary(op, count)
        if op is Op.ASHR:
            return value.binary(op, count.minimum(bits - 1))
        return (count <= bits - 1).select(value.binary(op, count), 0)
    if op in t.BINARY:
        return given[0].binary(_OPCODES.get(op, op), given[1])
    match op:
        case Op.NOT:
            return ~given[0]
        case Op.EXTRACT:
            return (given[0] >> term.value if term.value else given[0]).resize(bits)
        case Op.CONCAT:
            parts, low = [], 0
            for argument, part in zip(term.args, given, strict=True):
                if argument.known != 0:
                    parts.append(part.resize(bits) << low if low else part.resize(bits))
                low += part.bits
            return reduce(operator.or_, parts)
        case Op.SEXT:
            return given[0].resize(bits, signed=True)
        case Op.BITCAST:
            return given[0]
        case Op.SELECT:
            return given[0].select(given[1], given[2])
    raise Uncovered("registers that are chosen by number" if op is Op.REGISTER else op)


def _divided(op: Op, left: Value, right: Value) -> Value:
    """The processor would trap on a divisor of 0, and on the least number over -1."""
    is_special = right.eq(0) | right.eq(-1) if op in t.SIGNED else right.eq(0)
    return is_special.select(
        left * right if op is Op.SDIV else 0, left.binary(op, is_special.select(1, right))
    )


def helper(signature: Signature, given: list[Value]) -> Value | None:
    types = signature.arguments
    if signature.name in _HELPERS:
        return given[0].intrinsic(_HELPERS[signature.name])
    if signature.name == "saturate" and all(type.is_signed or type.bits < 64 for type in types):
        value, low, high = (each.resize(64, type.is_signed) for each, type in zip(given, types, strict=True))
        return value.intrinsic("smax", low).intrinsic("smin", high)
    return None
