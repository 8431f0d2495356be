"""Regular expressions that cannot backtrack for ever."""

from __future__ import annotations

import math
import re
import warnings
from collections.abc import Callable
from functools import lru_cache

from analyzer.datalog.language.syntax import Source, quote
from analyzer.errors import LimitError

MAX_MATCH_SECONDS = 1
MAX_REPEATS = 100_000

_REPEATS_GROUP = re.compile(r"\)[*+{]")
_COUNT = re.compile(r"(\)?)\{0*([1-9][0-9]{0,9})")


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> re.Pattern[str]:
    with warnings.catch_warnings(action="ignore"):
        return re.compile(pattern)


def matcher(source: Source, at: int, pattern: str) -> Callable[[str], object]:
    """A test of whether a whole text matches. Errors point at offset `at`."""
    try:
        plain = _compiled(pattern)
        # `re` is quicker and loads nothing, but only `regex` can be given a time limit.
        if source.is_shipped and not _REPEATS_GROUP.search(pattern):
            return plain.fullmatch
        timed = _timed(pattern)
    except LimitError as error:
        raise source.error(error.cause, at, LimitError) from None
    except (re.error, RecursionError, OverflowError, ValueError) as error:
        raise source.error(f"{quote(pattern[:60])} is not a regular expression: {error}", at) from None

    def matches(text: str) -> object:
        try:
            return timed(text, timeout=MAX_MATCH_SECONDS)
        except TimeoutError:
            cause = (
                f"matching {quote(text[:40])} passed the limit of {MAX_MATCH_SECONDS} s; "
                "look for a repeat inside a repeat, as in (a+)+"
            )
            raise source.error(cause, at, LimitError) from None

    return matches


@lru_cache(maxsize=4096)
def _timed(pattern: str) -> Callable[..., object]:
    import regex

    # `regex` writes counted repeats out, so those of nested groups multiply.
    counts = _COUNT.findall(pattern)
    of_groups = math.prod(int(count) for group, count in counts if group)
    if of_groups * max((int(count) for group, count in counts if not group), default=1) > MAX_REPEATS:
        raise LimitError(f"the pattern's counts multiply to more than the limit of {MAX_REPEATS:,}")
    try:
        return regex.compile(pattern, regex.VERSION0).fullmatch
    except regex.error as error:
        raise ValueError(error) from None
