"""Finds the writes of fused instructions that no wave will read. Making them would crowd the cache."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from analyzer.machine.compile.compiler import state_words
from analyzer.machine.native.plans import Use
from analyzer.machine.native.tables import Kind
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term

_MOST_STEPS = 2000
_EXEC = frozenset(state_words("EXEC", 64))


def unread(
    names: frozenset[str], last: int, use_at: Callable[[int], Use | None], index_of: Mapping[int, int]
) -> frozenset[str]:
    """The registers whose active lanes, after the instruction `last`, are on every path never read again.

    `use_at` gives None for an instruction of which nothing is known, and which may so read anything.
    """
    read: set[str] = set()
    seen: dict[tuple[int | None, bool], frozenset[str]] = {}
    pending = [(index, names, True) for index in _successors(use_at(last), index_of)]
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
            (each, left, has_same_exec and _EXEC.isdisjoint(writes)) for each in _successors(use, index_of)
        ]
    return frozenset()


def _successors(use: Use | None, index_of: Mapping[int, int]) -> Iterator[int | None]:
    if not use:
        yield None
    elif target := use.task.plan.target:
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
