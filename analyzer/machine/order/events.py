"""What a run saw, as the rows of facts/run.dl. Occurrences that are alike make one event."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from analyzer.errors import LimitError
from analyzer.machine.runtime.arrays import Value

MAX_EVENTS = 200_000
RELATIONS = (
    *("witness", "meeting", "order", "order_at_invalidation", "same_value", "value_unused"),
    *("early_use", "unwritten_use", "wrapped_address", "missed_barrier", "unwatched"),
)

Fact = tuple[str | int, ...]  # A relation, and its columns after the event's number.


class Witness(NamedTuple):
    """One occurrence, in words. `other` is the wave of the earlier instruction, where there are two."""

    who: str
    other: str = ""
    place: str = ""


@dataclass
class _Event:
    witness: Witness
    count: int = 0
    loads: set[int] = field(default_factory=set)  # The times of those that took part.


class Events:
    def __init__(self, describe: Callable[[int], str]) -> None:
        self.describe = describe
        self._events: dict[tuple[Fact, ...], _Event] = {}
        self.first_wave = 0  # Of the batch, among all that run.

    def __len__(self) -> int:
        return len(self._events)

    def who(self, wave: int, lane: int | None = None) -> str:
        """`wave` counts from the batch's first, and is negative for one of an earlier batch."""
        return self.describe(self.first_wave + int(wave)) + ("" if lane is None else f", lane {lane}")

    def note(
        self, facts: Sequence[Fact], waves: int, witness: Callable[[], Witness], loads: Iterable[int] = ()
    ) -> None:
        """`waves` more have done what `facts` say."""
        key = tuple(facts)
        if key not in self._events:
            if len(self._events) == MAX_EVENTS:
                raise LimitError(f"the sanitizer has met more than {MAX_EVENTS:,} kinds of event")
            self._events[key] = _Event(witness())
        self._events[key].count += waves
        self._events[key].loads.update(loads)

    def rows(self, used: Set[int]) -> dict[str, list[Fact]]:
        """`used` has the times of the loads whose values were read."""
        rows: dict[str, list[Fact]] = defaultdict(list)
        for number, (facts, event) in enumerate(self._events.items()):
            rows["witness"].append((number, event.count, *event.witness))
            if event.loads and event.loads.isdisjoint(used):
                rows["value_unused"].append((number,))
            for relation, *columns in facts:
                rows[str(relation)].append((number, *columns))
        return rows


def alike(*columns: Value) -> Iterator[tuple[list[int], Value]]:
    """Each distinct row of these equally long columns, with the indexes at which it stands. There are few."""
    table, left = np.stack(columns), np.arange(len(columns[0]))
    while len(left):
        is_same = (table == table[:, :1]).all(axis=0)
        yield table[:, 0].tolist(), left[is_same]
        table, left = table[:, ~is_same], left[~is_same]
