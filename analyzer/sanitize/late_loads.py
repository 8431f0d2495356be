"""Makes each load land only when a wait proves it complete, so that a missing wait shows as wrong numbers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from analyzer.machine.order.counters import Counters
from analyzer.machine.order.sites import WatchedSite
from analyzer.machine.runtime.arrays import Value, lane_bits, spread
from analyzer.machine.runtime.cohort import Cohort, is_vector_register


class _Delayed(NamedTuple):
    time: int
    queues: Sequence[int]
    rows: Value  # For each wave of the batch, its row in what was loaded, or -1 if it awaits nothing.
    land: Callable[[Cohort, Value], None]  # Takes that row, or -1, for each wave of the cohort.


class LateLoads:
    def __init__(self, counters: Counters) -> None:
        self._counters = counters
        self._delayed: list[_Delayed] = []

    def _add(
        self, cohort: Cohort, time: int, queues: Sequence[int], land: Callable[[Cohort, Value], None]
    ) -> None:
        rows = np.full(self._counters.oldest.shape[1], -1)
        rows[cohort.waves] = np.arange(len(cohort.waves))
        self._delayed.append(_Delayed(time, queues, rows, land))

    def delay(
        self,
        cohort: Cohort,
        time: int,
        queues: Sequence[int],
        before: Mapping[str, Value],
        bits: Mapping[str, int],
        lanes: Value,
    ) -> None:
        """Put back what the registers held `before`."""
        for name, old in before.items():
            new, filled = cohort.registers[name], np.uint32(bits[name])
            is_vector = is_vector_register(name)
            shape = cohort.shape if is_vector else (cohort.shape[0], 1)
            if is_vector:
                masks = spread(lanes, (shape[0],)).astype(f"u{cohort.lanes // 8}")
                filled = filled * lane_bits(masks[:, None], cohort.lanes)
            self._add(
                cohort, time, queues, partial(_fill_register, name, spread(new, shape), spread(filled, shape))
            )
            cohort.registers[name] = old

    def delay_fill(self, cohort: Cohort, time: int, queues: Sequence[int], site: WatchedSite) -> None:
        """The same for a load into LDS."""
        for (distance, size), (value, before) in site.stored.items():
            for part, old in zip(site.parts, before, strict=True):
                words, indices = part.words(distance, size)
                words[indices] = old
                lanes = np.arange(indices.size) if part.chosen is None else part.chosen
                new = spread(site.of_lanes(value, part.chosen), lanes.shape)
                fill = partial(_fill_memory, words, indices.ravel(), new, lanes // cohort.lanes)
                self._add(cohort, time, queues, fill)

    def land(self, cohort: Cohort) -> None:
        oldest = self._counters.oldest[:, cohort.waves]
        for time, queues, rows, land in self._delayed:
            own = np.where((oldest[list(queues)] > time).all(axis=0), rows[cohort.waves], -1)
            if (own >= 0).any():
                land(cohort, own)
                rows[cohort.waves[own >= 0]] = -1
        self._delayed = [each for each in self._delayed if each.rows.max() >= 0]


def _fill_register(name: str, values: Value, bits: Value, cohort: Cohort, rows: Value) -> None:
    cohort.settle()
    filled = bits[rows] * (rows >= 0)[:, None]
    cohort.registers[name] = cohort.registers[name] & ~filled | values[rows] & filled


def _fill_memory(words: Value, indices: Value, values: Value, owners: Value, _: Cohort, rows: Value) -> None:
    is_due = np.isin(owners, rows)
    words[indices[is_due]] = values[is_due]
