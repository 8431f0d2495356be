"""Breaks a typed expression into steps that each need about one instruction."""

from __future__ import annotations

import operator
import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from analyzer.sema.nodes import COMPARISONS, Kind, Node, Type
from analyzer.sema.types import constant, type_of

ONES = 0xFFFFFFFF

# Just under 2**32, so that the first guess of a reciprocal is never too high.
_RECIPROCAL_SCALE = 0x4F7FFFFE

_PLAIN = {Kind.ADD: "add", Kind.SUB: "sub", Kind.MUL: "mul", Kind.AND: "and", Kind.OR: "or", Kind.XOR: "xor"}
_TESTS = {Kind.EQ: "eq", Kind.NE: "ne", Kind.LT: "lt", Kind.LE: "le", Kind.GT: "gt", Kind.GE: "ge"}

_FOLDED: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "mul_high": lambda left, right: left * right >> 32,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": lambda value, count: value << count % 32,
    "shr": lambda value, count: value >> count % 32,
    "sar": lambda value, count: as_signed(value) >> count % 32,
}


@dataclass(frozen=True, eq=False)
class Step:
    """A `varying` value differs by lane. A truth is a mask if it varies, and otherwise 0 or 1."""

    name: str  # An operation, or for a leaf "constant" or "register".
    operands: tuple[Step, ...] = ()
    varying: bool = False
    is_mask: bool = False
    value: int | str = 0


Operand = Step | int


class Steps:
    """Equal steps are one object, so each is computed once."""

    def __init__(self, registers: Mapping[str, Step]) -> None:
        self._registers = registers
        self._made: dict[tuple[object, ...], Step] = {}

    def step(self, name: str, *operands: Operand, varying: bool = False) -> Step:
        parts = tuple(map(self.operand, operands))
        if not varying and all(part.name == "constant" for part in parts):
            return self.operand(_folded(name, *(int(part.value) for part in parts)))
        varying = varying or any(part.varying for part in parts)
        is_mask = varying and name.startswith(("cmp_", "mask_"))
        return self._made.setdefault((name, parts, varying), Step(name, parts, varying, is_mask))

    def operand(self, value: Operand) -> Step:
        if isinstance(value, Step):
            return value
        return self._made.setdefault((value & ONES,), Step("constant", value=value & ONES))

    def mask(self, truth: Step) -> Step:
        return truth if truth.is_mask else self.step("cmp_ne_u32", truth, 0, varying=True)

    def select(self, truth: Step, chosen: Operand, other: Operand) -> Step:
        if truth.name == "constant":
            return self.operand(chosen if truth.value else other)
        if any(self.operand(value).varying for value in (chosen, other)):
            truth = self.mask(truth)
        return self.step("select", truth, chosen, other)

    def truth(self, node: Node) -> Step:
        """Of a node whose type has one bit."""
        kind, children = node.kind, node.children
        if kind in COMPARISONS:
            type = type_of(children[0])
            test = _TESTS.get(kind, "lg" if type.is_float else "ne")
            test = "neq" if type.is_float and test == "ne" else test
            suffix = "f32" if type.is_float else "i32" if type.is_signed else "u32"
            return self.step(f"cmp_{test}_{suffix}", *map(self.number, children), varying=type.is_float)
        if kind in (Kind.LAND, Kind.LOR):
            name, parts = "and" if kind is Kind.LAND else "or", [self.truth(child) for child in children]
            if any(part.is_mask for part in parts):
                return self.step(f"mask_{name}", *map(self.mask, parts))
            return self.step(name, *parts)
        if kind is Kind.BOOLNEG:
            inner = self.truth(children[0])
            return self.step("mask_not", inner) if inner.is_mask else self.step("xor", inner, 1)
        if kind is Kind.ID and self._registers[node.value].is_mask:
            return self.step("mask_active", self._registers[node.value])
        return self.step("cmp_ne_u32", self.number(node), 0)

    def number(self, node: Node) -> Step:
        """A value narrower than its register is extended as its type says."""
        kind, type = node.kind, type_of(node)
        if kind is Kind.LIT:
            bits = (
                struct.unpack("<I", struct.pack("<f", float(node.value)))[0]
                if type.is_float
                else constant(node)
            )
            return self.operand(bits or 0)
        if kind is Kind.ID and not self._registers[node.value].is_mask:
            return self._registers[node.value]
        if kind in COMPARISONS or kind in (Kind.LAND, Kind.LOR, Kind.BOOLNEG, Kind.ID):
            truth = self.truth(node)
            return self.select(truth, 1, 0) if truth.is_mask else truth
        if kind is Kind.TERNARY:
            return self.select(self.truth(node.children[0]), *map(self.number, node.children[1:]))
        return self._narrowed(self._operator(node, *map(self.number, node.children)), type)

    def _narrowed(self, value: Step, type: Type) -> Step:
        if type.bits == 32:
            return value
        if type.is_signed:
            return self.step("sar", self.step("shl", value, 32 - type.bits), 32 - type.bits)
        return self.step("and", (1 << type.bits) - 1, value)

    def _operator(self, node: Node, first: Step, *rest: Step) -> Step:
        kind, is_signed = node.kind, type_of(node).is_signed
        match kind:
            case Kind.CAST:
                return first
            case Kind.BITNEG:
                return self.step("xor", ONES, first)
            case Kind.UMINUS:
                return self.step("sub", 0, first)
            case Kind.ABS:
                return self._with_sign(first, first) if is_signed else first
            case Kind.SHL:
                return self._shift("shl", first, rest[0])
            case Kind.SHR | Kind.ARRAYDEREF | Kind.ARRAYSLICESIZE:
                return self._shift("sar" if is_signed else "shr", first, rest[0])
            case Kind.SIGNEXT_FROM_BIT:
                top = self._shift("shl", self.operand(1), self.step("sub", rest[0], 1))
                low = self.step(
                    "and", first, self.step("sub", self._shift("shl", self.operand(1), rest[0]), 1)
                )
                return self.step("sub", self.step("xor", low, top), top)
            case Kind.BITCAT:
                return self._joined(node, (first, *rest))
            case Kind.POW:
                return self._power(first, rest[0])
            case Kind.DIV | Kind.MOD if is_signed:
                sizes = (self._with_sign(value, value) for value in (first, *rest))
                sign = self.step("xor", first, rest[0]) if kind is Kind.DIV else first
                return self._with_sign(self._divided(*sizes)[kind is Kind.MOD], sign)
            case Kind.DIV | Kind.MOD:
                return self._divided(first, rest[0])[kind is Kind.MOD]
        return self.step(_PLAIN[kind], first, rest[0])

    def _with_sign(self, value: Step, sign: Step) -> Step:
        """`value`, negated where `sign` is negative."""
        spread = self.step("sar", sign, 31)
        return self.step("sub", self.step("xor", value, spread), spread)

    def _shift(self, name: str, value: Step, count: Step) -> Step:
        """The hardware takes a count's low five bits, but in the dialect a long shift leaves nothing."""
        emptied = self.step("sar", value, 31) if name == "sar" else self.operand(0)
        if count.name == "constant":
            return (
                value
                if not count.value
                else self.step(name, value, count)
                if int(count.value) < 32
                else emptied
            )
        return self.select(self.step("cmp_lt_u32", count, 32), self.step(name, value, count), emptied)

    def _joined(self, node: Node, parts: tuple[Step, ...]) -> Step:
        joined = None
        for child, part in zip(node.children, parts, strict=True):
            bits = type_of(child).bits
            part = self._narrowed(part, Type("U", bits))
            joined = self.step("or", self.step("shl", joined, bits), part) if joined else part
        return joined or self.operand(0)

    def _power(self, base: Step, exponent: Step) -> Step:
        result = self.operand(1)
        is_known = exponent.name == "constant"
        for bit in range(int(exponent.value).bit_length() if is_known else 32):
            product = self.step("mul", result, base)
            if not is_known:
                is_set = self.step("cmp_ne_u32", self.step("and", 1 << bit, exponent), 0)
                result = self.select(is_set, product, result)
            elif int(exponent.value) >> bit & 1:
                result = product
            base = self.step("mul", base, base)
        return result

    def _divided(self, dividend: Step, divisor: Step) -> tuple[Step, Step]:
        """The unsigned quotient and remainder. Both are 0 for a divisor of 0."""
        if divisor.name == "constant":
            return self._divided_by_constant(dividend, int(divisor.value))
        is_varying = dividend.varying or divisor.varying
        results = (self._by_reciprocal if is_varying else self._by_subtraction)(dividend, divisor)
        is_valid = self.step("cmp_ne_u32", divisor, 0)
        return self.select(is_valid, results[0], 0), self.select(is_valid, results[1], 0)

    def _divided_by_constant(self, dividend: Step, divisor: int) -> tuple[Step, Step]:
        if not divisor:
            return self.operand(0), self.operand(0)
        bits = (divisor - 1).bit_length()
        if divisor == 1 << bits:
            return self._shift("shr", dividend, self.operand(bits)), self.step("and", divisor - 1, dividend)
        # Granlund and Montgomery's method. The multiplier has a 33rd bit, which the averaging stands for.
        high = self.step("mul_high", ((1 << bits) - divisor << 32) // divisor + 1, dividend)
        average = self.step("add", self.step("shr", self.step("sub", dividend, high), 1), high)
        quotient = self.step("shr", average, bits - 1)
        return quotient, self.step("sub", dividend, self.step("mul", divisor, quotient))

    def _by_reciprocal(self, dividend: Step, divisor: Step) -> tuple[Step, Step]:
        """One Newton step on a float reciprocal leaves the quotient at most 2 too low."""
        step = self.step
        inverse = step("reciprocal", step("to_float", divisor, varying=True))
        guess = step("from_float", step("mul_float", _RECIPROCAL_SCALE, inverse))
        guess = step("add", guess, step("mul_high", guess, step("mul", step("sub", 0, divisor), guess)))
        quotient = step("mul_high", dividend, guess)
        remainder = step("sub", dividend, step("mul", quotient, divisor))
        for _ in range(2):
            is_low = step("cmp_ge_u32", remainder, divisor)
            quotient = self.select(is_low, step("add", 1, quotient), quotient)
            remainder = self.select(is_low, step("sub", remainder, divisor), remainder)
        return quotient, remainder

    def _by_subtraction(self, dividend: Step, divisor: Step) -> tuple[Step, Step]:
        """The scalar unit has no reciprocal, and the vector unit gives nothing while EXEC is zero."""
        quotient, remainder = self.operand(0), dividend
        for bit in reversed(range(32)):
            fits = self.step("cmp_ge_u32", self.step("shr", remainder, bit), divisor)
            quotient = self.step("or", quotient, self.step("shl", fits, bit))
            remainder = self.step("sub", remainder, self.step("mul", fits, self.step("shl", divisor, bit)))
        return quotient, remainder


def as_signed(bits: int) -> int:
    return bits - (bits >> 31 << 32)


def _folded(name: str, left: int, right: int) -> int:
    if not name.startswith("cmp_"):
        return _FOLDED[name](left, right)
    _, test, type = name.split("_")
    pair = (as_signed(left), as_signed(right)) if type == "i32" else (left, right)
    return int(getattr(operator, test)(*pair))
