"""The order in which relations can be derived."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from analyzer.support.graphs import children_first

T = TypeVar("T")
Graph = Mapping[str, Sequence[str]]


class Stratum(NamedTuple):
    """Relations that are derived together."""

    relations: tuple[str, ...]
    uses: tuple[str, ...]  # The relations of lower strata that its rules mention.
    inputs: frozenset[str]  # The host's relations that it depends on, however indirectly.
    tables: frozenset[str]  # The same of fact tables.
    fingerprint: str  # Changes with any rule or declaration that it depends on.
    is_recursive: bool
    is_shipped: bool  # Whether it depends on no rule of a user's.
    is_abroad: bool  # Whether it depends on another target's relation.


def components(uses: Graph) -> list[tuple[str, ...]]:
    """Groups of mutually recursive relations, each after all that it uses.

    This is Kosaraju's algorithm. networkx has one, but importing it costs more than a whole query.
    """
    users: dict[str, list[str]] = {name: [] for name in uses}
    for name, used in uses.items():
        for each in used:
            users[each].append(name)
    groups: list[tuple[str, ...]] = []
    placed: set[str] = set()
    for name in reversed(list(children_first(uses, uses.__getitem__))):
        if name not in placed:
            group = children_first([name], lambda each: [user for user in users[each] if user not in placed])
            groups.append(tuple(sorted(group)))
            placed.update(groups[-1])
    return groups[::-1]


def shortest_path(uses: Mapping[T, Sequence[T]], start: T, goal: T) -> list[T]:
    paths = {start: [start]}
    queue = deque([start])
    while goal not in paths:
        name = queue.popleft()
        for successor in uses[name]:
            if successor not in paths:
                paths[successor] = [*paths[name], successor]
                queue.append(successor)
    return paths[goal]
