"""Rows as a plain table, JSON, CSV or Markdown."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence

FORMATS = ("table", "json", "csv", "md")

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # CSV itself has room for tabs and line feeds.


def render(rows: Sequence[Mapping[str, object]], columns: Sequence[str], format: str) -> str:
    """With no columns, as for a query with no variables, it says whether there is a row."""
    if format == "json":
        return json.dumps(list(rows), indent=2)
    if not columns:
        return "true" if rows else "false"
    cells = [[_flat(row.get(column, "")) for column in columns] for row in rows]
    if format == "csv":
        stream = io.StringIO()
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerows([_inert(cell) for cell in line] for line in [columns, *cells])
        return stream.getvalue().removesuffix("\n")
    from tabulate import tabulate

    escape = _markdown if format == "md" else _printable
    numeric = [all(isinstance(line[index], int) for line in cells) for index in range(len(columns))]
    return tabulate(
        [[escape(str(cell)) for cell in line] for line in cells],
        headers=columns,
        tablefmt="github" if format == "md" else "simple",
        disable_numparse=True,
        colalign=["right" if is_number else "left" for is_number in numeric] if cells else None,
    )


def _flat(value: object) -> object:
    return " ".join(map(str, value)) if isinstance(value, list | tuple) else "" if value is None else value


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, and a terminal obey control characters."""
    if not isinstance(cell, str):
        return cell
    text = _CONTROL.sub(lambda found: _printable(found[0]), cell)
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t")) else text


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _markdown(text: str) -> str:
    return re.sub(r"[\\|<>\[\]`*&]", r"\\\g<0>", _printable(text))
