"""How checks' ids relate to each other, and to what the user selects."""

from __future__ import annotations

from functools import lru_cache

from analyzer.knowledge.folders import Knowledge


@lru_cache(maxsize=4)
def related_checks(knowledge: Knowledge) -> dict[str, str]:
    """For each id that is a milder form of a check, that check."""
    return {row["milder"]: row["check"] for row in knowledge.table("related_checks", ("check", "milder"))}
