"""Misspelt words in the hazard rows of a user's tables and rules, each at the place where it is written."""

from __future__ import annotations

from collections.abc import Iterator

from analyzer.authoring.workspace import Workspace
from analyzer.datalog import Database, Program
from analyzer.datalog.language.syntax import Constant, quote, walk
from analyzer.errors import InputError, Location, did_you_mean
from analyzer.knowledge.folders import is_shipped, read_table

# The hazard check's own judgement, which it would otherwise give only on a kernel.
_UNKNOWN_WORD = "hazard.unknown_word"
_CLASS_TABLES = ("listed_class", "hwreg_class")


def misspelt_words(workspace: Workspace) -> Iterator[InputError]:
    program = next(each.program for each in workspace.rule_sets if each.kind == "checks")
    written = list(_written(workspace, program))
    reported: set[Location] = set()
    for target in workspace.targets if written else ():
        under = workspace.isa(target, "checks").database
        database = Database(under.program, {"enabled": [("hazard",)]}, engine=under.engine, parent=under)
        classes = {row[0] for name in _CLASS_TABLES for row in database.rows(name)}
        for part, word in sorted(database.rows(_UNKNOWN_WORD)):
            known = {each for kind, each in database.rows("hazard_word") if kind == part}
            hint = did_you_mean(str(word), sorted(map(str, known | classes if part == "class" else known)))
            for place in {place for _, text, place in written if text == word} - reported:
                reported.add(place)
                yield InputError(f"{quote(word)} names no hazard {part} on {target.name}{hint}", place)
    if written:
        yield from _idle_classes(workspace.isa(kind="checks").database.program, written)


def _idle_classes(program: Program, written: list[tuple[str, str, Location]]) -> Iterator[InputError]:
    """A class that no row or rule asks for was most likely meant to be another."""
    defined = [(text, place) for column, text, place in written if column == "class"]
    if not defined:
        return
    used = {
        str(part.value) for rule in program.rules for part in walk(*rule.body) if isinstance(part, Constant)
    }
    used |= {text for column, text, _ in written if column != "class"}
    for table in program.strata[_UNKNOWN_WORD].tables:
        for path in filter(is_shipped, program.knowledge.table_files(table)):
            used.update(
                word for row in read_table(path, ()) for column in row.cells for word in row.words(column)
            )
    for text, place in defined:
        if text not in used:
            hint = did_you_mean(text, sorted(used))
            yield InputError(f"no hazard row or rule uses the class {quote(text)}{hint}", place)


def _written(workspace: Workspace, program: Program) -> Iterator[tuple[str, str, Location]]:
    """Each word of a user's that the judgement reads, with its column."""
    tables = program.strata[_UNKNOWN_WORD].tables
    for path in (path for table in sorted(tables) for path in workspace.knowledge.table_files(table)):
        for row in () if is_shipped(path) else read_table(path, ()):
            yield from ((column, row[column], row.location) for column in row.cells)
    for rule in (rule for each in workspace.rule_sets for rule in each.rules() if not rule.source.is_shipped):
        declaration = program.relations.get(rule.head.relation)
        if declaration and declaration.table in tables:
            for column, term in zip(declaration.columns, rule.head.arguments, strict=True):
                if isinstance(term, Constant):
                    yield column.name.lower(), str(term.value), rule.source.locate(term.at)
