"""A file's text, and its places as an editor counts them."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property

from lsprotocol.types import Position, Range

_LINE_END = re.compile(r"\r\n?")
_BOM = "\N{ZERO WIDTH NO-BREAK SPACE}"
# The codec and the bytes of a unit, for each way in which a client may count columns.
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Text:
    """`content` is what the tool's readers see: no byte-order mark, and newlines. Offsets count in that."""

    def __init__(self, raw: str, encoding: str = "utf-16") -> None:
        self._mark = _BOM * raw.startswith(_BOM)
        self._encoding = encoding
        self.content = _LINE_END.sub("\n", raw.removeprefix(_BOM))

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.content))]

    def line_span(self, line: int) -> tuple[int, int]:
        """Of a line that counts from 0, without its end. One past the last is empty."""
        if line >= len(self._starts):
            return len(self.content), len(self.content)
        end = self._starts[line + 1] - 1 if line + 1 < len(self._starts) else len(self.content)
        return self._starts[line], end

    def line(self, line: int) -> str:
        return self.content[slice(*self.line_span(line))]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def before(self, offset: int) -> str:
        """The line up to this offset."""
        return self.content[self._starts[self.line_of(offset)] : offset]

    def offset(self, position: Position) -> int:
        codec, size = _UNITS[self._encoding]
        mark = self._mark * (position.line == 0)
        units = (mark + self.line(position.line)).encode(codec, "replace")[: position.character * size]
        return self.line_span(position.line)[0] + max(len(units.decode(codec, "ignore")) - len(mark), 0)

    def position(self, offset: int) -> Position:
        codec, size = _UNITS[self._encoding]
        line = self.line_of(offset)
        return Position(
            line, len((self._mark * (line == 0) + self.before(offset)).encode(codec, "replace")) // size
        )

    def range(self, start: int, end: int) -> Range:
        return Range(self.position(start), self.position(end))

    def edited(self, range: Range, new: str) -> str:
        start, end = sorted((self.offset(range.start), self.offset(range.end)))
        return self._mark + self.content[:start] + new + self.content[end:]

    def word(self, offset: int, pattern: re.Pattern[str]) -> tuple[int, int] | None:
        """The span of the match in this line that holds the offset, or ends at it."""
        spans = (
            each.span() for each in pattern.finditer(self.content, *self.line_span(self.line_of(offset)))
        )
        return max((span for span in spans if span[0] <= offset <= span[1]), default=None)
