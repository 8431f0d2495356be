"""A program over inputs. Relations are derived when they are first needed."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from analyzer.datalog.engine.fixpoint import RuleProfile
from analyzer.datalog.engine.relation import History, Relation
from analyzer.datalog.engine.table_inputs import Target, table_rows
from analyzer.datalog.explain.proof import Proof, WhyNot
from analyzer.datalog.language.clauses import Clause, atoms
from analyzer.datalog.language.mistakes import unlisted
from analyzer.datalog.language.program import Program
from analyzer.datalog.language.strata import Stratum
from analyzer.datalog.language.syntax import (
    RECORD,
    Atom,
    Column,
    Declaration,
    Doc,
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
from analyzer.support.columns import Columns

if TYPE_CHECKING:
    from analyzer.datalog.engine.deriver import Deriver, Work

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

    def rows(self, name: str) -> set[Row]:
        """The rows of a relation. The set is shared, so do not change it."""
        if name not in self._sets:
            relation, owner = self.relation(name), self.owner(name)
            with collector_paused():
                self._sets[name] = set(relation.rows) if owner is self else owner.rows(name)
        return self._sets[name]

    def relation(self, name: str) -> Relation:
        """The rows of a relation with its indexes, for lookups."""
        if name not in self._relations or not self._relations[name].is_whole:
            with collector_paused():
                self._obtained(name).complete()
        self._store(name)
        return self._relations[name]

    def selected(self, name: str, admits: Callable[[Sequence[Value | None]], bool]) -> Relation:
        """At least the wanted rows of a relation. `admits` is given the constants of each rule's head.

        Nothing is derived for a shipped rule that it turns down. A user's always runs, to show its mistakes.
        """
        stratum, each = self.program.strata[name], self.program.relations[name]
        if (
            name in self._relations
            or self.owner(name) is not self
            or stratum.is_recursive
            or each.keep
            or each.choices
        ):
            return self.relation(name)
        clauses = [
            clause
            for clause in self.program.all_clauses(name)
            if not clause.rule.source.is_shipped
            or admits([getattr(term, "value", None) for term in clause.head.arguments])
        ]
        with collector_paused():
            for needed in self._needs(clauses, stratum):
                self._obtained(needed)
            return self._deriver.derive(self._work(stratum, clauses))[name]

    def query(self, body: str, name: str = "<query>") -> QueryResult:
        """The sorted values of the variables for which `body` holds. Errors call the text `name`."""
        from analyzer.datalog.engine.deriver import Deriver, Work

        clauses = self.program.query(body, name)
        shown = [each.name for each in variables(*clauses[0].head.arguments)]
        answers = Declaration("", tuple(Column(each, "") for each in shown), Doc(), clauses[0].rule.location)
        with collector_paused():
            used = {atom.relation for clause in clauses for atom, _ in atoms(clause.body)}
            lower = {relation: self._obtained(relation) for relation in sorted(used)}
            work = Work(clauses, {"": answers}, {"": ()}, lower, self._is_large(lower))
            rows = Deriver(self.engine, self.max_tuples, self._profile).derive(work)[""].rows
            for relation in lower:
                self._store(relation)
            return QueryResult(shown, rows)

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
            for used in stratum.uses:
                self.relation(used)
            self._histories[stratum.relations] = self._deriver.history(
                self._work(stratum, self._clauses(stratum))
            )
        return self._histories[stratum.relations]

    def _has_input(self, name: str) -> bool:
        return name in self._inputs or bool(self._parent and self._parent._has_input(name))

    def _read_input(self, name: str) -> Relation:
        source = self._inputs[name]
        rows = source() if callable(source) else source
        if isinstance(rows, Columns):
            return Relation.of_distinct(rows)
        relation = Relation(map(tuple, rows))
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

    def _obtained(self, wanted: str) -> Relation:
        """The relation, whose rows may yet be derived on demand."""
        if wanted in self._relations:
            return self._relations[wanted]
        self.program.declaration(wanted)
        # Depth first, on a stack of its own, as a chain of relations can be longer than Python's.
        stack = [self._obtain(wanted)]
        while stack:
            if (needed := next(stack[-1], None)) is None:
                stack.pop()
            elif needed not in self._relations:
                stack.append(self._obtain(needed))
        return self._relations[wanted]

    def _obtain(self, name: str) -> Iterator[str]:
        """Get a relation, first yielding each that it needs."""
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
        yield from self._needs(self._clauses(stratum), stratum)
        if name not in self._relations:  # The function behind an input may have asked for it meanwhile.
            self._derive(stratum)

    def _clauses(self, stratum: Stratum) -> list[Clause]:
        return [clause for name in stratum.relations for clause in self.program.all_clauses(name)]

    def _needs(self, clauses: Iterable[Clause], stratum: Stratum) -> Iterator[str]:
        """Each must be obtained before the next is taken. A rule needs none after its first empty atom."""
        for clause in clauses:
            for atom in clause.body:
                if isinstance(atom, Atom) and not atom.negated and atom.relation not in stratum.relations:
                    if atom.relation not in self._relations:
                        yield atom.relation
                    if not self._relations[atom.relation]:
                        break
            else:
                if "uses" not in clause.compiled:
                    clause.compiled["uses"] = [each.relation for each, _ in atoms(clause.body)]
                for name in clause.compiled["uses"]:
                    if name not in self._relations and name not in stratum.relations:
                        yield name

    def _derive(self, stratum: Stratum) -> None:
        first = stratum.relations[0]
        declaration = self.program.relations[first]
        if self.program.spans[first] or declaration.keep or declaration.choices or declaration.is_equivalence:
            growing = self._deriver.derive(self._work(stratum, self._clauses(stratum)), may_defer=True)
        else:
            growing = {first: self.given(first)}
        self._relations.update(growing)
        if not stratum.is_shipped:  # A user's rules change often, and what they stand on does not.
            for name in stratum.uses:
                if self.program.strata[name].is_shipped and name in self._relations:
                    self._store(name)
        for name, relation in growing.items():
            if self.program.relations[name].is_output and len(relation) <= _SMALL:
                self._store(name)

    def _work(self, stratum: Stratum, clauses: list[Clause]) -> Work:
        from analyzer.datalog.engine.deriver import Work

        lower = {name: self._relations[name] for name in stratum.uses if name in self._relations}
        declarations = {name: self.program.relations[name] for name in stratum.relations}
        given = {name: self.given(name).rows if each.is_input else () for name, each in declarations.items()}
        return Work(clauses, declarations, given, lower, self._is_large(lower))

    def _is_large(self, lower: Mapping[str, Relation]) -> bool:
        """A parent's relations do not count: a small child takes only a few rows from those."""
        return any(not each.is_hashed and self.owner(name) is self for name, each in lower.items())

    @cached_property
    def _deriver(self) -> Deriver:
        """Imported late, since a cached answer does not need it."""
        from analyzer.datalog.engine.deriver import Deriver

        return Deriver(self.engine, self.max_tuples, self._profile)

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
        if name not in self._stored and self._relations[name].is_whole:
            self._stored.add(name)
            if key := self._cache_key(name):
                rows = list(self._relations[name].rows)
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
