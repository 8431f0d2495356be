"""What a REPL has loaded and defined. A change takes effect whole, or not at all."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from analyzer.authoring.drafts import missing_declarations
from analyzer.cli.options import IsaOptions
from analyzer.datalog import Program
from analyzer.datalog.language.parser import parse_file
from analyzer.datalog.language.syntax import Source
from analyzer.errors import AnalyzerError, InputError, Location, did_you_mean
from analyzer.isa.instruction_set import Isa
from analyzer.support.files import write_atomically


class Entry(NamedTuple):
    """One input that defined something, and the declarations that were inferred for it."""

    name: str
    text: str
    declarations: tuple[str, ...]

    @property
    def relations(self) -> set[str]:
        file = parse_file(Source(self.name, self.text), [])
        heads = {rule.head.relation for rule in file.rules}
        return heads.union(
            (each.name for each in file.declarations), (each.relation for each in file.directives)
        )


class Session:
    def __init__(self, source: IsaOptions, kernel: str | None = None) -> None:
        self.source = source
        self.kernel = kernel
        self.entries: Sequence[Entry] = ()
        self.isa: Isa = source.load(kernel)
        self._base = self.isa
        self._count = 0
        self._saved: set[Path] = set()

    @property
    def program(self) -> Program:
        """All that can be asked about: the checks too, unless they cannot be loaded."""
        try:
            return self.isa.with_checks.database.program if self.isa.has_forms else self.isa.database.program
        except AnalyzerError:
            return self.isa.database.program

    def define(self, text: str) -> Entry:
        declarations = missing_declarations(text, self.isa.database.program, self.program)
        entry = Entry(f"<input {self._count + 1}>", text, tuple(declarations))
        self.isa, self.entries = _extended(self.isa, [entry]), (*self.entries, entry)
        self._count += 1
        return entry

    def reload(self, source: IsaOptions, kernel: str | None) -> None:
        """Read every file again, perhaps with other options. What was typed stays."""
        base = source.load(kernel)
        self.isa, self._base, self.source, self.kernel = _extended(base, self.entries), base, source, kernel

    def undo(self) -> Entry:
        if not self.entries:
            raise InputError("nothing is defined")
        *kept, last = self.entries
        self.isa, self.entries = _extended(self._base, kept), kept
        return last

    def forget(self, relation: str) -> int:
        """Drop each input that defines the relation, and count them."""
        kept = [entry for entry in self.entries if relation not in entry.relations]
        if not (dropped := len(self.entries) - len(kept)):
            known = [name for entry in self.entries for name in entry.relations]
            raise InputError(f"nothing typed here defines {relation}{did_you_mean(relation, known)}")
        try:
            self.isa, self.entries = _extended(self._base, kept), kept
        except InputError as error:
            raise InputError(f"{relation} is kept, as a later input needs it:\n{error}") from None
        return dropped

    def text(self) -> str:
        """What was typed, as a rule file."""
        return "\n".join(
            "".join(f"{line}\n" for line in (*each.declarations, each.text)) for each in self.entries
        )

    def save(self, path: Path) -> None:
        if not self.entries:
            raise InputError("nothing is defined")
        if path.exists() and path.resolve() not in self._saved:
            raise InputError("the file is there already; choose another name", Location(str(path)))
        write_atomically(path, self.text())
        self._saved.add(path.resolve())


def _extended(isa: Isa, entries: Sequence[Entry]) -> Isa:
    for entry in entries:
        # The declarations go last, so that errors count lines as they were typed.
        isa = isa.with_rules("\n".join([entry.text, *entry.declarations]), entry.name)
    return isa
