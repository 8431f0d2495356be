"""The rows of one relation as a file: Soufflé's tab-separated `.facts`, or CSV with a header."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from analyzer.datalog.language.functors import MAX_INTEGER_BITS
from analyzer.datalog.language.syntax import Declaration, Row, Value
from analyzer.errors import InputError, LimitError, Location, did_you_mean
from analyzer.knowledge.folders import csv_records

_ESCAPES = str.maketrans({"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"})
_ESCAPED = {"\\": "\\", "t": "\t", "n": "\n", "r": "\r", "e": ""}
_ESCAPE = re.compile(r"\\([\\tnre])")
_NO_COLUMNS = "()"
# A spreadsheet would run such text as a formula, or lose its spaces, so it is written behind an apostrophe.
_FRAGILE = re.compile(r"'*+(?:[=+\-@\s]|.*\s\Z)", re.DOTALL)

Records = Iterator[tuple[int, Sequence[str]]]


def write_facts(rows: Iterable[Row]) -> str:
    def line(row: Row) -> str:
        text = "\t".join([cell.translate(_ESCAPES) if isinstance(cell, str) else str(cell) for cell in row])
        return text if text.strip(" ") else rf"\e{text}" if row else _NO_COLUMNS

    return "".join(f"{line(row)}\n" for row in sorted(rows))


def write_csv(declaration: Declaration, rows: Iterable[Row]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(column.name for column in declaration.columns)
    writer.writerows(
        [f"'{cell}" if isinstance(cell, str) and _FRAGILE.match(cell) else cell for cell in row]
        for row in sorted(rows)
    )
    return stream.getvalue()


def read_rows(text: str, name: str, declaration: Declaration, bases: Sequence[str]) -> dict[Row, int]:
    """Each row of the file `name`, with its first line. `bases` are the columns' base types."""
    is_csv = name.lower().endswith(".csv")
    numeric = [index for index, base in enumerate(bases) if base == "number"]
    rows: dict[Row, int] = {}
    for line, cells in (_csv_cells if is_csv else _facts_cells)(text, name, declaration):
        row: list[Value] = [*cells]
        for index in numeric:
            try:
                number = int(cells[index].removesuffix(".0"), 0 if "x" in cells[index].lower() else 10)
            except ValueError:
                column = declaration.columns[index].name
                cause = f"column {column} needs a whole number, not {cells[index][:40]!r}"
                raise InputError(cause, Location(name, line)) from None
            if number.bit_length() > MAX_INTEGER_BITS:
                cause = f"the number is wider than the limit of {MAX_INTEGER_BITS:,} bits"
                raise LimitError(cause, Location(name, line))
            row[index] = number
        rows.setdefault(tuple(row), line)
    return rows


def _facts_cells(text: str, name: str, declaration: Declaration) -> Records:
    width = len(declaration.columns)
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip(" "):
            continue
        cells = [] if line == _NO_COLUMNS and not width else line.split("\t")
        if len(cells) != width:
            cause = f"expected {width} tab-separated columns for {declaration}, found {len(cells)}"
            raise InputError(cause, Location(name, number))
        if "\\" in line:
            cells = [_ESCAPE.sub(lambda found: _ESCAPED[found[1]], cell) for cell in cells]
        yield number, cells


def _csv_cells(text: str, name: str, declaration: Declaration) -> Records:
    """Columns go by the header, in any order and letter case. Others may be there too."""
    empty_row = [""] if len(declaration.columns) == 1 else None
    records = (each for each in csv_records(text, name) if "".join(each[1]).strip() or each[1] == empty_row)
    place, header = next(records, (Location(name), []))
    header = [cell.strip().lower() for cell in header]
    for column in (each.name for each in declaration.columns):
        if (count := header.count(column.lower())) != 1:
            hint = did_you_mean(column, header) or f"; the first row must name the columns of {declaration}"
            cause = f"two columns called {column}" if count else f"no column {column}{hint}"
            raise InputError(f"the header has {cause}", place)
    order = [header.index(column.name.lower()) for column in declaration.columns]
    for place, cells in records:
        if len(cells) < len(header) or any(cells[len(header) :]):
            raise InputError(f"expected {len(header)} columns, found {len(cells)}", place)
        chosen = (cells[index] for index in order)
        yield (
            place.line,
            [cell[1:] if cell[:1] == "'" and _FRAGILE.match(cell) else cell.strip() for cell in chosen],
        )
