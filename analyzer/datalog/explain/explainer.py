"""Proofs, reconstructed by search once they are asked for, so that evaluation records nothing."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import Protocol

from analyzer.datalog.engine.bindings import Binding, Pattern, pattern_of, unify, value_of
from analyzer.datalog.engine.relation import History, Relation
from analyzer.datalog.engine.search import Partial, Search, matching
from analyzer.datalog.engine.table_inputs import Target, table_rows
from analyzer.datalog.explain.proof import Absence, Attempt, Condition, Proof, WhyNot, spell
from analyzer.datalog.language.clauses import Clause, Range, Reduction, is_hidden, names, terms_of
from analyzer.datalog.language.program import Program
from analyzer.datalog.language.strata import shortest_path
from analyzer.datalog.language.syntax import (
    Atom,
    Call,
    Column,
    Comparison,
    Constant,
    Declaration,
    Row,
    Rule,
    Value,
)
from analyzer.errors import InputError
from analyzer.knowledge.folders import Row as TableRow

_WHY_NOT_DEPTH = 3
_DEAD_ENDS_TRIED = 2000
_EXAMPLES = 3  # Of the matches of an aggregate, of near rows, and of the alternatives of a rule.


class Derivation(Protocol):
    """What a proof needs of a database."""

    program: Program
    target: Target | None

    def relation(self, name: str) -> Relation: ...

    def owner(self, name: str) -> Derivation: ...

    def given(self, name: str) -> Relation: ...

    def history(self, name: str) -> dict[str, History]: ...

    def abroad(self, world: str) -> Derivation: ...


class Explainer:
    """One for another target's database has that `world`, and leaves its proofs with those of `home`."""

    def __init__(self, database: Derivation, world: str = "", home: Explainer | None = None) -> None:
        self._world, self._home = world, home or self
        self._others: dict[str, Explainer] = {}
        self._database = database
        self._program = database.program
        self._proofs: dict[tuple[str, Row], Proof] = {}
        self._unfinished: list[tuple[Explainer, str, Proof]] = []
        self._tables: dict[str, dict[Row, TableRow]] = {}

    def why(self, text: str, name: str) -> Proof | WhyNot:
        clause = self._program.query(text, name)[0]
        written, source = clause.rule.body, clause.rule.source
        if len(written) != 1 or not isinstance(written[0], Atom) or written[0].negated:
            raise source.error('why explains one atom, such as relation("value", _)', written[-1].at)
        atom = clause.body[-1]
        assert isinstance(atom, Atom)
        search = Search(source, self._database.relation)
        ends = search.ends(clause.body, {})
        end = next(ends)
        match = end if end.failed is None else next((each for each in ends if each.failed is None), None)
        answer: Proof | WhyNot
        if match and (row := match.rows[len(clause.body) - 1]) is not None:
            answer = self._proof(atom.relation, row)
        else:
            answer = self._why_not(atom.relation, pattern_of(atom, end.binding), ())
        self._finish()
        return answer

    def prove(self, relation: str, row: Row) -> Proof:
        """Of a row that holds. The proofs of one explainer share their steps."""
        proof = self._proof(relation, row)
        self._finish()
        return proof

    def _finish(self) -> None:
        while self._unfinished:
            explainer, relation, proof = self._unfinished.pop()
            explainer._justify(relation, proof)

    def _shown(self, name: str) -> Declaration:
        """Another target's relations and types start with its name, as its nodes are not ours."""
        declaration = self._program.relations[name]
        world = declaration.world or self._world
        if not world:
            return declaration
        local = self._program.relations[declaration.local_name]
        columns = tuple(Column(each.name, f"{world}.{each.type}") for each in local.columns)
        return local._replace(name=f"{world}.{local.name}", columns=columns, world=world)

    def _other(self, world: str) -> Explainer:
        home = self._home
        if world not in home._others:
            home._others[world] = Explainer(home._database.abroad(world), world, home)
        return home._others[world]

    def _proof(self, name: str, row: Row) -> Proof:
        """The one node for this row. It is filled in later, since proofs can be far deeper than the stack."""
        if (declaration := self._program.relations[name]).world:
            return self._other(declaration.world)._proof(declaration.local_name, row)
        if (name, row) not in self._proofs:
            self._proofs[name, row] = Proof(self._shown(name), row)
            self._home._unfinished.append((self, name, self._proofs[name, row]))
        return self._proofs[name, row]

    def _justify(self, name: str, proof: Proof) -> None:
        row = proof.values
        clauses = self._program.clauses(name)
        if proof.relation.is_equivalence and row not in (links := self._database.history(name)[name].links):
            proof.kind, proof.location = "eqrel", proof.relation.location
            proof.premises = [self._proof(name, link) for link in _chain(links, row)]
            return
        if proof.relation.is_input and (not clauses or row in self._database.owner(name).given(name).rows):
            self._cite_table(name, proof)
            return
        stratum = self._program.strata[name]
        history = self._database.history(name) if stratum.is_recursive else {}
        if history:
            proof.recursion = tuple(self._shown(each).name for each in stratum.relations)
            proof.round = history[name].rounds[row]

        def relation(used: str) -> Relation:
            return history[used].relation if used in history else self._database.relation(used)

        def is_earlier(used: str, premise: Row) -> bool:
            return used not in history or history[used].rounds[premise] < proof.round

        for clause in clauses:
            if (binding := unify(clause.head, row, {})) is None:
                continue
            search = Search(clause.rule.source, relation, is_earlier)
            if match := next(search.matches(clause.body, binding), None):
                proof.kind = "rule" if clause.rule.body else "fact"
                proof.rule, proof.location = clause.rule, clause.rule.location
                proof.binding = _visible(match.binding)
                proof.premises = self._premises(clause, match, search)
                return
        raise AssertionError(f"no rule derives {proof!r}")

    def _cite_table(self, name: str, proof: Proof) -> None:
        if proof.relation.table:
            if name not in self._tables:
                self._tables[name] = table_rows(self._program, name, self._database.target)
            line = self._tables[name][proof.values]
            proof.kind, proof.location, proof.source = "table", line.location, line.cells.get("source")

    def _premises(self, clause: Clause, match: Partial, search: Search) -> list[Proof | Absence | Condition]:
        premises: list[Proof | Absence | Condition] = []
        for position, literal in enumerate(clause.body):
            if not isinstance(literal, Atom):
                if not _only_names_a_value(literal):
                    premises.append(self._condition(literal, match.binding, search))
            elif (row := match.rows[position]) is not None:
                premises.append(self._proof(literal.relation, row))
            else:
                premises.append(Absence(self._shown(literal.relation), pattern_of(literal, match.binding)))
        return premises

    def _condition(
        self, literal: Comparison | Range | Reduction, binding: Binding, search: Search
    ) -> Condition:
        used = names(*terms_of(literal))
        values = _visible({name: value for name, value in binding.items() if name in used})
        if isinstance(literal, Reduction):
            return Condition(spell(literal, binding), values, self._witnesses(literal, binding, search))
        return Condition(spell(literal, binding), values)

    def _witnesses(self, reduction: Reduction, binding: Binding, search: Search) -> tuple[Proof, ...]:
        """The rows of the match that gives a min or max, or of the first few that are counted."""
        outer = {variable.name: binding[variable.name] for variable in reduction.outer}
        matches = ((body, match) for body in reduction.alternatives for match in search.matches(body, outer))
        wanted = _EXAMPLES
        if reduction.function in ("min", "max"):
            best, wanted = search.reduce(reduction, binding), 1
            matches = (
                each for each in matches if value_of(reduction.target, each[1].binding, search.source) == best
            )
        proofs = [
            self._proof(literal.relation, row)
            for body, match in islice(matches, wanted)
            for position, literal in enumerate(body)
            if isinstance(literal, Atom) and (row := match.rows[position]) is not None
        ]
        return tuple(dict.fromkeys(proofs))

    def _why_not(self, name: str, pattern: Pattern, asked: tuple[tuple[str, Pattern], ...]) -> WhyNot:
        if (declaration := self._program.relations[name]).world:
            return self._other(declaration.world)._why_not(declaration.local_name, pattern, asked)
        subject = self._subject(declaration, pattern)
        answer = WhyNot(self._shown(name), pattern, self._near(name, pattern, subject))
        name_here = answer.relation.name
        if len(asked) == _WHY_NOT_DEPTH or (name_here, pattern) in asked:
            return answer
        furthest: dict[Rule, dict[object, tuple[Clause, Partial]]] = {}
        for clause in self._program.clauses(name):
            if not (end := self._furthest(clause, pattern, subject)):
                continue
            if end.failed is None:
                answer.reason = self._why_dropped(name)
            else:
                furthest.setdefault(clause.rule, {}).setdefault(clause.body[end.failed], (clause, end))
        answer.attempts = [
            self._attempt(clause, end, (*asked, (name_here, pattern)))
            for alternatives in furthest.values()
            for clause, end in sorted(alternatives.values(), key=lambda each: -len(each[1].rows))[:_EXAMPLES]
        ]
        return answer

    def _why_dropped(self, name: str) -> str:
        if self._program.relations[name].choices:
            return "another row was chosen for its choice-domain"
        places = [str(each.rule.location) for each in self._program.all_clauses(name) if each.rule.better]
        return f"it is subsumed, by {' or '.join(dict.fromkeys(places))}" if places else ""

    def _subject(self, declaration: Declaration, pattern: Pattern) -> int | None:
        """The column that a question is about: the first that names a thing, and not one word of a list."""
        for column, (_, type) in enumerate(declaration.columns):
            is_thing = len(self._program.lineages[type]) > 1 and not self._program.listed(type)
            if is_thing and pattern[column] is not None:
                return column
        return None

    def _near(self, name: str, pattern: Pattern, subject: int | None) -> list[Row]:
        known = [column for column, value in enumerate(pattern) if value is not None]
        for column in reversed([each for each in known if each != subject] if len(known) > 1 else []):
            if rows := matching(
                self._database.relation(name), (*pattern[:column], None, *pattern[column + 1 :])
            ):
                return sorted(rows) if len(rows) <= _EXAMPLES else []
        return []

    def _furthest(self, clause: Clause, pattern: Pattern, subject: int | None) -> Partial | None:
        if (binding := unify(clause.head, pattern, {})) is None:
            return None
        ends: list[Partial] = []
        # Values that the rule itself never meets may have no quotient, say.
        with contextlib.suppress(InputError):
            about = () if subject is None else names(clause.head.arguments[subject])
            search = Search(clause.rule.source, self._database.relation, subject=about)
            ends.extend(islice(search.ends(clause.body, binding), _DEAD_ENDS_TRIED))
        return max(ends, key=lambda end: len(end.rows), default=None)

    def _attempt(self, clause: Clause, end: Partial, asked: tuple[tuple[str, Pattern], ...]) -> Attempt:
        assert end.failed is not None
        literal = clause.body[end.failed]
        failure: WhyNot | Proof | Condition
        if not isinstance(literal, Atom):
            failure = self._condition(
                literal, end.binding, Search(clause.rule.source, self._database.relation)
            )
        elif literal.negated:
            rows = matching(self._database.relation(literal.relation), pattern_of(literal, end.binding))
            failure = self._proof(literal.relation, min(rows))
        else:
            failure = self._why_not(literal.relation, pattern_of(literal, end.binding), asked)
        matched = [
            (self._shown(atom.relation), row)
            for position, row in end.rows.items()
            if row is not None and isinstance(atom := clause.body[position], Atom)
        ]
        return Attempt(clause.rule, _visible(end.binding), matched, failure)


def _chain(links: Sequence[Row], pair: Row) -> list[Row]:
    """The links of an eqrel that lead from the one value to the other. They form a forest."""
    if pair[0] == pair[1]:
        return [next(link for link in links if pair[0] in link)]
    beside: dict[Value, list[Value]] = {}
    for one, other in links:
        beside.setdefault(one, []).append(other)
        beside.setdefault(other, []).append(one)
    written = set(links)
    steps = pairwise(shortest_path(beside, *pair))
    return [step if step in written else step[::-1] for step in steps]


def _visible(binding: Binding) -> Binding:
    return {name: value for name, value in binding.items() if name[0] != "#"}


def _only_names_a_value(literal: Comparison | Range | Reduction) -> bool:
    """Whether the atoms of the proof already show all that this equation says."""
    if not isinstance(literal, Comparison) or literal.operator != "=":
        return False
    if isinstance(literal.right, Constant) and not isinstance(literal.left, Call):
        return True
    return is_hidden(literal.left) or is_hidden(literal.right)
