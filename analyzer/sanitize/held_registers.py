"""Registers that an outstanding operation has yet to fill, and the instructions that touch them too soon."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from analyzer.machine.order.counters import Counters
from analyzer.machine.order.events import Events, Witness
from analyzer.machine.runtime.arrays import Value, spread
from analyzer.machine.runtime.cohort import Cohort, is_vector_register

_ALL_LANES = np.uint64(2**64 - 1)


class Load:
    """`lanes` has, for each wave of the batch, the mask of those that are still held."""

    __slots__ = ("lanes", "position", "queues", "time")

    def __init__(self, position: int, time: int, queues: Sequence[int], lanes: Value) -> None:
        self.position, self.time, self.queues, self.lanes = position, time, queues, lanes


def lanes_of(cohort: Cohort, is_masked: bool) -> Value:
    """A mask for each wave."""
    return spread(cohort.exec_mask(), (len(cohort.waves), 1)).ravel() if is_masked else _ALL_LANES


class HeldRegisters:
    """`loads` has those that may be outstanding, by register, each with the bits of it that it fills."""

    def __init__(self, counters: Counters, events: Events, queue_names: Sequence[str]) -> None:
        self._counters, self._events, self._queue_names = counters, events, queue_names
        self.loads: dict[str, list[tuple[Load, int]]] = {}

    def hold(
        self,
        cohort: Cohort,
        position: int,
        time: int,
        queues: Sequence[int],
        bits: Mapping[str, int],
        lanes: Value,
    ) -> None:
        load = Load(position, time, queues, np.zeros(self._counters.oldest.shape[1], np.uint64))
        load.lanes[cohort.waves] = lanes
        for name, filled in bits.items():
            self.loads.setdefault(name, []).append((load, filled))

    def may_be_held(self, name: str) -> bool:
        """Also forgets the loads into this register that every wave has completed."""
        if kept := [each for each in self.loads[name] if self._is_outstanding(each[0])]:
            self.loads[name] = kept
        else:
            del self.loads[name]
        return bool(kept)

    def _is_outstanding(self, load: Load) -> bool:
        counters = self._counters
        return any(
            counters.earliest[queue] <= load.time and load.lanes[counters.oldest[queue] <= load.time].any()
            for queue in load.queues
        )

    def touch(
        self, cohort: Cohort, position: int, name: str, touch: str, bits: int, lanes: Value, is_queued: bool
    ) -> None:
        """The first touch ends the matter, since the wait that it needs serves later ones too.

        A write by another memory operation may be harmless, and so only takes its own register over.
        """
        waves = cohort.waves
        for load, filled in self.loads[name] if bits else ():
            shared = load.lanes[waves] & lanes if filled & bits else np.zeros(len(waves), np.uint64)
            early = []
            for queue in load.queues:
                rows = np.flatnonzero((self._counters.oldest[queue, waves] <= load.time) & (shared != 0))
                if len(rows):
                    wave, mask = int(waves[rows[0]]), int(shared[rows[0]])
                    younger, wait = self._counters.since(queue, wave, load.time)
                    fact = (
                        "early_use",
                        position,
                        load.position,
                        touch,
                        name,
                        self._queue_names[queue],
                        younger,
                        wait,
                    )
                    lane = (mask & -mask).bit_length() - 1 if is_vector_register(name) else None
                    self._events.note([fact], len(rows), partial(self._witness, wave, lane))
                    early.append(waves[rows])
            if early and not (is_queued and touch == "write"):
                load.lanes[np.concatenate(early)] = 0

    def _witness(self, wave: int, lane: int | None) -> Witness:
        return Witness(self._events.who(wave, lane))
