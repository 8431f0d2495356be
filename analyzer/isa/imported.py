"""An instruction set whose input relations come, in part or whole, from a user's fact files."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from analyzer.datalog import Database, Proof, Row, WhyNot
from analyzer.datalog.explain.proof import steps_of
from analyzer.datalog.given_facts import GivenFacts, cite
from analyzer.datalog.language.strata import Stratum
from analyzer.errors import InputError, Location
from analyzer.isa.instruction_set import Isa, UnavailableError
from analyzer.isa.origin import GROUPS
from analyzer.support import cache
from analyzer.support.files import PathLike, read_text

if TYPE_CHECKING:
    from analyzer.isa.semantics import Semantics
    from analyzer.trees.nodes import Node

FORMAT = "isa-analyzer facts"
FORMAT_VERSION = 1
MANIFEST = "manifest.json"
DECLARATIONS = "declarations.dl"
DERIVED = "derived"
_ISSUE = "variant_issue"  # Older exports lack it, and its nodes, which are numbered last.


def read_manifest(folder: Path) -> dict[str, Any]:
    """What an export says of itself. It is empty for a folder that a user made."""
    path = folder / MANIFEST
    if not os.path.isfile(path):  # noqa: PTH113 - Path's raises on a name that is too long.
        return {}
    try:
        manifest = json.loads(read_text(path, 2**20))
    except (ValueError, RecursionError) as error:
        raise InputError("the file is not JSON", Location(str(path), getattr(error, "lineno", 0))) from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise InputError("the file is not the manifest of an export", Location(str(path)))
    if (version := manifest.get("version")) != FORMAT_VERSION:
        cause = f"this release reads facts of version {FORMAT_VERSION}, not {version}"
        raise InputError(cause, Location(str(path)))
    if not isinstance(manifest.get("isa"), str | None) or not isinstance(manifest.get("files"), dict):
        raise InputError("the manifest is damaged", Location(str(path)))
    return manifest


def exported_target(paths: Sequence[Path], name: str | None) -> str | None:
    """The target to load beneath these facts: `name` if it is given, else the one that they came from."""
    return name or next(filter(None, (read_manifest(path).get("isa") for path in paths)), None)


class ImportedIsa(Isa):
    """Each file replaces the rows of the input relation that it is named after. `base` gives the others."""

    def __init__(self, base: Isa, paths: Sequence[Path]) -> None:
        vars(self).update(
            {name: value for name, value in vars(base).items() if name not in ("mnemonics", "with_checks")}
        )
        self._base, self._paths = base, paths
        self._lines: dict[str, dict[Row, tuple[Path, int]]] = {}
        for given in paths:
            self._accept(given)
        self._given = GivenFacts(base.database.program, paths)
        self._files = {name: self._given.path(name) for name in self._given.files}
        self._require_whole_trees()
        inputs = {name: partial(self._rows, name) for name in self._files}
        keys = {name: self._checked_key(name) for name in self._files}
        if "node" in inputs and _ISSUE not in inputs:
            inputs[_ISSUE], keys[_ISSUE] = partial(dict), keys["node"]
        self.inputs = {**base.inputs, **inputs}
        under = base.database
        self.database = Database(under.program, inputs, engine=under.engine, parent=under, cache_keys=keys)

    @property
    def semantics(self) -> Semantics:
        if not self._has_own_trees:
            raise UnavailableError("these fact files change instructions or trees, and hold no pseudocode")
        return self._base.semantics

    @property
    def warnings(self) -> list[str]:
        """Rows of a user's own relation for what is no instruction here would quietly join with nothing."""
        found = self._base.warnings
        for name in self._files.keys() - self._base.inputs.keys():
            columns = [index for index, is_one in enumerate(self._mnemonic_columns(name)) if is_one]
            named = {str(row[index]) for row in self.database.rows(name) for index in columns}
            if unknown := sorted(named.difference(self.mnemonics)):
                more = f", and {len(unknown) - 3:,} more" * (len(unknown) > 3)
                listed = ", ".join(repr(each[:40]) for each in unknown[:3])
                found.append(f"{self._files[name]}: {self.name} has no instruction {listed}{more}")
        return found

    def node(self, number: int) -> Node | None:
        return self._base.node(number) if self._has_own_trees else None

    def why(self, atom: str, name: str = "<query>") -> Proof | WhyNot:
        answer = super().why(atom, name)
        for step in steps_of(answer):
            if step.kind in ("input", "overlay") and (relation := step.relation.name) in self._files:
                cite(step, self._rows(relation)[step.values])
        return answer

    def with_rules(self, rules: str | Path | Iterable[PathLike], name: str = "<rules>") -> Isa:
        return ImportedIsa(self._base.with_rules(rules, name), self._paths)

    def _obstacle(self, relation: str, stratum: Stratum | None) -> str | None:
        flattened = set(GROUPS["behaviours"])
        if stratum and (stratum.inputs & flattened) - self._files.keys() and not self._has_own_trees:
            return "these fact files change instructions or trees, and lack their behaviours"
        return super()._obstacle(relation, stratum)

    @cached_property
    def _has_own_trees(self) -> bool:
        """Whether node numbers and mnemonics still mean what they do in the target."""
        names = [name for name in ("instruction", *self._tree_relations) if name in self._files]
        nodes = {number for number, _ in self.database.rows("node")} if "node" in names else None

        def own(name: str) -> set[Row]:
            rows = self._base.database.rows(name)
            return {row for row in rows if not nodes or isinstance(row[0], str) or row[0] in nodes}

        return all(self.database.rows(name) == own(name) for name in names)

    @property
    def _tree_relations(self) -> list[str]:
        relations = self._base.database.program.relations
        return [name for name in self._base.inputs if any(c.type == "Node" for c in relations[name].columns)]

    def _accept(self, given: Path) -> None:
        place = Location(str(given))
        if manifest := read_manifest(given):
            if manifest.get("isa") not in (None, self.name):
                raise InputError(f"these facts are those of {manifest['isa']}, not {self.name}", place)
            if bool(manifest.get("compat")) != self.compat:
                how = "without" if self.compat else "with"
                raise InputError(f"these facts were exported {how} --compat; read them {how} it", place)

    def _require_whole_trees(self) -> None:
        """Node numbers from a file mean nothing beside the target's own."""
        given = [name for name in self._tree_relations if name in self._files]
        if given and (missing := [name for name in self._tree_relations if name not in (*given, _ISSUE)]):
            cause = f"trees must be given whole, and there are no files for {', '.join(missing)}"
            raise InputError(cause, Location(str(self._files[given[0]])))

    def _checked_key(self, name: str) -> str:
        """A digest of the file. It is read through once, so that a mistake shows whatever the query."""
        key = cache.digest(cache.code_digest("datalog"), self.facts.key, self._given.digest(name))
        cache.remember(key, lambda: len(self._rows(name)))
        return key

    def _rows(self, name: str) -> dict[Row, tuple[Path, int]]:
        if name not in self._lines:
            rows = self._given.rows(name)
            mnemonics = self._mnemonic_columns(name)
            if name not in self._base.inputs and any(mnemonics):
                rows = {self._respelt(row, mnemonics): line for row, line in rows.items()}
            self._lines[name] = rows
        return self._lines[name]

    def _mnemonic_columns(self, name: str) -> list[bool]:
        program = self.database.program
        return ["Instruction" in program.lineages[column.type] for column in program.relations[name].columns]

    def _respelt(self, row: Row, mnemonics: list[bool]) -> Row:
        """A user's own table may spell mnemonics as a manual or a listing does."""
        cells = zip(row, mnemonics, strict=True)
        return tuple((is_mnemonic and self._base.resolve(str(cell))) or cell for cell, is_mnemonic in cells)
