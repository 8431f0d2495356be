"""The labels, symbols and macros of assembly, from its text alone, so also where it cannot be assembled."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from lsprotocol.types import SymbolKind

from analyzer.asm.expressions import NAME
from analyzer.editor.language import Name

LABEL, SYMBOL, MACRO, PARAMETER = (
    SymbolKind.Function,
    SymbolKind.Constant,
    SymbolKind.Method,
    SymbolKind.Variable,
)

_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"?|(//.*|;.*|/\*(?s:.*?)(?:\*/|\Z)|^[ \t]*#.*)', re.MULTILINE)
_LABEL = re.compile(rf"\s*({NAME}|\d+)\s*:(?!:)")
_HEAD = re.compile(rf"\s*({NAME})(\s*=(?!=))?")
# A string, a parameter, a name that is no modifier's, or a use of a numbered label.
_USE = re.compile(rf'"(?:[^"\\]|\\.)*"?|\\(\w+)|(?<![\w.$@])(?:({NAME})|(\d+)[bf]\b)')
_PARAMETER = re.compile(r"""(\w+)(?::\w+)?(?:\s*=\s*(?:"[^"]*"|[^\s,]*))?""")
_METADATA_NAME = re.compile(rf"""\s*(?:- )?\.(name|symbol):\s*['"]?({NAME})""")
_SETTERS = (".set", ".equ", ".equiv")


def without_comments(text: str) -> str:
    """Spaces stand for them, so that offsets stay."""
    return _COMMENT.sub(lambda found: re.sub(".", " ", found[0]) if found[1] else found[0], text)


def names_in(texts: Mapping[str, str]) -> list[Name]:
    found = [each for path, text in texts.items() for each in _Scanner(path).scan(without_comments(text))]
    kinds = {each.meaning: each.kind for each in found if each.is_definition}
    return [each._replace(kind=kinds[each.meaning]) for each in found if each.meaning in kinds]


class _Scanner:
    def __init__(self, path: str) -> None:
        self.path = path
        self.macros: list[tuple[int, set[str]]] = []  # Those that are open: where, and their parameters.
        self.numbered: dict[str, int] = {}  # How often each numbered label has been defined.

    def scan(self, text: str) -> Iterator[Name]:
        is_metadata, kernels = False, set(re.findall(rf"\.amdhsa_kernel\s+({NAME})", text))
        for line in re.finditer(r".+", text):
            at, end = line.span()
            if "amdgpu_metadata" in line[0]:
                is_metadata = ".end_" not in line[0]
            elif not is_metadata:
                yield from self.statement(text, at, end)
            elif (found := _METADATA_NAME.match(text, at, end)) and found[2].removesuffix(".kd") in kernels:
                yield self.symbol(found[2], found.start(2))

    def statement(self, text: str, at: int, end: int) -> Iterator[Name]:
        while label := _LABEL.match(text, at, end):
            if label[1].isdigit():
                self.numbered[label[1]] = count = self.numbered.get(label[1], 0) + 1
                yield Name((self.path, label[1], count), PARAMETER, self.path, *label.span(1), True)
            else:
                yield Name(label[1], LABEL, self.path, *label.span(1), True)
            at = label.end()
        head = _HEAD.match(text, at, end)
        word, at = (head[1].lower(), head.end()) if head else ("", at)
        first = _HEAD.match(text, at, end)
        if head and head[2]:
            yield Name(head[1], SYMBOL, self.path, *head.span(1), True)
        elif word == ".macro" and first:
            parameters = list(_PARAMETER.finditer(text, first.end(1), end))
            self.macros.append((at, {each[1] for each in parameters}))
            yield Name((MACRO, first[1]), MACRO, self.path, *first.span(1), True)
            yield from (
                Name((self.path, at, each[1]), PARAMETER, self.path, *each.span(1), True)
                for each in parameters
            )
            return
        elif word in (".endm", ".endmacro"):
            del self.macros[-1:]
        elif word in _SETTERS and first and not text.startswith("\\", first.end(1)):
            yield Name(first[1], SYMBOL, self.path, *first.span(1), True)
            at = first.end(1)
        elif called := first if word == ".purgem" else head:
            yield Name((MACRO, called[1]), MACRO, self.path, *called.span(1))
        yield from self.uses(text, at, end)

    def uses(self, text: str, at: int, end: int) -> Iterator[Name]:
        for found in _USE.finditer(text, at, end):
            parameter, name, number = found.groups()
            if owner := next((start for start, names in reversed(self.macros) if parameter in names), None):
                yield Name((self.path, owner, parameter), PARAMETER, self.path, *found.span(1))
            elif number:
                count = self.numbered.get(number, 0) + found[0].endswith("f")
                yield Name((self.path, number, count), PARAMETER, self.path, *found.span(3))
            elif name and not _is_modifier(text, found, at):
                yield self.symbol(name, found.start(2))

    def symbol(self, name: str, at: int) -> Name:
        """A kernel's descriptor is named after it."""
        name = name.removesuffix(".kd")
        return Name(name, SYMBOL, self.path, at, at + len(name))


def _is_modifier(text: str, found: re.Match[str], start: int) -> bool:
    """As `offset` is in `offset:16`, and `first` is not in `v[first:last]`."""
    in_brackets = text.count("[", start, found.start()) > text.count("]", start, found.start())
    return text.startswith(("(", "[", "\\") if in_brackets else (":", "(", "[", "\\"), found.end())
