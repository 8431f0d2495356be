"""The user's files as lines that can be edited, and that give back every other byte as it was."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import webencodings

from analyzer.asm.expressions import NAME
from analyzer.asm.text.includes import find_on_disk
from analyzer.errors import InputError, Location

_LINES = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")
_BEFORE_STATEMENT = re.compile(rf'(?:\s+|/\*.*?\*/|(?:{NAME}|\d+|"[^"]*")\s*:(?!:))*')
_COMMENT_MARKS = re.compile(r'"(?:[^"\\]|\\.)*"?|//.*|;.*|/\*')
_STATEMENT = re.compile(r"(?:(?!;|//|/\*).)*")


@dataclass(eq=False)
class SourceLine:
    """`number` is the line's in the user's file or, for one that `is_new`, that of the line that it was put
    before.

    The statement starts at `start`, after any labels and comments.
    """

    file: str
    number: int
    text: str
    end: str
    is_in_comment: bool = False
    is_new: bool = False
    replaced: str | None = None  # The user's statement, once it has been changed.

    @property
    def start(self) -> int:
        found = _BEFORE_STATEMENT.match(self.text, self.text.find("*/") + 2 if self.is_in_comment else 0)
        return found.end() if found else 0

    @property
    def statement(self) -> str:
        found = _STATEMENT.match(self.text, self.start)
        return found[0].rstrip() if found else ""

    @property
    def location(self) -> Location:
        return Location(self.file, self.number)


class Source:
    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.original = name, data
        self._encoding = webencodings.decode(data[:4], "utf-8")[1].name
        self._errors = "surrogateescape" if self._encoding == "utf-8" else "surrogatepass"
        try:
            text = data.decode(self._encoding, self._errors)
        except UnicodeDecodeError:
            raise InputError("the file is not whole UTF-16 text", Location(name)) from None
        self._mark = "\ufeff" * text.startswith("\ufeff")
        lines = _LINES.findall(text, len(self._mark))
        self.lines = [SourceLine(name, number, *each) for number, each in enumerate(lines, 1)]
        self._usual_end = self.lines[0].end or "\n"
        is_open = False
        for line in self.lines if "/*" in text else ():
            line.is_in_comment, is_open = is_open, _ends_in_comment(line.text, is_open)
        self._added: dict[SourceLine, list[SourceLine]] = {}
        self._removed: set[SourceLine] = set()
        self._changed: list[SourceLine] = []

    @property
    def data(self) -> bytes:
        text = "".join([line.text + line.end for line in self.lines])
        return (self._mark + text).encode(self._encoding, self._errors)

    def insert(self, line: SourceLine, statement: str) -> None:
        """Before the line's own statement, and after its labels. Lines keep their places until `commit`."""
        before, end = line.text[: line.start], line.end or self._usual_end
        added = self._added.setdefault(line, [])
        if before.strip() or line.is_in_comment:
            added.append(SourceLine(line.file, line.number, before.rstrip(), end, line.is_in_comment))
            indent = re.sub(r"\S", " ", before) if len(before) < 17 else "\t" if "\t" in before else "    "
            line.text, line.is_in_comment, before = indent + line.text[len(before) :], False, indent
        added.append(SourceLine(line.file, line.number, before + statement, end, is_new=True))

    def replace(self, line: SourceLine, statement: str) -> None:
        """With no statement, the line goes too, unless it has a label or a comment."""
        if not line.is_new and line.replaced is None:
            line.replaced = line.statement
            self._changed.append(line)
        before, after = line.text[: line.start], line.text[line.start + len(line.statement) :]
        line.text = before + statement + after if statement else (before + after.lstrip()).rstrip()
        if not line.text and not line.is_in_comment:
            self._removed.add(line)

    def changes(self) -> list[tuple[Location, str, str]]:
        """Each with the old statement and the new."""
        lines = [*(line for line in self.lines if line.is_new), *self._changed]
        found = [(line.location, line.replaced or "", line.statement) for line in lines]
        return sorted((each for each in found if each[1] != each[2]), key=lambda each: each[0])

    def commit(self) -> None:
        if self._added or self._removed:
            pairs = ((*self._added.get(line, ()), line) for line in self.lines)
            self.lines = [line for pair in pairs for line in pair if line not in self._removed]
            self._added, self._removed = {}, set()


def _ends_in_comment(text: str, is_open: bool) -> bool:
    at = 0
    while True:
        if is_open:
            if (at := text.find("*/", at)) < 0:
                return True
            at += 2
        if not (found := _COMMENT_MARKS.search(text, at)):
            return False
        at, is_open = found.end(), found[0] == "/*"


class Sources:
    """A file and those that it includes. `find` serves the reader, with the edits made so far."""

    def __init__(self, name: str, data: bytes) -> None:
        self.main = Source(name, data)
        self._by_name = {name: self.main}
        self._by_path = {os.path.realpath(name): self.main}
        self._unread: dict[str, bytes] = {}

    def __getitem__(self, name: str) -> Source:
        """One file may go by several names."""
        if name not in self._by_name:
            path = os.path.realpath(name)
            self._by_name[name] = self._by_path[path] = self._by_path.get(path) or Source(
                name, self._unread[name]
            )
        return self._by_name[name]

    @property
    def all(self) -> list[Source]:
        return list(self._by_path.values())

    def line(self, location: Location) -> SourceLine:
        return self[location.file].lines[location.line - 1]

    def find(self, paths: Sequence[str]) -> tuple[str, bytes] | None:
        if not (found := find_on_disk(paths)):
            return None
        self._unread[found[0]] = found[1]
        source = self._by_path.get(str(Path(found[0]).resolve()))
        return (found[0], source.data) if source else found
