"""Where rules, fact tables and pseudocode come from: the shipped folders, then users' overlays."""

from __future__ import annotations

import csv
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from analyzer.errors import InputError, Location, did_you_mean
from analyzer.knowledge.overlays import (
    FIRST_TABLES,
    TABLE_SUFFIXES,
    check_overlays,
    project_settings,
    tables_read,
    visible_files,
)
from analyzer.support.cache import digest
from analyzer.support.files import UNSAVED, PathLike, listed, read_bytes, read_text

_PACKAGE = Path(__file__).parents[1]
# A wheel carries rules/ and facts/ inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent

_SHIPPED_FOLDERS = tuple(f"{SHIPPED / name}{os.sep}" for name in ("rules", "facts"))
_FOR_RULES = ("checks", "hazards", "tuning")  # Folders of tables on which no instruction's tree depends.
_OWN = " (yours)"  # Ends the name of a user's table that shadows a shipped one.
_KEY = re.compile(r"^#\s*key:(.*)", re.MULTILINE)


@dataclass(frozen=True)
class Row:
    """One row of a fact table, by column name."""

    cells: Mapping[str, str]
    location: Location
    is_shipped: bool = False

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
class Knowledge:
    """The shipped `rules/` and `facts/`, and any folders laid over them, the last on top.

    One that is opened after an overlay's facts were edited is not equal to an earlier one, so it keys caches.
    """

    overlays: tuple[Path, ...] = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Knowledge) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @cached_property
    def _identity(self) -> object:
        return self.overlays and (self.overlays, self.facts_digest)

    def files(self, pattern: str) -> list[Path]:
        """Shipped files that match a glob such as `rules/isa/*.dl`, then each overlay's."""
        roots = (SHIPPED, *self.overlays)
        return [path for root in roots for path in sorted(root.glob(pattern)) if path.name[0] != "."]

    def table(self, name: str, columns: Sequence[str]) -> list[Row]:
        """The rows of every `NAME.tsv` or `NAME.csv` under `facts/`, shipped ones first.

        If the table has a line `# key: COLUMN...`, an overlay's row replaces the shipped rows with its key.
        """
        return self.selected(name, columns, None)

    def selected(self, name: str, columns: Sequence[str], selects: Callable[[Row], bool] | None) -> list[Row]:
        """Like `table`. If it has a `targets` column, only the rows that `selects` takes count."""
        paths = self.table_files(name)
        key: list[str] = []
        if not all(map(is_shipped, paths)):
            found = _KEY.search(read_text(paths[0]))
            key = found[1].lower().split() if found else []
            # An overlay's row that named no targets would quietly apply to all.
            if "targets" in next((row.cells for row in read_table(paths[0], ())), ()):
                columns = (*columns, "targets")
                key += ["targets"] if key and not selects else []
        shipped: list[Row] = []
        added: list[Row] = []
        for path in paths:
            rows = read_table(path, (*columns, *key))
            (shipped if is_shipped(path) else added).extend(
                row for row in rows if not selects or "targets" not in row.cells or selects(row)
            )
        return _corrected(shipped, added, key) if key else shipped + added

    def table_files(self, name: str) -> list[Path]:
        """The files of a table. Its name may start with the folder that holds them."""
        folder, _, stem = name.rpartition("/")
        return [path for path in self.tables.get(stem, []) if path.parent.as_posix().endswith(folder)]

    @cached_property
    def tables(self) -> dict[str, list[Path]]:
        tables: dict[str, list[Path]] = {}
        for path in self._fact_files:
            if path.suffix in TABLE_SUFFIXES:
                is_later = path.stem not in FIRST_TABLES and any(map(is_shipped, tables.get(path.stem, ())))
                is_own = is_later and not is_shipped(path) and path.stem in self._read_by_overlays
                tables.setdefault(path.stem + _OWN * is_own, []).append(path)
        return tables

    @cached_property
    def target_names(self) -> frozenset[str]:
        """With their aliases."""
        rows = self.table("targets", ("name", "aliases"))
        return frozenset(name.lower() for row in rows for name in (row["name"], *row.words("aliases")))

    def users_table(self, name: str) -> str:
        """The table that a user's rule means by `name`."""
        return name + _OWN if self.table_files(name + _OWN) else name

    @cached_property
    def _read_by_overlays(self) -> set[str]:
        return tables_read(path for root in self.overlays for path in visible_files(root))

    @cached_property
    def facts_digest(self) -> str:
        """Changes whenever a table or pseudocode file does."""
        return self._digest(path for path in self._fact_files if path.suffix != ".dl")

    @cached_property
    def instructions_digest(self) -> str:
        """The same, less the tables that only rules read, so that an edit to one binds no tree again."""
        read_by_code = {
            path.stem for path in self._fact_files if is_shipped(path) and path.parent.name not in _FOR_RULES
        }
        return self._digest(
            path
            for path in self._fact_files
            if path.suffix == ".pseudo" or (path.suffix in TABLE_SUFFIXES and path.stem in read_by_code)
        )

    def table_digest(self, name: str) -> str:
        return self._digest([*self.table_files(name), *self.table_files(name + _OWN)])

    def _digest(self, paths: Iterable[Path]) -> str:
        known = self._file_digests
        return digest(*(known.get(path) or known.setdefault(path, _file_digest(path)) for path in paths))

    @cached_property
    def _file_digests(self) -> dict[Path, str]:
        return {}

    @cached_property
    def _fact_files(self) -> list[Path]:
        return [path for root in (SHIPPED, *self.overlays) for path in visible_files(root / "facts")]


NO_OVERLAYS = Knowledge()


def open_knowledge(overlays: PathLike | Iterable[PathLike] = ()) -> Knowledge:
    """The shipped folders under the overlays that pyproject.toml names, and then under these."""
    try:
        by_place = {
            os.path.realpath(path): Path(path) for path in (*project_settings().overlays, *listed(overlays))
        }
    except ValueError as error:
        raise InputError(f"an overlay's path is not valid: {error}") from None
    roots = tuple(by_place.values())
    if roots:
        check_overlays(roots, Knowledge().tables)
    return Knowledge(roots)


def is_shipped(path: Path) -> bool:
    return str(path).startswith(_SHIPPED_FOLDERS)


def display_path(path: Path) -> str:
    """Shipped files go by their place in the project; users' files by the path that they gave."""
    return "/".join(path.parts[len(SHIPPED.parts) :]) if is_shipped(path) else str(path)


def _file_digest(path: Path) -> str:
    return digest(display_path(path), read_bytes(path))


def _corrected(shipped: list[Row], added: list[Row], key: Sequence[str]) -> list[Row]:
    def words(row: Row, columns: Iterable[str]) -> tuple[str, ...]:
        return tuple(" ".join(row[column].lower().split()) for column in columns)

    by_key: dict[tuple[str, ...], Row] = {}
    for row in added:
        earlier = by_key.setdefault(words(row, key), row)
        for column in row.cells:
            is_value = column in earlier.cells and column not in ("targets", "source")
            if is_value and words(row, [column]) != words(earlier, [column]):
                raise row.error(
                    f"this row conflicts with {earlier.location}: both are for {' '.join(words(row, key))}, "
                    f"but {column} is {row[column]} here and {earlier[column]} there"
                )
    return [row for row in shipped if words(row, key) not in by_key] + added


def read_table(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    """Rows under a header that has at least `columns`. Lines that start with # are notes."""
    if is_shipped(path) and str(path) not in UNSAVED:
        return iter(_shipped_table(path, tuple(columns)))
    return _read_table(path, columns)


@lru_cache(maxsize=512)
def _shipped_table(path: Path, columns: tuple[str, ...]) -> list[Row]:
    return list(_read_table(path, columns))


def _read_table(path: Path, columns: Sequence[str]) -> Iterator[Row]:
    name, text = display_path(path), read_text(path)
    is_csv, is_ours = path.suffix == ".csv", is_shipped(path)
    header: list[str] = []
    for location, cells in csv_records(text, name) if is_csv else _tsv_records(text, name):
        cells = [cell.strip() for cell in cells]
        if next(filter(None, cells), "#").startswith("#"):
            continue
        # Spreadsheets pad each row to the width of the widest.
        while len(cells) > len(header) and not cells[-1]:
            cells.pop()
        if not header:
            header = [cell.lower() for cell in cells]
            for column in columns:
                if column not in header:
                    hint = did_you_mean(column, header)
                    if len(header) == 1 and column in header[0] and not is_csv:
                        hint = "; columns must be apart by tabs"
                    raise InputError(f"the header has no column {column}{hint}", location)
                if header.count(column) > 1:
                    raise InputError(f"the header has two columns called {column}", location)
        elif len(cells) != len(header):
            kind = "" if is_csv else "tab-separated "
            raise InputError(f"expected {len(header)} {kind}columns, found {len(cells)}", location)
        else:
            yield Row(dict(zip(header, cells, strict=True)), location, is_ours)


def csv_records(text: str, name: str) -> Iterator[tuple[Location, list[str]]]:
    """CSV as spreadsheets save it. The header shows whether commas, semicolons or tabs part the cells."""
    lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n")]
    header = next((line for line in lines if line.strip() and not line.lstrip('" ').startswith("#")), "")
    delimiter = max(",;\t", key=header.count)
    if stated := re.fullmatch(r"sep=([,;\t|])\s*", lines[0]):
        delimiter, lines[0] = stated[1], "\n"
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    location = Location(name, 1)
    try:
        for cells in reader:
            yield location, cells
            location = Location(name, reader.line_num + 1)
    except csv.Error as error:
        raise InputError(f"cannot read the row: {error}", location) from None


def _tsv_records(text: str, name: str) -> Iterator[tuple[Location, list[str]]]:
    for number, line in enumerate(text.split("\n"), start=1):
        if line and line[0] != "#":
            location = Location(name, number)
            try:
                yield location, next(csv.reader([line], delimiter="\t")) if '"' in line else line.split("\t")
            except csv.Error as error:
                raise InputError(f"cannot read the row: {error}", location) from None
