"""The rule files that an author is working on, and the programs that they are part of."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from analyzer.datalog import Database, Declaration, Program, Rule
from analyzer.diff.isa_diff import diff_isas
from analyzer.diff.isa_diff import rule_files as diff_rule_files
from analyzer.errors import InputError, InputErrors, Location
from analyzer.isa.instruction_set import Isa
from analyzer.isa.loading import load_isa
from analyzer.isa.rule_files import check_rule_files, rule_files, sanitizer_rule_files, tuning_rule_files
from analyzer.isa.targets import DEFAULT_TARGET, Target, all_targets, find_target
from analyzer.knowledge.folders import SHIPPED, display_path, open_knowledge
from analyzer.knowledge.overlays import ASSEMBLY_SUFFIXES, visible_files

_EXPRESSION_FILES = ("facts/expr/*.dl", "rules/expr/*.dl", "rules/compat/expr*.dl")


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
    ) -> None:
        given = [Path(path) for path in paths]
        named = [path for path in given if _is_overlay(path)]
        self.knowledge = open_knowledge([*overlays, *named])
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
        chosen = {os.path.realpath(path) for path in self._chosen}
        sets = []
        for kind, program in programs.items():
            own = [path for path in self._files(kind) if os.path.realpath(path) in chosen]
            chosen -= set(map(os.path.realpath, own))
            sets.append(RuleSet(kind, program, frozenset(map(display_path, own))))
        return sets

    def isa(self, target: Target | None = None, kind: str = "isa") -> Isa:
        """A target with the rules of a set."""
        name = (target or self.target or find_target(DEFAULT_TARGET, self.knowledge)).id
        if (name, kind) not in self._isas:
            loaded = load_isa(name, kind == "compat", overlays=self.knowledge.overlays, engine=self.engine)
            self._isas[name, kind] = loaded.with_rules(self._files(kind))
        return self._isas[name, kind]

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
        return {
            "isa": rule_files(knowledge),
            "checks": [*rule_files(knowledge), *check_rule_files(knowledge)],
            "sanitizer": [*rule_files(knowledge), *sanitizer_rule_files(knowledge)],
            "tuning": [*rule_files(knowledge), *tuning_rule_files(knowledge)],
            "expr": [path for pattern in _EXPRESSION_FILES for path in knowledge.files(pattern)],
            "diff": [Path(path) for path in diff_rule_files(knowledge)],
            "compat": rule_files(knowledge, compat=True),
            "xml": [*rule_files(knowledge, has_trees=False), SHIPPED / "facts" / "isa_xml.dl"],
        }

    @cached_property
    def _loose(self) -> tuple[str, list[Path]]:
        """Such files join the first set that takes them, or else the one that finds the fewest mistakes."""
        placed = {os.path.realpath(path) for paths in self._base_files.values() for path in paths}
        paths = [path for path in self._chosen if os.path.realpath(path) not in placed]
        mistakes = {}
        for kind, base in self._base_files.items():
            try:
                Program.load([*base, *paths] if paths else [], self.knowledge)
                return kind, paths
            except InputError as error:
                mistakes[kind] = len(_each(error))
        return min(mistakes, key=mistakes.__getitem__), paths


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
