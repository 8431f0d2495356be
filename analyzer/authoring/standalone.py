"""Rule files that use none of the shipped relations, run with no target."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from analyzer.datalog import Database, Program, Proof, QueryResult, Value, WhyNot
from analyzer.datalog.explain.proof import steps_of
from analyzer.datalog.given_facts import GivenFacts, cite
from analyzer.datalog.language.syntax import Atom, as_written, walk
from analyzer.errors import InputError
from analyzer.isa import spelling
from analyzer.isa.imported import MANIFEST
from analyzer.isa.instruction_set import UnavailableError
from analyzer.knowledge.folders import Knowledge


class Standalone:
    """It answers as an `Isa` does."""

    name = "this program"

    def __init__(self, program: Program, facts: Sequence[Path], engine: str) -> None:
        given = GivenFacts(program, facts, allow_unread=True)
        self._rows = {name: given.rows(name) for name in given.files}
        self._unread = given.unread
        self.warnings = [f"{each.location}: not read: {each.cause}" for each in given.unread]
        self.database = Database(program, self._rows, engine=engine)

    def require(self, *relations: str) -> None:
        for relation in filter(self.database.program.strata.__contains__, relations):
            for missing in sorted(self.database.program.strata[relation].inputs - self._rows.keys()):
                raise (
                    self._unread[0]
                    if self._unread
                    else UnavailableError(
                        f"{as_written(relation)} is unavailable: nothing gives the rows of "
                        f"{as_written(missing)}; name a file of them with --facts"
                    )
                )

    def query(self, body: str) -> QueryResult:
        self.require(*relations_in(self.database.program, body))
        return self.database.query(body)

    def why(self, atom: str) -> Proof | WhyNot:
        self.require(*relations_in(self.database.program, atom))
        answer = self.database.why(atom)
        for step in steps_of(answer):
            if step.kind == "input":
                cite(step, self._rows[step.relation.name][step.values])
        return answer

    def doubts(self, body: str, is_empty: bool = True) -> list[str]:
        return spelling.doubts(self, body, "<query>", is_empty)

    def describe(self, type: str, value: Value) -> None:
        return None

    def resolve(self, name: str) -> None:
        return None

    def on(self, name: str) -> Standalone:
        return self


def relations_in(program: Program, query: str) -> list[str]:
    parts = walk(*program.parsed_query(query, "<query>").body)
    return [part.relation for part in parts if isinstance(part, Atom)]


def program_alone(rules: Iterable[str], facts: Sequence[Path], knowledge: Knowledge) -> Program | None:
    """The program of these files, unless it or its facts need a target. Mistakes are left to that, too."""
    try:
        program = Program.load(rules, knowledge)
    except InputError:
        return None
    # A column of type Instruction takes mnemonics in any spelling, and a table's rows may be a target's.
    needs_target = "Instruction" in program.types or any(each.table for each in program.relations.values())
    return None if needs_target or any(os.path.isfile(each / MANIFEST) for each in facts) else program  # noqa: PTH113
