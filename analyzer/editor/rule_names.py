"""What each name in some rule files means. It needs only their syntax, so they may have mistakes."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lsprotocol.types import SymbolKind

from analyzer.datalog.language.parser import parse_file
from analyzer.datalog.language.syntax import (
    Component,
    Declaration,
    Mention,
    RuleFile,
    Source,
    TypeDeclaration,
    Variable,
)
from analyzer.editor.language import Name
from analyzer.knowledge.folders import is_shipped
from analyzer.support.graphs import children_first

KINDS = {
    "relation": SymbolKind.Function,
    "type": SymbolKind.Struct,
    "component": SymbolKind.Class,
    "instance": SymbolKind.Object,
    "branch": SymbolKind.Constructor,
}


class Scope(NamedTuple):
    """A file, or a component in one."""

    path: str
    inside: tuple[str, ...] = ()


class Entity(NamedTuple):
    kind: str
    name: str
    scope: Scope


class _Parsed(NamedTuple):
    text: str
    file: RuleFile
    mentions: list[Mention]


_last: dict[str, _Parsed] = {}  # Only the latest text of each file, however often it is edited.


def _parsed(path: str, text: str) -> _Parsed:
    if path not in _last or _last[path].text != text:
        mentions: list[Mention] = []
        _last[path] = _Parsed(text, parse_file(Source(path, text), [], mentions), mentions)
    return _last[path]


@lru_cache(maxsize=1024)
def _is_shipped(path: str) -> bool:
    return is_shipped(Path(path))


class RuleNames:
    """Of `texts` by path. Where two files declare a name, the earlier counts; shipped ones see no others."""

    def __init__(self, texts: Mapping[str, str], worlds: Collection[str]) -> None:
        self._worlds = worlds
        self.paths = list(texts)
        self._files = {path: _parsed(path, text) for path, text in texts.items()}
        self._bodies: dict[Scope, RuleFile] = {}
        self._components: dict[Scope, Component] = {}
        self._declared: dict[tuple[str, str], list[Entity]] = {}
        self._bases: dict[Scope, list[Scope]] = {}
        for path, parsed in self._files.items():
            self._enter(Scope(path), parsed.file)
            for each in (each for each in parsed.mentions if each.is_declared):
                entity = Entity(each.kind, each.name, Scope(path, each.inside))
                self._declared.setdefault((each.kind, each.name), []).append(entity)

    def names(self, path: str) -> Iterator[Name]:
        for kind, name, at, is_declared, inside in self._files[path].mentions:
            scope = Scope(path, inside)
            parts = [(0, Entity(kind, name, scope))] if is_declared else self.resolve(kind, name, scope)
            for start, each in parts:
                yield Name(each, KINDS[each.kind], path, at + start, at + start + len(each.name), is_declared)

    def variables(self, path: str) -> Iterator[Name]:
        """The first use in a body stands for the definition."""
        for rule in (
            rule for scope, body in self._bodies.items() if scope.path == path for rule in body.rules
        ):
            uses = [each for each in rule.parts if isinstance(each, Variable)]
            start = rule.source.text.find(":-", rule.head.at, rule.end)
            first = {each.name: each.at for each in reversed(uses) if each.at > start}
            for name, at in uses:
                yield Name(
                    (rule.end, name), SymbolKind.Variable, path, at, at + len(name), first.get(name) == at
                )

    def resolve(self, kind: str, name: str, scope: Scope) -> list[tuple[int, Entity]]:
        """What each part of a dotted name means, with its offset there."""
        *owners, last = name.split(".")
        found: list[tuple[int, Entity]] = []
        start, within = 0, None
        if owners and not self._look_up("instance", owners[0], scope):
            count = max((n for n in (1, 2) if ".".join(owners[:n]).lower() in self._worlds), default=0)
            start, owners = sum(len(each) + 1 for each in owners[:count]), owners[count:]
        for wanted, part in (*(("instance", each) for each in owners), (kind, last)):
            entity = self._member(wanted, part, within) if within else self._look_up(wanted, part, scope)
            if not entity and (found or scope.inside):
                entity = self._only(wanted, part, scope)
            if not entity and kind == "type":  # An argument of a component may be another one.
                entity = self._look_up("component", part, scope)
            if not entity:
                break
            found.append((start, entity))
            start, within = start + len(part) + 1, self.component_of(entity)
        return found

    def visible(self, scope: Scope, owner: str = "") -> Iterator[Entity]:
        """All that a name there may mean; with an `owner`, after that instance's name and a dot."""
        parts = self.resolve("instance", owner, scope) if owner else []
        within = self.component_of(parts[-1][1]) if parts else None
        if owner and not within and owner.lower() not in self._worlds:
            return
        for kind, name in self._declared:
            if entity := self._member(kind, name, within) if within else self._look_up(kind, name, scope):
                yield entity

    def scope_at(self, path: str, offset: int) -> Scope:
        """Told by the names on either side."""
        mentions, text = self._files[path].mentions, self._files[path].text
        before = next((each for each in reversed(mentions) if each.at < offset), None)
        if not before:
            return Scope(path)
        inside = (*before.inside, *[before.name] * (before.kind == "component" and before.is_declared))
        closed = text.count("}", before.at, offset) - text.count("{", before.at, offset)
        after = next((each.inside for each in mentions if each.at >= offset), ())
        return Scope(path, max(inside[: max(len(inside) - closed, 0)], after if closed > 0 else (), key=len))

    def declaration(self, entity: Entity) -> Declaration | TypeDeclaration | None:
        if not (body := self._bodies.get(entity.scope)):
            return None
        if entity.kind == "branch":
            return next((each for each in body.types if entity.name in dict(each.branches)), None)
        kinds: dict[str, Sequence[Declaration | TypeDeclaration]] = {
            "relation": body.declarations,
            "type": body.types,
        }
        among = kinds.get(entity.kind, ())
        return next((each for each in among if each.name == entity.name), None)

    def directives(self, entity: Entity) -> dict[str, str | None]:
        """Those beside its declaration: "input" with its table, and "output"."""
        body = self._bodies.get(entity.scope)
        return (
            {each.kind: each.table for each in body.directives if each.relation == entity.name}
            if body
            else {}
        )

    def component_of(self, entity: Entity) -> Scope | None:
        body = self._bodies.get(entity.scope)
        use = next((each.use for each in body.instances if each.name == entity.name), None) if body else None
        return self._component(use.name, entity.scope) if use and entity.kind == "instance" else None

    def _enter(self, scope: Scope, body: RuleFile) -> None:
        self._bodies[scope] = body
        for each in body.components:
            inner = Scope(scope.path, (*scope.inside, each.name))
            self._components[inner] = each
            self._enter(inner, each.body)

    def _component(self, name: str, scope: Scope) -> Scope | None:
        entity = self._look_up("component", name, scope)
        return Scope(entity.scope.path, (*entity.scope.inside, name)) if entity else None

    def _look_up(self, kind: str, name: str, scope: Scope) -> Entity | None:
        for depth in range(len(scope.inside), 0, -1):
            around = Scope(scope.path, scope.inside[:depth])
            if (
                kind != "relation"
                and around in self._components
                and name in self._components[around].parameters
            ):
                return None
            if entity := self._member(kind, name, around):
                return entity
        tops = [each for each in self._seen_from(scope, kind, name) if not each.scope.inside]
        return next((each for each in tops if each.scope.path == scope.path), next(iter(tops), None))

    def _member(self, kind: str, name: str, component: Scope) -> Entity | None:
        candidates = self._declared.get((kind, name), ())
        if not any(each.scope.inside for each in candidates):
            return None
        family = set(children_first([component], self._bases_of))
        return next((each for each in candidates if each.scope in family), None)

    def _bases_of(self, scope: Scope) -> list[Scope]:
        if scope not in self._bases:
            self._bases[scope] = []  # A component may name itself.
            uses = self._components[scope].bases if scope in self._components else ()
            outside = Scope(scope.path, scope.inside[:-1])
            self._bases[scope] = list(filter(None, (self._component(each.name, outside) for each in uses)))
        return self._bases[scope]

    def _only(self, kind: str, name: str, scope: Scope) -> Entity | None:
        """A component may use what only its heirs, its parameters or its holder declare."""
        candidates = self._seen_from(scope, kind, name)
        return candidates[0] if len(candidates) == 1 and candidates[0].scope.inside else None

    def _seen_from(self, scope: Scope, kind: str, name: str) -> list[Entity]:
        candidates = self._declared.get((kind, name), [])
        return [each for each in candidates if _is_shipped(each.scope.path) or not _is_shipped(scope.path)]
