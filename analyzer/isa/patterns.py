"""Lists of names in table cells: `*` is any text, `{a,b}` is either, and a leading `-` leaves names out."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from functools import lru_cache

from analyzer.errors import LimitError
from analyzer.knowledge.folders import Row

MAX_CHOICES = 4096
MAX_STARS = 3

_BRACES = re.compile(r"\{([^{}]*)\}")
_WORD = re.compile(r"-?(?:[\w.:*]|\{[\w.:*,]*\})+")


def pattern_words(row: Row, column: str) -> list[str]:
    """The cell's patterns, checked."""
    words = [word.lower() for word in row.words(column)]
    for word in words:
        if not _WORD.fullmatch(word):
            raise row.error(f"cannot read the pattern {word}: use names, * and {{a,b}}")
        choices = math.prod(group.count(",") + 1 for group in _BRACES.findall(word))
        if choices > MAX_CHOICES or word.count("*") > MAX_STARS:
            cause = f"a pattern may have {MAX_CHOICES} choices and {MAX_STARS} stars at most"
            raise LimitError(cause, row.location)
    return words


def matcher(row: Row, column: str) -> Callable[[str], object]:
    """A test that holds for a name matching some pattern of the cell, and none that starts with `-`."""
    return _compile(tuple(pattern_words(row, column)))


def expand_braces(word: str) -> list[str]:
    found = _BRACES.search(word)
    if not found:
        return [word]
    tails = expand_braces(word[found.end() :])
    return [word[: found.start()] + choice + tail for choice in found[1].split(",") for tail in tails]


@lru_cache(maxsize=2048)
def _compile(words: tuple[str, ...]) -> Callable[[str], object]:
    if not any("*" in word or word.startswith("-") for word in words):
        return frozenset(name for word in words for name in expand_braces(word)).__contains__
    wanted = "|".join(_regex(word) for word in words if not word.startswith("-"))
    unwanted = "|".join(_regex(word[1:]) for word in words if word.startswith("-"))
    return re.compile(f"(?!(?:{unwanted})$)(?:{wanted})" if unwanted else wanted).fullmatch


def _regex(word: str) -> str:
    return word.translate(_AS_REGEX)


_AS_REGEX = str.maketrans({".": r"\.", "*": ".*", "{": "(?:", ",": "|", "}": ")"})
