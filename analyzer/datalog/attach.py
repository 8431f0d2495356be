"""A database's relations as predicates in pyDatalog's own syntax."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from analyzer.datalog.database import Database
from analyzer.datalog.language.syntax import Row, as_written


def attach_to_pydatalog(database: Database, names: Iterable[str] | None = None) -> None:
    """Let pyDatalog's queries and clauses use these relations; by default, every public one.

    Each is derived when it is first asked for. pyDatalog keeps one resolver of each name for the whole
    process, so the database that was attached last answers.
    """
    from pyDatalog import pyDatalog

    from analyzer.datalog.engine.stepped import resolve

    def resolver(name: str) -> Callable[..., Iterable[Row]]:
        def rows(*terms: Any) -> Iterable[Row]:
            return resolve(database.relation(name), terms)

        return rows

    program = database.program
    if names is None:
        names = [name for name, declaration in program.visible.items() if declaration.is_output]
    keys = map(program.key, [names] if isinstance(names, str) else names)
    for declaration in list(map(program.declaration, keys)):
        key = f"{as_written(declaration.name)}/{len(declaration.columns)}"
        pyDatalog.pyEngine.Python_resolvers[key] = resolver(declaration.name)
