"""Where rules, fact tables and pseudocode come from: the shipped folders, then users' overlays."""

from __future__ import annotations

import csv
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from analyzer.cache import digest
from analyzer.errors import InputError, Location, did_you_mean
from analyzer.files import read_bytes, read_text

_PACKAGE = Path(__file__).parent
# A wheel carries rules/ and facts/ inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent


@dataclass(frozen=True)
class Row:
    """One row of a fact table, by column name."""

    cells: Mapping[str, str]
    location: Location

    def __getitem__(self, column: str) -> str:
        return self.cells[column]

    def words(self, column: str) -> list[str]:
        """A cell that lists names, apart by spaces; `-` is the empty list."""
        return [] if self[column] == "-" else self[column].split()

    def number(self, column: str) -> int:
        try:
            return int(self[column], 0)
        except ValueError:
            raise self.error(f"column {column} needs a whole number, not {self[column]!r}") from None

    def error(self, cause: str) -> InputError:
        return InputError(cause, self.location)


@dataclass(frozen=True)
class Library:
    """The shipped `rules/` and `facts/`, and any folders laid over them, the last on top."""

    overlays: tuple[Path, ...] = ()

    def files(self, pattern: str) -> list[Path]:
        """Shipped files that match a glob such as `rules/isa/*.dl`, then each overlay's."""
        return [path for root in (SHIPPED, *self.overlays) for path in sorted(root.glob(pattern))]

    def table(self, name: str, columns: Sequence[str]) -> list[Row]:
        """The rows of every `NAME.tsv` under `facts/`, shipped ones first."""
        return [row for path in self.files(f"facts/**/{name}.tsv") for row in read_table(path, columns)]

    @cached_property
    def facts_digest(self) -> str:
        """Changes whenever a table or pseudocode file does."""
        paths = [path for path in self.files("facts/**/*") if path.is_file() and path.suffix != ".dl"]
        return digest(*(part for path in paths for part in (display_path(path), read_bytes(path))))


def display_path(path: Path) -> str:
    """Shipped files go by their place in the project; users' files by the path that they gave."""
    for folder in ("rules", "facts"):
        if path.is_relative_to(SHIPPED / folder):
            return path.relative_to(SHIPPED).as_posix()
    return str(path)


def read_table(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    """Tab-separated rows under a header that has at least `columns`. Lines that start with # are notes."""
    name = display_path(path)
    header: list[str] = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip() or line.lstrip('" \t').startswith("#"):
            continue
        location = Location(name, number)
        cells = _cells(line, location)
        if not header:
            header = [cell.lower() for cell in cells]
            for column in columns:
                if column not in header:
                    hint = did_you_mean(column, header)
                    raise InputError(f"the header has no column {column}{hint}", location)
        elif len(cells) != len(header):
            raise InputError(f"expected {len(header)} tab-separated columns, found {len(cells)}", location)
        else:
            yield Row(dict(zip(header, cells, strict=True)), location)


def _cells(line: str, location: Location) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line.rstrip()], delimiter="\t"))]
    except csv.Error as error:
        raise InputError(f"cannot read the row: {error}", location) from None
