"""The steps of one clause, each over a batch of bindings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from analyzer.datalog.engine.columnar.terms import Bindings, Terms
from analyzer.datalog.engine.fixpoint import SpentError
from analyzer.datalog.engine.ordering import cheapest
from analyzer.datalog.engine.packing import UnfitError
from analyzer.datalog.engine.packing.keys import Array, Mask, distinct, groups, perhaps_among, spread
from analyzer.datalog.engine.packing.table import CODED, Filter, Table, is_small
from analyzer.datalog.engine.plan import Assignment, Step, Unpacking, plan, written
from analyzer.datalog.engine.relation import Relation
from analyzer.datalog.language.clauses import Clause, Range, Reduction, names
from analyzer.datalog.language.functors import MAX_RANGE_LENGTH
from analyzer.datalog.language.syntax import Atom, Comparison, Constant, Variable

BATCH = 2**18
_SPARE = 2**17  # The bindings that a join may make as written, beyond twice the rows that it reads.
_MOST_STEPS = 100  # Each takes some of Python's stack.
_CALLS_OF_A_STEP = 1500  # What a step costs with no rows, in rows.
_FEW = 4  # Bindings are few if a relation has this many rows for each.
_GROUP = "#group"


@dataclass
class Effort:
    """In rows: all that was done in columns, and the part of it that loops would have had to do too."""

    spent: int = 0
    useful: int = 0


class Join:
    def __init__(
        self, clause: Clause, delta: int | None, relations: Mapping[str, Relation], effort: Effort
    ) -> None:
        if len(clause.body) > _MOST_STEPS:
            raise UnfitError
        self._clause, self._relations, self._effort = clause, relations, effort
        self._steps = self._written = written(clause, delta)
        self._terms = Terms(clause.rule.source)
        self._delta = Relation()
        self._allowed = 0.0

    def rows(self, delta: Relation) -> Iterator[Table]:
        """The head's rows, some repeated. A join that makes far more than it reads is planned anew."""
        atoms = [step for step in self._written if isinstance(step.action, Atom)]
        self._delta, head = delta, self._clause.head.arguments
        self._allowed = _SPARE + 2 * sum(len(self._relation(step)) for step in atoms)
        for is_last in (False, True):
            try:
                for bindings in self._solve(self._steps, Bindings(1, {}), names(*head)):
                    yield Table([self._terms.value(term, bindings) for term in head], bindings.size)
                return
            except SpentError:
                assert not is_last
                for step in atoms:
                    self._relation(step).complete()
                self._steps = cheapest(self._clause.body, self._written, self._relations, delta)
                self._allowed = float("inf")

    def _relation(self, step: Step) -> Relation:
        assert isinstance(step.action, Atom)
        return self._delta if step.is_delta else self._relations[step.action.relation]

    def _solve(self, steps: Sequence[Step], bindings: Bindings, results: set[str]) -> Iterator[Bindings]:
        if not bindings.size:
            return
        if not steps:
            yield bindings
            return
        step, rest = steps[0], steps[1:]
        needed = results.union(*(later.uses for later in rest))
        self._effort.spent += _CALLS_OF_A_STEP + bindings.size
        self._effort.useful += bindings.size
        action = step.action
        if isinstance(action, Atom):
            batches = self._atom(action, step, bindings, needed, results <= step.bound)
        elif isinstance(action, Comparison):
            batches = _passing(bindings, self._terms.holds(action, bindings), needed)
        elif isinstance(action, Assignment):
            batches = iter([bindings.having(action.result.name, self._terms.value(action.value, bindings))])
        elif isinstance(action, Unpacking):
            raise UnfitError
        elif isinstance(action, Range):
            batches = self._range(action, bindings, needed, results <= step.bound)
        else:
            batches = self._reduction(action, bindings, needed)
        for batch in batches:
            yield from self._solve(rest, batch, results)

    def _atom(
        self, atom: Atom, step: Step, bindings: Bindings, needed: set[str], is_settled: bool
    ) -> Iterator[Bindings]:
        known: dict[int, str] = {}
        new: dict[str, int] = {}
        tests = []
        for column, term in enumerate(atom.arguments):
            if isinstance(term, Constant):
                tests.append((column, True, self._terms.codes.cell(term.value)))
            elif isinstance(term, Variable) and term.name in step.bound:
                known[column] = term.name
            elif isinstance(term, Variable) and new.setdefault(term.name, column) != column:
                tests.append((column, False, new[term.name]))
        new = {name: column for name, column in new.items() if name in needed}
        wanted: Filter = tuple(tests)
        table = self._table(self._relation(step), atom, known, bindings)
        places: Array | None = None
        if known:
            self._effort.spent += 0 if table.has_lookup(wanted, tuple(known)) else len(table)
            lookup = table.lookup(wanted, tuple(known))
            starts, counts = lookup.runs([bindings.cells[name] for name in known.values()], bindings.size)
            places = lookup.places  # type: ignore[assignment]
        else:
            self._effort.spent += len(table) // 8
            places = table.passing(wanted) if wanted else None
            if (
                new
                and step is self._steps[0]
                and not is_settled
                and len(new) + len(tests) == len(atom.arguments)
            ):
                yield from self._scanned(table, places, new)
                return
            starts = np.zeros(bindings.size, np.int64)
            counts = starts + len(table if places is None else places)
        if not new:
            yield from _passing(bindings, counts == 0 if atom.negated else counts > 0, needed)
            return
        # Rows that differ only in columns that are not needed would multiply the work of all later steps.
        has_repeats = (
            len(new) + len(known) + len(tests) < len(atom.arguments) or not needed >= step.bound & step.uses
        )
        for batch, found in self._expanded(bindings, starts, counts, needed, is_settled):
            found = found if places is None else places[found]
            cells = {**batch.cells, **{name: table.columns[column][found] for name, column in new.items()}}
            made = Bindings(batch.size, cells)
            if has_repeats and made.size > 2 * bindings.size and step is not self._steps[-1]:
                made = made.taken(distinct([*cells.values()], made.size), needed)
            yield made

    def _scanned(self, table: Table, places: Array | None, new: Mapping[str, int]) -> Iterator[Bindings]:
        """A join's first rows are bindings as they stand, and need no copy."""
        size = len(table if places is None else places)
        self._spend(size)
        for start in range(0, size, BATCH):
            part = slice(start, start + BATCH) if places is None else places[start : start + BATCH]
            yield Bindings(
                min(BATCH, size - start), {name: table.columns[at][part] for name, at in new.items()}
            )

    def _spend(self, rows: int) -> None:
        self._allowed -= rows
        if self._allowed < 0:
            raise SpentError
        self._effort.spent += rows
        self._effort.useful += rows

    def _table(self, relation: Relation, atom: Atom, known: Mapping[int, str], bindings: Bindings) -> Table:
        """Of a relation that grows or is derived on demand, the rows that these bindings ask for."""
        width = len(atom.arguments)
        fixed = {
            at: term for at, term in enumerate(atom.arguments) if at in known or isinstance(term, Constant)
        }
        if relation.is_growing and known and _FEW * bindings.size < len(relation):
            # It changes with each round, so sorting it all would serve only these few.
            table = relation.table(width)
            column, name = next(iter(known.items()))
            self._effort.spent += table.size // 8
            return table.taken(perhaps_among(table.columns[column], bindings.cells[name]))
        if relation.is_whole or not fixed:
            return relation.table(width)
        keys = Table([self._terms.value(term, bindings) for term in fixed.values()], bindings.size)
        return relation.part(tuple(fixed), keys.taken(distinct(keys.columns, keys.size))).table(width)

    def _expanded(
        self, bindings: Bindings, starts: Array, counts: Array, needed: set[str], is_settled: bool
    ) -> Iterator[tuple[Bindings, Array]]:
        """Each binding once for each number of its run, a batch at a time."""
        total = int(counts.sum())
        self._spend(total)
        if is_settled and total > BATCH + 32 * bindings.size:
            raise UnfitError  # Loops stop at the first match.
        if len(owners := counts.nonzero()[0]) == total:
            yield bindings.taken(owners, needed), starts[owners]
            return
        ends = counts.cumsum()
        for done in range(0, total, BATCH):
            first, last = ends.searchsorted([done, min(done + BATCH, total) - 1], "right")
            some_starts, some_counts = starts[first : last + 1].copy(), counts[first : last + 1].copy()
            skipped = done - (ends[first] - counts[first])
            some_starts[0] += skipped
            some_counts[0] -= skipped
            some_counts[-1] -= max(ends[last] - done - BATCH, 0)
            owners, numbers = spread(some_starts, some_counts)
            yield bindings.taken(owners + first, needed), numbers

    def _range(
        self, action: Range, bindings: Bindings, needed: set[str], is_settled: bool
    ) -> Iterator[Bindings]:
        if action.call.type or len(action.call.arguments) != 2:
            raise UnfitError
        low, high = (self._terms.value(each, bindings) for each in action.call.arguments)
        if max(low.max(), high.max()) >= CODED or (high - low).max() > MAX_RANGE_LENGTH:
            raise UnfitError
        if (value := bindings.cells.get(action.result.name)) is not None:
            yield from _passing(bindings, (low <= value) & (value < high), needed)
            return
        for batch, numbers in self._expanded(bindings, low, np.maximum(high - low, 0), needed, is_settled):
            yield batch.having(action.result.name, numbers)

    def _reduction(self, action: Reduction, bindings: Bindings, needed: set[str]) -> Iterator[Bindings]:
        if action.type or action.function == "mean":
            raise UnfitError
        outer, counted = names(*action.outer), names(*action.counted)
        places, kinds = groups([bindings.cells[name] for name in sorted(outer)], bindings.size)
        given = bindings.taken(places, outer).having(_GROUP, np.arange(len(places)))
        is_sum = action.function in ("count", "sum")
        told_by = [_GROUP, *sorted(counted)] if is_sum else [_GROUP]
        parts, size = [Table([np.zeros(0, np.int64)] * (len(told_by) + 1), 0)], 0
        for body in action.alternatives:
            for each in self._solve(plan(body, given=outer), given, {*told_by, *names(action.target)}):
                parts.append(
                    Table(
                        [*map(each.cells.__getitem__, told_by), self._terms.value(action.target, each)],
                        each.size,
                    )
                )
                if (size := size + each.size) > 16 * BATCH:
                    raise UnfitError  # Loops hold none of them.
        matches = Table.joined(parts)
        if is_sum and len(action.alternatives) > 1:
            matches = matches.taken(distinct(matches.columns[:-1], matches.size))
        group, target = matches.columns[0], matches.columns[-1]
        if not is_small(target, CODED):
            raise UnfitError
        start, combine = (
            (0, np.add)
            if is_sum
            else (CODED, np.minimum)
            if action.function == "min"
            else (-CODED, np.maximum)
        )
        totals = np.full(len(places), start)
        combine.at(totals, group, target)
        if is_sum and not is_small(totals, CODED):
            raise UnfitError
        results, name = totals[kinds], action.result.name
        holds = abs(results) < CODED
        if name in bindings.cells:
            holds &= bindings.cells[name] == results
        return _passing(bindings.having(name, results), holds, needed)


def _passing(bindings: Bindings, passes: Mask, needed: set[str]) -> Iterator[Bindings]:
    yield bindings if passes.all() else bindings.taken(passes.nonzero()[0], needed)
