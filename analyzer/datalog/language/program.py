"""A checked set of rule files."""

from __future__ import annotations

import contextlib
import copy
import re
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from analyzer.datalog.language import stored
from analyzer.datalog.language.clauses import Clause, atoms, is_hidden, terms_of
from analyzer.datalog.language.components import Expander
from analyzer.datalog.language.functors import STRING_TESTS
from analyzer.datalog.language.mistakes import check
from analyzer.datalog.language.overloads import clauses_of
from analyzer.datalog.language.parser import MAX_ERRORS, parse_file, parse_query, parse_rule
from analyzer.datalog.language.scopes import Parts, Span, in_scope
from analyzer.datalog.language.sources import Reader
from analyzer.datalog.language.strata import Stratum, components, shortest_path
from analyzer.datalog.language.syntax import (
    TOOL_QUERY,
    Atom,
    Component,
    Declaration,
    Directive,
    Rule,
    RuleFile,
    Source,
    Variable,
    as_written,
    variables,
)
from analyzer.datalog.language.types import add_types, unknown_type
from analyzer.errors import InputError, InputErrors, LimitError, Location, did_you_mean
from analyzer.knowledge.folders import Knowledge
from analyzer.support import cache
from analyzer.support.cache import digest
from analyzer.support.files import UNSAVED, PathLike

MAX_RULE_FILE_BYTES = 16 * 2**20

_KINDS = ("relation", "type", "component")
_NAMES_TYPE = re.compile(r"[\[$]|\bas\b")
_WORTH_CACHING = 4096  # Characters of rules.
_MAX_RECENT = 20

# While an editor has files open. Each edit needs the shipped programs again, and its own for each target.
_recent: dict[tuple[str, Knowledge], Program] = {}


class Program(Parts):
    """Declarations and rules, free of mistakes. It never changes once it is made."""

    def __init__(self, knowledge: Knowledge | None = None) -> None:
        super().__init__()
        self.knowledge = knowledge or Knowledge()
        self.sources: list[Source] = []
        self._base: Program | None = None  # The shipped files alone, if there are others.
        self._digest = ""
        self._paths: set[Path] = set()
        self._rules: dict[Span, Rule] = {}
        self._clauses: dict[str, list[Clause]] = {}

    @classmethod
    def load(cls, paths: Iterable[PathLike], knowledge: Knowledge | None = None) -> Program:
        return cls(knowledge).extended(list(paths))

    @classmethod
    def parse(cls, text: str, name: str = "<rules>", knowledge: Knowledge | None = None) -> Program:
        return cls(knowledge).extended(text, name)

    def extended(self, paths_or_text: str | Path | Iterable[PathLike], name: str = "<rules>") -> Program:
        """This program and more files, or a string of rules. A file that it already has is not read again."""
        errors: list[InputError] = []
        resolved = set(self._paths)
        reader = Reader(resolved, errors, self.knowledge.overlays, MAX_RULE_FILE_BYTES)
        if isinstance(paths_or_text, str):
            sources = list(reader.including(Source(name, paths_or_text)))
        else:
            sources = reader.files([paths_or_text] if isinstance(paths_or_text, Path) else paths_or_text)
        if not sources and not errors:
            return self
        program, is_redone = self, False
        # The shipped files go first and alone, even beneath users' files that came earlier. So it is known
        # what those shadow, and an edit to one leaves the shipped files in the cache.
        shipped = [source for source in sources if source.is_shipped]
        if shipped and (own := [*self._own_sources, *(each for each in sources if not each.is_shipped)]):
            with contextlib.suppress(InputError):
                program = (self._base or self)._with(shipped, [])
                sources, is_redone = own, self._base is not None
        program = program._with(sources, errors, always_cache=is_redone)
        program._paths = resolved
        return program

    def reaching(self, relations: Iterable[str]) -> Program:
        """This program with those of `relations` that are other targets', for a query to use."""
        keys = [self.key(name) for name in relations if self.split_world(name)[0]]
        if all(key in self.relations for key in keys):
            return self
        program = self._copy()
        for key in program._declare_abroad(keys):
            program.strata[key] = program._stratum((key,), program.uses[key], is_recursive=False)
        return program

    @property
    def worlds(self) -> frozenset[str]:
        return self.knowledge.target_names

    @property
    def rules(self) -> list[Rule]:
        """Every rule and fact, in the order of the files."""
        return [self._rule(span) for span in sorted(span for spans in self.spans.values() for span in spans)]

    @property
    def visible(self) -> dict[str, Declaration]:
        """The relations by the names that users' files and queries know them by."""
        names = (as_written(name) for name, each in self.relations.items() if not each.world)
        return {name: self.relations[self.key(name)] for name in names}

    def key(self, name: str) -> str:
        """The relation that a user means by `name`. Every other method takes such keys."""
        if (key := self.shadows.relation(name)) != name or "." not in name:
            return key
        world, rest = self.split_world(name)
        return f"{world}.{self.shadows.relation(rest)}" if world else name

    def shipped(self, name: str) -> Declaration | None:
        """The declaration of this name in the shipped files, whatever users' files declare."""
        return (self._base or self).relations.get(name)

    def clauses(self, relation: str) -> list[Clause]:
        """Those that add rows."""
        return [clause for clause in self.all_clauses(relation) if not clause.rule.better]

    def all_clauses(self, relation: str) -> list[Clause]:
        """A program that comes from the cache parses a rule only now, when it is needed."""
        if relation not in self._clauses:
            rules = map(self._rule, self.spans.get(relation, []))
            self._clauses[relation] = [clause for rule in rules for clause in clauses_of(rule, self)]
        return self._clauses[relation]

    def declaration(self, relation: str) -> Declaration:
        if relation not in self.relations:
            raise InputError(f"unknown relation {relation}{did_you_mean(relation, self.visible)}")
        return self.relations[relation]

    def base_types(self, relation: str) -> list[str]:
        """One of `BASES`, or `RECORD`, for each column."""
        return [self.lineages[column.type][0] for column in self.relations[relation].columns]

    def parsed_query(self, text: str, name: str) -> Rule:
        """A query as an unchecked rule with an empty head, whose atoms hold keys."""
        source = Source(name, text, is_shipped=name == TOOL_QUERY)
        body = parse_query(source, partial(self._key_at, scope="", source=source))
        return Rule(Atom("", (), False, 0), body, source, len(text))

    def query(self, text: str, name: str = "<query>") -> list[Clause]:
        """A query as checked clauses, whose head holds its visible variables in written order."""
        rule = self.parsed_query(text, name)
        uses = [
            variable
            for clause in clauses_of(rule, self)
            for literal in clause.body
            for variable in variables(*terms_of(literal))
        ]
        shown: dict[str, Variable] = {}
        for variable in sorted(uses, key=lambda variable: variable.at):
            if variable.name[0] != "_" and not is_hidden(variable):
                shown.setdefault(variable.name, variable)
        clauses = clauses_of(rule._replace(head=Atom("", tuple(shown.values()), False, 0)), self)
        raise_all(check(clauses, self))
        return clauses

    @property
    def _own_sources(self) -> list[Source]:
        return self.sources[len(self._base.sources) :] if self._base else []

    def _rule(self, span: Span) -> Rule:
        if span not in self._rules:
            file, start, end, scope = span
            key = partial(self._key_at, scope=scope, source=self.sources[file])
            self._rules[span] = parse_rule(self.sources[file], start, end, key)._replace(scope=scope)
        return self._rules[span]

    def _key_at(self, name: str, scope: str, source: Source) -> str:
        if key := in_scope(name, scope, self.relations):
            return key
        world, rest = self.split_world(name) if scope else ("", name)
        if world:
            return f"{world}.{self._key_at(rest, scope, source)}"
        return name if source.is_shipped else self.key(name)

    def _copy(self) -> Program:
        program = copy.copy(self)
        vars(program).update(
            {key: copy.copy(value) for key, value in vars(self).items() if key != "knowledge"}
        )
        return program

    def _declare_abroad(self, keys: Iterable[str]) -> set[str]:
        """Declare the other targets' relations among these. Each uses its namesake, for the sake of order."""
        added = set()
        for key in keys:
            world, rest = self.split_world(key)
            if (
                world
                and key not in self.relations
                and rest in self.relations
                and not self.relations[rest].world
            ):
                self.relations[key] = self.relations[rest].of_world(world)
                self.uses[key], self.spans[key] = [rest], []
                added.add(key)
        return added

    def _with(self, sources: list[Source], errors: list[InputError], always_cache: bool = False) -> Program:
        parts = (part for each in sources for part in (each.name, str(each.is_shipped), each.text))
        identity = digest(self._digest, *parts)
        if errors or not UNSAVED:
            return self._checked(sources, errors, identity, always_cache)
        key = identity, self.knowledge
        _recent[key] = (
            _recent.pop(key) if key in _recent else self._checked(sources, errors, identity, always_cache)
        )
        if len(_recent) > _MAX_RECENT:
            del _recent[next(iter(_recent))]
        return _recent[key]

    def _checked(
        self, sources: list[Source], errors: list[InputError], identity: str, always_cache: bool
    ) -> Program:
        program = self._copy()
        program.sources += sources
        program._base = self._base or (None if all(source.is_shipped for source in sources) else self)
        program._digest = identity
        key = None
        is_worth_it = always_cache or sum(len(source.text) for source in sources) >= _WORTH_CACHING
        if is_worth_it and not errors and not (UNSAVED and program._base):  # An editor's next text differs.
            key = digest(cache.code_digest("datalog"), "program", program._digest)
            if data := cache.load(key):
                stored.restore(program, data)
                program._clauses = {
                    name: clauses
                    for name, clauses in self._clauses.items()
                    if program.spans.get(name) == self.spans.get(name)
                }
                return program
        unread = list(errors)
        files = [parse_file(source, errors) for source in sources]
        base, own = self._base or self, [file for file in files if not file.source.is_shipped]
        program.shadows = self.shadows.including(own, base)
        if (
            self._base and program.shadows != self.shadows
        ):  # The name changes its meaning in earlier files too.
            return self._base._with([*self._own_sources, *sources], unread)
        program._add(list(map(program.shadows.file, files)), errors)
        # Each use of a name whose declaration could not be read would only repeat that mistake.
        echoes = {f"unknown {kind} {name}" for file in files for name in file.unreadable for kind in _KINDS}
        raise_all([error for error in errors if error.cause.partition(";")[0] not in echoes])
        if key:
            cache.store(key, stored.changes(program, self))
        return program

    def _error(self, cause: str, location: Location) -> InputError:
        text = next(source.text for source in reversed(self.sources) if source.name == location.file)
        return InputError(as_written(cause), location, text)

    def _add(self, files: list[RuleFile], errors: list[InputError]) -> None:
        self.docs.update({file.source.name: file.doc for file in files})
        numbers = {source: number for number, source in enumerate(self.sources)}
        files = [*files, *self._instantiated(files, numbers, errors)]
        errors += [self._error(*each) for each in add_types(self, [e for file in files for e in file.types])]
        for declaration in (each for file in files for each in file.declarations):
            errors += [self._error(cause, declaration.location) for cause in self._declare(declaration)]
        directives = [
            each._replace(relation=self._key_at(each.relation, each.scope, file.source))
            for file in files
            for each in file.directives
        ]
        for directive in directives:
            errors += [self._error(cause, directive.location) for cause in self._direct(directive)]
        added: dict[str, list[Clause]] = {}
        spans: dict[str, list[Span]] = {}
        changed = {directive.relation for directive in directives}
        for rule in (each for file in files for each in file.rules):
            if len(errors) >= MAX_ERRORS:
                break
            span = numbers[rule.source], rule.head.at, rule.end, rule.scope
            if not rule.scope and (rule.source.is_shipped or not any(self.shadows)):
                self._rules[span] = rule  # Its names are keys already.
            rule = self._rule(span)
            if not rule.source.is_shipped:
                changed |= self._declare_abroad(
                    each.relation for each in rule.parts if isinstance(each, Atom)
                )
            try:
                clauses = clauses_of(rule, self)
            except LimitError as error:
                errors.append(error)
                continue
            errors += check(clauses, self)
            spans.setdefault(rule.head.relation, []).append(span)
            added.setdefault(rule.head.relation, []).extend(clauses)
        for name in self.relations:
            if name in added or name not in self.uses:
                changed.add(name)
                self._clauses[name] = self.all_clauses(name) + added.get(name, [])
                self.spans[name] = self.spans.get(name, []) + spans.get(name, [])
                used = {atom.relation for clause in self._clauses[name] for atom, _ in atoms(clause.body)}
                self.uses[name] = sorted(each for each in used if each in self.relations)
        self._stratify(changed, errors)

    def _instantiated(
        self, files: list[RuleFile], numbers: dict[Source, int], errors: list[InputError]
    ) -> list[RuleFile]:
        parsed: dict[str, Component] = {}

        def claim(kind: str, known: dict[str, int], name: str, source: Source, at: int) -> None:
            if name in known:
                cause = f"{kind} {as_written(name)} is already declared in {self.sources[known[name]].name}"
                raise source.error(cause, at)
            known[name] = numbers[source]

        def find(key: str) -> Component:
            if key not in parsed:
                file = self.shadows.file(parse_file(self.sources[self.components[key]], []))
                parsed.update({each.name: each for each in file.components})
            return parsed[key]

        expander = Expander(self.components, find, self.shadows)
        try:
            for file in files:
                for component in file.components:
                    claim("component", self.components, component.name, file.source, component.at)
                    parsed[component.name] = component
            for file in files:
                for instance in file.instances:
                    claim("instance", self.instances, instance.name, file.source, instance.use.at)
                    expander.add(instance, file.source)
        except InputError as error:
            # Every use of the instance's relations would only repeat this.
            raise_all([*errors, error])
        return expander.files([*self.types, *(each.name for file in files for each in file.types)])

    def _declare(self, declaration: Declaration) -> Iterable[str]:
        """Add a relation, and yield what is wrong with it."""
        name = declaration.name
        if name in STRING_TESTS:
            yield f"{name} is a built-in test; give the relation another name"
        elif (earlier := self.relations.setdefault(name, declaration)) is not declaration:
            yield f"relation {name} is already declared at {earlier.location}"
        yield from filter(None, (unknown_type(self, column.type) for column in declaration.columns))
        if len({column.name for column in declaration.columns}) < len(declaration.columns):
            yield f"two columns of {name} have the same name"
        if declaration.is_equivalence and not self._is_pair(declaration):
            yield f"{name} is an eqrel, and so needs two columns of one type"
        if bool(declaration.keep) + bool(declaration.choices) + declaration.is_equivalence > 1:
            yield f"{name} can have only one of keep, choice-domain and eqrel"

    def _is_pair(self, declaration: Declaration) -> bool:
        lineages = [self.lineages.get(column.type, ()) for column in declaration.columns]
        return len(lineages) == 2 and self.mixes(*lineages)

    def _direct(self, directive: Directive) -> Iterable[str]:
        """Apply an `.input` or `.output`, and yield what is wrong with it."""
        name = directive.relation
        if (declaration := self.relations.get(name)) is None:
            yield f"unknown relation {name}{did_you_mean(name, self.visible)}"
        elif directive.kind == "output":
            self.relations[name] = declaration._replace(is_output=True)
        elif declaration.is_input and (declaration.table, declaration.each) != (
            directive.table,
            directive.each,
        ):
            yield f"{name} already has another .input"
        else:
            files = () if directive.table else tuple(dict.fromkeys((*declaration.files, directive.file)))
            self.relations[name] = declaration._replace(
                is_input=True, table=directive.table, each=directive.each, files=files
            )
            if len(directive.file.columns) not in (0, len(declaration.columns)):
                yield f"the option columns must give a cell for each column of {declaration}"
            columns = [column.name.lower() for column in declaration.columns]
            yield from (f"{name} has no column {each}" for each in directive.each if each not in columns)

    def _stratify(self, changed: set[str], errors: list[InputError]) -> None:
        earlier, self.strata = self.strata, {}
        for group in components(self.uses):
            used = {other for name in group for other in self.uses[name]}
            if changed.isdisjoint(group) and changed.isdisjoint(used):
                self.strata.update(dict.fromkeys(group, earlier[group[0]]))
                continue
            changed.update(group)
            lower = sorted(used.difference(group))
            if is_recursive := len(lower) < len(used):
                errors += self._unstratified(group)
            self.strata.update(dict.fromkeys(group, self._stratum(group, lower, is_recursive)))

    def _stratum(self, group: tuple[str, ...], lower: list[str], is_recursive: bool) -> Stratum:
        spans = [span for name in group for span in self.spans[name]]
        declarations = [self.relations[name] for name in group]
        inputs = frozenset(each.name for each in declarations if each.is_input and not each.table)
        fingerprint = digest(
            *(
                repr((each.name, str(each), each.keep, each.is_input, each.table, each.each))
                + repr((each.is_equivalence, each.choices))
                for each in declarations
            ),
            *self._named_types(spans),
            *(
                repr(type.values)
                for each in declarations
                for column in each.columns
                if (type := self.listed(column.type))
            ),
            *(self.lineages.get(column.type, "?")[0] for each in declarations for column in each.columns),
            *sorted(set(map(self._identity, spans))),
            *(self.strata[name].fingerprint for name in lower),
        )
        inputs = inputs.union(*(self.strata[name].inputs for name in lower))
        tables = frozenset(each.table for each in declarations if each.table)
        tables = tables.union(*(self.strata[name].tables for name in lower))
        shipped = all(self.sources[span[0]].is_shipped for span in spans)
        shipped &= all(self.strata[name].is_shipped for name in lower)
        abroad = any(each.world for each in declarations) or any(
            self.strata[name].is_abroad for name in lower
        )
        return Stratum(group, tuple(lower), inputs, tables, fingerprint, is_recursive, shipped, abroad)

    def _named_types(self, spans: list[Span]) -> list[str]:
        """Casts and records depend on types that no column need show."""
        texts = ((self.sources[file], start, end) for file, start, end, _ in spans)
        if not any(_NAMES_TYPE.search(each.text, *span) for each, *span in texts if not each.is_shipped):
            return []
        own = (each for name, each in self.types.items() if not self._base or name not in self._base.types)
        return [repr((each.name, each.above, each.branches)) for each in own]

    def _identity(self, span: Span) -> str:
        """The same text can mean other relations in a user's file."""
        source = self.sources[span[0]]
        return f"{source.is_shipped:d}{span[3]} {source.text[span[1] : span[2]]}"

    def _unstratified(self, group: tuple[str, ...]) -> Iterable[InputError]:
        errors = {}
        for name in group:
            for clause in self.all_clauses(name):
                for atom, aggregated in atoms(clause.body):
                    if atom.relation in group and (
                        aggregated or atom.negated or self.relations[atom.relation].world
                    ):
                        cycle = " -> ".join([name, *shortest_path(self.uses, atom.relation, name)])
                        kind = (
                            "aggregation" if aggregated else "negation" if atom.negated else "another target"
                        )
                        cause = (
                            f"{kind} in a cycle: {cycle}; {atom.relation} must be complete before this use"
                        )
                        errors[clause.rule.source, atom.at] = clause.rule.source.error(
                            as_written(cause), atom.at
                        )
        return errors.values()


def with_includes(paths: Sequence[PathLike], overlays: Sequence[Path] = ()) -> list[Path]:
    """A user's rule files and those that they include, for whoever must notice an edit."""
    sources = Reader(set(), [], overlays, MAX_RULE_FILE_BYTES).files(paths)
    return list(
        dict.fromkeys([*map(Path, paths), *(Path(each.name) for each in sources if not each.is_shipped)])
    )


def raise_all(errors: list[InputError]) -> None:
    if len(errors) == 1 and isinstance(errors[0], LimitError):
        raise errors[0]
    if errors:
        # Each instance of a component has the same mistakes.
        distinct = {(error.location, error.cause): error for error in errors}.values()
        raise InputErrors(sorted(distinct, key=lambda error: error.location or Location(""))[:MAX_ERRORS])
