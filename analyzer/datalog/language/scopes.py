"""A user's declaration shadows a shipped one of the same name, in users' files and queries only.

The shipped one keeps its name as its key, so shipped rules and Python need not know. The user's is keyed by
the name and a mark that no rule can spell, and users' text is renamed to match as it is parsed.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar, cast

from analyzer.datalog.language.syntax import MARK, Atom, Column, Declaration, Rule, RuleFile, TypeDeclaration

T = TypeVar("T")


class Shadows(NamedTuple):
    """The shipped names that users' files declare again."""

    relations: frozenset[str] = frozenset()
    types: frozenset[str] = frozenset()

    def including(
        self,
        files: list[RuleFile],
        relations: Mapping[str, Declaration],
        types: Mapping[str, TypeDeclaration],
    ) -> Shadows:
        """With those of more files. A type that is declared just as it is shipped is the shipped type."""
        names = {each.name for file in files for each in file.declarations if each.name in relations}
        again = [each for file in files for each in file.types if each.name in types]
        differing = self.types | {each.name for each in again if each.parent != types[each.name].parent}
        while below := {each.name for each in again if each.parent in differing} - differing:
            differing |= below
        return Shadows(self.relations | names, differing)

    def relation(self, name: str) -> str:
        return name + MARK if name in self.relations else name

    def type(self, name: str) -> str:
        return name + MARK if name in self.types else name

    def rule(self, rule: Rule) -> Rule:
        return self._renamed(rule) if self.relations and not rule.source.is_shipped else rule

    def file(self, file: RuleFile) -> RuleFile:
        if file.source.is_shipped or not any(self):
            return file
        return file._replace(
            types=[
                each._replace(name=self.type(each.name), parent=self.type(each.parent)) for each in file.types
            ],
            declarations=[
                each._replace(
                    name=self.relation(each.name),
                    columns=tuple(Column(name, self.type(type)) for name, type in each.columns),
                )
                for each in file.declarations
            ],
            directives=[each._replace(relation=self.relation(each.relation)) for each in file.directives],
            rules=list(map(self.rule, file.rules)),
        )

    def _renamed(self, part: T) -> T:
        """Every part of a rule is a tuple, so this reaches the atoms at any depth."""
        if not isinstance(part, tuple):
            return part
        items: list[Any] = list(map(self._renamed, part))
        if isinstance(part, Atom):
            items[0] = self.relation(part.relation)
        return cast("T", tuple.__new__(type(part), items))
