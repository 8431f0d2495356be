"""Walking a graph whose parts are shared, without recursion."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

Part = TypeVar("Part", bound=Hashable)


def children_first(roots: Iterable[Part], children: Callable[[Part], Sequence[Part]]) -> Iterator[Part]:
    """Each part once, after its children, from left to right."""
    seen: set[Part] = set()
    path: list[Part] = []
    pending = [iter(list(roots))]
    while pending:
        for part in pending[-1]:
            if part not in seen:
                seen.add(part)
                if below := children(part):
                    path.append(part)
                    pending.append(iter(below))
                    break
                yield part
        else:
            pending.pop()
            if path:
                yield path.pop()


def reached_from(roots: Iterable[Part], following: Callable[[Part], Iterable[Part]]) -> set[Part]:
    """The roots, and all that they lead to."""
    reached = set(roots)
    pending = list(reached)
    while pending:
        for part in following(pending.pop()):
            if part not in reached:
                reached.add(part)
                pending.append(part)
    return reached
