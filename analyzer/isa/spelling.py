"""Names in a query as people type them: in any letter case, by an alias, or misspelt."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Protocol

from analyzer.datalog import Database, Program
from analyzer.datalog.language.syntax import Atom, Comparison, Constant, Variable, as_written, quote, walk
from analyzer.errors import did_you_mean

_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
# Relations whose second column is a word from a short list.
_LABELLED = ("property", "opcode_class", "coexec", "upstream_property", "upstream_class", "upstream_coexec")

Home = tuple[str, int]  # A relation, and the column of it that holds all the values which a string may have.


class Names(Protocol):
    """What spelling needs of an instruction set."""

    name: str
    database: Database

    def resolve(self, name: str) -> str | None: ...

    def on(self, name: str) -> Names: ...


def respell(isa: Names, text: str, name: str) -> str:
    """The query with its mnemonics, properties, classes and categories as the relations have them."""
    for constant, home in sorted(_strings(isa, text, name), key=lambda each: -each[0].at):
        typed, (owner, relation, known) = str(constant.value), _look_up(isa, home)
        meant: str | None = None
        if relation == "instruction":
            meant = owner.resolve(typed)
        elif relation in _LABELLED and typed not in known():
            meant = next((label for label in sorted(known()) if label.lower() == typed.lower()), None)
        if meant and meant != typed and (token := _STRING.match(text, constant.at)):
            text = text[: token.start()] + quote(meant) + text[token.end() :]
    return text


def doubts(isa: Names, text: str, name: str, is_empty: bool) -> list[str]:
    """What looks misspelt in a query. Other strings than mnemonics are doubted only if it has no answer."""
    found = []
    for constant, home in _strings(isa, text, name):
        typed, (owner, relation, known) = str(constant.value), _look_up(isa, home)
        if (relation != "instruction" and relation not in _LABELLED and not is_empty) or typed in known():
            continue
        hint = did_you_mean(typed, sorted(known()))
        if relation == "instruction":
            found.append(f"{owner.name} has no instruction {quote(typed)}{hint}")
        elif hint or relation in _LABELLED:
            heading = isa.database.program.relations[home[0]].columns[home[1]].name
            found.append(f"no row of {as_written(home[0])} has {quote(typed)} as its {heading}{hint}")
    program = isa.database.program
    parts = list(walk(*program.parsed_query(text, name).body))
    slips = unquoted_values(parts, partial(_home, program), lambda home: _look_up(isa, home)[2]())
    return list(dict.fromkeys([*found, *(cause for _, cause in slips)]))


def unquoted_values(
    parts: Sequence[object], home_of: Callable[[Atom, int], Home | None], values: Callable[[Home], set[str]]
) -> Iterator[tuple[Variable, str]]:
    """Each variable that is spelt like a value of its column, with what to say of it.

    In another letter case, it must be used once and not be capitalised, as `Dst` is a fair name.
    """
    uses = Counter(part.name for part in parts if isinstance(part, Variable))
    for atom in (part for part in parts if isinstance(part, Atom)):
        for index, term in enumerate(atom.arguments):
            if isinstance(term, Variable) and term.name[0] != "_" and (home := home_of(atom, index)):
                name = term.name
                is_loose = uses[name] == 1 and not name.istitle()
                alike = [
                    each
                    for each in values(home)
                    if each == name or (is_loose and each.lower() == name.lower())
                ]
                if alike:
                    advice = f"for the value, write {quote(min(alike))}"
                    yield term, f"{name} is a variable, and matches anything; {advice}"


def _look_up(isa: Names, home: Home) -> tuple[Names, str, Callable[[], set[str]]]:
    """The target of a home, its relation there, and what gives its values."""
    world, relation = isa.database.program.split_world(home[0])
    database = isa.database.abroad(world) if world else isa.database
    return isa.on(world) if world else isa, relation, cache(partial(_values, database, relation, home[1]))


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


def _strings(isa: Names, text: str, name: str) -> Iterable[tuple[Constant, Home]]:
    """Those of a sound query."""
    program = isa.database.program
    parts = list(walk(*program.parsed_query(text, name).body)) if '"' in text else []
    return strings_in(parts, partial(_home, program))


def _home(program: Program, atom: Atom, index: int) -> Home | None:
    declaration = program.relations[atom.relation]
    lineage = program.lineages[declaration.columns[index].type]
    if "Instruction" in lineage:
        return f"{declaration.world}.instruction".lstrip("."), 0
    return (atom.relation, index) if lineage[0] == "symbol" else None
