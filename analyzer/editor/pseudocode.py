"""`.pseudo` files: the text of instructions and functions, or a program for `analyze gen`."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lsprotocol.types import CompletionItem, CompletionItemKind, SymbolInformation, SymbolKind

from analyzer.editor.instructions import summary
from analyzer.editor.language import Language, Name, each_of, fenced, items, prose
from analyzer.errors import AnalyzerError, InputError
from analyzer.isa.loading import load_isa
from analyzer.isa.opcodes.catalog import load_catalog
from analyzer.isa.overlaid import check_entries
from analyzer.isa.patterns import expand_braces
from analyzer.isa.semantics import NoSemanticsError, Semantics
from analyzer.isa.sources.pseudocode_files import REASONS, Entry, read_entries
from analyzer.isa.targets import DEFAULT_TARGET, Target, all_targets, find_target
from analyzer.knowledge.folders import Knowledge, Row, display_path
from analyzer.report import tables
from analyzer.support.cache import digest
from analyzer.trees.parser import parse

_TAGS = ("instruction", "function", "wrapper", "issue", *REASONS, "targets", "flavour", "same", "version")
_KEYWORDS = "if then elsif else endif for in do endfor while endwhile declare return pragma endpragma"
_TAG_LINE = re.compile(r"^[ \t]*@", re.MULTILINE)
_OPENER = re.compile(r"[ \t]*@(instruction|function|wrapper|issue)\b", re.IGNORECASE)
# What holds no names, the name of a function that is being defined, or any other name.
_NAMES = re.compile(
    r'^[ \t]*@function[ \t]+(\w+)|^[ \t]*[@#].*|//.*|"[^"\n]*"|<\*?[a-z]+>|(?<![\w.$\'])([A-Za-z_]\w*)',
    re.MULTILINE,
)
_WORD = re.compile(r"\w+")


@dataclass(frozen=True, eq=False)
class _WithFile(Knowledge):
    """With one more file of pseudocode. An edit to any leaves it equal, so that catalogs are kept."""

    path: str = ""

    def files(self, pattern: str) -> list[Path]:
        found = super().files(pattern)
        is_new = pattern.endswith(".pseudo") and self.path not in map(os.path.realpath, found)
        return found + [Path(self.path)] * is_new

    @cached_property
    def _identity(self) -> object:
        return (
            "tables",
            self.overlays,
            digest(*(self.table_digest(name) for name in self.tables if self.overlays)),
        )


class Pseudocode(Language):
    @cached_property
    def knowledge(self) -> Knowledge:
        return _WithFile(self.project.knowledge.overlays, self.path)

    @cached_property
    def targets(self) -> list[Target]:
        chosen = find_target(self.project.settings.isa or DEFAULT_TARGET, self.knowledge)
        return sorted(
            all_targets(self.knowledge), key=lambda each: (each.name != chosen.name, bool(each.base))
        )

    @property
    def is_program(self) -> bool:
        return "facts" not in Path(self.path).parts and not _TAG_LINE.search(self.text.content)

    def mistakes(self) -> list[InputError]:
        if self.is_program:
            from analyzer.codegen.program import parse_program

            if self.text.content.strip():
                parse_program(self.text.content, self.path)
            return []
        if errors := self.line_by_line():
            return errors
        faults: dict[int, InputError] = {}  # The first of each entry.
        for target in self.targets:
            entries = [e for e in read_entries(target, self.knowledge) if e.location.file in self._own_names]
            semantics = self._semantics(target, faults) if entries else None
            for entry in (each for each in entries if each.location.line not in faults):
                try:
                    _try_out(entry, semantics)
                except AnalyzerError as error:
                    faults[entry.location.line] = each_of(error)[0].at(entry.location)
        return list({(each.location, each.cause): each for each in faults.values()}.values())

    @cached_property
    def _own_names(self) -> set[str]:
        """What locations call this file."""
        files = self.knowledge.files("facts/**/*.pseudo")
        return {display_path(each) for each in files if os.path.realpath(each) == self.path}

    def _semantics(self, target: Target, faults: dict[int, InputError]) -> Semantics | None:
        try:
            semantics = Semantics(target, self.knowledge)
            if not self.knowledge.overlays:  # With some, that has been done.
                check_entries(read_entries(target, self.knowledge), semantics.catalog, self.knowledge)
        except InputError as error:
            faults.setdefault(
                error.location.line if error.location and self.is_here(error.location) else 0, error
            )
            return None
        return semantics

    def read(self) -> None:
        read_entries(self.targets[0], self.knowledge)

    def stands_alone(self, line: int, error: InputError) -> bool:
        return True

    def find_names(self) -> list[Name]:
        paths = (
            [self.path]
            if self.is_program
            else map(os.path.realpath, self.knowledge.files("facts/**/*.pseudo"))
        )
        found = [each for path in paths for each in self._functions(path)]
        defined = {each.meaning for each in found if each.is_definition}
        return [*(each for each in found if each.meaning in defined), *self._locals()]

    def _functions(self, path: str) -> Iterator[Name]:
        content = self.project.text(path).content
        for found in _NAMES.finditer(content):
            if found[1] or (found[2] and content.startswith("(", found.end())):
                yield Name(
                    found[1] or found[2],
                    SymbolKind.Function,
                    path,
                    *found.span(1 if found[1] else 2),
                    bool(found[1]),
                )

    def _locals(self) -> Iterator[Name]:
        """Parameters, and names in lower case, which belong to their entry. The first use defines one."""
        content = self.text.content
        starts = [each.start() for each in re.finditer(".+", content) if _OPENER.match(each[0])]
        for start, end in zip([0, *starts], [*starts, len(content)], strict=True):
            seen = {*_KEYWORDS.split(), "break", "continue"}
            keywords = set(seen)
            for found in _NAMES.finditer(content, start, end):
                if (
                    (name := found[2])
                    and name[0].islower()
                    and name not in keywords
                    and content[found.end() : found.end() + 1] != "("
                ):
                    yield Name((start, name), SymbolKind.Variable, self.path, *found.span(), name not in seen)
                    seen.add(name)

    def symbols(self) -> list[SymbolInformation]:
        found = (each for each in re.finditer(r".+", self.text.content) if _OPENER.match(each[0]))
        return [
            SymbolInformation(
                name=each[0].strip().partition(" ")[2].strip() or each[0].strip(),
                kind=SymbolKind.Function if "@function" in each[0] else SymbolKind.Method,
                location=self.project.location(self.path, *each.span()),
            )
            for each in found
        ]

    def rivals(self, name: Name) -> Iterable[Name]:
        scope = name.meaning[0] if isinstance(name.meaning, tuple) else None
        return (e for e in self.names if (e.meaning[0] if isinstance(e.meaning, tuple) else None) == scope)

    def describe(self, offset: int) -> tuple[str, int, int] | None:
        if not (span := self.text.word(offset, _WORD)):
            return None
        word = self.text.content[slice(*span)]
        defined = [each for each in self.names if each.meaning == word and each.is_definition]
        for each in defined[-1:]:
            text = self.project.text(each.path)
            start = text.line_span(text.line_of(each.start))[0]
            return fenced(
                re.split(r"\n\s*\n|\n(?=@(?:function|instruction))", text.content[start:], maxsplit=1)[0], "c"
            ), *span
        if helper := self._helpers.get(word):
            effect = f" Its effect is `{helper['effect']}`." * bool(helper.words("effect"))
            return (
                prose(f"A built-in helper. Arguments: {helper['arguments']}. Result: {helper['result']}.")
                + effect,
                *span,
            )
        if meanings := [row for row in self._meanings if word in row.words("names")]:
            columns = ("encodings", "mnemonics", "use", "meaning")
            table = tables.render([row.cells for row in meanings], columns, "md")
            return f"`{word}` on {self.targets[0].name}; the last row that fits decides.\n\n{table}", *span
        for target in self.targets:
            if mnemonic := load_catalog(target, self.knowledge).resolve(word):
                with contextlib.suppress(InputError):  # This very file may be at fault.
                    return summary(load_isa(target.name), mnemonic), *span
        return None

    @cached_property
    def _helpers(self) -> dict[str, Row]:
        rows = self.knowledge.table("helpers", ("names", "arguments", "result", "effect"))
        return {name: row for row in rows for word in row.words("names") for name in expand_braces(word)}

    @cached_property
    def _meanings(self) -> list[Row]:
        return self.targets[0].rows(
            self.knowledge, "names", ("names", "encodings", "mnemonics", "use", "meaning")
        )

    def suggest(self, offset: int) -> tuple[int, Iterable[CompletionItem]]:
        line = self.text.before(offset).lstrip()
        start, kinds = offset - len(re.split(r"\W", line)[-1]), CompletionItemKind
        if re.fullmatch(r"@\w*", line):
            return start, items(_TAGS, kinds.Keyword)
        if line.startswith(("@instruction", "@same")):
            catalogs = (load_catalog(each, self.knowledge) for each in self.targets)
            return start, items(sorted({name for each in catalogs for name in each.mnemonics}), kinds.Value)
        if line.startswith("@targets"):
            return offset - len(re.split(r"[^\w.]", line)[-1]), items(
                (each.name for each in self.targets), kinds.Value
            )
        if line.startswith(("@", "#")) or "//" in line:
            return offset, ()
        known = (name for row in self._meanings for name in row.words("names") if name.isidentifier())
        state = (row["name"] for row in self.knowledge.table("state", ("name",)))
        own = (self.spelling(each) for each in self.names if each.is_definition and each.end != offset)
        return start, [
            *items(_KEYWORDS.split(), kinds.Keyword),
            *items(self._helpers, kinds.Function, "built in"),
            *items([*known, *state], kinds.Constant),
            *items(own, kinds.Variable),
        ]


def _try_out(entry: Entry, semantics: Semantics | None) -> None:
    """Raise its first mistake. A function's types are known only where it is called."""
    if entry.kind == "instruction" and entry.patterns and semantics:
        for mnemonic in filter(entry.applied_to, semantics.catalog.mnemonics):
            for variant in semantics.catalog.variants(mnemonic):
                with contextlib.suppress(NoSemanticsError):
                    semantics.bound(variant)
    elif entry.kind == "issue" and semantics:
        _ = semantics.issue_trees
    elif "<" not in entry.heading:
        parse(entry.source)
