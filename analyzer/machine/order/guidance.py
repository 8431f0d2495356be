"""What the rules tell the machine before a run: see rules/checks/lib/ordering.dl."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

# The caches that stand between a wave and the others of its workgroup, and of the device.
CACHES = ("workgroup", "device")
SPACES = ("lds", "global")

Relations = Callable[[str], Iterable[tuple[Any, ...]]]


class Guidance:
    """Everything is by position. A queue is known by its index in `queues`, and a cache by that in CACHES."""

    def __init__(self, rows: Relations, instructions: int) -> None:
        self._rows = rows
        self._positions = defaultdict(list)
        for position, operation in rows("at"):
            self._positions[operation].append(position)
        self.queues = sorted({str(queue) for _, queue in rows("op_joins")})
        number = {queue: index for index, queue in enumerate(self.queues)}
        self.depth = 1 + max([int(highest) for _, highest, _ in rows("counter")], default=0)

        self.joins: dict[int, list[int]] = defaultdict(list)
        for position, queue in self._placed("op_joins"):
            self.joins[position].append(number[queue])
        self.limits: dict[int, list[tuple[int, int]]] = defaultdict(list)  # A queue, and how many may stay.
        for position, queue, _, limit in self._placed("op_drains"):
            if queue in number:
                self.limits[position].append((number[queue], limit))
        self.waits: dict[int, list[int]] = defaultdict(list)  # Even where the count proves nothing.
        for position, queue in self._placed("op_waits_on"):
            if queue in number:
                self.waits[position].append(number[queue])
        self.queue_of = {space: np.full(instructions, -1) for space in SPACES}
        for position, space, queue in self._placed("op_completes_in"):
            self.queue_of[space][position] = number[queue]
        self.lds_queues = set(self.queue_of["lds"].tolist()) - {-1}
        self.overtaken = {
            (space, number[str(earlier)], number[str(later)])
            for space, earlier, later in rows("overtaken")
            if earlier in number and later in number
        }

        # Without these, only barriers give order.
        self.invalidates: dict[int, list[int]] = defaultdict(list)
        self.shared_caches: list[int] = []
        self.released_by_others: list[int] = []  # Queues.
        self.follows: dict[int, int] = {}  # The queue whose earlier operations a flag comes after.
        self.writes_back: set[int] = set()
        self.safe_atomics: set[tuple[Any, ...]] = set()  # With the space.
        self.observers: set[tuple[Any, ...]] = set()  # The same.
        self.observed_spaces: set[str] = set()

    def _placed(self, relation: str) -> Iterator[tuple[Any, ...]]:
        """The rows of a relation on operations, at each of their positions."""
        for row in sorted(self._rows(relation)):
            rest = row[1:]
            for position in self._positions[row[0]]:
                yield (position, *rest)
