"""Finds the accesses to one byte that meet, and says how far the earlier had come when the later was made.

Writes are marked in the cells at once. Reads wait in a list until a write comes near them, and those of LDS
mostly leave it unmarked, at a barrier.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from analyzer.machine.order import stamps
from analyzer.machine.order.cells import Cells, Touch
from analyzer.machine.order.counters import Clock, Counters
from analyzer.machine.order.events import Events, Fact, Witness, alike
from analyzer.machine.order.flags import COMPLETE, ISSUED, SIGNAL, STAGES, UNKNOWN, Contact, Flags, Meeting
from analyzer.machine.order.guidance import CACHES, Guidance
from analyzer.machine.order.places import place_in
from analyzer.machine.order.workgroups import Workgroups
from analyzer.machine.runtime.arrays import Value

_WAITING_READS, _WAITING_LANES = 256, 2**21
_DISTANCES = ("wave", "workgroup", "device")
_LINKS = ("none", "barrier", "flag")

# A write's bytes, a row for each lane: what was there before, what the lane stored, and what is there now.
Contents = Callable[[], tuple[Value, Value, Value]]


class Record:
    """The accesses to one memory that may still meet a later one."""

    def __init__(self, number: int, space: str, cells: Cells) -> None:
        self.number, self.space, self.cells = number, space, cells
        self.reads: list[Touch] = []
        self.waiting_lanes = 0
        # For those in the cells, by position: the lowest and highest byte, and the latest time.
        self.marked: dict[str, dict[int, tuple[int, int, int]]] = {"read": {}, "write": {}}
        self.start = 1  # Nothing before this time matters.

    def note_marked(self, access: str, touch: Touch) -> None:
        low, high, _ = self.marked[access].get(touch.position, (touch.low, touch.high, 0))
        self.marked[access][touch.position] = min(low, touch.low), max(high, touch.high), touch.time

    def near(self, access: str, touch: Touch) -> list[int]:
        places = self.marked[access].items()
        return [position for position, (low, high, _) in places if low < touch.high and touch.low < high]

    def forget(self, is_retired: Callable[[int, int], bool]) -> None:
        self.reads = [each for each in self.reads if not is_retired(each.position, each.time)]
        self.waiting_lanes = sum(each.size for each in self.reads)
        for access, places in self.marked.items():
            self.marked[access] = {at: place for at, place in places.items() if not is_retired(at, place[2])}


class Races:
    def __init__(self, guidance: Guidance, clock: Clock, flags: Flags, events: Events) -> None:
        self._guidance, self._clock, self._flags, self._events = guidance, clock, flags, events
        self._is_atomic = np.zeros(len(guidance.queue_of["lds"]), np.bool_)
        self._arrivals: list[int] = []  # The times of atomics by instructions that also store plainly.
        self._is_safe = {space: np.zeros_like(self._is_atomic) for space in guidance.queue_of}
        for position, space in guidance.safe_atomics:
            self._is_safe[space][position] = True

    def start_batch(self, counters: Counters, workgroups: Workgroups, lds: Record) -> None:
        self._counters, self._workgroups = counters, workgroups
        self._batch_start = lds.start = self._clock.now + 1
        self._retired: list[int] | None = None
        lds.forget(lambda _position, _time: True)

    def _retire(self, record: Record) -> None:
        """LDS is the workgroup's own, so what a barrier has ordered can meet nothing again."""
        if record.space == "lds" and (retired := self._workgroups.retired()) is not self._retired:
            self._retired, queues = retired, self._guidance.queue_of["lds"]
            record.forget(lambda position, time: time < retired[queues[position]])
            record.start = max(
                self._batch_start, min([retired[queue] for queue in self._guidance.lds_queues])
            )

    def read(self, record: Record, touch: Touch) -> None:
        self._retire(record)
        if writers := record.near("write", touch):
            cells = record.cells.of(touch)
            latest = self._meet(record, touch, cells, "write", "read", writers)
            if (touch.position, record.space) in self._guidance.observers:
                self._observe(record, touch, self._contact(record, touch, cells, latest), False)
        record.reads.append(touch)
        record.waiting_lanes += touch.size
        if len(record.reads) > _WAITING_READS or record.waiting_lanes > _WAITING_LANES:
            self._mark_reads(record)

    def _mark_reads(self, record: Record) -> None:
        reads, record.reads, record.waiting_lanes = record.reads, [], 0
        for touch in reads:
            cells = record.cells.of(touch)
            old = record.cells.stamps("read", 0, cells) if record.near("read", touch) else None
            record.cells.mark("read", cells, touch.lanes[1], old, record.start << stamps.TIME_SHIFT)
            record.note_marked("read", touch)

    def write(self, record: Record, touch: Touch, waves: Value, contents: Contents | None) -> None:
        """An atomic has no `contents`."""
        self._retire(record)
        access = "write" if contents else "atomic"
        if touch.position not in self._guidance.follows:
            self._is_atomic[touch.position] = not contents
        elif not contents:
            self._arrivals.append(touch.time)
        if any(each.low < touch.high and touch.low < each.high for each in record.reads):
            self._mark_reads(record)
        cells, marks, old = record.cells.of(touch), touch.lanes[1], None
        if readers := record.near("read", touch):
            self._meet(record, touch, cells, "read", access, readers if record.space == "lds" else [])
        is_safe = self._is_safe[record.space]
        if writers := record.near("write", touch):
            if is_safe[touch.position] and is_safe[writers].all():
                old = record.cells.stamps("write", 0, cells)
            else:
                same = contents and partial(self._same, record, touch, contents, 0)
                old = self._meet(record, touch, cells, "write", access, writers, same)
        won, has_lost = record.cells.mark("write", cells, marks, old, record.start << stamps.TIME_SHIFT)
        record.note_marked("write", touch)
        if not is_safe[touch.position] and has_lost.any():
            same = contents and partial(self._same, record, touch, contents, 2)
            self._report(record, touch, cells, won, has_lost, "write", access, same, False)
        if record.space in self._guidance.observed_spaces and not self._flags.is_lost:
            contact = None if contents else self._contact(record, touch, cells, old)
            snapshot = self._workgroups.snapshot(waves)
            is_neighbour = (marks[1:] ^ marks[:-1]) <= stamps.LANE
            is_single = not (is_neighbour & (cells[0, 1:] != cells[0, :-1])).any()
            self._flags.write(touch.time, touch.position, snapshot, contact, is_single, self._counters)
            if contact and (touch.position, record.space) in self._guidance.observers:
                self._observe(record, touch, contact, True)

    def _same(self, record: Record, touch: Touch, contents: Contents, other: int) -> Value:
        """For each cell and lane, whether the lane stored the bytes that `contents()[other]` has."""
        found = contents()
        equal = found[1] == found[other]
        return equal.reshape(len(equal), -1, record.cells.width).all(axis=2).T

    def _contact(self, record: Record, touch: Touch, cells: Value, earlier: Value | None) -> Contact:
        is_live = earlier is not None and earlier >= self._life_of(record) << stamps.TIME_SHIFT
        earlier = np.where(is_live, 0 if earlier is None else earlier, np.zeros_like(cells))
        waves = np.broadcast_to(stamps.wave_of(touch.lanes[1], self._workgroups.size), cells.shape)
        return Contact(record.number, cells.ravel() * record.cells.width, waves.ravel(), earlier.ravel())

    def _life_of(self, record: Record) -> int:
        return self._batch_start if record.space == "lds" else 1

    def _observe(self, record: Record, touch: Touch, contact: Contact, is_atomic: bool) -> None:
        if not is_atomic:
            kept = np.flatnonzero(contact.earlier)
            contact = Contact(contact.memory, *[column[kept] for column in contact[1:]])
        if len(contact.places):
            queue = int(self._guidance.queue_of[record.space][touch.position])
            self._flags.observe(touch.time, touch.position, queue, contact, is_atomic)

    def _meet(
        self,
        record: Record,
        touch: Touch,
        cells: Value,
        first: str,
        second: str,
        passed: list[int],
        same: Callable[[], Value] | None = None,
    ) -> Value:
        """Report what the cells' stamps for `first` meet. Gives the latest."""
        live, marks = record.start << stamps.TIME_SHIFT, touch.lanes[1]
        overtaken = self._overtaken(record, touch, first, passed)
        found = [record.cells.stamps(first, slot, cells) for slot in (0, 1)]
        for slot, earlier in enumerate(found):
            if earlier is None or earlier.max() < live:
                continue
            meets = (earlier ^ marks) & stamps.WHO != 0
            if overtaken and not slot:
                meets |= self._is_overtaken(record, touch, earlier, overtaken)
            meets &= earlier >= live
            if meets.any():
                self._report(
                    record, touch, cells, earlier, meets, first, second, same, first == "write" and slot > 0
                )
        return found[0]

    def _overtaken(self, record: Record, touch: Touch, first: str, passed: list[int]) -> set[int]:
        """The queues in which a wave's own `first` access may be outstanding, and be passed by this one."""
        queue_of, earliest = self._guidance.queue_of[record.space], self._counters.earliest
        return {
            int(queue_of[at])
            for at in passed
            if (record.space, queue_of[at], queue_of[touch.position]) in self._guidance.overtaken
            and record.marked[first][at][2] >= earliest[queue_of[at]]
        }

    def _is_overtaken(self, record: Record, touch: Touch, earlier: Value, queues: set[int]) -> Value:
        waves = stamps.wave_of(touch.lanes[1], self._workgroups.size) - self._events.first_wave
        times = earlier >> stamps.TIME_SHIFT
        is_overtaken = np.zeros(earlier.shape, np.bool_)
        for queue in queues:
            if (is_outstanding := times >= self._counters.oldest[queue, waves]).any():
                positions = self._clock.positions[times]
                is_overtaken |= is_outstanding & (self._guidance.queue_of[record.space][positions] == queue)
        return is_overtaken

    def _report(
        self,
        record: Record,
        touch: Touch,
        cells: Value,
        earlier: Value,
        meets: Value,
        first: str,
        second: str,
        same: Callable[[], Value] | None,
        is_overwritten: bool,
    ) -> None:
        where: Value = np.flatnonzero(meets)
        earlier, later = earlier.take(where), touch.lanes[1][where % meets.shape[1]]
        is_same = same().ravel()[where] if same else np.zeros(len(where), np.bool_)
        # Neighbouring lanes mostly pair the same two waves.
        is_new = np.ones(len(where), np.bool_)
        is_new[1:] = ((earlier[1:] ^ earlier[:-1]) | (later[1:] ^ later[:-1])) > stamps.LANE
        is_new[1:] |= is_same[1:] != is_same[:-1]
        if self._is_safe[record.space][touch.position] and first == "write":
            is_new &= ~self._is_safe[record.space][self._clock.positions[earlier >> stamps.TIME_SHIFT]]
        where, earlier, later, is_same = (each[is_new] for each in (where, earlier, later, is_same))
        positions = self._clock.positions[earlier >> stamps.TIME_SHIFT]
        is_atomic = self._is_atomic[positions]
        if self._arrivals:
            is_atomic |= np.isin(earlier >> stamps.TIME_SHIFT, self._arrivals)
        for row, at in alike(
            positions, is_atomic, is_same, *self._order(record, positions, cells.take(where), earlier, later)
        ):
            position, was_atomic, has_same, distance, link, signal, heard, stage, *stages = row
            # A write that another has replaced matters only while the two may land in either order.
            if is_overwritten and STAGES[stage] in ("complete", "written_back"):
                continue
            access = "atomic" if first == "write" and was_atomic else first
            facts: list[Fact] = [
                ("meeting", record.space, position, access, touch.position, second, _DISTANCES[distance]),
                ("order", STAGES[stage], _LINKS[link], signal, heard),
                *[
                    ("order_at_invalidation", cache, STAGES[each])
                    for cache, each in zip(CACHES, stages, strict=True)
                ],
                *[("same_value",)] * (has_same and access == "write"),
            ]
            witness = partial(self._witness, record, touch, int(where[at[0]]), int(earlier[at[0]]))
            loads = np.unique(earlier[at] >> stamps.TIME_SHIFT).tolist() if first == "read" else []
            loads += [touch.time] * (second == "read")
            self._events.note(facts, len(np.unique(later[at] & stamps.WHO)), witness, loads)

    def _order(
        self, record: Record, positions: Value, cells: Value, earlier: Value, later: Value
    ) -> list[Value]:
        """For each pair: its distance, its link, the link's two positions, and its stage in each view."""
        workgroups, size = self._workgroups, self._workgroups.size
        times, queues = earlier >> stamps.TIME_SHIFT, self._guidance.queue_of[record.space][positions]
        others, waves = stamps.wave_of(earlier, size), stamps.wave_of(later, size) - self._events.first_wave
        distances = ((earlier ^ later) & stamps.WHO != 0).astype(np.int8) + (
            (earlier ^ later) & stamps.GROUP != 0
        )
        rows = workgroups.views[:, waves, others % size]
        bounds = rows[:, np.arange(len(waves)), COMPLETE + queues]
        stages = ((rows[:, :, ISSUED] > times).astype(np.int8) + (bounds > times)) * (distances == 1)
        links = (stages[0] > 0).astype(np.int8)
        signals, heard = (
            np.where(links, each, -1) for each in (rows[0, :, SIGNAL], workgroups.passed_at[waves])
        )
        if self._guidance.observers and len(
            short := np.flatnonzero((stages.min(axis=0) < 2) & ((distances > 0) | bool(self._arrivals)))
        ):

            def meeting(index: int) -> Meeting:
                wave, time, queue, cell = (int(each[short[index]]) for each in (others, times, queues, cells))
                return Meeting(wave, time, queue, (record.number, cell * record.cells.width))

            for index, found, signal, observer in self._flags.links(waves[short], meeting, self._counters):
                at = short[index]
                if found[0] > stages[0, at]:
                    links[at], signals[at], heard[at] = _LINKS.index("flag"), signal, observer
                stages[:, at] = np.maximum(stages[:, at], found)
            if self._flags.is_lost:
                stages[:, short[stages[0, short] < 2]] = UNKNOWN
        return [distances, links, signals, heard, *stages]

    def _witness(self, record: Record, touch: Touch, index: int, earlier: int) -> Witness:
        cell, lane = divmod(index, len(touch.lanes[0]))
        offset = int(touch.lanes[0][lane] + touch.part.start + record.cells.distances(touch)[cell])
        who, other = [
            self._events.who(
                stamps.wave_of(each, self._workgroups.size) - self._events.first_wave, each & stamps.LANE
            )
            for each in (int(touch.lanes[1][lane]), earlier)
        ]
        return Witness(who, other, place_in(touch.part.store, offset))
