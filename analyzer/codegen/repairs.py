"""Adds the waits and nops that the check rules ask for when strict, and no others."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from analyzer.asm.code import Code
from analyzer.asm.reader import read_assembly
from analyzer.check import Finding, check_kernel
from analyzer.codegen.conditionals import LOCK, UNLOCK
from analyzer.errors import InputError, LimitError
from analyzer.knowledge.folders import Knowledge

_RULES = ("wait-missing", "hazard")
_MAX_ROUNDS = 100


class _Repair(NamedTuple):
    """Lines are counted from 0."""

    before: int
    cause: int
    text: tuple[str, ...]


def with_waits_and_nops(lines: Sequence[str], knowledge: Knowledge) -> list[str]:
    """A round adds only repairs that cannot serve for one another. Waits go first: they fill wait states."""
    lines = list(lines)
    for _ in range(_MAX_ROUNDS):
        found = check_kernel(_kernel(lines, knowledge), select=_RULES, strict=True)
        findings = [each for each in found if each.repair]
        if not findings:
            return lines
        waits = [_hoisted(_repair(each), lines) for each in findings if each.rule == "wait-missing"]
        repairs = _apart(waits, in_order=True) if waits else _apart([*map(_repair, findings)], in_order=False)
        for repair in reversed(repairs):
            lines[repair.before : repair.before] = [f"    {text}" for text in repair.text]
    raise LimitError(f"the code still needs waits or nops after {_MAX_ROUNDS} rounds of adding them")


def _kernel(lines: Sequence[str], knowledge: Knowledge) -> Code:
    try:
        return Code(read_assembly("\n".join(lines), "<generated>", knowledge=knowledge), knowledge)
    except InputError as error:
        if "too far away" in error.cause:
            raise LimitError("an arm is too long for a branch to jump over; use mode exec") from None
        raise


def _repair(finding: Finding) -> _Repair:
    causes = [remark.line for remark in finding.related if remark.line < finding.line]
    return _Repair(finding.line - 1, max(causes, default=finding.line) - 1, finding.repair)


def _hoisted(repair: _Repair, lines: Sequence[str]) -> _Repair:
    """One wait before a conditional serves both its arms and what follows."""
    opened: list[int] = []
    for number in range(repair.cause, repair.before):
        if lines[number].lstrip().startswith(LOCK):
            opened.append(number)
        elif lines[number].lstrip().startswith(UNLOCK) and opened:
            opened.pop()
    return repair._replace(before=opened[0]) if opened else repair


def _apart(repairs: Sequence[_Repair], in_order: bool) -> list[_Repair]:
    """Leaves out a repair if another lies after its cause and may serve it too."""
    kept: list[_Repair] = []
    for repair in sorted(repairs, key=lambda repair: (repair.before, -repair.cause, repair.text)):
        between = kept[bisect_right(kept, repair.cause, key=lambda other: other.before) :]
        if not any(
            not in_order or other.cause >= repair.cause or other.text == repair.text for other in between
        ):
            kept.append(repair)
    return kept
