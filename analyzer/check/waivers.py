"""Comments such as `// waive: hazard (why)`, and what is wrong with those that waive nothing."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping

from analyzer.asm.model import Instruction, Line, Module
from analyzer.errors import Location, did_you_mean

_NAMES = r"([\w-]+(?:\s*,\s*[\w-]+)*)"
# It starts the comment or a clause of it. After a word, as in "do not waive: hazard", it is prose.
_WAIVER = re.compile(rf"(?:^|[^\w\s:'\"`])\s*waive:\s*{_NAMES}", re.IGNORECASE)
# Also with letters swapped, missing or doubled: "wavie", "waiv", "waived".
_KEYWORD = re.compile(r"\b(?!waves?\b)w[aive]{3,5}[drs]?\b", re.IGNORECASE)
_MENTION = re.compile(rf"{_KEYWORD.pattern}\s*+[:=]?\s*+{_NAMES}", re.IGNORECASE)
_ALONE = re.compile(rb"(?im)^[ \t]*(?:[\w.$]+:[ \t]*)?(?://|;|#|/\*)+[ \t]*waive:")


def waived_rules(comment: str) -> set[str]:
    return _names(_WAIVER, comment)


def _names(pattern: re.Pattern[str], comment: str) -> set[str]:
    return {name.strip().lower() for names in pattern.findall(comment) for name in names.split(",")}


class Waivers:
    """`main_checks` gives the check of each milder id, which a waiver of that check also covers."""

    def __init__(self, main_checks: Mapping[str, str]) -> None:
        self._main_checks = main_checks
        self._used: set[tuple[str, Location]] = set()

    def covers(self, rule: str, line: Instruction | Line) -> bool:
        if not line.comment:
            return False
        names = waived_rules(line.comment) & {rule.lower(), self._main_checks.get(rule, "")}
        self._used.update((name, location) for name in names for location in _locations(line))
        return bool(names)

    def complaints(self, module: Module, known: Collection[str], enabled: Collection[str]) -> list[str]:
        """To be asked once all findings have been collected."""
        known, enabled = ({name.lower() for name in names} for names in (known, enabled))
        lines: list[Instruction | Line] = [*module.instructions, *(each.line for each in module.unread)]
        suspects = (line for line in lines if line.comment and _KEYWORD.search(line.comment))
        found = (
            f"{line.location}: {text}" for line in suspects for text in self._faults(line, known, enabled)
        )
        return list(dict.fromkeys(found))

    def _faults(self, line: Instruction | Line, known: set[str], enabled: set[str]) -> Iterator[str]:
        named = waived_rules(line.comment)
        for name in sorted(named - known):
            yield f"there is no rule {name} to waive{did_you_mean(name, known)}"
        # One in a macro is of use if any call needs it.
        for name in sorted(named & enabled):
            if not any((name, location) in self._used for location in _locations(line)):
                yield f"the waiver of {name} is unused: there is no such finding here"
        for name in sorted(_names(_MENTION, line.comment) & known - named):
            yield f"this comment waives nothing; to do so, start it with `waive: {name}`"


def stray_waivers(source: bytes, file: str) -> list[str]:
    """Complaints about the waivers that share no line with an instruction."""
    if b"aive:" not in source:
        return []
    lines = enumerate(source.split(b"\n"), start=1)
    cause = "this waiver is unused; put it on the line of its instruction"
    return [f"{Location(file, number)}: {cause}" for number, line in lines if _ALONE.match(line)]


def _locations(line: Instruction | Line) -> tuple[Location, ...]:
    return (line.location, *line.expansion) if isinstance(line, Instruction) else (line.location,)
