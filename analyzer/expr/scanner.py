"""A cursor over the text of an expression, and the readers of its leaves."""

from __future__ import annotations

import math
import re
from fractions import Fraction

from analyzer.errors import InputError, Location
from analyzer.expr import leaves, numbers
from analyzer.expr.datatypes import DataType, RegisterType, data_type, find_type
from analyzer.expr.nodes import NULL, Expr, integer_type, literal
from analyzer.expr.printer import UNALLOCATED

MAX_NUMBER_LENGTH = 400

NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.$]*")
_SPACE = re.compile(r"\s*")
_WORD = re.compile(r"[A-Za-z0-9]+")
_TYPE_AFTER_COLON = re.compile(r":([A-Za-z0-9]+)(?![\w(:.$\[])")
_NUMBER = re.compile(
    r"(?P<minus>-\s*)?(?:(?P<based>0x[0-9a-f]+|0b[01]+)"
    r"|(?P<decimal>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]{1,4})?)"
    r"|(?P<special>inf|nan)(?=:\w))(?P<suffix>\w*)",
    re.IGNORECASE,
)
_REGISTER = re.compile(rf"(?:{leaves.REGISTER.pattern}|{UNALLOCATED})(?![\w.$\[])")
_ARGUMENT = re.compile(r"\(\s*([^\s,()]+)\s*(?:,\s*(offset|regType)\s*[:=]\s*(\w+)\s*)?\)")
_INTEGER_SUFFIXES = {
    "u": ("UInt32", "UInt64"),
    **dict.fromkeys(("l", "ll"), ("Int64",)),
    **dict.fromkeys(("ul", "lu", "ull", "llu"), ("UInt64",)),
}
_NUMBERED_LEAVES = {"DataFlowTag": leaves.data_flow_tag, "PositionalArgument": leaves.positional_argument}


class Scanner:
    def __init__(self, text: str, start: int, end: int, source: str) -> None:
        self.text = text
        self.position = start
        self.end = end
        self.source = source

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.text, self.position, self.end)
        if match:
            self.position = match.end()
        return match

    def skip_space(self) -> str:
        """Move to the next character and give it; the empty string at the end."""
        self.take(_SPACE)
        return self.text[self.position] if self.position < self.end else ""

    def located(self, error: InputError, position: int) -> InputError:
        """The same complaint, pointing into the text."""
        line_start = self.text.rfind("\n", 0, position) + 1
        location = Location(self.source, self.text.count("\n", 0, position) + 1, position - line_start + 1)
        return type(error)(error.cause, location, self.text)

    def expected(self, wanted: str) -> InputError:
        found = self.skip_space()
        word = _WORD.match(self.text, self.position, self.end)
        shown = repr(word[0][:40] if word else found) if found else "the end"
        return self.located(InputError(f"expected {wanted}, found {shown}"), self.position)

    def type_suffix(self) -> DataType | None:
        """The type that follows a closing parenthesis at once."""
        word = self.take(_WORD)
        return self._type(word[0], word.start()) if word else None

    def _type(self, spelling: str, position: int) -> DataType:
        try:
            return data_type(spelling)
        except InputError as error:
            raise self.located(error, position) from None

    def _stated_type(self, colon_may_follow: bool) -> DataType | None:
        """`:Type`, with no spaces. In `c ? a:b`, a word that is no type starts the second arm."""
        match = _TYPE_AFTER_COLON.match(self.text, self.position, self.end)
        if not match or (colon_may_follow and not find_type(match[1])):
            return None
        self.position = match.end()
        return self._type(match[1], match.start(1))

    def number(self, colon_may_follow: bool) -> Expr | None:
        """number := ['-'] digits [suffix | ':' type]"""
        match = self.take(_NUMBER)
        if not match:
            return None
        suffix = match["suffix"].lower()
        if match["minus"] and "u" in suffix:
            self.position = match.start()
            return None
        if len(match[0]) > MAX_NUMBER_LENGTH:
            raise InputError(f"the number is longer than {MAX_NUMBER_LENGTH} characters")
        stated = None if suffix else self._stated_type(colon_may_follow)
        digits, sign = match["based"] or match["decimal"] or match["special"], -1 if match["minus"] else 1
        is_integer = match["based"] or digits.isdigit()
        wants_float = suffix == "f" or (stated is not None and stated.kind == "float")
        if is_integer and not wants_float and suffix in ("", *_INTEGER_SUFFIXES):
            value = sign * int(digits, 0 if match["based"] else 10)
            return literal(value, integer_type(value, _INTEGER_SUFFIXES[suffix]) if suffix else stated)
        if suffix not in ("", "f") or match["based"]:
            raise InputError(f"cannot read the number {match[0]!r}")
        return _float_literal(sign, digits, stated or data_type("Float" if suffix else "Double"))

    def register(self, name: str, colon_may_follow: bool) -> Expr | None:
        """register := (('v' | 's' | 'a') (index | range) | 'UNALLOCATED') [':' type]"""
        match = self.take(_REGISTER)
        if not match:
            return None
        spelling = "v" if match[0] == UNALLOCATED else match[0]
        return leaves.register(spelling, self._stated_type(colon_may_follow) or "UInt32", name=name)

    def named_leaf(self, name: str, colon_may_follow: bool) -> Expr:
        """leaf := 'nullptr' | 'true' | 'false' | 'WaveTile' type | name [':' type]"""
        if name in ("nullptr", "null"):
            return NULL
        if name.startswith("WaveTile") and (tile := find_type(name.removeprefix("WaveTile") or "Float")):
            return leaves.wave_tile(tile)
        stated = self._stated_type(colon_may_follow)
        if name in ("true", "false"):
            return literal(name == "true", stated)
        return leaves.kernel_argument(name, stated or "UInt32")

    def argument_leaf(self, kind: str) -> Expr | None:
        """leaf := kind '(' key [',' option] ')' [type], for the three kinds printed so."""
        if kind != "CommandArgument" and kind not in _NUMBERED_LEAVES:
            return None
        match = self.take(_ARGUMENT)
        if not match or match[2] not in (None, "offset" if kind == "CommandArgument" else "regType"):
            inside = "name[, offset:N]" if kind == "CommandArgument" else "number[, regType:SGPR]"
            raise InputError(f"expected {kind}({inside})")
        key, option, stated = match[1], match[3], self.type_suffix() or "UInt32"
        if kind == "CommandArgument":
            return leaves.command_argument(key, stated, whole_number(option or "0"))
        places = {place.value: place for place in RegisterType}
        if option not in (None, *places):
            raise InputError(f"regType is one of {', '.join(places)}, not {option}")
        return _NUMBERED_LEAVES[kind](whole_number(key), stated, places[option or "VGPR"])


def whole_number(text: str) -> int:
    if not re.fullmatch(r"-?[0-9]{1,18}", text):
        raise InputError(f"expected a whole number, found {text[:40]!r}")
    return int(text)


def _float_literal(sign: int, digits: str, type: DataType) -> Expr:
    size = float(digits)
    if type.kind == "float" and not digits.isalpha():
        # Going through a Double would round twice.
        size = numbers.decode(numbers.encode(Fraction(digits), type), type)
        if math.isinf(size):
            raise InputError(f"{digits} is too large for {type.name}")
    return literal(sign * size, type)
