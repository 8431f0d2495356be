"""Finds the rows behind a body, one match at a time and in a repeatable order."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from analyzer.datalog.engine.bindings import Binding, Pattern, aggregate, extend, pattern_of, unify
from analyzer.datalog.engine.plan import Action, candidates
from analyzer.datalog.engine.relation import Relation
from analyzer.datalog.language.clauses import Conjunction, Reduction, names, terms_of
from analyzer.datalog.language.syntax import Atom, Row, Source, Value


class Partial(NamedTuple):
    """A body that is satisfied in part. `rows` has each position done, with its row if it is an atom."""

    binding: Binding
    rows: dict[int, Row | None]
    given: frozenset[str]  # The variables that had values from the start.
    failed: int | None = None  # The position that cannot be satisfied next, at a dead end.


def matching(relation: Relation, pattern: Pattern) -> Collection[Row]:
    columns = tuple(column for column, value in enumerate(pattern) if value is not None)
    return relation.lookup(columns, tuple(value for value in pattern if value is not None))


class Search:
    """Depth-first search that takes the atom with the fewest rows next. `admits` can rule rows out.

    Atoms that the variables of `subject` lead to go first, so that a dead end is about those.
    """

    def __init__(
        self,
        source: Source,
        relation: Callable[[str], Relation],
        admits: Callable[[str, Row], bool] = lambda name, row: True,
        subject: Collection[str] = (),
    ) -> None:
        self.subject = subject
        self.source = source
        self.relation = relation
        self.admits = admits
        self._reduced: dict[tuple[Reduction, tuple[Value, ...]], Value | None] = {}

    def matches(self, body: Conjunction, binding: Binding) -> Iterator[Partial]:
        return (end for end in self.ends(body, binding) if end.failed is None)

    def ends(self, body: Conjunction, binding: Binding) -> Iterator[Partial]:
        """Each match and each dead end."""
        uses = [names(*terms_of(literal)) for literal in body]
        stack: list[Iterator[Partial]] = [iter([Partial(binding, {}, frozenset(binding))])]
        while stack:
            state = next(stack[-1], None)
            if state is None:
                stack.pop()
            elif state.failed is not None or len(state.rows) == len(body):
                yield state
            else:
                stack.append(self._advance(state, *self._choose(body, uses, state)))

    def reduce(self, reduction: Reduction, binding: Binding) -> Value | None:
        outer = {variable.name: binding[variable.name] for variable in reduction.outer}

        def solve(body: Conjunction) -> Iterator[Binding]:
            return (match.binding for match in self.matches(body, outer))

        key = (reduction, tuple(outer.values()))
        if key not in self._reduced:
            self._reduced[key] = aggregate(reduction, solve, self.source, sys.maxsize)
        return self._reduced[key]

    def _choose(self, body: Conjunction, uses: list[set[str]], state: Partial) -> tuple[int, Action]:
        bound = frozenset(state.binding)
        possible = candidates(
            body, uses, (each for each in range(len(body)) if each not in state.rows), bound
        )
        if len(possible) == 1 or not isinstance(possible[0][1], Atom):
            return possible[0]
        atoms = [(position, action) for position, action in possible if isinstance(action, Atom)]
        about = self._reached(uses, state)
        connected = (
            [each for each in atoms if uses[each[0]] & about]
            or [each for each in atoms if uses[each[0]] & bound]
            or atoms[:1]
        )
        sizes = [len(self._rows(atom, state.binding)) for _, atom in connected]
        return connected[sizes.index(min(sizes))]

    def _reached(self, uses: list[set[str]], state: Partial) -> set[str]:
        """The subject, and the variables that got their values through it."""
        about, earlier = set(self.subject), set(state.given)
        for position in state.rows if about else ():
            if uses[position] & about:
                about |= uses[position] - earlier
            earlier |= uses[position]
        return about

    def _rows(self, atom: Atom, binding: Binding) -> Collection[Row]:
        return matching(self.relation(atom.relation), pattern_of(atom, binding))

    def _advance(self, state: Partial, position: int, action: Action) -> Iterator[Partial]:
        is_dead_end = True
        for binding, row in self._extensions(action, state.binding):
            is_dead_end = False
            yield Partial(binding, {**state.rows, position: row}, state.given)
        if is_dead_end:
            yield state._replace(failed=position)

    def _extensions(self, action: Action, binding: Binding) -> Iterator[tuple[Binding, Row | None]]:
        if not isinstance(action, Atom):
            yield from ((extended, None) for extended in extend(action, binding, self.source, self.reduce))
        elif action.negated:
            if not self._rows(action, binding):
                yield binding, None
        else:
            for row in sorted(self._rows(action, binding)):
                if (
                    self.admits(action.relation, row)
                    and (extended := unify(action, row, binding)) is not None
                ):
                    yield extended, row
