"""Assembler expressions, with GNU precedence and 64-bit arithmetic, and the symbols that they name."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import reduce

from analyzer.errors import InputError, LimitError
from analyzer.support.graphs import children_first

MAX_DEPTH = 200

NAME = r"[A-Za-z_.$][\w.$]*"

_TOKEN = re.compile(
    rf"""{NAME}(?:@\w+)* | \d+\.\d*(?:[eE][-+]?\d+)? | \d+[eE][-+]?\d+\b
        | 0[xX][\da-fA-F.]+[pP][-+]?\d+ | \d\w* | "(?:[^"\\]|\\.)*"(?:@\w+)* | '(?:[^'\\]|\\.)'
        | << | >> | <= | >= | <> | == | != | && | \|\| | \S""",
    re.VERBOSE | re.ASCII,
)
_SMALL_DECIMAL = re.compile(r"0|[1-9][0-9]{0,8}")
_FRACTION = re.compile(r"\.\d+(?:[eE][-+]?\d+)?")
_NAME_START = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.$")


@dataclass(frozen=True, eq=False, slots=True)
class Deferred:
    """An expression that needs addresses or later symbols: a `symbol`, or an operator or function."""

    operator: str
    arguments: tuple[int | Deferred, ...] = ()
    name: str = ""
    relocation: str = ""  # `rel32@lo` in `table@rel32@lo`.
    depth: int = 0


Number = int | float | Deferred


class UnknownFunction(InputError):
    """Newer compilers put functions of their own in directives that the analysis can do without."""


def _quotient(left: int, right: int) -> int:
    if right == 0:
        raise InputError("division by zero")
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


_BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "||": (1, lambda a, b: int(bool(a or b))),
    "&&": (2, lambda a, b: int(bool(a and b))),
    "==": (3, lambda a, b: -(a == b)),
    "!=": (3, lambda a, b: -(a != b)),
    "<>": (3, lambda a, b: -(a != b)),
    "<": (3, lambda a, b: -(a < b)),
    "<=": (3, lambda a, b: -(a <= b)),
    ">": (3, lambda a, b: -(a > b)),
    ">=": (3, lambda a, b: -(a >= b)),
    "+": (4, operator.add),
    "-": (4, operator.sub),
    "|": (5, operator.or_),
    "!": (5, lambda a, b: a | ~b),
    "^": (5, operator.xor),
    "&": (5, operator.and_),
    "*": (6, operator.mul),
    "/": (6, _quotient),
    "%": (6, lambda a, b: a - b * _quotient(a, b)),
    "<<": (6, lambda a, b: a << (b & 63)),
    ">>": (6, lambda a, b: a % 2**64 >> (b & 63)),
}


_FUNCTIONS: dict[str, Callable[..., int]] = {
    "max": lambda first, *rest: max((first, *rest)),
    "min": lambda first, *rest: min((first, *rest)),
    "or": lambda first, *rest: reduce(operator.or_, rest, first),
    "alignto": lambda value, unit: _quotient(value + unit - 1, unit) * unit,
    "totalnumvgprs": lambda agprs, vgprs: (vgprs + 3) // 4 * 4 + agprs if agprs else vgprs,
    # The compiler adds this to the count of SGPRs and takes it off again.
    "extrasgprs": lambda vcc, flat_scratch, xnack: 0,
}


def apply(name: str, *arguments: int) -> int:
    """The value of an operator or function, as a signed 64-bit number."""
    function = _BINARY[name][1] if name in _BINARY else _FUNCTIONS.get(name)
    if function is None:
        raise UnknownFunction(f"unknown function {name}")
    try:
        return _signed(function(*arguments))
    except TypeError:
        raise InputError(f"{name} does not take {len(arguments)} arguments") from None


def _signed(value: int) -> int:
    return (value + 2**63) % 2**64 - 2**63


class Symbols:
    """The values given by `.set` and `=`. Labels are not here: they stay deferred until layout."""

    def __init__(self, predefined: Callable[[str], int | None]) -> None:
        self.values: dict[str, Number] = {}
        self.lookups = 0  # Tells a cache whether a piece of text depends on any symbol.
        self.on_change: Callable[[], None] = lambda: None
        self._predefined = predefined
        self._in_use: set[str] = set()
        self._local_labels: dict[str, int] = {}

    def assign(self, name: str, value: Number) -> None:
        if name in self._in_use and self.values.get(name) != value:
            self._changed()
        self.values[name] = value

    def look_up(self, name: str) -> Number:
        self.lookups += 1
        self._in_use.add(name)
        value = self.values.get(name)
        if value is None:
            value = self._predefined(name)
        elif isinstance(value, Deferred):
            known = self._now_known(value, {}, 0)
            return value if known is None else known
        return Deferred("symbol", name=name) if value is None else value

    def constants(self) -> dict[str, int]:
        """Those that depend on no label."""
        seen: dict[Deferred, int | None] = {}
        known = {name: self._now_known(value, seen, 0) for name, value in self.values.items()}
        return {name: value for name, value in known.items() if value is not None}

    def _now_known(self, value: Number | None, seen: dict[Deferred, int | None], depth: int) -> int | None:
        """A symbol can be set from others that get their values only later: `a = b`, then `b = 4`."""
        if not isinstance(value, Deferred):
            return value if isinstance(value, int) else None
        if value not in seen and depth < MAX_DEPTH:
            seen[value] = None
            if value.operator == "symbol" and not value.relocation:
                self._in_use.add(value.name)
                seen[value] = self._now_known(self.values.get(value.name), seen, depth + 1)
            elif value.operator in _BINARY or value.operator in _FUNCTIONS:
                parts = [self._now_known(part, seen, depth + 1) for part in value.arguments]
                known = [part for part in parts if part is not None]
                seen[value] = apply(value.operator, *known) if len(known) == len(parts) else None
        return seen.get(value)

    def define_local_label(self, digits: str) -> str:
        """A unique name for the label `1:`, which `1b` and `1f` refer to."""
        self._local_labels[digits] = self._local_labels.get(digits, 0) + 1
        self._changed()
        return f"{digits}#{self._local_labels[digits]}"

    def local_label(self, reference: str) -> Deferred:
        self.lookups += 1
        digits = reference[:-1]
        return Deferred(
            "symbol", name=f"{digits}#{self._local_labels.get(digits, 0) + (reference[-1] == 'f')}"
        )

    def _changed(self) -> None:
        self._in_use.clear()
        self.on_change()


class ExpressionParser:
    """A cursor over the tokens of a piece of text. The empty token marks the end."""

    def __init__(self, text: str, symbols: Symbols) -> None:
        self.tokens: list[str] = [*_TOKEN.findall(text), "", ""]
        self.position = 0
        self.symbols = symbols
        self.names: Mapping[str, int] = {}  # Names that mean a number in the present context.
        self._depth = 0

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.position + ahead]

    def take(self) -> str:
        token = self.tokens[self.position]
        self.position += bool(token)
        return token

    def accept(self, token: str) -> bool:
        found = self.tokens[self.position] == token
        self.position += found
        return found

    def expect(self, token: str) -> None:
        if self.peek() != token:
            raise self.unexpected(repr(token) if token else "the end")
        self.take()

    def unexpected(self, wanted: str) -> InputError:
        return InputError(f"expected {wanted}, found {repr(self.peek()[:40]) if self.peek() else 'nothing'}")

    def integer(self, names: Mapping[str, int] | None = None) -> int:
        """An expression whose value is a whole number, known now."""
        self.names = names or {}
        value = self.expression()
        self.names = {}
        if isinstance(value, Deferred):
            raise InputError(f"{first_symbol(value) or value.operator} has no value here")
        return whole(value)

    def expression(self, lowest: int = 1) -> Number:
        """expression: unary (OPERATOR unary)*"""
        left = self.unary()
        while (entry := _BINARY.get(self.tokens[self.position])) and entry[0] >= lowest:
            left = _combine(self.take(), left, self._nested(lambda: self.expression(entry[0] + 1)))
        return left

    def unary(self) -> Number:
        """unary: ("-" | "+" | "~" | "!") unary | "(" expression ")" | NUMBER | NAME ("(" list ")")?"""
        token = self.peek()
        first = token[:1]
        if first in _NAME_START or (first == '"' and len(token) > 1):
            return self._named(self.take())
        if "0" <= first <= "9":
            return self._number(self.take())
        if first == "'" and len(token) > 1:
            return ord(unescape(self.take()[1:-1])[:1] or b"\0")
        if self.accept("("):
            value = self._nested(self.expression)
            self.expect(")")
            return value
        if token not in ("-", "+", "~", "!"):
            raise self.unexpected("a value")
        self.take()
        value = self._nested(self.unary)
        if token == "-":
            return -value if isinstance(value, float) else _combine("-", 0, value)
        if token == "!":
            return _combine("&", _combine("==", value, 0), 1)
        return value if token == "+" else _combine("^", value, -1)

    def _nested(self, parse: Callable[[], Number]) -> Number:
        self._depth += 1
        if self._depth > MAX_DEPTH // 2:
            raise LimitError(f"an expression is nested more than {MAX_DEPTH // 2} deep")
        value = parse()
        self._depth -= 1
        return value

    def _named(self, token: str) -> Number:
        if self.names and token.lower() in self.names:
            return self.names[token.lower()]
        if "@" in token or token[0] == '"':
            name, _, relocation = token[1:].rpartition('"') if token[0] == '"' else token.partition("@")
            return Deferred("symbol", name=name, relocation=relocation.lstrip("@").lower())
        if token[0] == "." and _FRACTION.fullmatch(token):
            return float(token)
        if token not in self.symbols.values and self.accept("("):
            arguments = [self._nested(self.expression)]
            while self.accept(","):
                arguments.append(self._nested(self.expression))
            self.expect(")")
            return _combine(token, *arguments)
        return self.symbols.look_up(token)

    def _number(self, token: str) -> Number:
        if self.names and token.lower() in self.names:
            return self.names[token.lower()]
        if token[-1] in "bf" and token[:-1].isdigit():
            return self.symbols.local_label(token)
        digits = token.lower()
        try:
            if digits.startswith("0x") and "p" in digits:
                return float.fromhex(digits)
            if not digits.startswith("0x") and ("." in digits or "e" in digits):
                return float(digits)
            digits = digits.rstrip("ul")
            value = int(digits, 8 if digits[0] == "0" and digits.isdigit() else 0)
        except (ValueError, OverflowError):
            raise InputError(f"cannot read the number {token[:40]}") from None
        if value >> 64:
            raise InputError(f"the number {token[:40]} does not fit in 64 bits")
        return _signed(value)


def parse_expression(text: str, symbols: Symbols) -> Number:
    if _SMALL_DECIMAL.fullmatch(text):
        return int(text)
    parser = ExpressionParser(text, symbols)
    value = parser.expression()
    parser.expect("")
    return value


def parse_expressions(text: str, symbols: Symbols) -> list[Number | None]:
    """Expressions apart by commas; None for one that is left out."""
    if _SMALL_DECIMAL.fullmatch(text):
        return [int(text)]
    parser = ExpressionParser(text, symbols)
    values: list[Number | None] = []
    while parser.peek():
        values.append(None if parser.peek() == "," else parser.expression())
        if parser.peek():
            parser.expect(",")
    return values


def whole(value: int | float) -> int:
    if isinstance(value, float):
        raise InputError(f"expected a whole number, found {value}")
    return value


def symbol_nodes(expression: Deferred) -> list[Deferred]:
    """The symbols that an expression names, from left to right."""
    if expression.operator == "symbol":
        return [expression]
    nodes = children_first(
        [expression], lambda node: [each for each in node.arguments if isinstance(each, Deferred)]
    )
    return [node for node in nodes if node.operator == "symbol"]


def first_symbol(expression: Deferred) -> str:
    return next((node.name for node in symbol_nodes(expression)), "")


def unescape(text: str) -> bytes:
    """The bytes that the inside of a quoted string stands for."""

    def byte(found: re.Match[bytes]) -> bytes:
        octal, hexadecimal, letter = found.groups()
        if letter:
            return {b"n": b"\n", b"t": b"\t", b"r": b"\r", b"b": b"\b", b"f": b"\f"}.get(letter, letter)
        return bytes([(int(octal, 8) if octal else int(hexadecimal, 16)) & 255])

    return re.sub(rb"\\(?:([0-7]{1,3})|[xX]([\da-fA-F]+)|(.))", byte, text.encode(errors="replace"))


def _combine(name: str, *values: Number) -> Number:
    arguments = tuple([value if isinstance(value, Deferred) else whole(value) for value in values])
    known = [value for value in arguments if isinstance(value, int)]
    if len(known) == len(arguments) and (name in _BINARY or name in _FUNCTIONS):
        return apply(name, *known)
    depth = 1 + max((value.depth for value in arguments if isinstance(value, Deferred)), default=0)
    if depth > MAX_DEPTH:
        raise LimitError(f"an expression over labels has more than {MAX_DEPTH} steps")
    return Deferred(name, arguments, depth=depth)
