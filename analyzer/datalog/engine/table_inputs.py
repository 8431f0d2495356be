"""The rows of a relation declared with `.input r(table="name")`."""

from __future__ import annotations

from itertools import product
from math import prod
from typing import Protocol

from analyzer.datalog.language.cells import read_value
from analyzer.datalog.language.mistakes import unlisted
from analyzer.datalog.language.program import Program
from analyzer.datalog.language.syntax import Row, Value, as_written
from analyzer.errors import InputError, LimitError, did_you_mean
from analyzer.knowledge import folders

MAX_ROWS_OF_A_LINE = 100_000


class Target(Protocol):
    """Chooses among the rows of tables that have a `targets` column."""

    @property
    def labels(self) -> tuple[str, ...]:
        """The words that select it."""

    def selects(self, row: folders.Row) -> bool: ...


def table_rows(program: Program, relation: str, target: Target | None) -> dict[Row, folders.Row]:
    """Each row, with the line of the table that first gives it."""
    declaration = program.relations[relation]
    assert declaration.table
    table = (
        declaration.table if program.shipped(relation) else program.knowledge.users_table(declaration.table)
    )
    if not program.knowledge.table_files(table):
        cause = f"there is no table {declaration.table}.tsv under facts/ for {as_written(relation)}"
        hint = did_you_mean(declaration.table, program.knowledge.tables)
        raise InputError(cause + hint, declaration.location)
    headings = [column.name.lower() for column in declaration.columns]
    columns = list(zip(headings, (column.type for column in declaration.columns), strict=True))
    if target and "targets" not in headings:
        lines = program.knowledge.selected(table, headings, target.selects)
    else:
        lines = program.knowledge.table(table, headings)
    listed = [program.listed(column.type) for column in declaration.columns]
    rows: dict[Row, folders.Row] = {}
    for line in lines:
        choices = [_values(line, name, type, name in declaration.each, program) for name, type in columns]
        if prod(map(len, choices)) > MAX_ROWS_OF_A_LINE:
            raise LimitError(f"the row passes the limit of {MAX_ROWS_OF_A_LINE:,} choices", line.location)
        for values, type in zip(choices, listed, strict=True):
            if cause := next(filter(None, (unlisted(value, type) for value in values)), ""):
                raise line.error(cause)
        for row in product(*choices):
            rows.setdefault(row, line)
    return rows


def _values(line: folders.Row, column: str, type: str, is_list: bool, program: Program) -> list[Value]:
    words = line.words(column) if is_list else [line[column]]
    if (base := program.base(type)) == "symbol":
        return [*words]
    if base == "number":
        return [folders.Row({column: word}, line.location).number(column) for word in words]
    try:
        return [read_value(word, type, program) for word in words]
    except InputError as error:
        raise line.error(f"column {column} {error.cause}") from None
