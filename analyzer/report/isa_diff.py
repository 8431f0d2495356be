"""A diff as rows of data, and as text that is grouped by cause."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from analyzer.diff.isa_diff import Diff, Entry
from analyzer.errors import printable
from analyzer.prove.causes import Causes
from analyzer.report.port import Use

_WIDTH = 110
_ORDER = ("changed", "removed", "unknown", "renamed", "added", "same")

Row = dict[str, Any]


def rows_of(
    diff: Diff, entries: Sequence[Entry], uses: Mapping[Entry, Use] | None, whole: bool, is_grouped: bool
) -> list[Row]:
    """Rows that are for `grouped` have only the witnesses that it shows."""
    causes, rows = Causes(diff, entries, is_grouped), []
    for entry in entries:
        changes, note = diff.changes(entry, whole), diff.note(entry)
        if uses is not None:  # The modifiers are spoken of only where they are written.
            note = "; ".join([*[note] * (entry.verdict == "unknown"), *uses[entry].notes])
        row = {
            **entry._asdict(),
            "detail": "; ".join(filter(None, [note, *map(str, changes)])),
            "changes": [change._asdict() for change in changes],
            "note": note,
            "causes": [cause._asdict() for cause in causes.of(entry)],
        }
        rows.append(row if uses is None else {**row, "lines": uses[entry].lines})
    return rows


def grouped(rows: Sequence[Row]) -> str:
    """An instruction with several causes is under each."""
    groups: dict[tuple[str, str], list[tuple[Row, Any]]] = {}
    for row in rows:
        reasons = [(each["cause"], each["witness"]) for each in row["causes"]]
        for reason, witness in [*reasons, *[(row["note"], None)] * bool(row["note"] or not reasons)]:
            groups.setdefault((row["verdict"], reason), []).append((row, witness))
    parts = []
    for verdict, reason in sorted(groups, key=lambda key: (_ORDER.index(key[0]), -len(groups[key]), key[1])):
        members = groups[verdict, reason]
        lines = [f"{verdict}{': ' * bool(reason)}{reason} ({len(members)})"]
        if "lines" in members[0][0]:
            lines += (
                line
                for row, _ in members
                for line in _wrapped(f"{_names(row)}, {_lines(row['lines'])}", "  ", "    ")
            )
        else:
            lines += _wrapped(", ".join(_names(row).replace(" ", "\xa0") for row, _ in members), "  ", "  ")
        for row, witness in [pair for pair in members if pair[1]][:1]:
            lines += _wrapped(f"For example, {row['left']} {_witness(witness)}", "  ", "    ")
        parts.append("\n".join(map(printable, lines)))
    return "\n\n".join(parts)


def in_full(rows: Sequence[Row]) -> str:
    lines = [line for row in rows for line in _in_full(row)]
    if any("..." in change[side] for row in rows for change in row["changes"] for side in ("left", "right")):
        lines.append("--full writes out what ... stands for.")
    return "\n".join(map(printable, lines))


def _in_full(row: Row) -> Iterator[str]:
    yield f"{_names(row)}: {row['verdict']}" + (f", {_lines(row['lines'])}" if "lines" in row else "")
    if row["note"]:
        yield f"  {row['note']}"
    for each in row["causes"]:
        yield f"  {each['cause']}"
        if each["witness"]:
            yield from _wrapped(_witness(each["witness"]), "    ", "      ")
    for change in row["changes"]:
        yield f"  {change['place']}, in {change['variant']}"
        for side in ("left", "right"):
            first, *rest = (change[side] or "nothing").split("\n")
            yield from (f"    {side:<7}{first}", *(f"{'':<11}{line}" for line in rest))


def _names(row: Row) -> str:
    return " -> ".join(dict.fromkeys(filter(None, (row["left"], row["right"]))))


def _lines(numbers: Sequence[int]) -> str:
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"


def _witness(witness: Mapping[str, Any]) -> str:
    given = [f"{name}\xa0=\xa0{_short(value)}" for name, value in witness["inputs"].items()]
    given += [f"{name}:{value}" for name, value in witness["modifiers"].items()]
    left, right = _short(witness["left"]), _short(witness["right"])
    return f"with {', '.join(given)}: {witness['place']} becomes {left} on the left, and {right} on the right"


def _short(value: str) -> str:
    """A wide operand mostly holds one dword again and again."""
    dword = f"{int(value, 16) & 0xFFFFFFFF:08x}"
    is_repeated = len(value) > 18 and not value[2:].zfill(-(-(len(value) - 2) // 8) * 8).replace(dword, "")
    return f"0x{dword} in each dword" if is_repeated else value


def _wrapped(text: str, first: str, rest: str) -> list[str]:
    """A no-break space holds words together."""
    lines = textwrap.wrap(
        text,
        _WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace("\xa0", " ") for line in lines]
