"""The errors that users see: each has a cause and, where a file is at fault, the place in it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple


class Location(NamedTuple):
    """A place in a user's text. Lines and columns count from 1; 0 means not known.

    Machine code has no lines: there, the place is `offset` bytes into the kernel or function `symbol`.
    """

    file: str
    line: int = 0
    column: int = 0
    symbol: str = ""
    offset: int = 0

    def __str__(self) -> str:
        if self.symbol:
            return f"{self.file}:{self.symbol}+{self.offset:#x}"
        return ":".join([self.file, *(str(part) for part in (self.line, self.column) if part)])


class AnalyzerError(Exception):
    """The base of every failure that this package reports."""


class InputError(AnalyzerError):
    """A mistake in a file or in typed text. Given that text, the message shows the line at fault."""

    def __init__(self, cause: str, location: Location | None = None, text: str | None = None) -> None:
        self.cause = cause
        self.location = location
        self._excerpt = _excerpt(text, location) if text and location else ""
        super().__init__(cause)

    def __str__(self) -> str:
        return (f"{self.location}: " if self.location else "") + self.cause + self._excerpt

    def at(self, location: Location) -> InputError:
        """The same error, placed at `location` unless it has a place already."""
        kind = type(self) if isinstance(self, LimitError | ProcessorError) else InputError
        return self if self.location else kind(self.cause, location)

    def with_detail(self, detail: str) -> InputError:
        """The same error, showing `detail` after its cause in place of an excerpt."""
        self._excerpt = detail
        return self


class InputErrors(InputError):
    """Several mistakes found in one pass; `cause` and `location` are those of the first."""

    def __init__(self, errors: Sequence[InputError]) -> None:
        super().__init__(errors[0].cause, errors[0].location)
        self.errors = tuple(errors)

    def __str__(self) -> str:
        return "\n".join(map(str, self.errors))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.errors,)


class ProcessorError(InputError):
    """The code is for a real GPU, but none of the targets."""


class LimitError(InputError):
    """The input passes one of the stated limits of size, nesting or work."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A clause naming the nearest known names, to end a message with; empty if none is near."""
    return _nearest(name, tuple(known))


@lru_cache(maxsize=256)
def _nearest(name: str, known: tuple[str, ...]) -> str:
    import difflib

    by_folded = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name[:100].lower(), by_folded, n=3)
    return f"; did you mean {', '.join(by_folded[match] for match in nearest)}?" if nearest else ""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def first_few(names: Sequence[str], shown: int) -> str:
    return ", ".join(names[:shown]) + (f" and {len(names) - shown:,} more" if len(names) > shown else "")


def printable(value: object) -> str:
    """A user's text must not steer the terminal."""
    text = str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _excerpt(text: str, location: Location, width: int = 100) -> str:
    lines = text.split("\n")
    if not 0 < location.line <= len(lines):
        return ""
    start = max(0, location.column - width + 20)
    shown = printable(lines[location.line - 1][start : start + width])
    caret = f"\n    {' ' * (location.column - 1 - start)}^" if location.column else ""
    return f"\n    {shown.rstrip()}{caret}"
