"""A place among the tokens of a rule file, and what every production needs."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeVar

from analyzer.datalog.language.syntax import Mention, Source
from analyzer.datalog.language.tokens import is_name, tokenize
from analyzer.errors import InputError, LimitError

T = TypeVar("T")

_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "\\": "\\"}
_HINTS = {
    "==": "equality is written =",
    "&": "a comma joins conditions, and band is bitwise and",
    "and": "a comma joins conditions",
    "|": "a semicolon parts alternatives, and bor is bitwise or",
    "or": "a semicolon parts alternatives",
    "<<": "a left shift is written bshl",
    ">>": "a right shift is written bshr",
    "~": "negation is written !, and bitwise not is bnot",
    "'": "strings take double quotes",
    "“": 'strings take plain double quotes (")',
    "#": "comments start with //",
    "%": "comments start with //",
}


class Cursor:
    max_nesting: int

    def __init__(
        self, source: Source, start: int = 0, end: int | None = None, key: Callable[[str], str] = str
    ) -> None:
        self.source = source
        self.key = key
        self.tokens, self.offsets, self.docs = tokenize(source.text, start, end or len(source.text))
        self.position = 0
        self.token = self.tokens[0]
        self.depth = 0
        self.inside: tuple[str, ...] = ()
        self.mentions: list[Mention] | None = None  # Kept only if there is a list for them.

    def advance(self) -> int:
        """Pass one token, and give its offset."""
        self.position = position = self.position + 1
        self.token = self.tokens[position]
        return self.offsets[position - 1]

    def accept(self, token: str) -> bool:
        if self.token != token:
            return False
        self.advance()
        return True

    def expect(self, token: str, expected: str = "") -> int:
        if self.token != token:
            raise self.unexpected(expected or f"'{token}'")
        return self.advance()

    def name(self, expected: str) -> str:
        name = self.token
        if not is_name(name):
            raise self.unexpected(expected)
        self.advance()
        return name

    def error(self, cause: str, kind: type[InputError] = InputError) -> InputError:
        return self.source.error(cause, self.offsets[self.position], kind)

    def unexpected(self, expected: str) -> InputError:
        if self.token == '"':
            return self.error("the string is not closed on its line")
        if self.token.startswith("/*"):
            return self.error("the comment is never closed")
        found = repr(self.token[:40]) if self.token else "the end of the text"
        hint = _HINTS.get(self.token)
        if self.position and self.tokens[self.position - 1] == "not":
            hint = "negation is written !"
        return self.error(f"expected {expected}, found {found}" + (f"; {hint}" if hint else ""))

    def descend(self) -> None:
        self.depth += 1
        if self.depth > self.max_nesting:
            raise self.error(f"this is nested deeper than the limit of {self.max_nesting}", LimitError)

    def parenthesised(self, item: Callable[[], T], brackets: str = "()") -> tuple[T, ...]:
        """'(' (item (',' item)*)? ')'"""
        self.expect(brackets[0])
        items = [] if self.token == brackets[1] else [item()]
        while self.token == ",":
            self.advance()
            items.append(item())
        self.expect(brackets[1], f"a comma or '{brackets[1]}'")
        return tuple(items)

    def qualified(self, expected: str) -> str:
        """qualified := NAME ('.' (DIGITS '.')? NAME)*, with no space inside"""
        end = self.name_end(self.position)
        name = self.name(expected)
        while self.position < end:
            name += self.token
            self.advance()
        return name

    def mention(self, kind: str, expected: str = "", is_declared: bool = False) -> str:
        """Read the name of a relation, a type or the like. One that is being declared has no dots."""
        at, expected = self.offsets[self.position], expected or f"the name of a {kind}"
        name = self.name(expected) if is_declared else self.qualified(expected)
        if self.mentions is not None:
            self.mentions.append(Mention(kind, name, at, is_declared, self.inside))
        return name

    def refusal(self, what: str, advice: str) -> InputError:
        return self.error(f"Soufflé's {what} is not supported; {advice}")

    def name_end(self, position: int) -> int:
        """The position after the qualified name that starts at `position`."""
        tokens, offsets = self.tokens, self.offsets
        end = position + 1
        while (
            tokens[position + 1] == "."
            and offsets[position + 2] == offsets[position] + len(tokens[position]) + 1
        ):
            position += 2
            if is_name(tokens[position]):
                end = position + 1
            elif not tokens[position].isdigit():  # As in rdna3.5.instruction.
                break
        return end

    def string(self) -> str:
        """An unknown escape stays as written, so that a regular expression needs no doubled backslashes."""
        text = self.token[1:-1]
        self.advance()
        return _ESCAPE.sub(_unescape, text) if "\\" in text else text


def _unescape(found: re.Match[str]) -> str:
    if len(found[1]) == 1:
        return _ESCAPED.get(found[1], found[0])
    code = int(found[1][1:], 16)
    return found[0] if 0xD800 <= code < 0xE000 else chr(code)
