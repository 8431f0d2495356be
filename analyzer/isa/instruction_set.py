"""An instruction set with its rules: what `analyzer.load_isa` gives."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from analyzer.cache import digest
from analyzer.datalog import Database, Program, Proof, QueryResult, Value, WhyNot
from analyzer.datalog.clauses import atoms
from analyzer.errors import AnalyzerError, InputError, Location, did_you_mean
from analyzer.files import PathLike
from analyzer.isa import spelling
from analyzer.isa.facts import GROUPS, RELATIONS, Facts, Origin
from analyzer.isa.targets import DEFAULT_TARGET, Target, find_target
from analyzer.library import SHIPPED, Library, Row

if TYPE_CHECKING:
    from analyzer.isa.semantics import Semantics
    from analyzer.sema.nodes import Node

__all__ = ["Isa", "UnavailableError", "load_isa"]

_FORM_RELATIONS = frozenset(
    {"variant_form", "variant_encoding", "variant_wave", *GROUPS["operands"], *GROUPS["modifiers"]}
)


class UnavailableError(AnalyzerError):
    """The relation cannot be derived from what was loaded."""


@dataclass(frozen=True)
class _TargetLibrary(Library):
    """Gives rules only the rows of one target, unless they ask for the `targets` column itself."""

    target: Target | None = None

    def table(self, name: str, columns: Sequence[str]) -> list[Row]:
        rows = super().table(name, columns)
        if self.target is None or "targets" in columns:
            return rows
        return [row for row in rows if "targets" not in row.cells or self.target.selects(row)]

    @cached_property
    def facts_digest(self) -> str:
        return digest(Library(self.overlays).facts_digest, self.target.name if self.target else "")


class Isa:
    """Relations are derived when they are first asked for, and kept in the cache for later runs."""

    def __init__(self, facts: Facts, program: Program, engine: str = "native") -> None:
        self.facts = facts
        self.target = facts.origin.target
        self.library = facts.origin.library
        self.compat = facts.origin.compat
        self.has_forms = facts.origin.has_forms
        self.name = self.target.name if self.has_forms else str(facts.origin.semantics)
        self.database = Database(
            program,
            {name: partial(facts.rows, name) for name in RELATIONS},
            engine=engine,
            cache_keys=dict.fromkeys(RELATIONS, facts.key),
        )

    def __repr__(self) -> str:
        return f"<Isa {self.name}{' (compat)' * self.compat}>"

    @property
    def semantics(self) -> Semantics:
        """The pseudocode and trees. Unlike a cached query, using them parses text."""
        return self.facts.exporter.semantics

    @cached_property
    def mnemonics(self) -> tuple[str, ...]:
        return tuple(sorted(str(name) for (name,) in self.database.rows("instruction")))

    @property
    def warnings(self) -> list[str]:
        """What was left out of a semantics file, or not understood in it."""
        return [text for (text,) in self.facts.rows("warnings")] if self.facts.origin.semantics else []

    def query(self, body: str, name: str = "<query>") -> QueryResult:
        """The sorted rows, keyed by variable, for which `body` holds. Errors call the text `name`."""
        return self.database.query(self._prepared(body, name), name)

    def why(self, atom: str, name: str = "<query>") -> Proof | WhyNot:
        """The proof of the first row that matches `atom`, or where each rule for it fails."""
        return self.database.why(self._prepared(atom, name), name)

    def doubts(self, body: str, is_empty: bool = True) -> list[str]:
        """The strings in a query that look misspelt, each with the nearest names."""
        return spelling.doubts(self.database, self._prepared(body, "<query>"), "<query>", self.name, is_empty)

    def resolve(self, name: str) -> str | None:
        """The mnemonic that `name` stands for: in any letter case, with a form's suffix, or an alias."""
        known = self.database.rows("instruction")
        for spelt in (name, name := name.strip().lower()):
            if (spelt,) in known:
                return spelt
        from analyzer.isa.catalog import split_suffix

        stem = split_suffix(name)[0]
        if (stem,) in known:
            return stem
        return min(
            (str(row[1]) for row in self.database.relation("alias").lookup((0,), (stem,))), default=None
        )

    def mnemonic(self, name: str) -> str:
        """Like `resolve`, but an unknown name is an error."""
        if mnemonic := self.resolve(name):
            return mnemonic
        raise InputError(f"{self.name} has no instruction {name!r}{did_you_mean(name, self.mnemonics)}")

    def node(self, number: int) -> Node | None:
        """The tree that a value of type `Node` stands for."""
        return self.facts.node(number)

    def describe(self, type: str, value: Value) -> str | None:
        """A value of type `Node` as a line of pseudocode, for proofs."""
        if "Node" not in self.database.program.lineages.get(type, ()) or not isinstance(value, int):
            return None
        from analyzer.sema.printer import to_line

        node = self.node(value)
        return to_line(node) if node else None

    def with_rules(self, rules: str | Path | Iterable[PathLike], name: str = "<rules>") -> Isa:
        """This instruction set with more rule files, or with a string of rules."""
        return Isa(self.facts, self.database.program.extended(rules, name), self.database.engine)

    def unavailable(self, relation: str) -> str | None:
        """Why a relation cannot be derived from what was loaded, if it cannot."""
        if not self.has_forms and relation in self._needing_forms:
            return "it needs forms, which a semantics file lacks; name the target that has them with --isa"
        return None

    def _prepared(self, text: str, name: str) -> str:
        for clause in self.database.program.query(text, name):
            for atom, _ in atoms(clause.body):
                if reason := self.unavailable(atom.relation):
                    raise UnavailableError(f"{atom.relation} is unavailable: {reason}")
        return spelling.respell(self.database, text, name, self.resolve)

    @cached_property
    def _needing_forms(self) -> set[str]:
        """Properties are judged from trees, and forms only refine them. Other uses of forms need them."""
        strata = self.database.program.strata
        behind_properties = {"property"}
        for name, stratum in reversed(strata.items()):
            if name in behind_properties:
                behind_properties.update(stratum.relations, stratum.uses)
        needing = set(_FORM_RELATIONS)
        for name, stratum in strata.items():
            is_from_trees = name in behind_properties and "variant_tree" in stratum.inputs
            if not is_from_trees and not needing.isdisjoint(stratum.uses):
                needing.add(name)
        return needing


def load_isa(
    name: str | None = None,
    compat: bool = False,
    rules: PathLike | Iterable[PathLike] = (),
    overlays: PathLike | Iterable[PathLike] = (),
    semantics: PathLike | None = None,
    engine: str = "native",
) -> Isa:
    """The instruction set `name`, CDNA4 by default, or the instructions of a `semantics` XML file.

    `compat` gives upstream's answers. `rules` are more rule files, and `overlays` are folders laid over the
    shipped `rules/` and `facts/`.
    """
    library = open_library(overlays)
    target = find_target(DEFAULT_TARGET if name is None else name, library)
    has_forms = name is not None or semantics is None
    facts = Facts(Origin(target, library, compat, None if semantics is None else Path(semantics), has_forms))
    paths = [*rule_files(library, compat), *_paths(rules)]
    return Isa(facts, Program.load(paths, _TargetLibrary(library.overlays, target)), engine)


def rule_files(library: Library, compat: bool = False) -> list[Path]:
    upstream = library.files("rules/compat/isa_*.dl")
    if not compat:
        upstream = [path for path in upstream if path.name != "isa_answers.dl"]
    declarations = [SHIPPED / "facts" / name for name in ("sema.dl", "isa.dl")]
    return [*declarations, *([] if compat else library.files("rules/isa/*.dl")), *upstream]


def open_library(overlays: PathLike | Iterable[PathLike]) -> Library:
    """A folder that would add nothing is refused, as it is most likely the wrong one."""
    folders = _paths(overlays)
    for folder in folders:
        if not folder.is_dir():
            raise InputError("there is no such overlay folder", Location(str(folder)))
        if not any((folder / part).is_dir() for part in ("rules", "facts")):
            raise InputError("an overlay needs a rules/ or a facts/ folder inside it", Location(str(folder)))
    return Library(tuple({folder.resolve(): folder for folder in folders}.values()))


def _paths(given: PathLike | Iterable[PathLike]) -> list[Path]:
    return (
        [Path(each) for each in given]
        if isinstance(given, Iterable) and not isinstance(given, str)
        else [Path(given)]
    )
