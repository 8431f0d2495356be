"""Rule files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from lsprotocol.types import CompletionItem, CompletionItemKind

from analyzer.authoring import lint
from analyzer.authoring.workspace import Workspace
from analyzer.datalog.language.functors import FUNCTORS, STRING_TESTS
from analyzer.datalog.language.program import with_includes
from analyzer.datalog.language.syntax import BASES, Declaration, TypeDeclaration
from analyzer.datalog.language.tokens import DIRECTIVES, END, is_name, tokenize
from analyzer.editor.examples import examples_in
from analyzer.editor.instructions import summary
from analyzer.editor.language import Examples, Language, Name, fenced, items, markdown, prose
from analyzer.editor.rule_names import Entity, RuleNames, Scope
from analyzer.errors import AnalyzerError, InputError, Location
from analyzer.knowledge.folders import Knowledge, display_path, is_shipped

_EXAMPLE = re.compile(r"@(?:holds|fails)\b")
_WORD = re.compile(r"[\w.]+")
_DECLARED = re.compile(r"\.(?:decl|type)\s+[\w?]+")
_KEYWORDS = ("count", "sum", "mean", "as", "nil")
_ITEM_KINDS = {
    "relation": CompletionItemKind.Function,
    "type": CompletionItemKind.Struct,
    "component": CompletionItemKind.Class,
    "instance": CompletionItemKind.Module,
    "branch": CompletionItemKind.Constructor,
}


class Rules(Language):
    name_pattern = re.compile(r"(?!_$)(?:[^\W\d]|\?)[\w?]*")

    @cached_property
    def workspace(self) -> Workspace:
        """This file, those of the setting `rules`, and any that includes it."""
        project, overlays = self.project, self.project.knowledge.overlays
        holders = (
            each
            for each in project.neighbours([".dl"])
            if self.path in map(os.path.realpath, with_includes([each], overlays))
        )
        own = [*project.settings.rules, next(holders, self.path), self.path]
        return Workspace(list(dict.fromkeys(own)), list(map(str, overlays)), project.settings.isa)

    def mistakes(self) -> list[InputError]:
        for rule_set in self.workspace.rule_sets:
            for each in rule_set.declarations():
                if each.table and self.is_here(each.location):
                    self.workspace.isa(kind=rule_set.kind).database.given(each.name)
        return []

    def slips(self) -> Iterable[InputError]:
        return lint.rule_warnings(self.workspace)

    def span(self, path: str, location: Location, cause: str) -> tuple[int, int]:
        """A mistake in a declaration is placed at its start, and a type that it names is the better place."""
        start, end = super().span(path, location, cause)
        content = self.project.text(path).content
        if not (declared := _DECLARED.match(content, start)):
            return start, end
        named = re.match(r"unknown type ([\w.?]+)", cause)
        found = named and re.compile(rf"(?<=[:=|])\s*({re.escape(named[1])})(?![\w.])").search(content, start)
        return found.span(1) if found else declared.span()

    def first_example(self) -> int | None:
        return found.start() if (found := _EXAMPLE.search(self.text.content)) else None

    def run_examples(self) -> Examples:
        from analyzer.authoring.examples import run_examples

        return examples_in(self, run_examples(self.workspace))

    @cached_property
    def index(self) -> RuleNames:
        try:
            workspace = self.workspace
        except InputError:  # An overlay or a setting is at fault.
            workspace = Workspace([self.path], knowledge=Knowledge())
        own, shipped = workspace.sharing_names(Path(self.path))
        paths = [*map(os.path.realpath, with_includes(own, workspace.knowledge.overlays)), *map(str, shipped)]
        texts = {path: self.project.text(path).content for path in paths}
        return RuleNames(texts, workspace.knowledge.target_names)

    def find_names(self) -> list[Name]:
        return [
            *self.index.variables(self.path),
            *(each for path in self.index.paths for each in self.index.names(path)),
        ]

    def rivals(self, name: Name) -> Iterable[Name]:
        """A shipped name that the user's files do not use is free, as theirs would only shadow it."""
        alike = (each for each in self.names if each.kind == name.kind)
        if isinstance(name.meaning, Entity):
            return (each for each in alike if is_shipped(Path(each.path)) == is_shipped(Path(name.path)))
        assert isinstance(name.meaning, tuple)
        return (
            each for each in alike if isinstance(each.meaning, tuple) and each.meaning[0] == name.meaning[0]
        )

    def describe(self, offset: int) -> tuple[str, int, int] | None:
        name = self.name_at(offset)
        if name and isinstance(name.meaning, Entity):
            return self.documentation(name.meaning), name.start, name.end
        span = self.text.word(offset, _WORD)
        if name or not span:
            return None
        word = self.text.content[slice(*span)]
        if (functor := FUNCTORS.get(word)) and self.text.content.startswith("(", span[1]):
            parameters = ", ".join(functor.parameters).replace(", ?", "?")
            return fenced(f"{word}({parameters}): {functor.result}"), *span
        isas = (self.workspace.isa_alone(each) for each in self.workspace.targets if "_" in word)
        found = next(((isa, mnemonic) for isa in isas if (mnemonic := isa.resolve(word))), None)
        return (summary(*found), *span) if found else None

    def documentation(self, entity: Entity) -> str:
        declaration = self.index.declaration(entity)
        place = next(
            each
            for each in self.index.names(entity.scope.path)
            if each.meaning == entity and each.is_definition
        )
        text = self.project.text(place.path)
        line = text.line_of(place.start)
        parts = [
            fenced(
                f".decl {declaration}" if isinstance(declaration, Declaration) else text.line(line).strip(),
                "prolog",
            )
        ]
        if declaration:
            tags = (f"- @{tag.name} {prose(tag.value)}" for tag in declaration.doc.tags)
            parts += [prose(declaration.doc.text), "\n".join(tags)]
        directives = self.index.directives(entity) if entity.kind == "relation" else {}
        notes = [
            *["Public."] * ("output" in directives),
            *[f"From the table `{directives['input']}`." if directives.get("input") else "An input."]
            * ("input" in directives),
            f"Declared at {prose(display_path(Path(place.path)))}:{line + 1}.",
        ]
        return "\n\n".join(filter(None, [*parts, " ".join(notes)]))

    def suggest(self, offset: int) -> tuple[int, Iterable[CompletionItem]]:
        content, line = self.text.content, self.text.before(offset)
        tokens, offsets, _ = tokenize(content, 0, offset)
        tokens = tokens[: tokens.index(END)]
        typed = re.split(r"[^\w?.]", line)[-1]
        owner, dot, word = typed.rpartition(".")
        start, scope = offset - len(word), self.index.scope_at(self.path, offset)
        if tokens and tokens[-1].startswith("/*"):
            if line.endswith(f"@{word}"):
                return start, items(("holds", "fails", "source"), CompletionItemKind.Keyword)
            return start, self._mnemonics() if _EXAMPLE.search(line) else ()
        count = sum(at < offset - len(typed) for at in offsets[: len(tokens)])
        quote = offset - len(line) + line.rfind('"')
        if dict(zip(offsets, tokens, strict=False)).get(quote) == '"':
            return quote + 1, self._strings(tokens[: offsets.index(quote)], scope)
        if "//" in re.sub(r'"(?:[^"\\]|\\.)*"', "", line):
            return offset, ()
        if dot and not owner:
            directives = (*DIRECTIVES, ".include", ".pragma", ".printsize") if line.strip() == typed else ()
            return start - 1, items(directives, CompletionItemKind.Keyword)
        statement = _last_statement(tokens[:count], [*offsets[:count], offset - len(typed)], content)
        opener, last = statement[:1], statement[-1:]
        if opener in ([".decl"], [".type"]):
            is_type = last in ([":"], ["<:"], ["="], ["|"])
            bases = items(BASES if not owner else (), CompletionItemKind.Keyword)
            return start, [*self._entities(scope, owner, "type"), *bases] if is_type else ()
        if opener in ([".init"], [".comp"]):
            return start, self._entities(scope, owner, "component", "type")
        if last == ["$"]:
            return start, self._entities(scope, owner, "branch")
        found = [*self._entities(scope, owner, "relation", "instance")]
        if statement and not owner and statement[0] not in DIRECTIVES:
            following = [*statement[1:], END]
            pairs = zip(statement, following, strict=True)
            variables = (each for each, after in pairs if is_name(each) and after not in ("(", "."))
            found += items(variables, CompletionItemKind.Variable)
            found += items(
                filter(is_name, (*FUNCTORS, *STRING_TESTS, *_KEYWORDS)), CompletionItemKind.Keyword
            )
        return start, found

    def _entities(self, scope: Scope, owner: str, *kinds: str) -> Iterator[CompletionItem]:
        """Of the shipped relations, only those that later releases keep."""
        for entity in (each for each in self.index.visible(scope, owner) if each.kind in kinds):
            is_foreign = (
                is_shipped(Path(entity.scope.path))
                and not is_shipped(Path(self.path))
                and not entity.scope.inside
            )
            if is_foreign and entity.kind == "relation" and not self.index.directives(entity):
                continue
            declaration = self.index.declaration(entity)
            yield CompletionItem(
                entity.name,
                kind=_ITEM_KINDS[entity.kind],
                detail=str(declaration) if isinstance(declaration, Declaration) else entity.kind,
                documentation=markdown(prose(declaration.doc.text)) if declaration else None,
            )

    def _mnemonics(self) -> list[CompletionItem]:
        return items(self.workspace.isa_alone().mnemonics, CompletionItemKind.Value)

    def _strings(self, tokens: list[str], scope: Scope) -> list[CompletionItem]:
        """The values of the column that is being typed."""
        name, column = _open_atom(tokens)
        parts = self.index.resolve("relation", name, scope) if name else []
        declaration = self.index.declaration(parts[-1][1]) if parts else None
        if not isinstance(declaration, Declaration) or column >= len(declaration.columns):
            return self._mnemonics() if tokens[-1:] in (["="], ["!="]) else []
        type_name = declaration.columns[column].type
        types = self.index.resolve("type", type_name, parts[-1][1].scope)
        type = self.index.declaration(types[-1][1]) if types else None
        if isinstance(type, TypeDeclaration) and type.values:
            return items(map(str, type.values), CompletionItemKind.EnumMember)
        if type_name == "Instruction":
            return self._mnemonics()
        try:
            rows = self.workspace.isa_alone().knowing([declaration.name]).database.rows(declaration.name)
        except AnalyzerError:  # It is the user's own, or about a kernel.
            return []
        values = {row[column] for row in rows if column < len(row)}
        return items(sorted(each for each in values if isinstance(each, str)), CompletionItemKind.Value)


def _last_statement(tokens: list[str], offsets: list[int], content: str) -> list[str]:
    """A directive has no full stop, and is over once a line starts at the margin outside its brackets."""
    start = depth = 0
    for position, token in enumerate([*tokens, END]):
        at = offsets[position]
        is_at_margin = content[at - 1 : at] == "\n"
        if token in DIRECTIVES or (
            is_at_margin and not depth and "".join(tokens[start : start + 1]) in DIRECTIVES
        ):
            start, depth = position, 0
        elif (token == "." and not content[at + 1 : at + 2].isalnum()) or (
            token == "{" and tokens[start] == ".comp"
        ):
            start, depth = position + 1, 0
        depth += (token in ("(", "[")) - (token in (")", "]"))
    return tokens[start:]


def _open_atom(tokens: list[str]) -> tuple[str, int]:
    """The name before the innermost open parenthesis, and the number of the argument that is next."""
    depth = commas = 0
    for position in range(len(tokens) - 1, 0, -1):
        depth += (tokens[position] in (")", "]")) - (tokens[position] in ("(", "["))
        if depth < 0:
            return tokens[position - 1] * is_name(tokens[position - 1]), commas
        commas += tokens[position] == "," and not depth
    return "", 0
