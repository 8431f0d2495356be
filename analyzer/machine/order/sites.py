"""An access that remembers what it stored."""

from __future__ import annotations

import numpy as np

from analyzer.machine.runtime.arrays import UNSIGNED, Value, spread
from analyzer.machine.runtime.atomics import Update
from analyzer.machine.runtime.memory import Access
from analyzer.machine.runtime.sites import Part, Site


class WatchedSite(Site):
    """`stored` has, for each word, its value and what each part held before."""

    def __init__(self, site: Site, access: Access) -> None:
        self.shape, self.parts, self.written, self.read = site.shape, site.parts, site.written, site.read
        self.access, self.is_atomic = access, False
        self.stored: dict[tuple[int, int], tuple[Value, list[Value]]] = {}

    def store(self, distance: int, size: int, value: Value) -> None:
        if self.access.space != "SCRATCH":
            _, before = self.stored.get((distance, size), (None, None))
            self.stored[distance, size] = value, before or [part.load(distance, size) for part in self.parts]
        super().store(distance, size, value)

    def update(self, size: int, update: Update, *inputs: Value) -> Value:
        self.is_atomic = True
        return super().update(size, update, *inputs)

    def contents(self, number: int) -> tuple[Value, Value, Value]:
        """For the lanes of one part, a row of bytes each: before the store, as stored, and after it."""
        part: Part = self.parts[number]
        columns: dict[int, list[Value]] = {}
        for (distance, size), (value, before) in self.stored.items():
            now = part.load(distance, size).ravel()
            stored = spread(self.of_lanes(value, part.chosen), now.shape).astype(UNSIGNED[size])
            words = [each.view(np.uint8).reshape(-1, size) for each in (before[number].ravel(), stored, now)]
            columns |= {distance + byte: [each[:, byte] for each in words] for byte in range(size)}
        old, new, last = (
            np.stack([columns[at][which] for at in sorted(columns)], axis=1) for which in range(3)
        )
        return old, new, last
