"""Names in a query as people type them: in any letter case, by an alias, or misspelt."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from analyzer.datalog import Database
from analyzer.datalog.language.syntax import Atom, Comparison, Constant, Variable, as_written, quote, walk
from analyzer.errors import did_you_mean

_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
# Relations whose second column is a word from a short list.
_LABELLED = ("property", "opcode_class", "coexec", "upstream_property", "upstream_class", "upstream_coexec")

Home = tuple[str, int]  # A relation, and the column of it that holds all the values which a string may have.


def respell(database: Database, text: str, name: str, resolve: Callable[[str], str | None]) -> str:
    """The query with its mnemonics, properties, classes and categories as the relations have them."""
    for constant, (relation, column) in sorted(_strings(database, text, name), key=lambda each: -each[0].at):
        typed = str(constant.value)
        meant: str | None = None
        if relation == "instruction":
            meant = resolve(typed)
        elif relation in _LABELLED and typed not in (labels := _values(database, relation, column)):
            meant = next((label for label in sorted(labels) if label.lower() == typed.lower()), None)
        if meant and meant != typed and (token := _STRING.match(text, constant.at)):
            text = text[: token.start()] + quote(meant) + text[token.end() :]
    return text


def doubts(database: Database, text: str, name: str, isa: str, is_empty: bool) -> list[str]:
    """What looks misspelt in a query. Other strings than mnemonics are doubted only if it has no answer."""
    found = []
    for constant, (relation, column) in _strings(database, text, name):
        typed = str(constant.value)
        if relation != "instruction" and relation not in _LABELLED and not is_empty:
            continue
        if typed in (known := _values(database, relation, column)):
            continue
        hint = did_you_mean(typed, sorted(known))
        if relation == "instruction":
            found.append(f"{isa} has no instruction {quote(typed)}{hint}")
        elif hint or relation in _LABELLED:
            heading = database.program.relations[relation].columns[column].name
            found.append(f"no row of {as_written(relation)} has {quote(typed)} as its {heading}{hint}")
    return list(dict.fromkeys(found))


def _values(database: Database, relation: str, column: int) -> set[str]:
    return {str(row[column]) for row in database.rows(relation)}


def strings_in(
    parts: Sequence[object], home_of: Callable[[Atom, int], Home | None]
) -> Iterator[tuple[Constant, Home]]:
    """Each string that an atom has, or compares a variable with, where that argument has a home."""
    homes: dict[str, Home] = {}
    for atom in (part for part in parts if isinstance(part, Atom)):
        for index, term in enumerate(atom.arguments):
            if home := home_of(atom, index):
                if isinstance(term, Variable):
                    homes.setdefault(term.name, home)
                elif isinstance(term, Constant) and isinstance(term.value, str):
                    yield term, home
    for part in parts:
        if isinstance(part, Comparison) and part.operator in ("=", "!="):
            for sides in ((part.left, part.right), (part.right, part.left)):
                match sides:
                    case Variable(name=name), Constant(value=str()) as string if name in homes:
                        yield string, homes[name]


def _strings(database: Database, text: str, name: str) -> Iterable[tuple[Constant, Home]]:
    """Those of a sound query."""
    program = database.program

    def home_of(atom: Atom, index: int) -> Home:
        column = program.relations[atom.relation].columns[index]
        return (
            ("instruction", 0) if "Instruction" in program.lineages[column.type] else (atom.relation, index)
        )

    return strings_in(list(walk(*program.parsed_query(text, name).body)), home_of) if '"' in text else ()
