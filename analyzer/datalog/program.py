"""A checked set of rule files."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from analyzer.cache import digest
from analyzer.datalog.checker import Lineage, check
from analyzer.datalog.clauses import Clause, atoms, clauses_of, is_hidden, terms_of
from analyzer.datalog.functors import STRING_TESTS
from analyzer.datalog.parser import MAX_ERRORS, parse_file, parse_query
from analyzer.datalog.strata import components, shortest_path
from analyzer.datalog.syntax import (
    Atom,
    Declaration,
    Directive,
    Doc,
    Rule,
    RuleFile,
    Source,
    TypeDeclaration,
    Variable,
    variables,
)
from analyzer.errors import InputError, InputErrors, LimitError, Location, did_you_mean
from analyzer.files import PathLike, read_text
from analyzer.library import Library, display_path

MAX_RULE_FILE_BYTES = 16 * 2**20

_KINDS = ("relation", "type")


class Stratum(NamedTuple):
    """Relations that are derived together."""

    relations: tuple[str, ...]
    uses: tuple[str, ...]  # The relations of lower strata that its rules mention.
    inputs: frozenset[str]  # The host's relations that it depends on, however indirectly.
    fingerprint: str  # Changes with any rule or declaration that it depends on.
    is_recursive: bool


class Program:
    """Declarations and rules, free of mistakes. It never changes once it is made."""

    def __init__(self, library: Library | None = None) -> None:
        self.library = library or Library()
        self.relations: dict[str, Declaration] = {}
        self.types: dict[str, TypeDeclaration] = {}
        self.docs: dict[str, Doc] = {}  # The opening doc comment of each file, by its name.
        self.lineages: dict[str, Lineage] = {"symbol": ("symbol",), "number": ("number",)}
        self.strata: dict[str, Stratum] = {}  # By relation, each after all that it uses.
        self.uses: dict[str, list[str]] = {}  # The relations that each relation's rules mention.
        self.rules: list[Rule] = []  # Every rule and fact, in the order of the files.
        self._sources: dict[str, Source] = {}
        self._paths: set[Path] = set()
        self._clauses: dict[str, list[Clause]] = {}

    @classmethod
    def load(cls, paths: Iterable[PathLike], library: Library | None = None) -> Program:
        return cls(library).extended(list(paths))

    @classmethod
    def parse(cls, text: str, name: str = "<rules>", library: Library | None = None) -> Program:
        return cls(library).extended(text, name)

    def extended(self, paths_or_text: str | Path | Iterable[PathLike], name: str = "<rules>") -> Program:
        """This program and more files, or a string of rules. A file that it already has is not read again."""
        errors: list[InputError] = []
        program = copy.copy(self)
        vars(program).update({key: copy.copy(value) for key, value in vars(self).items() if key != "library"})
        if isinstance(paths_or_text, str):
            sources = [Source(name, paths_or_text)]
        else:
            paths = [paths_or_text] if isinstance(paths_or_text, Path) else paths_or_text
            sources = program._read(paths, errors)
        if not sources and not errors:
            return self
        files = [parse_file(source, errors) for source in sources]
        program._add(files, errors)
        # Each use of a name whose declaration could not be read would only repeat that mistake.
        echoes = {f"unknown {kind} {name}" for file in files for name in file.unreadable for kind in _KINDS}
        raise_all([error for error in errors if error.cause.partition(";")[0] not in echoes])
        return program

    def clauses(self, relation: str) -> list[Clause]:
        return self._clauses.get(relation, [])

    def declaration(self, relation: str) -> Declaration:
        if relation not in self.relations:
            raise InputError(f"unknown relation {relation}{did_you_mean(relation, self.relations)}")
        return self.relations[relation]

    def base_types(self, relation: str) -> list[str]:
        """ "symbol" or "number", for each column."""
        return [self.lineages[column.type][0] for column in self.relations[relation].columns]

    def query(self, text: str, name: str = "<query>") -> list[Clause]:
        """A query as checked clauses, whose head holds its visible variables in written order."""
        source = Source(name, text)
        rule = Rule(Atom("", (), False, 0), parse_query(source), source, len(text))
        uses = [
            variable
            for clause in clauses_of(rule)
            for literal in clause.body
            for variable in variables(*terms_of(literal))
        ]
        shown: dict[str, Variable] = {}
        for variable in sorted(uses, key=lambda variable: variable.at):
            if variable.name[0] != "_" and not is_hidden(variable):
                shown.setdefault(variable.name, variable)
        clauses = clauses_of(rule._replace(head=Atom("", tuple(shown.values()), False, 0)))
        raise_all(check(clauses, self.relations, self.lineages))
        return clauses

    def _read(self, paths: Iterable[PathLike], errors: list[InputError]) -> list[Source]:
        sources = []
        for path in map(Path, paths):
            try:
                text = read_text(path, MAX_RULE_FILE_BYTES)
            except InputError as error:
                errors.append(error)
                continue
            if (resolved := path.resolve()) not in self._paths:
                self._paths.add(resolved)
                sources.append(Source(display_path(path), text))
        return sources

    def _error(self, cause: str, location: Location) -> InputError:
        return InputError(cause, location, self._sources[location.file].text)

    def _add(self, files: list[RuleFile], errors: list[InputError]) -> None:
        for file in files:
            self._sources[file.source.name] = file.source
            self.docs[file.source.name] = file.doc
        self._add_types([each for file in files for each in file.types], errors)
        for declaration in (each for file in files for each in file.declarations):
            errors += [self._error(cause, declaration.location) for cause in self._declare(declaration)]
        for directive in (each for file in files for each in file.directives):
            errors += [self._error(cause, directive.location) for cause in self._direct(directive)]
        added: dict[str, list[Clause]] = {}
        for rule in (each for file in files for each in file.rules):
            if len(errors) >= MAX_ERRORS:
                break
            try:
                clauses = clauses_of(rule)
            except LimitError as error:
                errors.append(error)
                continue
            errors += check(clauses, self.relations, self.lineages)
            self.rules.append(rule)
            added.setdefault(rule.head.relation, []).extend(clauses)
        for name in self.relations:
            if name in added or name not in self.uses:
                self._clauses[name] = self.clauses(name) + added.get(name, [])
                used = {atom.relation for clause in self.clauses(name) for atom, _ in atoms(clause.body)}
                self.uses[name] = sorted(each for each in used if each in self.relations)
        self._stratify(errors)

    def _add_types(self, types: list[TypeDeclaration], errors: list[InputError]) -> None:
        for type in types:
            earlier = self.types.setdefault(type.name, type)
            if type.name in ("symbol", "number"):
                errors.append(self._error(f"type {type.name} is built in", type.location))
            elif earlier.parent != type.parent:
                cause = f"type {type.name} is already declared at {earlier.location}"
                errors.append(self._error(cause, type.location))
        for type in types:
            chain = [type.name]
            while chain[0] not in self.lineages and chain[0] in self.types and chain[0] not in chain[1:]:
                chain.insert(0, self.types[chain[0]].parent)
            if chain[0] in self.lineages:
                self.lineages[type.name] = (*self.lineages[chain[0]], *chain[1:])
            else:
                cause = self._unknown_type(chain[0]) or f"type {chain[0]} is defined by itself"
                errors.append(self._error(cause, type.location))

    def _unknown_type(self, name: str) -> str:
        if name in self.lineages or name in self.types:
            return ""
        hint = did_you_mean(name, self.lineages) or "; use symbol, number or a name declared with .type"
        return f"unknown type {name}{hint}"

    def _declare(self, declaration: Declaration) -> Iterable[str]:
        """Add a relation, and yield what is wrong with it."""
        name = declaration.name
        if name in STRING_TESTS:
            yield f"{name} is a built-in test; give the relation another name"
        elif (earlier := self.relations.setdefault(name, declaration)) is not declaration:
            yield f"relation {name} is already declared at {earlier.location}"
        yield from filter(None, (self._unknown_type(column.type) for column in declaration.columns))
        if len({column.name for column in declaration.columns}) < len(declaration.columns):
            yield f"two columns of {name} have the same name"
        if declaration.keep and not declaration.columns:
            yield f"keep {declaration.keep} needs a column to keep"

    def _direct(self, directive: Directive) -> Iterable[str]:
        """Apply an `.input` or `.output`, and yield what is wrong with it."""
        name = directive.relation
        if (declaration := self.relations.get(name)) is None:
            yield f"unknown relation {name}{did_you_mean(name, self.relations)}"
        elif directive.kind == "output":
            self.relations[name] = declaration._replace(is_output=True)
        elif declaration.is_input and declaration.table != directive.table:
            yield f"{name} already has another .input"
        else:
            self.relations[name] = declaration._replace(is_input=True, table=directive.table)

    def _stratify(self, errors: list[InputError]) -> None:
        self.strata = {}
        for group in components(self.uses):
            used = {other for name in group for other in self.uses[name]}
            lower = sorted(used.difference(group))
            if is_recursive := len(lower) < len(used):
                errors += self._unstratified(group)
            declarations = [self.relations[name] for name in group]
            inputs = frozenset(each.name for each in declarations if each.is_input and not each.table)
            fingerprint = digest(
                *(repr((str(each), each.keep, each.is_input, each.table)) for each in declarations),
                *(self.lineages.get(column.type, "?")[0] for each in declarations for column in each.columns),
                *sorted({clause.rule.text for name in group for clause in self.clauses(name)}),
                *(self.strata[name].fingerprint for name in lower),
            )
            inputs = inputs.union(*(self.strata[name].inputs for name in lower))
            stratum = Stratum(group, tuple(lower), inputs, fingerprint, is_recursive)
            self.strata.update(dict.fromkeys(group, stratum))

    def _unstratified(self, group: tuple[str, ...]) -> Iterable[InputError]:
        errors = {}
        for name in group:
            for clause in self.clauses(name):
                for atom, aggregated in atoms(clause.body):
                    if atom.relation in group and (aggregated or atom.negated):
                        cycle = " -> ".join([name, *shortest_path(self.uses, atom.relation, name)])
                        kind = "aggregation" if aggregated else "negation"
                        cause = (
                            f"{kind} in a cycle: {cycle}; {atom.relation} must be complete before this use"
                        )
                        errors[clause.rule.source, atom.at] = clause.rule.source.error(cause, atom.at)
        return errors.values()


def raise_all(errors: list[InputError]) -> None:
    if len(errors) == 1 and isinstance(errors[0], LimitError):
        raise errors[0]
    if errors:
        raise InputErrors(sorted(errors, key=lambda error: error.location or Location(""))[:MAX_ERRORS])
