"""An instruction set with its rules: what `analyzer.load_isa` gives."""

from __future__ import annotations

import contextlib
import copy
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from analyzer.datalog import Database, Program, Proof, QueryResult, Value, WhyNot, attach_to_pydatalog
from analyzer.datalog.database import Rows
from analyzer.datalog.explain.proof import steps_of
from analyzer.datalog.language.parser import parse_query
from analyzer.datalog.language.strata import Stratum
from analyzer.datalog.language.syntax import Atom, Source, as_written, walk
from analyzer.errors import AnalyzerError, InputError, did_you_mean
from analyzer.isa import spelling
from analyzer.isa.citations import cite_overlays
from analyzer.isa.facts import RELATIONS, SPEC_RELATIONS, Facts, SpecFacts
from analyzer.isa.origin import GROUPS, Origin
from analyzer.isa.rule_files import check_rule_files, rule_files
from analyzer.isa.targets import find_target
from analyzer.knowledge.folders import Knowledge, display_path, is_shipped
from analyzer.support.cache import digest
from analyzer.support.files import PathLike, listed
from analyzer.support.signatures import checked
from analyzer.terms.equivalence_graph import TermGraph

if TYPE_CHECKING:
    from analyzer.isa.semantics import Semantics
    from analyzer.trees.nodes import Node


_FORM_RELATIONS = frozenset({"variant_form", "variant_encoding", "variant_wave"}).union(
    *(GROUPS[name] for name in ("operands", "modifiers", "codes", "behaviours"))
)


class UnavailableError(AnalyzerError):
    """The relation cannot be derived from what was loaded."""


class Isa:
    """Relations are derived when they are first asked for, and kept in the cache for later runs."""

    def __init__(
        self, facts: Facts, program: Program, engine: str = "native", spec: SpecFacts | None = None
    ) -> None:
        self.facts = facts
        self.spec = spec
        self.target = facts.origin.target
        self.knowledge = facts.origin.knowledge
        self.compat = facts.origin.compat
        self.has_forms = facts.origin.has_forms
        self.has_trees = self.has_forms or facts.origin.semantics is not None
        self.name = self.target.id
        if not self.has_forms:
            self.name = spec.architecture if spec and not self.has_trees else str(facts.origin.semantics)
        inputs: dict[str, Callable[[], Rows]] = {}
        if self.has_trees:
            inputs.update({name: partial(facts.rows, name) for name in RELATIONS})
        keys = dict.fromkeys(inputs, facts.key)
        if spec:
            given = {name: partial(self._spec_rows, spec, name) for name in SPEC_RELATIONS}
            if not self.has_trees:
                given.update(instruction=given["spec_instruction"], alias=given["spec_alias"])
            inputs.update(given)
            keys.update(dict.fromkeys(given, digest(spec.key, facts.key)))
        self.inputs = inputs
        self._others: dict[str, Isa] = {}
        self.database = Database(
            program,
            inputs,
            engine=engine,
            cache_keys=keys,
            target=self.target,
            worlds=lambda name: self.on(name).database,
        )

    def __repr__(self) -> str:
        return f"<Isa {self.name}{' (compat)' * self.compat}>"

    def on(self, name: str) -> Isa:
        """The target `name`, with the same rules and overlays. XML and fact files stay behind."""
        target = find_target(name, self.knowledge)
        if target.id not in self._others:
            facts = Facts(Origin(target, self.knowledge, self.compat))
            self._others[target.id] = Isa(facts, self.database.program, self.database.engine)
        return self._others[target.id]

    @property
    def library(self) -> Knowledge:
        """Another name for `knowledge`, which programs may use."""
        return self.knowledge

    @property
    def semantics(self) -> Semantics:
        """The pseudocode and trees. Unlike a cached query, using them parses text."""
        self.require("tree")
        return self.facts.exporter.semantics

    @cached_property
    def mnemonics(self) -> tuple[str, ...]:
        return tuple(sorted(str(name) for (name,) in self.database.rows("instruction")))

    @property
    def warnings(self) -> list[str]:
        """What was left out of an XML file or not understood in it, and what overlays leave undescribed."""
        rows = [*self.spec.rows("warnings")] if self.spec else []
        if self.facts.origin.semantics:
            rows += [*self.facts.rows("warnings"), *self.facts.rows("tree_warnings")]
        return [*(text for (text,) in rows), *map(str, self.undescribed)]

    @property
    def undescribed(self) -> list[InputError]:
        """The opcodes that overlays add with no pseudocode."""
        if not self.knowledge.overlays or not self.has_forms or self.facts.origin.semantics or self.compat:
            return []
        rows = self.target.rows(self.knowledge, "extra_opcodes", ("mnemonic",))
        own = {
            display_path(path) for path in self.knowledge.table_files("extra_opcodes") if not is_shipped(path)
        }
        added = {row["mnemonic"].lower(): row for row in rows if row.location.file in own}
        advice = "has no pseudocode, so it has no category, and cannot be checked or run; add a .pseudo file"
        bare = self.facts.rows("no_tree") if added else ()
        return [added[name].error(f"{name} {advice}") for name, _ in bare if name in added]

    @checked
    def query(self, body: str, name: str = "<query>") -> QueryResult:
        """The sorted rows, keyed by variable, for which `body` holds. Errors call the text `name`."""
        isa = self._answering(body, name)
        return isa.database.query(isa._prepared(body, name), name)

    @checked
    def why(self, atom: str, name: str = "<query>") -> Proof | WhyNot:
        """The proof of the first row that matches `atom`, or where each rule for it fails."""
        isa = self._answering(atom, name)
        answer = isa.database.why(isa._prepared(atom, name), name)
        if self.knowledge.overlays and self.has_forms and not self.facts.origin.semantics:
            cite_overlays(self.facts, self.database, steps_of(answer))
        return answer

    def doubts(self, body: str, is_empty: bool = True) -> list[str]:
        """The strings in a query that look misspelt, and the variables that look like strings."""
        isa = self._answering(body, "<query>")
        return spelling.doubts(isa, isa._prepared(body, "<query>"), "<query>", is_empty)

    @checked
    def resolve(self, name: str, aliases: bool = True) -> str | None:
        """The mnemonic that `name` stands for: in any letter case, with a form's suffix, or an alias."""
        known = self.database.rows("instruction")
        for spelt in (name, name := name.strip().lower()):
            if (spelt,) in known:
                return spelt
        from analyzer.isa.opcodes.catalog import split_suffix

        stem = split_suffix(name)[0]
        if (stem,) in known:
            return stem
        meant = self.database.relation("alias").lookup((0,), (stem,)) if aliases else ()
        return min((str(row[1]) for row in meant), default=None)

    def mnemonic(self, name: str) -> str:
        """Like `resolve`, but an unknown name is an error."""
        if mnemonic := self.resolve(name):
            return mnemonic
        raise InputError(f"{self.name} has no instruction {name!r}{did_you_mean(name, self.mnemonics)}")

    def node(self, number: int) -> Node | None:
        """The tree that a value of type `Node` stands for."""
        return self.facts.node(number)

    def describe(self, type: str, value: Value) -> str | None:
        """A value of type `Node` or `BehaviourTerm` as a line of pseudocode, for proofs."""
        world, local = self.database.program.split_world(type)
        if world:
            return self.on(world).describe(local, value)
        if type == "BehaviourTerm" and isinstance(value, int):
            from analyzer.terms.graph_text import short_text

            return short_text(self._behaviours, value) if 0 <= value < len(self._behaviours.terms) else None
        if "Node" not in self.database.program.lineages.get(type, ()) or not isinstance(value, int):
            return None
        from analyzer.trees.printer import to_line

        node = self.node(value)
        return to_line(node) if node else None

    @checked
    def with_rules(self, rules: str | Path | Iterable[PathLike], name: str = "<rules>") -> Isa:
        """This instruction set with more rule files, or with a string of rules."""
        rules = rules if isinstance(rules, str) else [Path(each) for each in listed(rules)]
        try:
            program = self.database.program.extended(rules, name)
        except InputError as error:
            causes = "\n".join(each.cause for each in getattr(error, "errors", [error]))
            if self._checks_declare(
                re.findall(r"^unknown (?:relation|type|component) ([\w.]+)", causes, re.MULTILINE)
            ):
                return self.with_checks.with_rules(rules, name)
            unknown = re.match(r"unknown relation (\w+)", error.cause)
            if unknown and (reason := self.unavailable(unknown[1])):
                raise UnavailableError(f"{error.location}: {unknown[1]} is unavailable: {reason}") from None
            raise
        return Isa(self.facts, program, self.database.engine, self.spec)

    def about(self, mnemonics: Iterable[str]) -> Isa:
        """One that knows what these instructions do, and perhaps no others. A first use needs no more."""
        origin, under = self.facts.origin, self.database
        is_plain = type(self) is Isa and origin == Origin(self.target, self.knowledge) and not self.spec
        # A user's rules may ask about any instruction, and an overlay's mistakes must show.
        is_shipped = not self.knowledge.overlays and all(each.is_shipped for each in under.program.sources)
        if not (is_plain and is_shipped and (facts := self.facts.part_for(mnemonics))):
            return self
        inputs = {name: partial(facts.rows, name) for name in GROUPS["trees"] if name in RELATIONS}
        isa = copy.copy(self)
        isa.facts = facts
        isa.database = Database(
            under.program,
            inputs,
            engine=under.engine,
            parent=under,
            cache_keys=dict.fromkeys(inputs, facts.key),
        )
        return isa

    @cached_property
    def with_checks(self) -> Isa:
        """This instruction set with the rules of the checks, which also hold its counters and hazards."""
        return self.with_rules(check_rule_files(self.knowledge))

    def attach_to_pydatalog(self, *relations: str) -> None:
        """Let pyDatalog's own queries and clauses use these relations; by default, every public one."""
        isa = self.knowing(relations)
        isa.require(*map(isa.database.program.key, relations))
        attach_to_pydatalog(isa.database, relations or None)

    def unavailable(self, relation: str) -> str | None:
        """Why a relation cannot be derived from what was loaded, if it cannot."""
        world, local = self.database.program.split_world(relation)
        stratum = self.database.program.strata.get(local if world else relation)
        if world and stratum and any(map(self._is_of_kernel, stratum.inputs)):
            return "a kernel is read for one target, which --isa chooses"
        if world and local in SPEC_RELATIONS:
            return "an XML file is read for one target, which --isa chooses"
        if world and stratum is None:
            return self._obstacle(local, None)
        return self._obstacle(relation, stratum)

    def _is_of_kernel(self, relation: str) -> bool:
        return self.database.program.relations[relation].location.file == "facts/kernel.dl"

    def lacks(self, relation: str) -> str | None:
        """The same of a shipped relation. Where that is not loaded, a user's of its name is no substitute."""
        program = self.database.program
        return self._obstacle(relation, program.strata[relation] if program.shipped(relation) else None)

    def _obstacle(self, relation: str, stratum: Stratum | None) -> str | None:
        if stratum is None and relation in SPEC_RELATIONS:
            return "it comes from AMD's machine-readable ISA; give that file with --isa-xml"
        if stratum is None:
            if relation not in Program.load(rule_files(self.knowledge), self.knowledge).relations:
                return None
            if self.compat:
                return "upstream has no such answer; leave out --compat"
        if not self.has_trees and not (stratum and stratum.inputs <= self.inputs.keys()):
            return f"it needs semantics, and the machine-readable ISA is all that is known of {self.name}"
        for missing in sorted(stratum.inputs - self.inputs.keys()) if stratum else ():
            if self._is_of_kernel(missing):
                return "it is about a kernel; name one with --asm"
            return f"nothing gives the rows of {as_written(missing)}; name a file of them with --facts"
        if self.compat and relation == "variant_tree":
            return "upstream judges raw trees only; leave out --compat"
        if not self.has_forms and relation in self._needing_forms:
            return "it needs forms, which a semantics file lacks; name the target that has them with --isa"
        return None

    def require(self, *relations: str, shipped: bool = False) -> None:
        """Raise `UnavailableError` unless each relation can be derived."""
        for relation in relations:
            if reason := self.lacks(relation) if shipped else self.unavailable(relation):
                raise UnavailableError(f"{as_written(relation)} is unavailable: {reason}")

    def knowing(self, relations: Iterable[str]) -> Isa:
        """This instruction set, with the checks and other targets' relations, if these need them."""
        relations = list(relations)
        isa = self._declaring([self.database.program.split_world(name)[1] for name in relations])
        program = isa.database.program.reaching(relations)
        if program is not isa.database.program:
            isa, under = copy.copy(isa), isa.database
            isa.database = Database(program, engine=under.engine, parent=under, max_tuples=under.max_tuples)
        return isa

    def _declaring(self, relations: Sequence[str]) -> Isa:
        unknown = [name for name in relations if name not in self.database.program.relations]
        if self._checks_declare(unknown):
            return self.with_checks
        if unknown and self.has_forms and not self.compat:
            with contextlib.suppress(InputError):  # A mistake in an overlay's checks is not this query's.
                return self.with_checks
        return self

    def _answering(self, text: str, name: str) -> Isa:
        parts = walk(*parse_query(Source(name, text)))
        return self.knowing(part.relation for part in parts if isinstance(part, Atom))

    def _checks_declare(self, names: Sequence[str]) -> bool:
        """Whether the checks are not loaded yet, and declare one of these relations or types."""
        if not names or self.compat or not self.has_forms or self.database.program.shipped("finding"):
            return False
        program = Program.load(rule_files(self.knowledge), self.knowledge).extended(
            check_rule_files(self.knowledge)
        )
        wanted = (program.split_world(name)[1] for name in names)
        return not {*program.relations, *program.types, *program.components}.isdisjoint(wanted)

    def _prepared(self, text: str, name: str) -> str:
        parts = walk(*self.database.program.parsed_query(text, name).body)
        self.require(*(part.relation for part in parts if isinstance(part, Atom)))
        self.database.program.query(text, name)
        return spelling.respell(self, text, name)

    def _spec_rows(self, spec: SpecFacts, name: str) -> Rows:
        """Beside a target, the file's instructions go by the target's mnemonics."""
        types = [column.type for column in self.database.program.relations[name].columns]
        if not self.has_forms or "Instruction" not in types:
            return spec.rows(name)
        listed = {mnemonic for (mnemonic,) in spec.rows("spec_instruction")}
        renamed = {other: ours for other, ours in self.facts.rows("alias") if ours not in listed}
        at = types.index("Instruction")
        return [
            (*row[:at], renamed[row[at]], *row[at + 1 :]) if row[at] in renamed else row
            for row in spec.rows(name)
        ]

    @cached_property
    def _behaviours(self) -> TermGraph:
        return TermGraph.of(*map(self.database.rows, ("behaviour_term", "behaviour_operand")))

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
            is_here = not self.database.program.relations[name].world
            if is_here and not is_from_trees and not needing.isdisjoint(stratum.uses):
                needing.add(name)
        return needing
