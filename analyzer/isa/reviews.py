"""What each target has said of the tables that it inherits, from facts/checks/target_reviews.tsv."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from analyzer.errors import InputError, Location, did_you_mean, first_few
from analyzer.isa.patterns import expand_braces, matcher, pattern_words
from analyzer.isa.sources.pseudocode_files import read_entries
from analyzer.isa.targets import Target, find_target, names_a_chip
from analyzer.knowledge.folders import NO_OVERLAYS, Knowledge, Row, read_table

PSEUDOCODE = "isa.pseudocode"

_VERDICTS = ("inherits", "differs")


@lru_cache(maxsize=1)
def reviewable_tables() -> list[str]:
    """Those whose rows depend on the target, each as FOLDER.NAME."""
    files = [paths[0] for paths in NO_OVERLAYS.tables.values()]
    by_target = [path for path in files if any("targets" in row.cells for row in read_table(path, ()))]
    folders = {path: path.as_posix().rpartition("/facts/")[2].partition("/")[0] for path in by_target}
    return sorted([PSEUDOCODE, *(f"{folder}.{path.stem}" for path, folder in folders.items())])


def unreviewed(target: Target, knowledge: Knowledge) -> list[str]:
    """A target that is its base's own chip under another name has nothing to review."""
    base = target.base and find_target(target.base, knowledge)
    if base and base.processor == target.processor and not (target.aliases or names_a_chip(target.name)):
        return unreviewed(base, knowledge)
    statements = _statements(target, knowledge)
    return [table for table in reviewable_tables() if table not in statements]


def complaints(target: Target, knowledge: Knowledge) -> Iterator[InputError]:
    """What is unreviewed, and the statements that the tables belie."""
    if tables := unreviewed(target, knowledge):
        rows = knowledge.table("targets", ("name",))
        place = next(row.location for row in reversed(rows) if row["name"].lower() == target.name)
        cause = f"{target.name} does not say in target_reviews whether it inherits these tables or differs"
        yield InputError(f"{cause}: {' '.join(tables)}", place)
    belied: dict[tuple[str, Location], list[str]] = {}
    for table, row in _statements(target, knowledge).items() if target.base else ():
        if (row["verdict"].lower() == "differs") != _has_own_rows(target, table, knowledge):
            belied.setdefault((row["verdict"].lower(), row.location), []).append(table)
    for (verdict, location), tables in belied.items():
        found = "no row names it" if verdict == "differs" else "some row names it"
        yield InputError(
            f"this says that {target.name} {verdict}, but {found} in {first_few(tables, 8)}", location
        )


def _statements(target: Target, knowledge: Knowledge) -> dict[str, Row]:
    """For each table, the last row that speaks of it."""
    found, tables = dict[str, Row](), reviewable_tables()
    for row in knowledge.table("target_reviews", ("target", "tables", "verdict")):
        try:
            names = row.words("target")
            names = names if row.is_shipped else [find_target(name, knowledge).name for name in names]
        except InputError as error:
            raise row.error(error.cause) from None
        if row["verdict"].lower() not in _VERDICTS:
            raise row.error(f"column verdict is {' or '.join(_VERDICTS)}")
        for word in pattern_words(row, "tables"):
            for name in expand_braces(word.removeprefix("-")):
                if "*" not in name and name not in tables:
                    raise row.error(f"no table {name} depends on the target{did_you_mean(name, tables)}")
        if target.name in names and not (row.is_shipped and target.name in target.taken):
            found |= dict.fromkeys(filter(matcher(row, "tables"), tables), row)
    return found


def _has_own_rows(target: Target, table: str, knowledge: Knowledge) -> bool:
    if table == PSEUDOCODE:
        base = find_target(target.base or target.name, knowledge)
        own, inherited = (
            [entry.location for entry in read_entries(each, knowledge)] for each in (target, base)
        )
        return own != inherited
    files = knowledge.table_files(table.partition(".")[2])
    rows = [row for path in files for row in read_table(path, ("targets",))]
    cells = [row["targets"] for row in rows if not (row.is_shipped and target.name in target.taken)]
    return any(word.removeprefix("-") == target.name for cell in cells for word in cell.lower().split())
