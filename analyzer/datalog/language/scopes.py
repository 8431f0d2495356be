"""What a program declares, and what a name means inside an instance of a component or in a user's file.

A user's declaration shadows a shipped one of the same name, in users' files and queries only. The shipped one
keeps its name as its key, so shipped rules and Python need not know. The user's is keyed by the name and a
mark that no rule can spell, and the names in users' rules become keys as they are parsed.
"""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from analyzer.datalog.language.strata import Stratum
from analyzer.datalog.language.syntax import (
    BASES,
    MARK,
    RECORD,
    Column,
    Declaration,
    Doc,
    RuleFile,
    Source,
    TypeDeclaration,
)
from analyzer.support.graphs import children_first

# A type and the types above it, from its base down: ("symbol", "Instruction"). Empty if not known.
Lineage = tuple[str, ...]
# Where a rule is written: the number of its file, and its start and end there, and the instance that has it.
Span = tuple[int, int, int, str]


class Parts:
    """What checking finds out about a program's files."""

    def __init__(self) -> None:
        self.relations: dict[str, Declaration] = {}
        self.types: dict[str, TypeDeclaration] = {}
        self.docs: dict[str, Doc] = {}  # The opening doc comment of each file, by its name.
        self.lineages: dict[str, Lineage] = {base: (base,) for base in BASES}
        self.branches: dict[str, str] = {}  # The algebraic data type of each branch.
        self.strata: dict[str, Stratum] = {}  # By relation, each after all that it uses.
        self.uses: dict[str, list[str]] = {}  # The relations that each relation's rules mention.
        self.spans: dict[str, list[Span]] = {}  # The rules and facts of each relation.
        self.components: dict[str, int] = {}  # The number of the file that declares each.
        self.instances: dict[str, int] = {}  # The same. Those inside components are left out.
        self.shadows = Shadows()

    @property
    def worlds(self) -> frozenset[str]:
        """The names that may stand before a relation's, to ask for it on another target."""
        return frozenset()

    def split_world(self, name: str) -> tuple[str, str]:
        """The target that a name starts with, if any, and the rest. An instance hides its namesake."""
        first, *others = name.split(".", 2)
        if others and first not in self.instances:
            for world in [f"{first}.{others[0]}"] * (len(others) > 1) + [first]:
                if world.lower() in self.worlds:
                    return world, name[len(world) + 1 :]
        return "", name

    def base(self, type: str) -> str:
        return self.lineages.get(type, ("",))[0]

    def type_key(self, name: str, scope: str, source: Source) -> str:
        return in_scope(name, scope, self.types) or (name if source.is_shipped else self.shadows.type(name))

    def fields(self, type: str, tag: str) -> tuple[Column, ...] | None:
        """Those of a record, or of a `$Branch`, if the type has that form."""
        if self.base(type) != RECORD:
            return None
        branches = self.types[self.lineages[type][1]].branches
        return next((fields for name, fields in branches if tag == (f"${name}" if name else RECORD)), None)

    def mixes(self, one: Lineage, other: Lineage) -> bool:
        """Types mix if one lies above the other. A union mixes with what any of its members does."""
        if one[: len(other)] == other[: len(one)]:
            return True
        return any(a[: len(b)] == b[: len(a)] for a in self.leaves(one) for b in self.leaves(other))

    def leaves(self, lineage: Lineage) -> set[Lineage]:
        """The types that a union stands for; any other stands for itself."""

        def members(each: Lineage) -> list[Lineage]:
            types = (self.types.get(name) for name in each[1:])
            return [self.lineages[name] for type in types if type for name in type.members]

        return {each for each in children_first([lineage], members) if not members(each)}

    def listed(self, type: str) -> TypeDeclaration | None:
        """The type that lists the values which this one can hold, if any does."""
        above = (self.types.get(name) for name in self.lineages.get(type, ()))
        return next((each for each in above if each and each.values), None)


class Shadows(NamedTuple):
    """The shipped names that users' files declare again."""

    relations: frozenset[str] = frozenset()
    types: frozenset[str] = frozenset()
    components: frozenset[str] = frozenset()
    instances: frozenset[str] = frozenset()

    def including(self, files: list[RuleFile], shipped: Parts) -> Shadows:
        """With those of more files."""
        again = [each for file in files for each in file.types if each.name in shipped.types]
        types = self.types | {each.name for each in again if not is_same_type(each, shipped)}
        # Files that are older than these two base types may have types of their names.
        types |= {each.name for file in files for each in file.types if each.name in ("unsigned", "float")}
        while below := {each.name for each in again if each.parent in types} - types:
            types |= below
        return Shadows(
            self.relations
            | {e.name for file in files for e in file.declarations if e.name in shipped.relations},
            types,
            self.components
            | {e.name for file in files for e in file.components if e.name in shipped.components},
            self.instances
            | {e.name for file in files for e in file.instances if e.name in shipped.instances},
        )

    def relation(self, name: str) -> str:
        return self._key(name, self.relations)

    def type(self, name: str) -> str:
        return self._key(name, self.types)

    def component(self, name: str) -> str:
        return self._key(name, self.components)

    def _key(self, name: str, shadowed: frozenset[str]) -> str:
        first, dot, rest = name.partition(".")
        return first + MARK + dot + rest if first in (self.instances if dot else shadowed) else name

    def file(self, file: RuleFile) -> RuleFile:
        """With keys for what it declares. The program resolves what its rules and directives name."""
        if file.source.is_shipped or not any(self):
            return file
        return file._replace(
            types=[each.keyed(self.type)._replace(name=self.type(each.name)) for each in file.types],
            declarations=[
                each._replace(
                    name=self.relation(each.name),
                    columns=tuple(Column(name, self.type(type)) for name, type in each.columns),
                )
                for each in file.declarations
            ],
            components=[each._replace(name=self.component(each.name)) for each in file.components],
            instances=[each._replace(name=self._key(each.name, self.instances)) for each in file.instances],
        )


def is_same_type(type: TypeDeclaration, known: Parts) -> bool:
    """A type that is declared again, with the same values and under a type that is above it, is that type."""
    earlier = known.types[type.name]
    if not type.parent:
        return (type.members, type.branches) == (earlier.members, earlier.branches)
    above = (earlier.parent, *known.lineages.get(type.name, ())[:-1])
    return type.parent in above and set(type.values) == set(earlier.values)


def in_scope(name: str, scope: str, declared: Container[str]) -> str | None:
    """The key of `name` in the innermost instance that declares it, from `scope` outward."""
    while scope:
        if scope + name in declared:
            return scope + name
        scope = scope[: scope.rfind(".", 0, -1) + 1]
    return None
