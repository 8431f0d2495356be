"""The order in which relations can be derived."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Mapping
from typing import NamedTuple

Graph = Mapping[str, Collection[str]]


class Stratum(NamedTuple):
    """Relations that are derived together."""

    relations: tuple[str, ...]
    uses: tuple[str, ...]  # The relations of lower strata that its rules mention.
    inputs: frozenset[str]  # The host's relations that it depends on, however indirectly.
    tables: frozenset[str]  # The same of fact tables.
    fingerprint: str  # Changes with any rule or declaration that it depends on.
    is_recursive: bool
    is_shipped: bool  # Whether it depends on no rule of a user's.


def components(uses: Graph) -> list[tuple[str, ...]]:
    """Groups of mutually recursive relations, each after all that it uses.

    This is the path-based algorithm. networkx has one, but importing it costs more than a whole query.
    """
    groups: list[tuple[str, ...]] = []
    placed: set[str] = set()
    depth: dict[str, int] = {}
    path: list[str] = []
    boundaries: list[int] = []
    visits = [("", iter(uses))]
    while visits:
        name, successors = visits[-1]
        for successor in successors:
            if successor not in depth:
                depth[successor] = len(path)
                boundaries.append(len(path))
                path.append(successor)
                visits.append((successor, iter(uses[successor])))
                break
            while successor not in placed and depth[successor] < boundaries[-1]:
                boundaries.pop()
        else:
            visits.pop()
            if visits and boundaries[-1] == depth[name]:
                start = boundaries.pop()
                groups.append(tuple(sorted(path[start:])))
                placed.update(path[start:])
                del path[start:]
    return groups


def shortest_path(uses: Graph, start: str, goal: str) -> list[str]:
    paths = {start: [start]}
    queue = deque([start])
    while goal not in paths:
        name = queue.popleft()
        for successor in uses[name]:
            if successor not in paths:
                paths[successor] = [*paths[name], successor]
                queue.append(successor)
    return paths[goal]
