"""Finds the writes of fused instructions that no wave will read. Making them would crowd the cache."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from analyzer.machine.compile.compiler import state_words
from analyzer.machine.native.plans import Use
from analyzer.machine.native.tables import Kind
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term

_MOST_STEPS = 2000


def unread(
    uses: Sequence[Use], use_at: Callable[[int], Use | None], index_of: Mapping[int, int]
) -> frozenset[str]:
    """The registers that these instructions write, and that no path from the last of them reads as written.

    `use_at` gives None for an instruction of which nothing is known, and which may so read anything.
    """
    names = frozenset(str(use.meaning(place)) for use in uses for place, *_ in use.task.plan.writes)
    read = set(state_words("EXEC", 64))  # Every masked write needs it.
    seen: dict[tuple[int | None, bool], frozenset[str]] = {}
    # Under another EXEC, a masked write may leave some of the lanes that these wrote.
    has_same_exec = not any(use.writes_exec for use in uses)
    pending = [(index, names, has_same_exec) for index in _successors(uses[-1], index_of)]
    for _ in range(_MOST_STEPS):
        if not pending:
            return names - read
        index, left, has_same_exec = pending.pop()
        known = seen.get((index, has_same_exec), frozenset())
        if not (left := left - read - known):
            continue
        seen[index, has_same_exec] = known | left
        use = None if index is None else use_at(index)
        if not use or any(term.op is Op.REGISTER for term in use.task.terms):
            read |= left
            continue
        leaves = [term for term in (*use.task.terms, *t.in_order([use.task.unless])) if term.op is Op.STATE]
        read |= left & {use.meaning(leaf) for leaf in leaves}
        writes = {use.meaning(place): is_masked for place, _, is_masked in use.task.plan.writes}
        left -= {name for name, is_masked in writes.items() if has_same_exec or not is_masked}
        pending += [
            (each, left, has_same_exec and not use.writes_exec) for each in _successors(use, index_of)
        ]
    return frozenset()


def _successors(use: Use, index_of: Mapping[int, int]) -> Iterator[int | None]:
    if target := use.task.plan.target:
        addresses = {leaf: use.meaning(leaf) for leaf in use.task.terms if leaf.op is Op.STATE}
        known = {leaf: t.constant(at, 64) for leaf, at in addresses.items() if isinstance(at, int)}
        yield from (
            None if arm.known is None else index_of.get(arm.known)
            for arm in _arms(t.substitute(target, known))
        )
    elif use.kind != Kind.END:
        yield index_of.get(use.addresses[1])


def _arms(term: Term) -> list[Term]:
    return [arm for each in term.args[1:] for arm in _arms(each)] if term.op is Op.SELECT else [term]
