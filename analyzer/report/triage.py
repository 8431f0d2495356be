"""The order in which findings are worth reading, and which of them repeat one cause."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from analyzer.support.defaults import SEVERITIES

Data = Mapping[str, Any]

# Registers, counts, lines and offsets. A mnemonic's digits have no word boundary before them.
_PARTICULARS = re.compile(r"\b(?:[a-z]{0,4}\[\d+:\d+\]|0x[0-9a-f]+\b|[a-z]{0,4}\d+\b)")


def risk(finding: Data) -> tuple[int, int]:
    """Lowest for the riskiest. The nearer its cause, the likelier a fault is to show on hardware."""
    return SEVERITIES.index(finding["severity"]), finding.get("distance", 0)


def groups(findings: Sequence[Data]) -> list[list[int]]:
    """The numbers of the findings that have one cause. The riskiest come first, in a group and among them.

    Findings of one file have one cause if they say the same, but for registers, numbers and places.
    """
    found: dict[Hashable, list[int]] = {}
    for number in sorted(range(len(findings)), key=lambda number: risk(findings[number])):
        each = findings[number]
        key = each["file"], each["rule"], each["severity"], _PARTICULARS.sub("", each["message"])
        found.setdefault(key, []).append(number)
    return list(found.values())
