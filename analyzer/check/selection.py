"""How checks' ids relate to each other, and to what the user selects."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache

from analyzer.knowledge.folders import Knowledge

UNKNOWN_INSTRUCTION = "unknown-instruction"
UNREVIEWED_TARGET = "unreviewed-target"
# Code that was not understood was not checked. So these are reported whatever is selected, no baseline
# accepts them, and the first cannot be ignored.
UNREAD = frozenset({UNKNOWN_INSTRUCTION, "unread-code", "not-sanitized", UNREVIEWED_TARGET})


def is_reported(
    rule: str, severity: str, select: Collection[str], ignore: Collection[str], notes: bool
) -> bool:
    """`select` is empty for every rule. Selecting a rule is a request for it, even if it only gives notes."""
    if rule in ignore:
        return rule == UNKNOWN_INSTRUCTION
    return rule in select or ((not select or rule in UNREAD) and (notes or severity != "note"))


@lru_cache(maxsize=4)
def related_checks(knowledge: Knowledge) -> dict[str, str]:
    """For each id that is a milder form of a check, that check."""
    return {row["milder"]: row["check"] for row in knowledge.table("related_checks", ("check", "milder"))}
