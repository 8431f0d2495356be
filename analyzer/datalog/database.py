"""A program over inputs. Relations are derived when they are first needed."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

from analyzer.datalog.engine.fixpoint import Engine, Fixpoint, RuleProfile
from analyzer.datalog.engine.relation import History, Relation, growing_relation
from analyzer.datalog.engine.table_inputs import Target, table_rows
from analyzer.datalog.explain.proof import Proof, WhyNot
from analyzer.datalog.language.clauses import Clause, atoms
from analyzer.datalog.language.mistakes import unlisted
from analyzer.datalog.language.program import Program
from analyzer.datalog.language.strata import Stratum
from analyzer.datalog.language.syntax import (
    RECORD,
    Atom,
    Declaration,
    Record,
    Row,
    Rule,
    Value,
    as_written,
    variables,
)
from analyzer.datalog.results import QueryResult
from analyzer.errors import AnalyzerError, InputError, did_you_mean
from analyzer.support import cache
from analyzer.support.collector import collector_paused

ENGINES = ("native", "pydatalog")
MAX_TUPLES = 5_000_000

# A public relation that was derived only on the way to another is stored if it is no larger than this.
_SMALL = 20_000
_MAX_EXTENSIONS = 8

Rows = Iterable[Sequence[Value]]


class Database:
    """The relations of `program`, given the rows of its `.input` relations.

    An input is rows, or a function that gives them and is called only if they are needed. `parent` serves
    every relation that depends neither on `inputs` nor on rules that its own program lacks. `cache_keys`
    gives a digest of the content of inputs; what depends only on such inputs is kept between runs.
    `target` chooses the rows of tables that have a `targets` column; it is the parent's by default.
    `worlds` gives another target's database by its name, for relations such as `cdna3.instruction`.
    """

    def __init__(
        self,
        program: Program,
        inputs: Mapping[str, Rows | Callable[[], Rows]] | None = None,
        *,
        engine: str = "native",
        parent: Database | None = None,
        target: Target | None = None,
        cache_keys: Mapping[str, str] | None = None,
        max_tuples: int = MAX_TUPLES,
        profile: bool = False,
        worlds: Callable[[str], Database] | None = None,
    ) -> None:
        if engine not in ENGINES:
            raise InputError(f"unknown engine {engine}{did_you_mean(engine, ENGINES)}")
        self.program = program
        self.engine = engine
        self.target: Target | None = target or (parent.target if parent else None)
        self.max_tuples = max_tuples
        self._inputs = dict(inputs or {})
        for name in self._inputs:
            declaration = program.declaration(name)
            if not declaration.is_input or declaration.table:
                raise InputError(
                    f"rows were given for {name}, which has no plain .input", declaration.location
                )
        if parent and self._inputs and parent.program is not program and not profile:
            parent = parent._extension(program, engine, max_tuples)
        self._parent = parent
        self._worlds: Callable[[str], Database] | None = worlds or (parent._worlds if parent else None)
        self._abroad: dict[str, Database] = {}
        self._cache_keys: dict[str, str] | None = None
        if cache_keys is not None or (parent and parent._cache_keys is not None):
            inherited = (parent and parent._cache_keys) or {}
            self._cache_keys = {name: key for name, key in inherited.items() if name not in self._inputs}
            self._cache_keys.update(cache_keys or {})
        self._profile: dict[Rule, RuleProfile] | None = {} if profile else None
        self._relations: dict[str, Relation] = {}
        self._sets: dict[str, set[Row]] = {}
        self._given: dict[str, Relation] = {}
        self._stored: set[str] = set()
        self._extensions: dict[tuple[Program, str], Database] = {}
        self._histories: dict[tuple[str, ...], dict[str, History]] = {}
        self._derived = 0

    def rows(self, name: str) -> set[Row]:
        """The rows of a relation. The set is shared, so do not change it."""
        if name not in self._sets:
            relation, owner = self.relation(name), self.owner(name)
            self._sets[name] = set(relation.rows) if owner is self else owner.rows(name)
        return self._sets[name]

    def relation(self, name: str) -> Relation:
        """The rows of a relation with its indexes, for lookups."""
        if name not in self._relations:
            self.program.declaration(name)
            with collector_paused():
                self._evaluate(name)
        self._store(name)
        return self._relations[name]

    def query(self, body: str, name: str = "<query>") -> QueryResult:
        """The sorted values of the variables for which `body` holds. Errors call the text `name`."""
        clauses = self.program.query(body, name)
        answers = Relation()
        with collector_paused():
            used = {atom.relation for clause in clauses for atom, _ in atoms(clause.body)}
            lower = {relation: self.relation(relation) for relation in sorted(used)}
            self._fixpoint().run(clauses, {"": answers}, lower)
            return QueryResult([each.name for each in variables(*clauses[0].head.arguments)], answers.rows)

    def why(self, atom: str, name: str = "<query>") -> Proof | WhyNot:
        """The proof of the first row that matches `atom`, or where each rule for it fails."""
        from analyzer.datalog.explain.explainer import Explainer

        with collector_paused():
            return Explainer(self).why(atom, name)

    @property
    def profile(self) -> list[RuleProfile]:
        """With `profile=True`, what each rule has cost so far, the slowest first. No cache is read."""
        return sorted((self._profile or {}).values(), key=lambda cost: -cost.seconds)

    def owner(self, name: str) -> Database:
        """This database, or the ancestor that serves the relation."""
        parent, stratum = self._parent, self.program.strata[name]
        if parent is None or not stratum.inputs.isdisjoint(self._inputs):
            return self
        theirs = parent.program.strata.get(name)
        if (
            theirs
            and theirs.fingerprint == stratum.fingerprint
            and parent.program.knowledge == self.program.knowledge
            and parent.target is self.target
        ):
            return parent.owner(name)
        return self

    def abroad(self, world: str) -> Database:
        """The same rules on another target. Of the inputs, only those that a user declared go along."""
        if self._worlds is None:
            raise AnalyzerError(f"the relations of {world} are unavailable here")
        if world not in self._abroad:
            theirs = self._worlds(world)
            own = {
                name: partial(lambda name: self.given(name).rows, name)
                for name in self.program.relations
                if not self.program.shipped(name) and self._has_input(name)
            }
            self._abroad[world] = Database(self.program, own, engine=self.engine, parent=theirs)
        return self._abroad[world]

    def given(self, name: str) -> Relation:
        """The rows that the host or a table gives to a relation, before any rule adds to them."""
        if name not in self._given:
            declaration = self.program.relations[name]
            if not declaration.is_input:
                return Relation()
            if declaration.table:
                self._given[name] = Relation(table_rows(self.program, name, self.target))
            elif name in self._inputs:
                self._given[name] = self._read_input(name)
            elif self._parent and self._parent._has_input(name):
                return self._parent.given(name)
            else:
                raise AnalyzerError(
                    f"relation {as_written(name)} is unavailable here: nothing supplies its rows"
                )
        return self._given[name]

    def history(self, name: str) -> dict[str, History]:
        """The stratum of a relation derived once more, noting the round in which each row appears."""
        owner, stratum = self.owner(name), self.program.strata[name]
        if owner is not self:
            return owner.history(name)
        if stratum.relations not in self._histories:
            rounds = {each: dict.fromkeys(self._started(each).rows, 0) for each in stratum.relations}
            for used in stratum.uses:
                self.relation(used)
            grown, _ = self._run(
                stratum,
                Fixpoint(_engine("native"), self.max_tuples),
                0,
                lambda each, rows, number: rounds[each].update(dict.fromkeys(rows, number)),
            )
            self._histories[stratum.relations] = {
                each: History(Relation(rows), rows, getattr(grown[each], "links", ()))
                for each, rows in rounds.items()
            }
        return self._histories[stratum.relations]

    def _has_input(self, name: str) -> bool:
        return name in self._inputs or bool(self._parent and self._parent._has_input(name))

    def _read_input(self, name: str) -> Relation:
        source = self._inputs[name]
        relation = Relation(map(tuple, source() if callable(source) else source))
        declaration = self.program.relations[name]
        if set(map(len, relation.rows)) - {len(declaration.columns)}:
            row = next(row for row in relation.rows if len(row) != len(declaration.columns))
            raise InputError(f"the row {row!r} does not fit {declaration}", declaration.location)
        bases = self.program.base_types(name)
        if "float" in bases or "unsigned" in bases:
            relation = Relation(_numeric(row, bases, declaration) for row in relation.rows)
        for column, base in enumerate(bases):
            wanted = {"symbol": str, "float": float, RECORD: Record}.get(base, int)
            if not all(
                issubclass(kind, wanted) for kind in set(map(type, map(itemgetter(column), relation.rows)))
            ):
                row = next(row for row in relation.rows if not isinstance(row[column], wanted))
                raise InputError(f"the row {row!r} does not fit {declaration}", declaration.location)
            if listed := self.program.listed(declaration.columns[column].type):
                for value in sorted(set(map(itemgetter(column), relation.rows)).difference(listed.values)):
                    raise InputError(
                        f"in {as_written(name)}, {unlisted(value, listed)}", declaration.location
                    )
        return relation

    def _extension(self, program: Program, engine: str, max_tuples: int) -> Database:
        """Where children share what their added rules derive from this database alone."""
        if (program, engine) not in self._extensions:
            if len(self._extensions) == _MAX_EXTENSIONS:
                del self._extensions[next(iter(self._extensions))]
            self._extensions[program, engine] = Database(
                program, engine=engine, parent=self, max_tuples=max_tuples
            )
        return self._extensions[program, engine]

    def _evaluate(self, wanted: str) -> None:
        """Depth first, on a stack of its own, as a chain of relations can be longer than Python's."""
        stack = [self._obtain(wanted)]
        while stack:
            if (needed := next(stack[-1], None)) is None:
                stack.pop()
            elif needed not in self._relations:
                stack.append(self._obtain(needed))

    def _obtain(self, name: str) -> Iterator[str]:
        """Get a relation, first yielding each that it needs. A rule needs none after its first empty atom."""
        if (owner := self.owner(name)) is not self:
            self._relations[name] = owner.relation(name)
            self._stored.add(name)
            return
        if (declaration := self.program.relations[name]).world:
            self._relations[name] = self.abroad(declaration.world).relation(declaration.local_name)
            return
        if self._load(name):
            return
        stratum = self.program.strata[name]
        for clause in (clause for each in stratum.relations for clause in self.program.all_clauses(each)):
            for atom in clause.body:
                if isinstance(atom, Atom) and not atom.negated and atom.relation not in stratum.relations:
                    yield atom.relation
                    if not self._relations[atom.relation].rows:
                        break
            else:
                yield from (
                    each.relation for each, _ in atoms(clause.body) if each.relation not in stratum.relations
                )
        if name not in self._relations:  # The function behind an input may have asked for it meanwhile.
            self._derive(stratum)

    def _derive(self, stratum: Stratum) -> None:
        first = stratum.relations[0]
        declaration = self.program.relations[first]
        if self.program.spans[first] or declaration.keep or declaration.choices or declaration.is_equivalence:
            growing, self._derived = self._run(stratum, self._fixpoint(), self._derived)
        else:
            growing = {first: self.given(first)}
        self._relations.update(growing)
        if not stratum.is_shipped:  # A user's rules change often, and what they stand on does not.
            for name in stratum.uses:
                if self.program.strata[name].is_shipped and name in self._relations:
                    self._store(name)
        for name, relation in growing.items():
            if self.program.relations[name].is_output and len(relation.rows) <= _SMALL:
                self._store(name)

    def _run(
        self,
        stratum: Stratum,
        fixpoint: Fixpoint,
        used: int,
        on_round: Callable[[str, list[Row], int], None] | None = None,
    ) -> tuple[dict[str, Relation], int]:
        growing = {name: self._started(name) for name in stratum.relations}
        clauses: list[Clause] = [clause for name in growing for clause in self.program.all_clauses(name)]
        lower = {name: self._relations[name] for name in stratum.uses if name in self._relations}
        return growing, fixpoint.run(clauses, growing, lower, used, on_round)

    def _started(self, name: str) -> Relation:
        subsumes = any(clause.rule.better for clause in self.program.all_clauses(name))
        return growing_relation(
            self.program.relations[name], self.given(name).rows, subsumes, self.max_tuples
        )

    def _fixpoint(self) -> Fixpoint:
        return Fixpoint(_engine(self.engine), self.max_tuples, self._profile)

    def _cache_key(self, name: str) -> str | None:
        stratum, keys = self.program.strata[name], self._cache_keys
        if keys is None or self.engine != "native" or stratum.is_abroad or not stratum.inputs <= keys.keys():
            return None
        if RECORD in self.program.base_types(name):  # JSON would keep their text, and lose their fields.
            return None
        return cache.digest(
            cache.code_digest("datalog"),
            *map(self.program.knowledge.table_digest, sorted(stratum.tables)),
            stratum.fingerprint,
            " ".join(self.target.labels) if self.target else "",
            name,
            *(keys[each] for each in sorted(stratum.inputs)),
        )

    def _load(self, name: str) -> bool:
        key = self._cache_key(name) if self._profile is None else None
        stored: Any = key and cache.load(key)
        if not stored:
            return False
        count, columns = stored
        self._relations[name] = Relation(zip(*columns, strict=True) if columns else [()] * count)
        self._stored.add(name)
        return True

    def _store(self, name: str) -> None:
        if name not in self._stored:
            self._stored.add(name)
            if key := self._cache_key(name):
                rows = self._relations[name].rows
                width = len(self.program.relations[name].columns)
                cache.store(key, [len(rows), [[row[column] for row in rows] for column in range(width)]])


def _numeric(row: Row, bases: Sequence[str], declaration: Declaration) -> Row:
    """A whole number will do for a float."""
    cells = list(row)
    for column, (cell, base) in enumerate(zip(row, bases, strict=True)):
        if isinstance(cell, int | float):
            if (base == "float" and not abs(cell) <= sys.float_info.max) or (base == "unsigned" and cell < 0):
                raise InputError(f"the row {row!r} does not fit {declaration}", declaration.location)
            cells[column] = cell + 0.0 if base == "float" else cell
    return tuple(cells)


def _engine(name: str) -> Engine:
    """Imported late, since a cached answer needs neither."""
    if name == "pydatalog":
        from analyzer.datalog.engine import stepped

        return stepped.prepare
    from analyzer.datalog.engine import native

    return native.prepare
