"""Writes waits and nops, and changes their counts in the user's own words."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Any

Counts = Mapping[str, int]  # By counter.

_NUMBER = r"(?:0[xX][0-9a-fA-F]+|0[bB][01]+|\d+)"
_FIELD = re.compile(r"(\w+)\s*\(((?:[^()]|\([^()]*\))*)\)")
_WITH_FIELDS = re.compile(rf"\w+(?:[\s&,]+{_FIELD.pattern})+")
_WITH_NUMBER = re.compile(rf"(\w+\s+(?:null\s*,?\s*)?)({_NUMBER})", re.IGNORECASE)
_NOP = re.compile(rf"(s_nop\s+)({_NUMBER})", re.IGNORECASE)
LONGEST_NOP = 16


def _like(old: str, number: int) -> str:
    return hex(number) if old.lower().startswith("0x") else str(number)


def nop_states(statement: str) -> int | None:
    """The wait states of an `s_nop` whose count is a plain number."""
    found = _NOP.fullmatch(statement)
    return int(found[2], 8 if re.fullmatch(r"0\d+", found[2]) else 0) + 1 if found else None


def nop(states: int, old: str = "s_nop 0") -> str:
    return _NOP.sub(lambda found: found[1] + _like(found[2], states - 1), old) if states else ""


def clause(immediate: int, old: str) -> str:
    mnemonic, operand = old.split(None, 1)
    return f"{mnemonic} {_like(operand, immediate)}" if immediate else ""


def merged_fields(statements: Iterable[str]) -> list[str]:
    """Those with one mnemonic and named counts become one statement, with the lowest of each count."""
    fields: dict[str, dict[str, int]] = {}
    for statement in statements:
        is_named = bool(_WITH_FIELDS.fullmatch(statement))
        counts = fields.setdefault(statement.split()[0] if is_named else statement, {})
        for name, count in _FIELD.findall(statement) if is_named else ():
            counts[name] = min(int(count), counts.get(name, int(count)))
    return [
        " ".join([head, *(f"{name}({count})" for name, count in counts.items())])
        for head, counts in fields.items()
    ]


class Waits:
    """Those of one target. `rows` gives the relations of the rules."""

    def __init__(self, rows: Callable[[str], Iterable[tuple[Any, ...]]]) -> None:
        self._texts = {counter: (before, after) for counter, before, after in rows("wait_text")}
        self.highest = {counter: highest for counter, highest, _ in rows("counter")}
        self._packed: dict[str, dict[str, int]] = defaultdict(dict)  # The lowest bit of each counter.
        for mnemonic, counter, low, bits in sorted(rows("counter_wait")):
            if bits:
                self._packed[mnemonic][counter] = low

    def spelt(self, counts: Counts) -> list[str]:
        """In as few instructions as there can be."""
        left = {counter: count for counter, count in counts.items() if count < self.highest[counter]}
        statements = []
        for mnemonic, lows in self._packed.items():
            if len(lows) > 1 and lows.keys() <= left.keys():
                statements.append(
                    f"{mnemonic} {sum(left.pop(counter) << low for counter, low in lows.items()):#x}"
                )
        for counter in sorted(left, key=lambda counter: (-self.highest[counter], counter[0] == "l", counter)):
            statements.append(str(left[counter]).join(self._texts[counter]))
        return merged_fields(statements)

    def changed(self, statement: str, old: Counts, changes: Counts) -> str | None:
        """A wait for `old`, with other counts. It is empty if nothing is left to wait for.

        None if that takes two instructions, or would put a number where the user has a symbol.
        """
        spelt = self.spelt({**old, **changes})
        if len(spelt) > 1:
            return None
        if found := _WITH_NUMBER.fullmatch(statement):
            new = _WITH_NUMBER.fullmatch(spelt[0]) if spelt else None
            is_alike = new and new[1].split()[0] == found[1].split()[0].lower()
            return found[1] + _like(found[2], int(new[2], 0)) if new and is_alike else "".join(spelt)
        if not _WITH_FIELDS.fullmatch(statement) or (
            spelt and spelt[0].split()[0] != statement.split()[0].lower()
        ):
            return None
        for counter, count in changes.items():
            field = next((each for each in _FIELD.finditer(statement) if each[1].lower() == counter), None)
            if field and not re.fullmatch(rf"\s*{_NUMBER}\s*", field[2]):
                return None
            if count >= self.highest[counter]:
                statement = _without(statement, field) if field else statement
            elif field:
                statement = (
                    statement[: field.start(2)] + _like(field[2].strip(), count) + statement[field.end(2) :]
                )
            else:
                statement += f" {counter}({count})"
        return statement if spelt else ""


def _without(statement: str, field: re.Match[str]) -> str:
    after = statement[field.end() :].lstrip(" \t&,")
    return statement[: field.start()] + after if after else statement[: field.start()].rstrip(" \t&,")
