"""The rule files that an author is working on, and the programs that they are part of."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from analyzer.datalog import Database, Declaration, Program, Rule
from analyzer.datalog.language.program import with_includes
from analyzer.diff.isa_diff import diff_isas
from analyzer.diff.isa_diff import rule_files as diff_rule_files
from analyzer.errors import InputError, InputErrors, Location
from analyzer.isa.facts import Facts
from analyzer.isa.instruction_set import Isa
from analyzer.isa.loading import load_isa
from analyzer.isa.origin import Origin
from analyzer.isa.rule_files import (
    check_rule_files,
    comparison_rule_files,
    repair_rule_files,
    rule_files,
    sanitizer_rule_files,
    tuning_rule_files,
)
from analyzer.isa.targets import DEFAULT_TARGET, Target, all_targets, find_target
from analyzer.knowledge.folders import SHIPPED, Knowledge, display_path, is_shipped, open_knowledge
from analyzer.knowledge.overlays import ASSEMBLY_SUFFIXES, visible_files

_EXPRESSION_FILES = ("facts/expr/*.dl", "rules/expr/*.dl", "rules/compat/expr*.dl")
_UNKNOWN = re.compile(r"unknown (?:relation|type|component) ([\w.]+)")


class RuleSet(NamedTuple):
    """One program of the tool. `kind` is a key of `Workspace._base_files`, such as "isa" or "checks"."""

    kind: str
    program: Program
    own_files: frozenset[str]  # The chosen files that no earlier set has.

    def declarations(self) -> list[Declaration]:
        declared = self.program.relations.values()
        return [each for each in declared if each.location.file in self.own_files and not each.world]

    def rules(self) -> list[Rule]:
        return [rule for rule in self.program.rules if rule.source.name in self.own_files]


class Workspace:
    """`paths` are rule files, assembly files and folders. With none, the overlays are chosen.

    With no overlays either, or with `shipped`, the shipped files are.
    """

    def __init__(
        self,
        paths: Sequence[str] = (),
        overlays: Sequence[str] = (),
        isa: str | None = None,
        engine: str = "native",
        shipped: bool = False,
        knowledge: Knowledge | None = None,
    ) -> None:
        given = [Path(path) for path in paths]
        named = [path for path in given if _is_overlay(path)]
        self.knowledge = knowledge or open_knowledge([*overlays, *named])
        self.engine = engine
        self.target = find_target(isa, self.knowledge) if isa else None
        roots = given or [*self.knowledge.overlays]
        roots += [SHIPPED / "rules", SHIPPED / "facts"] * (shipped or not roots)
        found = [each for root in roots for each in _files_of(root)]
        for root in given:
            if root not in named and not any(_files_of(root)):
                raise InputError("the folder has no rule files or assembly", Location(str(root)))
        self.named_files = set(given)
        self.assembly = [path for path in found if path.suffix in ASSEMBLY_SUFFIXES]
        self._chosen = [path for path in found if path.suffix not in ASSEMBLY_SUFFIXES]
        self._isas: dict[tuple[str, str], Isa] = {}
        self._diffs: dict[tuple[Target, Target], Database] = {}

    @property
    def targets(self) -> list[Target]:
        """The chosen target first, then the others, with derived ones last."""
        return sorted(all_targets(self.knowledge), key=lambda each: (each != self.target, bool(each.base)))

    @cached_property
    def rule_sets(self) -> list[RuleSet]:
        """Raises every mistake in any of them, at once."""
        programs: dict[str, Program] = {}
        errors: dict[str, InputError] = {}
        for kind in self._base_files:
            try:
                programs[kind] = Program.load(self._files(kind), self.knowledge)
            except InputError as error:
                errors.update({str(each): each for each in _each(error)})
        if errors:
            raise InputErrors(list(errors.values()))
        chosen = set(map(_real, self._chosen))
        sets = []
        for kind, program in programs.items():
            own = [path for path in self._files(kind) if _real(path) in chosen]
            included = with_includes([path for path in own if not is_shipped(path)], self.knowledge.overlays)
            own = [*own, *included]
            chosen -= set(map(_real, own))
            sets.append(RuleSet(kind, program, frozenset(map(display_path, own))))
        return sets

    def isa(self, target: Target | None = None, kind: str = "isa") -> Isa:
        """A target with the rules of a set."""
        name = self._name(target)
        if (name, kind) not in self._isas:
            loaded = load_isa(name, kind == "compat", overlays=self.knowledge.overlays, engine=self.engine)
            self._isas[name, kind] = loaded.with_rules(self._files(kind))
        return self._isas[name, kind]

    def isa_alone(self, target: Target | None = None) -> Isa:
        """A target with no rules of a user's, which so loads whatever mistakes those have."""
        return _bare_isa(self._name(target), self.knowledge)

    def sharing_names(self, path: Path) -> tuple[list[Path], list[Path]]:
        """The user's files and the shipped ones that a file's names may be from, its own set's first."""
        sets = sorted(self._base_files.values(), key=lambda paths: _real(path) not in map(_real, paths))
        files = list(dict.fromkeys([*self._chosen, *(each for paths in sets for each in paths)]))
        return [each for each in files if not is_shipped(each)], list(filter(is_shipped, files))

    def _name(self, target: Target | None) -> str:
        return (target or self.target or find_target(DEFAULT_TARGET, self.knowledge)).id

    def diff(self, left: Target, right: Target) -> Database:
        if (left, right) not in self._diffs:
            sides = self.isa(left), self.isa(right)
            self._diffs[left, right] = diff_isas(*sides, self.loose_files("diff"), self.engine).database
        return self._diffs[left, right]

    def loose_files(self, kind: str) -> list[Path]:
        """The files that are in no overlay, if they belong to this set."""
        home, paths = self._loose
        return paths if kind == home or (kind in ("checks", "sanitizer") and home == "isa") else []

    def _files(self, kind: str) -> list[Path]:
        return [*self._base_files[kind], *self.loose_files(kind) * (kind == self._loose[0])]

    @cached_property
    def _base_files(self) -> dict[str, list[Path]]:
        knowledge = self.knowledge
        sets = {
            "isa": rule_files(knowledge),
            "checks": [*rule_files(knowledge), *check_rule_files(knowledge)],
            "sanitizer": [*rule_files(knowledge), *sanitizer_rule_files(knowledge)],
            "tuning": [*rule_files(knowledge), *tuning_rule_files(knowledge)],
            "expr": [path for pattern in _EXPRESSION_FILES for path in knowledge.files(pattern)],
            "diff": [Path(path) for path in diff_rule_files(knowledge)],
            "compat": rule_files(knowledge, compat=True),
            "xml": [*rule_files(knowledge, has_trees=False), SHIPPED / "facts" / "isa_xml.dl"],
        }
        if any(map(is_shipped, self._chosen)):  # Users add nothing to these.
            sets["repair"] = [*sets["checks"], *repair_rule_files(knowledge)]
            sets["compare"] = comparison_rule_files(knowledge)
        return sets

    @cached_property
    def _loose(self) -> tuple[str, list[Path]]:
        """Such files join the first set that takes them, or else the one that finds the fewest mistakes."""
        placed = {_real(path) for paths in self._base_files.values() for path in paths}
        paths = [path for path in self._chosen if _real(path) not in placed]
        mistakes: dict[str, int] = {}
        unknown: set[str] = set()
        for kind, base in self._base_files.items():
            try:
                if mistakes and not _declares(Program.load(base, self.knowledge), unknown):
                    continue
                Program.load([*base, *paths] if paths else [], self.knowledge)
                return kind, paths
            except InputError as error:
                mistakes[kind] = len(_each(error))
                unknown.update(found[1] for each in _each(error) if (found := _UNKNOWN.match(each.cause)))
        return min(mistakes, key=mistakes.__getitem__), paths


@lru_cache(maxsize=16)
def _bare_isa(name: str, knowledge: Knowledge) -> Isa:
    program = Program.load([path for path in rule_files(knowledge) if is_shipped(path)], knowledge)
    return Isa(Facts(Origin(find_target(name, knowledge), knowledge, False)), program)


def _declares(program: Program, names: set[str]) -> bool:
    wanted = {program.split_world(name)[1] for name in names}
    return not wanted.isdisjoint([*program.relations, *program.types, *program.components])


def _real(path: Path) -> str:
    return _shipped_place(path) if is_shipped(path) else os.path.realpath(path)


_shipped_place = cache(os.path.realpath)


def _is_overlay(path: Path) -> bool:
    return any(os.path.isdir(path / name) for name in ("rules", "facts"))  # noqa: PTH112 - Path's can raise.


def _files_of(path: Path) -> Iterator[Path]:
    if os.path.isdir(path):  # noqa: PTH112
        yield from (each for each in visible_files(path) if each.suffix in (".dl", *ASSEMBLY_SUFFIXES))
    elif path.suffix in (".tsv", ".csv", ".pseudo"):
        raise InputError("name the overlay folder that holds this file", Location(str(path)))
    else:
        yield path


def _each(error: InputError) -> Sequence[InputError]:
    return error.errors if isinstance(error, InputErrors) else [error]
