"""Writes terms as lines of NumPy.

The lines hold only names made here and integers. Constants, register names and helpers are reached through
the namespace, so nothing from a user's file is ever read as Python.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

from analyzer.machine.helpers import FloatMode, dtype_of, implementation
from analyzer.machine.runtime import arrays
from analyzer.terms import term as t
from analyzer.terms.operators import FlattenError
from analyzer.terms.term import Op, Signature, Term
from analyzer.trees.nodes import Kind, Type

_SYMBOLS = {
    Op.ADD: "+",
    Op.SUB: "-",
    Op.MUL: "*",
    Op.UDIV: "//",
    Op.UREM: "%",
    Op.AND: "&",
    Op.OR: "|",
    Op.XOR: "^",
    Op.SHL: "<<",
    Op.LSHR: ">>",
    Op.ASHR: ">>",
    Op.EQ: "==",
    Op.ULT: "<",
    Op.SLT: "<",
}
_OPPOSITES = {Op.EQ: "!=", Op.ULT: ">=", Op.SLT: ">="}
_CARRIES_UP = frozenset({Op.ADD, Op.SUB, Op.MUL, Op.SHL, Op.NOT, Op.SDIV, Op.SREM, Op.ASHR})
_TEMPORARY = re.compile(r"\b(t\d+)\b")

RUNTIME: dict[str, Any] = {
    "__builtins__": {},
    "u1": np.bool_,
    "fmod": np.fmod,
    **{f"u{8 * size}": type for size, type in arrays.UNSIGNED.items()},
    **{f"i{8 * size}": type for size, type in arrays.SIGNED.items()},
    **{
        function.__name__: function
        for function in (
            *(arrays.select, arrays.both, arrays.either, arrays.divide_signed, arrays.as_value),
            *(arrays.lane_bits, arrays.ballot, arrays.from_lane, arrays.stack_words),
        )
    },
}


@lru_cache(maxsize=8192)
def _compiled(text: str) -> CodeType:
    return compile(text, "<instruction>", "exec")


def container(bits: int) -> int:
    """The width of the NumPy type that holds an integer. The bits above its own are always 0."""
    return 1 if bits == 1 else max(8, 1 << (bits - 1).bit_length())


class Source:
    """The body of one function. `special` writes the terms that need a cohort or memory."""

    def __init__(
        self, namespace: dict[str, Any], mode: FloatMode, wave: int, special: Callable[[Term], str | None]
    ) -> None:
        self.namespace, self.mode, self.wave, self.special = namespace, mode, wave, special
        self.names: dict[Term, str] = {}
        self.lines: list[str] = []

    def refer(self, value: object) -> str:
        name = f"g{len(self.namespace)}"
        self.namespace[name] = value
        return name

    def assign(self, text: str) -> str:
        name = f"t{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def name(self, term: Term) -> str:
        if term not in self.names:
            text = self.special(term) or self._expression(term)
            self.names[term] = text if text.isidentifier() else self.assign(text)
        return self.names[term]

    def listed(self, terms: Iterable[Term]) -> str:
        return "".join(f"{self.name(term)}, " for term in terms)

    def finished(self) -> list[str]:
        """The lines, with each temporary's name used again once it is dead, which frees its array."""
        split = list(map(_TEMPORARY.split, self.lines))  # Every second part is a name.
        last = {name: number for number, parts in enumerate(split) for name in parts[1::2]}
        renamed: dict[str, str] = {}
        free: list[str] = []
        for number, parts in enumerate(split):
            names = dict.fromkeys(parts[1::2])
            free += [renamed[name] for name in names if name in renamed and last[name] == number]
            for name in names:
                if name not in renamed:
                    renamed[name] = free.pop() if free else f"x{number}"
            parts[1::2] = map(renamed.__getitem__, parts[1::2])
        return list(map("".join, split))

    def define(self, text: str) -> Callable[..., Any]:
        exec(_compiled(text), self.namespace)
        function: Callable[..., Any] = self.namespace["made"]
        return function

    def _number(self, value: int, width: int) -> str:
        return self.refer(RUNTIME[f"u{width}"](value))

    def _expression(self, term: Term) -> str:
        op, args, width = term.op, term.args, container(term.bits)
        if op in (Op.FLOAT, Op.CALL):
            return self._call(term)
        if term.bits > 64:
            words = [
                t.resize(t.extract(term, low, min(32, term.bits - low)), 32)
                for low in range(0, term.bits, 32)
            ]
            if any(term in part.args for word in words for part in (word, *word.args)):
                raise FlattenError(f"the interpreter has no {op} of {term.bits} bits")
            return f"stack_words(w.shape, {self.listed(words)})"
        if op in t.BINARY:
            return self._binary(term)
        match op:
            case Op.CONSTANT if term.type.base == "S":
                return self.refer(term.value)
            case Op.CONSTANT:
                return self.refer(RUNTIME[f"u{width}"](term.value).view(dtype_of(term.type)))
            case Op.LANE:
                return self.refer(arrays.LANE_NUMBERS[self.wave])
            case Op.NOT if args[0].op in _OPPOSITES and args[0] not in self.names:
                return self._binary(args[0], _OPPOSITES[args[0].op])
            case Op.NOT:
                return self._trimmed(f"~{self.name(args[0])}", term.bits)
            case Op.EXTRACT:
                return self._extract(args[0], term.value, term.bits)
            case Op.CONCAT:
                return self._concat(args, width)
            case Op.SEXT:
                return self._trimmed(f"{self._signed(args[0])}.astype(u{width})", term.bits)
            case Op.BITCAST:
                return f"{self.name(args[0])}.view({self.refer(dtype_of(term.type))})"
            case Op.SELECT:
                return f"select({self.listed(args)})"
            case Op.FROM_LANE:
                return f"from_lane({self.name(args[0])}, {self.name(args[1])})"
            case Op.LANE_BIT | Op.BALLOT:
                return f"{'ballot' if op is Op.BALLOT else 'lane_bits'}({self.name(args[0])}, {self.wave})"
        raise FlattenError(f"the interpreter has no {op} of {term.value}")

    def _trimmed(self, text: str, bits: int) -> str:
        return (
            text if bits == container(bits) else f"({text}) & {self._number(t.ones(bits), container(bits))}"
        )

    def _signed(self, term: Term) -> str:
        name, width = self.name(term), container(term.bits)
        if term.bits == 1:
            return f"(-{name}.view(i8))"
        if term.bits == width:
            return f"{name}.view(i{width})"
        return f"(({name} << {width - term.bits}).view(i{width}) >> {width - term.bits})"

    def _binary(self, term: Term, symbol: str = "") -> str:
        op, (left, right) = term.op, term.args
        if left.bits == 1 and op in (Op.AND, Op.OR):
            return f"{'both' if op is Op.AND else 'either'}({self.listed(term.args)})"
        if left.bits == 1 and op not in (Op.XOR, *t.TESTS):
            return self.name(
                t.extract(t.binary(op, *[t.resize(side, 8, op in t.SIGNED) for side in term.args]), 0, 1)
            )
        if op is Op.ASHR:
            limit = t.constant(left.bits - 1, left.bits)
            right = t.select(t.binary(Op.ULT, right, limit), right, limit)
        first, second = [self._signed(side) if op in t.SIGNED else self.name(side) for side in (left, right)]
        if op in (Op.SDIV, Op.SREM):
            text = f"{'divide_signed' if op is Op.SDIV else 'fmod'}({first}, {second})"
        else:
            text = f"{first} {symbol or _SYMBOLS[op]} {second}"
        if op in t.SIGNED and op is not Op.SLT:
            text = f"({text}).view(u{container(term.bits)})"
        return self._trimmed(text, term.bits) if op in _CARRIES_UP else text

    def _extract(self, whole: Term, start: int, bits: int) -> str:
        text, width = self.name(whole), container(whole.bits)
        if whole.bits > 64:
            numbers = range(start // 32, (start + bits + 31) // 32)
            words = [Term(Op.EXTRACT, t.unsigned(32), (whole,), 32 * number) for number in numbers]
            if start % 32 == 0 and bits == 32:
                return f"as_value({text}[{start // 32}])"
            # Named apart, or they would be joined again.
            parts = [Term(Op.BITCAST, word.type, (word,)) for word in words]
            return self.name(t.extract(t.concat(parts), start % 32, bits))
        if bits == 1:
            return f"{text} & {self._number(1 << start, width)} != {self._number(0, width)}"
        if start:
            text = f"({text} >> {self._number(start, width)})"
        if container(bits) != width:
            text += f".astype(u{container(bits)})"
        return text if start + bits == whole.bits else self._trimmed(text, bits)

    def _concat(self, parts: tuple[Term, ...], width: int) -> str:
        pieces, fixed, low = [], 0, 0
        for part in parts:
            if part.op is Op.CONSTANT:
                fixed |= part.value << low
            elif part.op is Op.EXTRACT and part.bits > 1 and container(part.args[0].bits) == width:
                pieces.append(self._moved(part, low, width))
            else:
                text = self.name(part) + (f".astype(u{width})" if container(part.bits) != width else "")
                pieces.append(f"{text} << {self._number(low, width)}" if low else text)
            low += part.bits
        return " | ".join([*pieces, self._number(fixed, width)] if fixed else pieces)

    def _moved(self, part: Term, low: int, width: int) -> str:
        """A field of a word, put in its new place without leaving the word's type."""
        text, distance = self.name(part.args[0]), low - part.value
        if distance:
            text += f" {'<<' if distance > 0 else '>>'} {self._number(abs(distance), width)}"
        field = t.ones(part.bits) << low
        remaining = (t.ones(width) << distance if distance > 0 else t.ones(width) >> -distance) & t.ones(
            width
        )
        return text if remaining == field else f"{text} & {self._number(field, width)}"

    def function(self, term: Term) -> Callable[..., Any]:
        signature: Signature = term.value
        name = Kind[signature.name.upper()] if term.op is Op.FLOAT else signature.name
        function = implementation(name, signature.arguments, signature.result, self.mode)
        if function is None:
            types = ", ".join(map(str, signature.arguments))
            raise FlattenError(f"the interpreter has no {signature.name}({types})")
        return function

    def _call(self, term: Term) -> str:
        function, result = self.function(term), term.value.result
        arguments = [self._argument(*pair) for pair in zip(term.args, term.value.arguments, strict=True)]
        text = f"{self.refer(function)}({', '.join(arguments)})"
        if term.bits > 64:
            return text
        text = text if isinstance(function, np.ufunc) else f"as_value({text})"
        if result.is_signed:
            text = self._trimmed(f"{text}.astype(u{container(term.bits)})", term.bits)
        return text

    def _argument(self, term: Term, type: Type) -> str:
        return self._signed(term) if type.is_signed and term.bits <= 64 else self.name(term)
