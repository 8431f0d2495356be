"""Reads the `.pseudo` files under facts/: our own text for instructions, and the functions that it calls."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from analyzer.errors import InputError, LimitError, Location, did_you_mean
from analyzer.isa.patterns import expand_braces
from analyzer.isa.targets import Target
from analyzer.knowledge.folders import Knowledge, Row, display_path, is_shipped
from analyzer.support.files import read_text
from analyzer.trees.parser import Source

FORMAT_VERSION = 1

# Why an instruction has our text. `none` says that it has no tree, and why.
REASONS = ("gap", "erratum", "restated", "effects", "none")
STEM = 5  # So many letters of a mnemonic rule out most entries.

_OPENERS = ("instruction", "function", "wrapper", "issue")
_TAGS = (*_OPENERS, *REASONS, "targets", "flavour", "same", "version")
_TAG = re.compile(r"\s*@(\w*)\s*(.*)")
_PLACEHOLDER = re.compile(r"<(\*?)([a-z]+)>")
_PATTERN = re.compile(r"(?:[\w*]|<\*?[a-z]+>|\{[\w,]*\})+", re.ASCII)
_MAX_PATTERN_PARTS = 8
_MAX_FILE_BYTES = 4 * 2**20


@dataclass(frozen=True)
class Entry:
    kind: str  # One of _OPENERS.
    heading: str  # Patterns of instructions, a function's name and parameters, or a flavour.
    tags: dict[str, str]
    source: Source
    location: Location

    @property
    def reason(self) -> tuple[str, str]:
        """Which kind of reason the entry gives, and its words."""
        return next(((tag, self.tags[tag]) for tag in REASONS if tag in self.tags), ("added", ""))

    @cached_property
    def stems(self) -> tuple[str, ...]:
        """Each mnemonic that it is for starts with one of these, which have at most STEM letters."""
        return tuple({re.split("[*<{]", word)[0][:STEM] for word in self.heading.lower().split()})

    def applied_to(self, mnemonic: str) -> Entry | None:
        """This entry with its `<placeholders>` filled in, if it is for this mnemonic."""
        for pattern in self.patterns:
            if found := pattern.fullmatch(mnemonic):
                break
        else:
            return None
        if not (parts := found.groupdict()):
            return self

        def filled(text: str) -> str:
            return _PLACEHOLDER.sub(lambda match: parts.get(match[2], match[0]), text)

        tags = {tag: filled(text) for tag, text in self.tags.items()}
        return replace(self, tags=tags, source=replace(self.source, text=filled(self.source.text)))

    @cached_property
    def patterns(self) -> list[re.Pattern[str]]:
        plain: list[str] = []
        capturing: list[str] = []
        for word in self.heading.lower().split():
            if not _PATTERN.fullmatch(word):
                raise InputError(
                    f"cannot read the pattern {word}: use names, *, {{a,b}} and <part>", self.location
                )
            if (
                sum(map(word.count, "<{,")) > 8 * _MAX_PATTERN_PARTS
                or max(map(word.count, "<{")) > _MAX_PATTERN_PARTS
                or word.count("*") > 3
            ):
                raise LimitError(f"the pattern {word} has too many parts", self.location)
            names = [name for _, name in _PLACEHOLDER.findall(word)]
            if len(set(names)) < len(names):
                raise InputError(f"the pattern {word} uses a <part> twice", self.location)
            (capturing if names else plain).append(_as_regex(word))
        return [re.compile(pattern) for pattern in [*capturing, "|".join(plain)] if pattern]

    def exact_names(self) -> list[str]:
        """The mnemonics that the heading spells out."""
        words = [word for word in self.heading.lower().split() if not set(word) & set("*<")]
        return [name for word in words for name in expand_braces(word)]


def read_entries(target: Target, knowledge: Knowledge) -> list[Entry]:
    """The entries that apply to a target, in the order of their files. The last one for a name decides."""
    return [
        entry
        for path in knowledge.files("facts/**/*.pseudo")
        for entry in _read_file(path)
        if target.selects(
            Row({"targets": entry.tags.get("targets", "all")}, entry.location, is_shipped(path))
        )
    ]


def _read_file(path: Path) -> Iterator[Entry]:
    name = display_path(path)
    lines = read_text(path, _MAX_FILE_BYTES).split("\n")
    tagged = {number: match for number, line in enumerate(lines) if (match := _TAG.match(line.rstrip()))}
    starts = [number for number, match in tagged.items() if match[1].lower() in _OPENERS]
    for number, match in tagged.items():
        tag, location = match[1].lower(), Location(name, number + 1, 1)
        if tag not in _TAGS:
            raise InputError(f"unknown tag @{match[1]}{did_you_mean(tag, _TAGS)}", location)
        if tag == "version" and match[2] != str(FORMAT_VERSION):
            raise InputError(
                f"this release reads version {FORMAT_VERSION} of the format, not {match[2]}", location
            )
    for number, line in enumerate(lines[: starts[0] if starts else None]):
        if line.strip() and not line.lower().lstrip().startswith(("#", "//", "@version")):
            raise InputError(
                "expected @instruction, @function, @wrapper or @issue", Location(name, number + 1, 1)
            )
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        tags: dict[str, str] = {}
        first = start
        while first in tagged and first < end:
            tag = tagged[first][1].lower()
            tags[tag] = f"{tags.get(tag, '')} {tagged[first][2]}".strip()
            first += 1
        kind = tagged[start][1].lower()
        # Notes on the file become blank lines, which keeps the line numbers.
        text = "\n".join("" if line.lstrip().startswith("#") else line for line in lines[first:end]).rstrip()
        yield Entry(kind, tags.pop(kind), tags, Source(text, name, first + 1), Location(name, start + 1))


def _as_regex(word: str) -> str:
    def part(match: re.Match[str]) -> str:
        if match[2]:
            return f"(?P<{match[2]}>{'.+' if match[1] else '[a-z0-9]+'})"
        return {"*": ".*", "{": "(?:", ",": "|", "}": ")"}[match[0]]

    return re.sub(rf"{_PLACEHOLDER.pattern}|[*{{,}}]", part, word)
