"""Assembly source and listings."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from lsprotocol import types

from analyzer.asm.code import Code
from analyzer.asm.expressions import NAME
from analyzer.asm.instruction.dialect import named_target
from analyzer.asm.reader import read_data
from analyzer.check.checker import load_checker
from analyzer.check.findings import Finding
from analyzer.check.help_pages import documented_ids
from analyzer.check.run import CheckOptions, examine
from analyzer.check.waivers import stray_waivers
from analyzer.editor import instructions
from analyzer.editor.assembly_names import LABEL, MACRO, PARAMETER, names_in, without_comments
from analyzer.editor.examples import examples_in
from analyzer.editor.fixes import quick_fixes
from analyzer.editor.language import (
    ERROR,
    SOURCE,
    WARNING,
    Examples,
    Language,
    Name,
    Report,
    each_of,
    fenced,
    items,
)
from analyzer.errors import AnalyzerError, InputError, Location
from analyzer.isa.targets import DEFAULT_TARGET, Target, find_target
from analyzer.knowledge.overlays import ASSEMBLY_SUFFIXES, project_settings

_SEVERITIES = {"error": ERROR, "warning": WARNING, "note": types.DiagnosticSeverity.Information}
_INCLUDE = re.compile(r'\.include\s+"([^"\n]*)"')
_MARK = re.compile(r"(?://|;|/\*).*?\b(expect(?:-miss|-false-alarm)?\s*:)")
_LABELS = re.compile(rf"(?:\s*(?:{NAME}|\d+)\s*:(?!:))*")
_WORD = re.compile(NAME)
_COMPLAINT = re.compile(r"(.*?):(\d+)(?::\d+)?: (.*)", re.DOTALL)
_EMPTY = "the file has no instructions"
_MAX_SHOWN_LINES = 30


class Assembly(Language):
    # A register's name would be read as that register, and the file would still assemble.
    name_pattern = re.compile(
        rf"(?!(?:[vsa]|ttmp)\d+$|(?:vcc|exec)(?:_lo|_hi|z)?$|(?:m0|scc|off|null)$){NAME}"
    )

    @cached_property
    def root(self) -> str:
        """The file to assemble: one that includes this, if this is only a part."""
        is_whole = ".amdgcn_target" in self.text.content
        holders = () if is_whole else self.project.neighbours(ASSEMBLY_SUFFIXES)
        return next((each for each in holders if self.path in self._family(each)), self.path)

    @cached_property
    def options(self) -> CheckOptions:
        settings, knowledge = self.project.settings, self.project.knowledge
        text = self.project.text(self.root).content
        return CheckOptions(
            isa=None if not settings.isa or named_target(text, self.root, knowledge) else settings.isa,
            rules=settings.rules,
            overlays=knowledge.overlays,
            ignore=settings.ignore,
            notes=settings.notes,
            include=settings.include,
            define=settings.define,
            wave=settings.wave,
            strict=settings.strict or project_settings().strict,
        )

    @cached_property
    def code(self) -> Code:
        data = self.project.text(self.root).content.encode(errors="replace")
        return Code(next(read_data(data, self.root, self.options.reading())), self.project.knowledge)

    def mistakes(self) -> list[InputError]:
        return list(self.code.module.problems)

    def report(self) -> Report:
        has_examples = self.first_example() is not None
        try:
            code = self.code
            outcome = examine(code, self.options)
        except AnalyzerError as error:
            # A file of macros, or one that is just begun, is not at fault.
            errors = [each for each in each_of(error) if each.cause != _EMPTY]
            return Report(self.errors(errors), has_examples=has_examples)
        checker, module = self.options.checker(code), code.module
        enabled = checker.enabled(ignore=self.options.ignore, notes=self.options.notes)
        complaints = outcome.waivers.complaints(
            module, {*checker.checks, *documented_ids(code.knowledge)}, enabled
        )
        complaints += stray_waivers(self.text.content.encode(errors="replace"), self.path)
        slips = [InputError(e[3], Location(e[1], int(e[2]))) for e in map(_COMPLAINT.match, complaints) if e]
        shown = [(each, found) for each in outcome.findings if (found := self._finding(each))]
        unknown = {each.location[:2] for each in module.instructions if each.operation is None}
        problems = [each for each in module.problems if not each.location or each.location[:2] not in unknown]
        actions = quick_fixes(self, outcome, shown)
        vars(outcome.analysis.facts).clear()  # Apart from its database, it is freed at once.
        diagnostics = [
            *(diagnostic for _, diagnostic in shown),
            *self.errors(problems),
            *(self.diagnostic(each, WARNING) for each in slips if self.is_here(each.location)),
        ]
        return Report(diagnostics, actions, has_examples)

    def _finding(self, finding: Finding) -> types.Diagnostic | None:
        """At the user's own line. One in an included file stands at the `.include`, or in the macro."""
        places = [finding.location, *finding.expansion]
        place = next(filter(self.is_here, places), None) or self._include_of(finding.location)
        if not place:
            return None
        related = [
            *(self.related(each.location, each.message) for each in (*finding.related, *finding.path)),
            *(self.related(each, f"expands to `{finding.text}`") for each in places if each != place),
        ]
        return types.Diagnostic(
            self.text.range(*self.span(self.path, place, "")),
            finding.message + f"\nfix: {finding.fix}" * bool(finding.fix),
            _SEVERITIES[finding.severity],
            finding.rule,
            source=SOURCE,
            related_information=related,
        )

    def _include_of(self, location: Location) -> Location | None:
        wanted = self.project.path_of(location.file)
        at = next((at for at, path in self._includes(self.path) if wanted in self._family(path)), None)
        return None if at is None else Location(self.path, self.text.line_of(at) + 1)

    def _includes(self, path: str) -> Iterable[tuple[int, str]]:
        text = self.project.text(path).content
        folders = (Path(path).parent, *map(Path, self.project.settings.include), Path())
        for found in _INCLUDE.finditer(without_comments(text)) if ".include" in text else ():
            if included := next(filter(os.path.isfile, (each / found[1] for each in folders)), None):
                yield found.start(), os.path.realpath(included)

    def _family(self, path: str) -> list[str]:
        """A file, and all that it includes."""
        family = [path]
        for each in family:
            family += dict.fromkeys(other for _, other in self._includes(each) if other not in family)
        return family

    def code_of(self, line: str) -> str:
        line = without_comments(line)
        labels = _LABELS.match(line)
        return " " * labels.end() + line[labels.end() :] if labels and line[labels.end() :].strip() else line

    def first_example(self) -> int | None:
        found = "expect" in self.text.content and _MARK.search(self.text.content)
        return found.start(1) if found else None

    def run_examples(self) -> Examples:
        from analyzer.authoring.expectations import run_expectations
        from analyzer.authoring.workspace import Workspace

        overlays = list(map(str, self.project.knowledge.overlays))
        workspace = Workspace([self.path, *self.project.settings.rules], overlays, self.options.isa)
        return examples_in(self, run_expectations(workspace))

    def find_names(self) -> list[Name]:
        holders = [
            each for each in self.project.neighbours(ASSEMBLY_SUFFIXES) if self.path in self._family(each)
        ]
        paths = [each for path in (self.path, *holders) for each in self._family(path)]
        return names_in({path: self.project.text(path).content for path in paths})

    def definition(self, position: types.Position) -> list[types.Location]:
        included = (path for at, path in self._includes(self.path) if self.text.line_of(at) == position.line)
        return [self.project.location(path, 0, 0) for path in included] or super().definition(position)

    def describe(self, offset: int) -> tuple[str, int, int] | None:
        if name := self.name_at(offset):
            return self._definitions(name), name.start, name.end
        line = self.text.line_of(offset)
        start, end = self.span(self.path, Location(self.path, line + 1), "")
        word = self.text.word(offset, _WORD)
        if not start <= offset <= end or start == end:
            return None
        with contextlib.suppress(InputError):
            for each in self.code.module.instructions:
                place = (each.expansion or (each.location,))[-1]
                if place.line == line + 1 and each.operation and self.is_here(place):
                    return instructions.in_place(self.code, each, self.options.checker(self.code)), start, end
        isa = load_checker(self._target.id, self.project.knowledge).isa
        mnemonic = word and isa.resolve(self.text.content[slice(*word)])
        return (instructions.summary(isa, mnemonic), *word) if word and mnemonic else None

    @cached_property
    def _target(self) -> Target:
        with contextlib.suppress(InputError):
            if target := named_target(
                self.project.text(self.root).content, self.root, self.project.knowledge
            ):
                return target
        return find_target(self.project.settings.isa or DEFAULT_TARGET, self.project.knowledge)

    def _definitions(self, name: Name) -> str:
        lines: list[str] = []
        for each in (each for each in self.names if each.is_definition and each.meaning == name.meaning):
            text = self.project.text(each.path)
            start, end = text.line_span(text.line_of(each.start))
            if each.kind == MACRO and (closer := re.compile(r"\.endm\w*").search(text.content, start)):
                end = closer.end()
            lines += text.content[start:end].split("\n")
        shown = lines[:_MAX_SHOWN_LINES] + ["..."] * (len(lines) > _MAX_SHOWN_LINES)
        parts = [fenced("\n".join(shown), "asm")]
        if name.kind == LABEL:
            with contextlib.suppress(InputError, KeyError):
                parts.append(f"At address {self.code.module.symbols[self.spelling(name)]:#x}.")
        return "\n\n".join(parts)

    def suggest(self, offset: int) -> tuple[int, Iterable[types.CompletionItem]]:
        line = self.text.before(offset)
        typed = re.split(r"[^\w.$]", line)[-1]
        start, kinds = offset - len(typed), types.CompletionItemKind
        if without_comments(f"{line}x")[-1] != "x":
            if re.search(r"(?:waive|expect[\w-]*)\s*:[\w\s,-]*$", line):
                start = offset - len(re.split(r"[\s,:]", line)[-1])
                return start, items(sorted(documented_ids(self.project.knowledge)), kinds.Value)
            return offset, ()
        defined = [each for each in self.names if each.is_definition and each.kind != PARAMETER]
        before = line[: len(line) - len(typed)]
        if not _LABELS.fullmatch(before.rstrip()) and not before.rstrip().endswith("::"):
            return start, items(
                (self.spelling(each) for each in defined if each.kind != MACRO), kinds.Reference
            )
        macros = items((self.spelling(each) for each in defined if each.kind == MACRO), kinds.Method, "macro")
        isa = load_checker(self._target.id, self.project.knowledge).isa
        return start, macros if typed[:1] == "." else [*macros, *items(isa.mnemonics, kinds.Keyword)]
