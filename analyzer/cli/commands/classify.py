"""`analyze classify`: the coexec category and classes of each name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import click

from analyzer.cli import EXIT_BAD_INPUT, options, streams
from analyzer.datalog import Database
from analyzer.isa.instruction_set import Isa
from analyzer.isa.search import IsaSearch
from analyzer.report import tables

MAX_INPUT_BYTES = 16 * 2**20
_UNKNOWN = "NotAnInstruction"


@click.command()
@click.argument("mnemonics", nargs=-1, required=True)
@options.isa_options
@click.option("--allow-unknown", is_flag=True, help=f"Call a name with no category {_UNKNOWN}.")
@options.format()
def command(mnemonics: Sequence[str], source: options.IsaOptions, allow_unknown: bool, format: str) -> None:
    """Give each instruction's category and classes.

    A - reads names from standard input. Without --isa, a name is judged on the first target that has it.
    With --compat, any string is judged as it is typed.
    """
    names = [name for argument in mnemonics for name in (_piped() if argument == "-" else [argument])]
    if source.compat:
        rows = list(_as_typed(source.load(), names))
    else:
        search = source.search()
        judged = {name: _judged(search, name) for name in dict.fromkeys(names)}
        rows = [dict(judged[name]) for name in names]
    for row in rows:
        if allow_unknown and row.pop("error", None):
            row["coexec"] = _UNKNOWN
    shown = ("mnemonic", "coexec", "classes", *(() if source.compat else ("isa",)))
    click.echo(tables.render(rows, shown, format))
    if errors := dict.fromkeys(row["error"] for row in rows if "error" in row):
        for error in errors:
            click.echo(f"error: {error}", err=True)
        click.get_current_context().exit(EXIT_BAD_INPUT)


def _piped() -> list[str]:
    return streams.read("-", MAX_INPUT_BYTES)[0].split()


def _as_typed(isa: Isa, names: Sequence[str]) -> Iterator[dict[str, Any]]:
    typed = {"instruction": [(name,) for name in names]}
    database = Database(isa.database.program, typed, engine=isa.database.engine, parent=isa.database)
    for name in names:
        yield _row(database, name, f"upstream has no category for {name!r}")


def _judged(search: IsaSearch, name: str) -> dict[str, Any]:
    if not (found := search.find(name)):
        return {
            "mnemonic": name,
            "coexec": "error",
            "classes": [],
            "isa": None,
            "error": search.complaint(name),
        }
    isa, mnemonic = found
    isa.require("coexec", "opcode_class", shipped=True)
    return {**_row(isa.database, mnemonic, f"no rule gives {mnemonic} a category"), "isa": isa.name}


def _row(database: Database, name: str, complaint: str) -> dict[str, Any]:
    categories, classes = (
        sorted(str(row[1]) for row in database.relation(relation).lookup((0,), (name,)))
        for relation in ("coexec", "opcode_class")
    )
    if len(categories) == 1:
        return {"mnemonic": name, "coexec": categories[0], "classes": classes}
    if categories:
        complaint = f"the rules give {name} more than one category: {', '.join(categories)}"
    return {"mnemonic": name, "coexec": "error", "classes": classes, "error": complaint}
