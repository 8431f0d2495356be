"""The fields of the MODE register, from `facts/isa/mode_fields.tsv`."""

from __future__ import annotations

from collections.abc import Mapping

from analyzer.knowledge.folders import Knowledge

_ROWS = Knowledge().table("mode_fields", ("field", "first", "bits", "default"))


def mode_fields(register: int) -> dict[str, int]:
    return {row["field"]: (register >> row.number("first")) % (1 << row.number("bits")) for row in _ROWS}


def mode_register(fields: Mapping[str, int]) -> int:
    """A field that is not given is 0."""
    return sum(fields.get(row["field"], 0) << row.number("first") for row in _ROWS)


DEFAULT_MODE = mode_register({row["field"]: row.number("default") for row in _ROWS})
