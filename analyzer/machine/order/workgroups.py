"""What barriers have told each wave about the others of its workgroup.

A wave's *view* has a row for each of them: the time before which all that it issued came first, the barrier
that said so, and for each queue the time before which all was complete by then.
"""

from __future__ import annotations

from functools import partial

import numpy as np

from analyzer.machine.order.counters import NEVER, Clock, Counters
from analyzer.machine.order.events import Events, Witness, alike
from analyzer.machine.order.flags import COMPLETE, ISSUED, SIGNAL, Flags, Snapshot
from analyzer.machine.order.guidance import CACHES
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.barriers import Barriers
from analyzer.machine.runtime.named_barriers import Barrier, NamedBarriers


class Workgroups(Barriers):
    """`views[0]` is each wave's view now, and `views[1 + cache]` as it last invalidated that cache."""

    def __init__(
        self, groups: int, size: int, clock: Clock, counters: Counters, flags: Flags, events: Events
    ) -> None:
        super().__init__(groups, size)
        self._clock, self._counters, self._flags, self._events = clock, counters, flags, events
        waves, columns = groups * size, COMPLETE + len(counters.oldest)
        self.released_by_others: list[int] = []  # See the relation of that name.
        self.position = 0  # Of the instruction that is running.
        self.views = np.zeros((1 + len(CACHES), waves, size, columns), np.int32)
        self.passed_at = np.full(waves, -1, np.int32)
        self.last_access = np.full(waves, -1, np.int32)
        self._signals = np.zeros(waves, np.intp)
        # A wave can be one barrier ahead of another at most, so two sets of rows take turns.
        self._offered = np.zeros((2, groups, size, columns), np.int32)
        self._out_of_step = np.full((2, waves), -1, np.int32)  # Its own barrier, and that of another wave.
        self._is_missed = np.zeros(waves, np.bool_)
        self._retired: list[int] | None = None
        # Times before which each wave's stores are written back: for sure, and once a write-back is complete.
        self._written_back, self._writing_back = np.zeros((2, waves, size), np.int32)
        self._offered_back = np.zeros((2, groups, size), np.int32)
        self._write_back_time = np.full(waves, NEVER, np.int32)
        self._write_back_queue: int | None = None
        self.named = _NamedViews(self, groups, clock)
        self.follows: dict[int, int] = {}  # See the relation op_follows.

    def _own_rows(self, waves: Value) -> Value:
        rows = np.empty((len(waves), self.views.shape[-1]), np.int32)
        rows[:, ISSUED], rows[:, SIGNAL] = self._clock.now, self.position
        rows[:, COMPLETE:] = np.minimum(self._counters.oldest[:, waves].T, self._clock.now)
        return rows

    def signal(self, waves: Value) -> None:
        self._clock.tick(self.position)
        (groups, numbers), signals = np.divmod(waves, self.size), self._signals[waves]
        self._offered[signals & 1, groups, numbers] = self._own_rows(waves)
        if self._write_back_queue is not None:
            np.maximum.at(self._offered_back, (signals & 1, groups), self._known_written_back(waves))
        self._signals[waves] = signals + 1
        self._flags.signal(waves, signals, self._counters)
        super().signal(waves)

    def let_through(self, waves: Value) -> Value:
        free = super().let_through(waves)
        if len(waves := waves[free]):
            groups, barriers = waves // self.size, self._signals[waves] - 1
            views = self._offered[barriers & 1, groups]
            is_absent = self._by_group(self._signals)[groups] <= barriers[:, None]
            has_absent, positions = np.count_nonzero(is_absent), views[:, :, SIGNAL]
            if has_absent or np.count_nonzero(positions != positions[0, 0]):
                self._compare_barriers(waves, positions, is_absent)
            if has_absent:
                # A wave ends only once all its operations are complete.
                views[is_absent] = self._clock.now + 1
                views[is_absent, SIGNAL] = -1
            if self.named.allocated:
                views = _later(views, self.views[0, waves])
            self.learn(waves, views)
            if self._write_back_queue is not None:
                offered = self._offered_back[barriers & 1, groups]
                self._written_back[waves] = np.maximum(self._written_back[waves], offered)
            self._flags.pass_barrier(waves, barriers)
        return free

    def learn(self, waves: Value, views: Value) -> None:
        self.views[0, waves], self.passed_at[waves], self._retired = views, self.position, None

    def end(self, waves: Value) -> None:
        self._counters.end(waves)
        self.views[0, waves], self._retired = NEVER, None
        super().end(waves)

    def _compare_barriers(self, waves: Value, positions: Value, is_absent: Value) -> None:
        """`positions` has the barrier at which each wave of these waves' workgroups signalled."""
        rows = np.arange(len(waves))
        own = positions[rows, waves % self.size]
        differs = (positions != own[:, None]) & ~is_absent
        first = differs.any(axis=1) & (self._out_of_step[0, waves] < 0)
        self._out_of_step[:, waves[first]] = own[first], positions[rows, differs.argmax(axis=1)][first]
        rows, numbers = np.nonzero(is_absent)
        absent, firsts = np.unique(waves[rows] // self.size * self.size + numbers, return_index=True)
        is_new = ~self._is_missed[absent]
        absent, rows = absent[is_new], rows[firsts[is_new]]
        self._is_missed[absent] = True
        for row, at in alike(own[rows], self.last_access[absent], *self._out_of_step[:, absent]):
            witness = partial(self._witness, int(absent[at[0]]), int(waves[rows[at[0]]]))
            self._events.note([("missed_barrier", *row)], len(at), witness)

    def _witness(self, absent: int, present: int) -> Witness:
        return Witness(self._events.who(absent), self._events.who(present), str(self._signals[absent]))

    def retired(self) -> list[int]:
        """For each queue, a time before which all is complete, and ordered before all that is to come."""
        if self._retired is None:
            self._retired = self.views[0].reshape(-1, self.views.shape[-1]).min(axis=0)[COMPLETE:].tolist()
        return self._retired

    def invalidate(self, waves: Value, caches: list[int]) -> None:
        for cache in caches:
            self.views[1 + cache, waves] = self.views[0, waves]
        self._flags.invalidate(waves, caches, self._counters)

    def write_back(self, waves: Value, queue: int) -> None:
        """It takes in the stores that these waves have issued, or know others to have."""
        self._known_written_back(waves)
        self._writing_back[waves] = self.view_now(waves)[:, :, ISSUED]
        self._write_back_time[waves], self._write_back_queue = self._clock.now, queue

    def _known_written_back(self, waves: Value) -> Value:
        if self._write_back_queue is not None:
            done = waves[self._write_back_time[waves] < self._counters.oldest[self._write_back_queue, waves]]
            self._written_back[done] = np.maximum(self._written_back[done], self._writing_back[done])
        return self._written_back[waves]

    def view_now(self, waves: Value) -> Value:
        views = self.views[0, waves]
        views[np.arange(len(waves)), waves % self.size] = self._own_rows(waves)
        return views

    def snapshot(self, waves: Value) -> Snapshot:
        """What these waves would pass on, if what they store now is taken for a flag."""
        waves = np.sort(waves)
        views = self.views[0, waves]
        for queue in self.released_by_others:
            views[:, :, COMPLETE + queue] = views[:, :, ISSUED]
        views[np.arange(len(waves)), waves % self.size] = self._own_rows(waves)
        if (followed := self.follows.get(self.position)) is not None:
            views[np.arange(len(waves)), waves % self.size, COMPLETE + followed] = self._clock.now + 1
        return Snapshot(waves + self._events.first_wave, views, self._known_written_back(waves))


class _NamedViews(NamedBarriers):
    """A named barrier tells the waves that have joined it all that those that signalled it knew."""

    def __init__(self, workgroups: Workgroups, groups: int, clock: Clock) -> None:
        super().__init__(groups, workgroups.size)
        self._workgroups, self._clock = workgroups, clock
        self._offered: dict[Barrier, Value] = {}
        self._heard: dict[int, Value] = {}

    def signal(self, wave: int, barrier: Barrier) -> None:
        self._clock.tick(self._workgroups.position)
        [view] = self._workgroups.view_now(np.array([wave]))
        self._offered[barrier] = _later(view, self._offered.get(barrier, view))
        super().signal(wave, barrier)

    def complete(self, barrier: Barrier, listeners: Value) -> None:
        self._heard |= dict.fromkeys(listeners.tolist(), self._offered.pop(barrier))
        super().complete(barrier, listeners)

    def let_through(self, waves: Value) -> Value:
        free = super().let_through(waves)
        for wave in self._heard.keys() & waves[free].tolist():
            self._workgroups.learn(wave, _later(self._heard.pop(wave), self._workgroups.views[0, wave]))
        return free


def _later(views: Value, others: Value) -> Value:
    """For each wave, the row that tells more."""
    return np.where(views[..., [ISSUED]] >= others[..., [ISSUED]], views, others)
