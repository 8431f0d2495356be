"""The rows of a relation declared with `.input r(table="name")`."""

from __future__ import annotations

from analyzer import library
from analyzer.datalog.program import Program
from analyzer.datalog.syntax import Row
from analyzer.errors import InputError, did_you_mean


def table_rows(program: Program, relation: str) -> dict[Row, library.Row]:
    """Each row, with the line of the table that first gives it."""
    declaration = program.relations[relation]
    assert declaration.table
    if not program.library.files(f"facts/**/{declaration.table}.tsv"):
        known = [path.stem for path in program.library.files("facts/**/*.tsv")]
        cause = f"there is no table {declaration.table}.tsv under facts/ for {relation}"
        raise InputError(cause + did_you_mean(declaration.table, known), declaration.location)
    headings = [column.name.lower() for column in declaration.columns]
    columns = list(zip(headings, program.base_types(relation), strict=True))
    rows: dict[Row, library.Row] = {}
    for line in program.library.table(declaration.table, headings):
        row = tuple(line.number(name) if base == "number" else line[name] for name, base in columns)
        rows.setdefault(row, line)
    return rows
