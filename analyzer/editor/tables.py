"""The tables of an overlay."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from lsprotocol import types

from analyzer.asm.instruction.syntax_tables import syntax_tables
from analyzer.authoring.hazard_rows import misspelt_words
from analyzer.authoring.workspace import Workspace
from analyzer.datalog import Declaration, Program
from analyzer.datalog.engine.table_inputs import table_rows
from analyzer.editor.language import Language, Name, fenced, items, prose
from analyzer.errors import InputError, Location
from analyzer.isa.reviews import complaints
from analyzer.isa.semantics import Semantics
from analyzer.isa.targets import Target, all_targets
from analyzer.knowledge.folders import Knowledge, Row, display_path, is_shipped, open_knowledge, read_table

_CELL = {
    ".tsv": re.compile(r"(?:^|\t)([^\t]*)"),
    ".csv": re.compile(r'(?:^|[,;\t])("(?:[^"]|"")*"|[^,;\t]*)'),
}


class Table(Language):
    """One outside any `facts/` folder is none of the tool's, and is left alone."""

    @cached_property
    def is_ours(self) -> bool:
        overlay, path = self.project.overlay, Path(self.path)
        if is_shipped(path) or any(
            map(self.project.lies_in, open_knowledge(self.project.settings.overlays).overlays)
        ):
            return True
        return bool(
            overlay
            and self.project.lies_in(overlay / "facts")
            and ((overlay / "rules").is_dir() or self._model)
        )

    @cached_property
    def workspace(self) -> Workspace:
        overlays = [*self.project.settings.overlays, *map(str, filter(None, [self.project.overlay]))]
        return Workspace([], overlays, self.project.settings.isa)

    @cached_property
    def _model(self) -> Path | None:
        """The shipped table that this one adds to."""
        return next(iter(Knowledge().table_files(Path(self.path).stem)), None)

    @cached_property
    def _readers(self) -> list[tuple[Program, Declaration]]:
        stem = Path(self.path).stem
        found = {
            each.location: (rule_set.program, each)
            for rule_set in self.workspace.rule_sets
            for each in rule_set.program.relations.values()
            if each.table and each.table.rpartition("/")[2] == stem
        }
        return list(found.values())

    def mistakes(self) -> list[InputError]:
        return self.line_by_line() if self.is_ours else []

    def read(self) -> None:
        rows, knowledge = list(read_table(Path(self.path), ())), self.workspace.knowledge
        targets = [each for each in self.workspace.targets if any(_is_for(row, each) for row in rows)]
        is_for_code = self._model and self._model.parent.name in ("opcodes", "isa", "asm")
        for target in targets or self.workspace.targets[:1]:
            for program, declaration in self._readers:
                table_rows(program, declaration.name, target)
            if is_for_code:
                semantics = Semantics(target, knowledge)
                for mnemonic in semantics.catalog.mnemonics:
                    semantics.catalog.variants(mnemonic)
                _ = semantics.vocabulary, syntax_tables(target, knowledge)
        if self._model and not self._readers and not is_for_code and rows:
            wanted = next((list(row.cells) for row in read_table(self._model, ())), [])
            list(read_table(Path(self.path), [each for each in wanted if each != "source"]))

    def stands_alone(self, line: int, error: InputError) -> bool:
        return line > self._header_line

    def slips(self) -> Iterator[InputError]:
        if not self.is_ours:
            return
        workspace = self.workspace
        if self._model and self._model.parent.name == "hazards":
            yield from misspelt_words(workspace)
        if Path(self.path).stem in ("targets", "target_reviews"):
            yield from (
                each for target in workspace.targets for each in complaints(target, workspace.knowledge)
            )
        for row in read_table(Path(self.path), ()) if Path(self.path).stem == "extra_opcodes" else ():
            target = next((each for each in workspace.targets if _is_for(row, each)), None)
            text = target and Semantics(target, workspace.knowledge).text(row["mnemonic"].lower())
            if text and not text.source and not text.location:
                yield row.error(
                    f"{row['mnemonic']} has no pseudocode, so it cannot be checked or run; add a .pseudo file"
                )

    def span(self, path: str, location: Location, cause: str) -> tuple[int, int]:
        """The cell of the column that the cause names."""
        named = re.match(r"column (\w+)", cause)
        if named and path == self.path and named[1].lower() in self._headings:
            cells = self._cells(location.line - 1)
            if (index := self._headings.index(named[1].lower())) < len(cells):
                return cells[index]
        return super().span(path, location, cause)

    @cached_property
    def _header_line(self) -> int:
        lines = self.text.content.split("\n")
        return next((n for n, line in enumerate(lines) if line.strip('\t,;" ')[:1] not in ("", "#")), 0)

    @cached_property
    def _headings(self) -> list[str]:
        return [
            self.text.content[start:end].strip('" ').lower() for start, end in self._cells(self._header_line)
        ]

    def _cells(self, line: int) -> list[tuple[int, int]]:
        start, pattern = (
            self.text.line_span(line)[0],
            _CELL.get(Path(self.path).suffix.lower(), _CELL[".tsv"]),
        )
        return [
            (start + each.start(1), start + each.end(1)) for each in pattern.finditer(self.text.line(line))
        ]

    def _cell_at(self, offset: int) -> tuple[str, int, int] | None:
        """Its column's name, and its span."""
        line = self.text.line_of(offset)
        cells = (
            zip(self._headings, self._cells(line), strict=False)
            if self.is_ours and line >= self._header_line
            else ()
        )
        return next(((name, start, end) for name, (start, end) in cells if start <= offset <= end), None)

    def describe(self, offset: int) -> tuple[str, int, int] | None:
        if not (cell := self._cell_at(offset)):
            return None
        parts = [f"Column `{cell[0]}`" if cell[0].isidentifier() else ""]
        for _, declaration in self._readers:
            parts += [fenced(f".decl {declaration}", "prolog"), prose(declaration.doc.text)]
        if self._model:
            notes = takewhile(
                lambda line: line.startswith("#"), self.project.text(str(self._model)).content.split("\n")
            )
            parts.append(
                prose(f"From {display_path(self._model)}: " + " ".join(line[1:].strip() for line in notes))
            )
        return "\n\n".join(filter(None, parts)), *cell[1:]

    def definition(self, position: types.Position) -> list[types.Location]:
        """The relations that read the table, and the shipped table of its name."""
        if not self.is_ours:
            return []
        places = [each.location for _, each in self._readers]
        places += [Location(str(self._model), 1)] * bool(self._model and str(self._model) != self.path)
        return [self.related(each, "").location for each in places]

    def find_names(self) -> list[Name]:
        """The words of its cells, so that references are the rows which share one."""
        lines = range(self._header_line + 1, self.text.content.count("\n") + 1) if self.is_ours else ()
        spans = (self.text.line_span(line) for line in lines if not self.text.line(line).startswith("#"))
        words = (
            each for span in spans for each in re.compile(r"\w[\w.]*").finditer(self.text.content, *span)
        )
        return [Name(each[0], types.SymbolKind.String, self.path, *each.span()) for each in words]

    def suggest(self, offset: int) -> tuple[int, Iterable[types.CompletionItem]]:
        start, kinds = (
            offset - len(re.split(r"[\s,;]", self.text.before(offset))[-1]),
            types.CompletionItemKind,
        )
        rows = list(read_table(self._model, ())) if self._model and self.is_ours else []
        if self.is_ours and self.text.line_of(offset) == self._header_line:
            columns = (column.name.lower() for _, each in self._readers for column in each.columns)
            return start, items(rows[0].cells if rows else columns, kinds.Field)
        if not (cell := self._cell_at(offset)) or cell[0] == "source":
            return offset, ()
        words = {word for row in rows if cell[0] in row.cells for word in row.words(cell[0])}
        if cell[0] == "targets":
            words = {"all", *(each.name for each in all_targets(Knowledge())), *words}
        for program, declaration in self._readers:
            listed = (
                program.listed(each.type) for each in declaration.columns if each.name.lower() == cell[0]
            )
            words.update(str(value) for type in listed if type for value in type.values)
        return start, items(sorted(words), kinds.Value)


def _is_for(row: Row, target: Target) -> bool:
    return "targets" in row.cells and target.selects(row)
