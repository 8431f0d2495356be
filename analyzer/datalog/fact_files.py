"""The rows of one relation as a file: Soufflé's tab-separated `.facts`, or CSV with a header."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from analyzer.datalog.language.cells import read_plain, read_value
from analyzer.datalog.language.scopes import Parts
from analyzer.datalog.language.syntax import RECORD, Declaration, FactFile, Row, Value
from analyzer.errors import InputError, Location, did_you_mean
from analyzer.knowledge.folders import csv_records

_ESCAPES = str.maketrans({"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"})
_ESCAPED = {"\\": "\\", "t": "\t", "n": "\n", "r": "\r", "e": ""}
_ESCAPE = re.compile(r"\\([\\tnre])")
_NO_COLUMNS = "()"
_PLAIN = FactFile()
# A spreadsheet would run such text as a formula, or lose its spaces, so it is written behind an apostrophe.
_FRAGILE = re.compile(r"'*+(?:[=+\-@\s]|.*\s\Z)", re.DOTALL)

Records = Iterator[tuple[int, Sequence[str]]]


def write_facts(rows: Iterable[Row]) -> str:
    def line(row: Row) -> str:
        text = "\t".join(
            [
                cell.translate(_ESCAPES) if isinstance(cell, str) else str(cell).removesuffix(".0")
                for cell in row
            ]
        )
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


def read_rows(
    text: str,
    name: str,
    declaration: Declaration,
    bases: Sequence[str],
    program: Parts | None = None,
    file: FactFile = _PLAIN,
) -> dict[Row, int]:
    """Each row of the file `name`, with its first line. Records need the `program` that has their types."""
    is_csv = name.lower().endswith(".csv") and file == _PLAIN
    records = _csv_cells(text, name, declaration) if is_csv else _facts_cells(text, name, declaration, file)
    converted = [(index, base) for index, base in enumerate(bases) if base != "symbol"]
    rows: dict[Row, int] = {}
    for line, cells in records:
        row: list[Value] = [*cells]
        for index, base in converted:
            try:
                if base == RECORD and program:
                    row[index] = read_value(cells[index], declaration.columns[index].type, program)
                else:
                    row[index] = read_plain(cells[index], base)
            except InputError as error:
                cause = f"column {declaration.columns[index].name} {error.cause}"
                raise type(error)(cause, Location(name, line)) from None
        rows.setdefault(tuple(row), line)
    return rows


def _facts_cells(text: str, name: str, declaration: Declaration, file: FactFile) -> Records:
    width = max(file.columns, default=len(declaration.columns) - 1) + 1
    for number, cells in islice(_split(text, name, file), file.has_header, None):
        if cells == [_NO_COLUMNS] and not width:
            cells = []
        if len(cells) < width or (len(cells) > width and not file.columns):
            kind = "" if file.delimiter or file.is_quoted else "tab-separated "
            cause = f"expected {width} {kind}columns for {declaration}, found {len(cells)}"
            raise InputError(cause, Location(name, number))
        yield number, [cells[each] for each in file.columns] if file.columns else cells


def _split(text: str, name: str, file: FactFile) -> Records:
    if file.is_quoted:
        reader = csv.reader(io.StringIO(text), delimiter=file.delimiter or ",", strict=True)
        try:
            yield from ((reader.line_num, cells) for cells in reader if cells)
        except csv.Error as error:
            raise InputError(f"cannot read the row: {error}", Location(name, reader.line_num)) from None
        return
    for number, line in enumerate(text.split("\n"), start=1):
        if line.strip(" "):
            cells = line.split(file.delimiter or "\t")
            if "," in file.delimiter and "[" in line:
                cells = _rejoined(cells, file.delimiter)
            if "\\" in line:
                cells = [_ESCAPE.sub(lambda found: _ESCAPED[found[1]], cell) for cell in cells]
            yield number, cells


def _rejoined(parts: list[str], delimiter: str) -> list[str]:
    """The commas inside a record part no cells."""
    cells: list[list[str]] = []
    depth = 0
    for part in parts:
        if depth <= 0:
            cells.append([])
        cells[-1].append(part)
        depth = max(depth, 0) + part.count("[") - part.count("]")
    return list(map(delimiter.join, cells))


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
