"""When two lists of stores leave memory apart. They are paired off, and may pass if they never meet."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import z3

from analyzer.prove.formulas import Formulas
from analyzer.prove.solver import Formula, Undecided
from analyzer.terms import term as t
from analyzer.terms.flatten import Store
from analyzer.terms.term import Term

_PRIVATE, _ANYWHERE = "SCRATCH", "FLAT"


def memory_apart(left: Sequence[Store], right: Sequence[Store], formulas: Formulas) -> Formula:
    places = _partners(left, right)
    pairs = [
        pair
        for ours, at in zip(left, places, strict=True)
        for pair in zip(_when_done(ours), _when_done(right[at]), strict=True)
    ]
    passing = [
        (left[a], left[b]) for a, b in itertools.combinations(range(len(left)), 2) if places[a] > places[b]
    ]
    return z3.Or(formulas.any_apart(pairs), *(_meet(*pair, formulas) for pair in passing))


def _partners(left: Sequence[Store], right: Sequence[Store]) -> list[int]:
    """For each store on the left, the place of the one on the right that is most like it."""

    def shape(store: Store) -> tuple[str, int]:
        return store.space, store.value.bits

    if sorted(map(shape, left)) != sorted(map(shape, right)):
        raise Undecided("stores are compared one by one, and these differ in number, width or space")
    partners: dict[int, int] = {}
    free = dict(enumerate(right))
    for fields in (("address", "value", "guard"), ("address",), ("value",), ()):
        for at, ours in enumerate(left):
            alike = (
                place
                for place, theirs in free.items()
                if shape(ours) == shape(theirs)
                and all(getattr(ours, each) is getattr(theirs, each) for each in fields)
            )
            if at not in partners and (place := next(alike, None)) is not None:
                partners[at] = place
                del free[place]
    return [partners[each] for each in range(len(left))]


def _when_done(store: Store) -> list[Term]:
    return [store.guard, *(t.select(store.guard, each, t.constant(0, each.bits)) for each in store[1:3])]


def _meet(first: Store, second: Store, formulas: Formulas) -> Formula:
    """Some lane of one store and some lane of the other write one byte."""
    if first.space != second.space:
        if _ANYWHERE in (first.space, second.space):
            raise Undecided("a flat store passes one to another space, which it may reach")
        return z3.BoolVal(False)
    lanes = formulas.lane, formulas.lane if first.space == _PRIVATE else formulas.other_lane
    ours, theirs = (
        formulas.at(store.address, lane) for store, lane in zip((first, second), lanes, strict=True)
    )
    return z3.And(
        formulas.at(first.guard, lanes[0]) == 1,
        formulas.at(second.guard, lanes[1]) == 1,
        z3.Or(z3.ULT(theirs - ours, first.value.bits // 8), z3.ULT(ours - theirs, second.value.bits // 8)),
    )
