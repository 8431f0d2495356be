"""Exports two instruction sets for the rules in `rules/diff/`, and reads back their verdicts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

from analyzer.datalog import Database, Program, Proof, QueryResult, Row, WhyNot
from analyzer.diff.wording import Change, describe
from analyzer.errors import InputError, did_you_mean
from analyzer.isa.instruction_set import Isa
from analyzer.isa.rule_files import EQUIVALENCE_FILES
from analyzer.knowledge.folders import SHIPPED, Knowledge
from analyzer.support import cache
from analyzer.support.collector import collector_paused
from analyzer.support.files import PathLike, listed
from analyzer.support.signatures import checked
from analyzer.terms.equivalence_graph import TermGraph
from analyzer.terms.equivalence_reasons import Explainer

VERDICTS = ("same", "renamed", "changed", "removed", "added", "unknown")

_EXPORTED = ("facts/expr/terms.dl", "facts/diff/sides.dl")  # They declare what `side_facts` makes.


class Entry(NamedTuple):
    """One row of a diff. The side that lacks the instruction is None."""

    left: str | None
    right: str | None
    verdict: str


class Diff:
    """What became of each instruction between two sets; `diff_isas` makes one."""

    def __init__(self, left: Isa, right: Isa, database: Database, key: str = "") -> None:
        self.key = key  # A digest of the two sets.
        self.left, self.right = left, right
        self.database = database

    @cached_property
    def entries(self) -> list[Entry]:
        """In the order of their names."""
        rows = self.database.rows("verdict")
        entries = [
            Entry(str(left) or None, str(right) or None, str(verdict)) for left, right, verdict in rows
        ]
        return sorted(entries, key=lambda entry: (entry.left or entry.right, entry.right or ""))

    def find(self, name: str) -> list[Entry]:
        """The entries of the instruction that goes by `name` on either side."""
        left, right = self.left.resolve(name), self.right.resolve(name)
        if not left and not right:
            hint = did_you_mean(name, {*self.left.mnemonics, *self.right.mnemonics})
            raise InputError(f"neither {self.left.name} nor {self.right.name} has {name!r}{hint}")
        return [
            each for each in self.entries if (left and each.left == left) or (right and each.right == right)
        ]

    def changes(self, entry: Entry, whole: bool = False) -> list[Change]:
        """Where a changed instruction differs, in the first variant that does. `whole` elides nothing."""
        if entry.verdict != "changed":
            return []
        variants = min(row[2:] for row in self._lookup("differs", entry.left, entry.right))
        behaviours = self._lookup("behave", "core", *variants)[0][3:]
        left, right = (int(self._lookup("behaviour_term", each)[0][1]) for each in behaviours)
        return describe(self._graph, self._explainer, left, right, str(variants[0]), whole)

    def note(self, entry: Entry) -> str:
        """Why the verdict is unknown, or what it leaves out; often empty."""
        if entry.verdict != "unknown":
            notes = {
                "except with clamp or omod": entry[:2] in self.database.rows("output_modifiers_differ"),
                f"the left has {entry.right} too": entry.verdict == "renamed"
                and entry.right in self.left.mnemonics,
            }
            return "; ".join(note for note, holds in notes.items() if holds)
        sides: dict[str, set[str]] = {}
        for _, _, side, reason in self._lookup("doubt", entry.left, entry.right):
            sides.setdefault(str(reason), set()).add(str(side))
        reason = min(sides)
        return (
            reason if sides[reason] not in ({"left"}, {"right"}) else f"on the {min(sides[reason])}, {reason}"
        )

    def query(self, body: str, name: str = "<query>") -> QueryResult:
        return self.database.query(body, name)

    def why(self, atom: str, name: str = "<query>") -> Proof | WhyNot:
        return self.database.why(atom, name)

    def _lookup(self, relation: str, *key: Any) -> Sequence[Row]:
        return list(self.database.relation(relation).lookup(tuple(range(len(key))), key))

    @cached_property
    def _graph(self) -> TermGraph:
        return TermGraph.of(self.database.rows("term_node"), self.database.rows("term_operand"))

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self._graph, self.database)


@checked
def diff_isas(
    left: Isa, right: Isa, rules: PathLike | Iterable[PathLike] = (), engine: str = "native"
) -> Diff:
    """`rules` are more rule files. Those under `rules/diff/` in either side's overlays join in too."""
    if left.compat or right.compat:
        raise InputError("a diff reads bound trees, which an instruction set loaded with compat lacks")
    knowledge = Knowledge(tuple(dict.fromkeys((*left.knowledge.overlays, *right.knowledge.overlays))))
    program = Program.load([*rule_files(knowledge), *listed(rules)], knowledge)
    key = cache.digest(
        left.facts.key,
        right.facts.key,
        cache.code_digest("diff", "terms", "datalog"),
        *(program.strata[name].fingerprint for name in ("sought", "faces", "set_aside", "term_class")),
    )

    made: dict[str, Sequence[Row]] = {}

    def rows(name: str) -> Iterable[Row]:
        if not made:
            if (columns := cache.load(cache.digest(key, name))) is not None:
                return zip(*columns, strict=True)
            from analyzer.diff.side_facts import export

            with collector_paused():
                made.update(export(program, left, right))
            for each, table in made.items():
                cache.store(cache.digest(key, each), list(zip(*table, strict=True)))
        return made[name]

    names = [name for name, each in program.relations.items() if each.location.file in _EXPORTED]
    inputs = {name: partial(rows, name) for name in names}
    return Diff(
        left, right, Database(program, inputs, engine=engine, cache_keys=dict.fromkeys(inputs, key)), key
    )


def rule_files(knowledge: Knowledge) -> Iterator[PathLike]:
    yield from (SHIPPED / name for name in (*_EXPORTED, "facts/diff/trials.dl"))
    yield from (*EQUIVALENCE_FILES, SHIPPED / "rules/expr/classes.dl")
    yield from knowledge.files("rules/diff/*.dl")
