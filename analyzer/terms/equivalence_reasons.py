"""Reads back from the derived relations why two terms are the same, or where they first differ."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from analyzer.datalog import Database, Row, Value
from analyzer.terms.equivalence_graph import TermGraph

Pair = tuple[int, int]


class TermDifference(NamedTuple):
    """`within` holds the left side's operators from the root down."""

    reason: str
    left: int
    right: int
    within: tuple[str, ...]


class Explainer:
    """Explains the "equivalent" view of rules/expr/classes.dl, or of the compat rules."""

    def __init__(self, graph: TermGraph, database: Database, compat: bool = False) -> None:
        def view(relation: str) -> set[Row]:
            if compat and not database.program.shipped(f"compat_{relation}"):
                return set()
            scope = "compat_" if compat else "" if relation == "term_class" else "classes."
            rows = database.rows(scope + relation)
            return {row[1:] for row in rows if row[0] == "equivalent"}

        self._terms = graph.terms
        self._matches = view("matches") if compat else None
        self._classes = {row[0]: row[1] for row in view("term_class")}
        self._mirrors = {row[0]: row[1] for row in view("mirrors")}
        self._commutes = {term for (term,) in view("commutes")}
        self._regroups = {term for (term,) in view("regroups")}
        self._absorbs = view("absorbs")

    def steps(self, left: int, right: int) -> Iterator[tuple[str, int, int]]:
        """Each law that turns one of two equivalent terms into the other, outermost first, with its parts."""
        pending, seen = [(left, right)], set()
        while pending:
            pair = pending.pop()
            if pair[0] != pair[1] and pair not in seen:
                seen.add(pair)
                law, below = self._step(*pair)
                if law:
                    yield law, *pair
                pending += reversed(below)

    def difference(self, left: int, right: int) -> TermDifference:
        """The first place where two terms that are not equivalent part, after all that the laws can do."""
        within: list[str] = []
        while True:
            operator = self._terms[left].operator
            found = self._cause(left, right)
            if not isinstance(found, str) and within[-1:] != [operator] and self._rearranged(left, right):
                found = f"the same operands, in an order or grouping that matters to this {operator}"
            if isinstance(found, str):
                return TermDifference(found, left, right, tuple(within))
            within.append(operator)
            left, right = found

    def same(self, pair: Pair) -> bool:
        if self._matches is not None:
            return pair in self._matches
        return self._classes[pair[0]] == self._classes[pair[1]]

    def _facing(self, left: int, right: int, swapped: bool = False) -> list[Pair]:
        theirs = list(self._terms[right].operands)
        if swapped:
            theirs[:2] = theirs[1::-1]
        return list(zip(self._terms[left].operands, theirs, strict=False))

    def _step(self, left: int, right: int) -> tuple[str, list[Pair]]:
        ours, theirs = self._terms[left], self._terms[right]
        straight, swapped = self._facing(left, right), self._facing(left, right, swapped=True)
        if ours.operator != theirs.operator:
            return "mirror", swapped
        if straight and all(map(self.same, straight)):
            return ("" if ours.attributes == theirs.attributes else "match"), straight
        if left in self._commutes and all(map(self.same, swapped)):
            return "commute", swapped
        if left in self._regroups:
            partners = {self._classes[operand]: operand for operand in self._run(right)}
            return "regroup", [(operand, partners[self._classes[operand]]) for operand in self._run(left)]
        return "match", []

    def _cause(self, left: int, right: int) -> Pair | str:
        """A pair of operands that differ, or else what differs between the terms themselves."""
        ours, theirs = self._terms[left], self._terms[right]
        if self._mirrors.get(left, ours.operator) != self._mirrors.get(right, theirs.operator):
            return f"{ours.operator} against {theirs.operator}"
        if len(ours.operands) != len(theirs.operands):
            return f"{len(ours.operands)} operands against {len(theirs.operands)}"
        if not ours.operands and ours.type != theirs.type:
            return f"{ours.type} against {theirs.type}"
        if not ours.operands:
            return "this value is not equal to itself" if left == right else "different values"
        if left in self._regroups and right in self._regroups and ours.type == theirs.type:
            return self._cause_in_run(left, right)
        orders = [ours.operator != theirs.operator, *([True] if left in self._commutes else [])]
        unlike = [
            [pair for pair in self._facing(left, right, order) if not self.same(pair)] for order in orders
        ]
        if nearest := min(unlike, key=lambda pairs: (len(pairs), -sum(map(self._same_operator, pairs)))):
            return nearest[0]
        return f"{ours.type} against {theirs.type}" if ours.type != theirs.type else "different attributes"

    def _same_operator(self, pair: Pair) -> bool:
        return self._terms[pair[0]].operator == self._terms[pair[1]].operator

    def _rearranged(self, left: int, right: int) -> bool:
        ours, theirs = (self._run(term, as_written=True) for term in (left, right))
        return len(ours) > 1 and not any(self._balance(ours, theirs).values())

    def _balance(self, ours: Mapping[int, int], theirs: Mapping[int, int]) -> Counter[Value]:
        """How many more operands of each class the left has. The compat rules have only terms."""
        balance: Counter[Value] = Counter()
        for run, sign in ((ours, 1), (theirs, -1)):
            for operand, times in run.items():
                balance[self._classes.get(operand, operand)] += sign * times
        return balance

    def _cause_in_run(self, left: int, right: int) -> Pair | str:
        ours, theirs = self._run(left), self._run(right)
        balance = self._balance(ours, theirs)
        only_left = [operand for operand in ours if balance[self._classes[operand]] > 0]
        only_right = [operand for operand in theirs if balance[self._classes[operand]] < 0]
        if only_left and only_right:
            return max(((only_left[0], partner) for partner in only_right), key=self._same_operator)
        if only_left or only_right:
            return f"more operands on the {'left' if only_left else 'right'}"
        if self._terms[left].attributes != self._terms[right].attributes:
            return "different attributes"
        return "the same operands in another order"

    def _run(self, root: int, as_written: bool = False) -> dict[int, int]:
        """The operands of a run, each with how often it occurs. Shared parts are counted, never expanded.

        `as_written` follows the operator even where the rules would not regroup it.
        """
        found: Counter[int] = Counter()
        times, waiting = {root: 1}, [-root]
        while waiting:
            term = -heapq.heappop(waiting)
            count = times.pop(term)
            for operand in self._terms[term].operands:
                continues = (term, operand) in self._absorbs or (
                    as_written and self._same_operator((term, operand))
                )
                if not continues:
                    found[operand] += count
                elif operand in times:
                    times[operand] += count
                else:
                    times[operand] = count
                    heapq.heappush(waiting, -operand)
        return dict(sorted(found.items()))
