"""What the server can do with a file of any kind. Each kind says where its names are, and what is wrong."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from analyzer.editor.project import Project
from analyzer.errors import AnalyzerError, InputError, InputErrors, Location
from analyzer.knowledge.folders import is_shipped

SOURCE = "isa-analyzer"
RUN_EXAMPLES = "isa-analyzer.runExamples"
ERROR, WARNING = types.DiagnosticSeverity.Error, types.DiagnosticSeverity.Warning

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"?|[.$@#]?[\w?]+(?:\.[\w?]+)*|:-|[<>!=]=|\S')
_MAX_RETRIES = 20


class Name(NamedTuple):
    """One place where a name is written. Those that mean the same thing have the same `meaning`."""

    meaning: Hashable
    kind: types.SymbolKind
    path: str
    start: int
    end: int
    is_definition: bool = False


class Report(NamedTuple):
    diagnostics: Sequence[types.Diagnostic] = ()
    actions: Sequence[types.CodeAction] = ()  # Each is for the lines of its diagnostics.
    has_examples: bool = False


class Examples(NamedTuple):
    passed: int
    failures: Sequence[types.Diagnostic]


class Language:
    """Its public methods take and give the protocol's own types."""

    name_pattern = re.compile(r"[A-Za-z_]\w*")

    def __init__(self, project: Project) -> None:
        self.project, self.path = project, project.path
        self.text = project.text(project.path)

    def mistakes(self) -> list[InputError]:
        """In this file, or in another that it needs."""
        return []

    def slips(self) -> Iterable[InputError]:
        """The warnings, which are sought only where there are no mistakes."""
        return ()

    def find_names(self) -> list[Name]:
        """In this file, and in those that it shares names with."""
        return []

    def describe(self, offset: int) -> tuple[str, int, int] | None:
        """Markdown about what is there, and its span."""
        return None

    def suggest(self, offset: int) -> tuple[int, Iterable[types.CompletionItem]]:
        """Where the word that is being typed starts, and what it may become."""
        return offset, ()

    def first_example(self) -> int | None:
        return None

    def run_examples(self) -> Examples:
        return Examples(0, [])

    def report(self) -> Report:
        try:
            errors = self.mistakes()
            slips = [] if errors else [each for each in self.slips() if self.is_here(each.location)]
        except AnalyzerError as error:
            errors, slips = each_of(error), []
        diagnostics = [*self.errors(errors), *(self.diagnostic(each, WARNING) for each in slips)]
        return Report(diagnostics, has_examples=self.first_example() is not None)

    def hover(self, position: types.Position) -> types.Hover | None:
        if not (found := self.describe(self.text.offset(position))):
            return None
        return types.Hover(markdown(found[0]), self.text.range(*found[1:]))

    def completion(self, position: types.Position) -> list[types.CompletionItem]:
        start, items = self.suggest(offset := self.text.offset(position))
        distinct, range = {each.label: each for each in items}, self.text.range(start, offset)
        for each in distinct.values():
            each.text_edit = types.TextEdit(range, each.label)
        return list(distinct.values())

    def definition(self, position: types.Position) -> list[types.Location]:
        return [self._location(each) for each in self.namesakes(position) if each.is_definition]

    def references(self, position: types.Position, with_definitions: bool) -> list[types.Location]:
        found = self.namesakes(position)
        return [self._location(each) for each in found if with_definitions or not each.is_definition]

    def symbols(self) -> list[types.SymbolInformation]:
        own = (each for each in self.names if each.is_definition and each.path == self.path)
        return [
            types.SymbolInformation(name=self.spelling(each), kind=each.kind, location=self._location(each))
            for each in own
            if each.kind != types.SymbolKind.Variable
        ]

    def lenses(self) -> list[types.CodeLens]:
        if (at := self.first_example()) is None:
            return []
        return [types.CodeLens(self.text.range(at, at), examples_command(self.project.uri(self.path)))]

    def prepare_rename(self, position: types.Position) -> types.Range | None:
        if not (name := self.name_at(self.text.offset(position))):
            return None
        found = self.namesakes(position)
        if not any(each.is_definition for each in found):
            raise InputError(f"{self.spelling(name)} is not defined in your files")
        if not is_shipped(Path(self.path)) and any(is_shipped(Path(each.path)) for each in found):
            raise InputError(f"{self.spelling(name)} comes with the tool, and cannot be renamed")
        return self.text.range(name.start, name.end)

    def rename(self, position: types.Position, new: str) -> types.WorkspaceEdit | None:
        if not self.prepare_rename(position):
            return None
        found = self.namesakes(position)
        if not self.name_pattern.fullmatch(new):
            raise InputError(f"{new[:60]!r} cannot be a name here")
        if any(
            self.spelling(each) == new for each in self.rivals(found[0]) if each.meaning != found[0].meaning
        ):
            raise InputError(f"the name {new} is in use")
        contents = {each.path: self.project.text(each.path).content for each in found}
        edits: dict[str, list[types.TextEdit]] = {}
        for each in sorted(found, key=lambda each: -each.start):
            contents[each.path] = contents[each.path][: each.start] + new + contents[each.path][each.end :]
            place = self._location(each)
            edits.setdefault(place.uri, []).insert(0, types.TextEdit(place.range, new))
        before = self._mistakes()
        with self.project.supposing(contents) as renamed:
            after = type(self)(renamed)._mistakes()
        if len(after) > len(before):
            known = {each.cause for each in before}
            cause = next((each.cause for each in after if each.cause not in known), after[0].cause)
            raise InputError(f"with the name {new}, there would be a mistake: {cause}")
        return types.WorkspaceEdit(edits)

    def rivals(self, name: Name) -> Iterable[Name]:
        """The names whose spelling this one may not take."""
        return self.names

    @cached_property
    def names(self) -> list[Name]:
        return list(dict.fromkeys(self.find_names()))

    def name_at(self, offset: int) -> Name | None:
        here = (each for each in self.names if each.path == self.path and each.start <= offset <= each.end)
        return max(here, key=lambda each: each.start, default=None)

    def namesakes(self, position: types.Position) -> list[Name]:
        name = self.name_at(self.text.offset(position))
        return [each for each in self.names if name and each.meaning == name.meaning]

    def spelling(self, name: Name) -> str:
        return self.project.text(name.path).content[name.start : name.end]

    def is_here(self, location: Location | None) -> bool:
        return bool(location and self.project.path_of(location.file) == self.path)

    def errors(self, errors: Sequence[InputError]) -> list[types.Diagnostic]:
        """Those of other files stand as one at the top, so that a file which was not checked is not clean."""
        here = [self.diagnostic(each, ERROR) for each in errors if self.is_here(each.location)]
        if others := [each for each in errors if not self.is_here(each.location)]:
            where = f"{others[0].location}: " if others[0].location else ""
            top = self.diagnostic(InputError(f"not fully checked: {where}{others[0].cause}"), ERROR)
            top.related_information = [
                self.related(each.location, each.cause)
                for each in others
                if each.location and each.location.line
            ]
            here.append(top)
        return here

    def diagnostic(self, error: InputError, severity: types.DiagnosticSeverity) -> types.Diagnostic:
        location = error.location or Location(self.path)
        range = self.text.range(*self.span(self.path, location, error.cause))
        return types.Diagnostic(range, error.cause, severity, source=SOURCE)

    def related(self, location: Location, message: str) -> types.DiagnosticRelatedInformation:
        path = self.project.path_of(location.file)
        return types.DiagnosticRelatedInformation(
            self.project.location(path, *self.span(path, location, "")), message
        )

    def span(self, path: str, location: Location, cause: str) -> tuple[int, int]:
        """The token at a location. With no column, the part of the line that the cause quotes, or all."""
        text = self.project.text(path)
        start, end = text.line_span(max(location.line - 1, 0))
        if location.column:
            at = min(start + location.column - 1, end)
            token = _TOKEN.match(text.content, at, end)
            return token.span() if token else (max(at - 1, start), at) if at == end else (at, at + 1)
        line = self.code_of(text.content[start:end])
        for quoted in re.findall(r"""['"`]([^'"`]+)['"`]""", cause):
            if found := re.search(rf"(?<!\w){re.escape(quoted)}(?!\w)", line):
                return start + found.start(), start + found.end()
        return start + len(line) - len(line.lstrip()), start + max(
            len(line.rstrip()), len(line) - len(line.lstrip())
        )

    def code_of(self, line: str) -> str:
        """Without its comment."""
        return line

    def line_by_line(self) -> list[InputError]:
        """All that `read` finds, although it stops at the first: each faulty line is blanked in turn."""
        errors: list[InputError] = []
        lines = self.text.content.split("\n")
        while len(errors) < _MAX_RETRIES:
            with self.project.supposing({self.path: "\n".join(lines)}) as project:
                try:
                    type(self)(project).read()
                    break
                except InputError as error:
                    errors += each_of(error)
            place = errors[-1].location
            if not place or not self.is_here(place) or not self.stands_alone(place.line - 1, errors[-1]):
                break
            if not "".join(lines[place.line - 1 : place.line]):
                break
            lines[place.line - 1] = ""
        return errors

    def read(self) -> None:
        """Raises the first mistake."""

    def stands_alone(self, line: int, error: InputError) -> bool:
        """Whether the rest of the file can be read without this faulty line."""
        return False

    def _mistakes(self) -> list[InputError]:
        try:
            return self.mistakes()
        except AnalyzerError as error:
            return each_of(error)

    def _location(self, name: Name) -> types.Location:
        return self.project.location(name.path, name.start, name.end)


def each_of(error: AnalyzerError) -> list[InputError]:
    if isinstance(error, InputErrors):
        return list(error.errors)
    return [error if isinstance(error, InputError) else InputError(str(error))]


def examples_command(uri: str) -> types.Command:
    return types.Command("Run this file's examples", RUN_EXAMPLES, arguments=[uri])


def items(
    labels: Iterable[str], kind: types.CompletionItemKind, detail: str | None = None
) -> list[types.CompletionItem]:
    return [types.CompletionItem(label, kind=kind, detail=detail) for label in labels]


def markdown(text: str) -> types.MarkupContent:
    return types.MarkupContent(types.MarkupKind.Markdown, text)


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def prose(text: str) -> str:
    """A user's comment keeps its `code`, and can hold no link, picture or HTML."""
    return re.sub(
        r"(?<![`\\])`[^`\n]+`(?!`)|([\\`<\[])", lambda found: f"\\{found[1]}" if found[1] else found[0], text
    )
