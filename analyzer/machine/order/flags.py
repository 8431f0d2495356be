"""Order that passes through memory: one wave stores a flag, and another sees it.

Each store or atomic is a *message* that carries its wave's view, and all that the wave had heard. Most are
never needed, so they are only logged, and the log is played when two accesses meet that no barrier orders.
What a wave has heard is a set of messages, held as the bits of an integer.
"""

from __future__ import annotations

from bisect import insort
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from analyzer.machine.order import stamps
from analyzer.machine.order.counters import NEVER, Counters
from analyzer.machine.order.guidance import CACHES
from analyzer.machine.runtime.arrays import Value

MAX_LOG_BYTES = 256 * 2**20
MAX_MESSAGES = 2**15
MAX_PLAYED = 2_000_000  # Waves at cells.

ISSUED, SIGNAL, COMPLETE = range(3)  # The columns of a view. COMPLETE is the first of one for each queue.
STAGES = ("unordered", "issued", "complete", "written_back", "unknown")
WRITTEN_BACK, UNKNOWN = STAGES.index("written_back"), STAGES.index("unknown")
_ENTRY_BYTES = 1000  # What Python's own objects add to one entry of the log.


class Snapshot(NamedTuple):
    waves: Value  # Ascending, counted through the whole run.
    views: Value
    written_back: Value


class Meeting(NamedTuple):
    """The earlier of two accesses to a byte of some memory."""

    wave: int
    time: int
    queue: int
    place: tuple[int, int]


class Contact(NamedTuple):
    """For each lane of an access to one memory: its byte, its wave, and the stamp of the write before."""

    memory: int
    places: Value
    waves: Value
    earlier: Value


class _Write:
    def __init__(self, position: int, snapshot: Snapshot, atomic: Contact | None, is_single: bool) -> None:
        """It `is_single` if each wave wrote one place, so that to see it there is to see all of it."""
        self.position, self.snapshot, self.atomic, self.is_single = position, snapshot, atomic, is_single
        self.heard: dict[int, int] = {}

    @cached_property
    def _by_place(self) -> tuple[Value, Value]:
        assert self.atomic
        order = np.argsort(self.atomic.places, kind="stable")
        return order, self.atomic.places[order]

    def turns(self, place: int) -> tuple[list[int], int]:
        """The waves that updated this byte, in turn, and the stamp of the write before."""
        assert self.atomic
        order, places = self._by_place
        lanes = order[np.searchsorted(places, place) : np.searchsorted(places, place, "right")]
        earlier = int(self.atomic.earlier[lanes[0]]) if len(lanes) else 0
        return list(dict.fromkeys(self.atomic.waves[lanes].tolist())), earlier


class _Listener:
    """`heard` is as `Workgroups.views`. What a load brings is `awaited` until the load is complete."""

    def __init__(self) -> None:
        self.heard = [0] * (1 + len(CACHES))
        self.awaited: list[tuple[int, int, int]] = []  # Time, queue and messages.
        self.position = -1  # Of the latest such load.
        self.seen: set[tuple[int, int]] = set()  # The memories and bytes that such loads have read.

    def take_in(self, oldest: Value) -> None:
        for time, queue, messages in self.awaited:
            if time < oldest[queue]:
                self.heard[0] |= messages
        self.awaited = [each for each in self.awaited if each[0] >= oldest[each[1]]]


class _Overrun(Exception):
    pass


class Flags:
    """Past any of its limits it `is_lost`, and no longer knows what has been heard."""

    def __init__(self, size: int, shared_caches: list[int]) -> None:
        self._size, self._shared = size, [0, *[1 + cache for cache in shared_caches]]
        self.is_lost, self._bytes, self._played = False, 0, 0
        self._first, self._is_listening = 0, False
        self._log: deque[Callable[[], None]] = deque()
        self._writes: dict[int, _Write] = {}  # By time.
        self._listeners: dict[int, _Listener] = defaultdict(_Listener)
        self._offered: dict[tuple[int, int], list[int]] = {}  # By workgroup and barrier.
        self._numbers: dict[tuple[int, int], int] = {}  # Of each message, by time and wave.
        self._sent: dict[int, list[tuple[int, int]]] = defaultdict(list)  # By wave: time and number.
        self._chains: dict[tuple[int, int], tuple[int, int]] = {}  # By memory and byte: time and messages.

    # ---- Logging. Waves count from the batch's first.

    def start_batch(self, first_wave: int) -> None:
        if self._is_listening:
            self._log += [self._listeners.clear, self._offered.clear]
        self._first, self._is_listening = first_wave, False

    def _fits(self, *arrays: Value) -> bool:
        self._bytes += _ENTRY_BYTES + sum(each.nbytes for each in arrays)
        if self._bytes > MAX_LOG_BYTES:
            self._lose()
        return not self.is_lost

    def _lose(self) -> None:
        self.is_lost = True
        for held in (self._log, self._writes, self._listeners, self._offered, self._chains):
            held.clear()

    def _for_listeners(self, action: Callable[[int, int], None], waves: Value, counters: Counters) -> None:
        """Log `action(row, wave)` for each of these waves that will have heard anything."""
        if self._is_listening and self._fits(waves, oldest := counters.oldest[:, waves].T):
            self._log.append(partial(self._visit, action, waves + self._first, oldest))

    def _visit(self, action: Callable[[int, int], None], waves: Value, oldest: Value) -> None:
        for row, wave in enumerate(self._spend(waves.tolist()) if self._listeners else ()):
            if wave in self._listeners:
                self._listeners[wave].take_in(oldest[row])
                action(row, wave)

    def write(
        self,
        time: int,
        position: int,
        snapshot: Snapshot,
        atomic: Contact | None,
        is_single: bool,
        counters: Counters,
    ) -> None:
        if time not in self._writes and self._fits(*snapshot, *(atomic[1:] if atomic else ())):
            write = self._writes[time] = _Write(position, snapshot, atomic, is_single)

            def attach(_: int, wave: int) -> None:
                write.heard[wave] = self._listeners[wave].heard[0]

            self._for_listeners(attach, snapshot.waves - self._first, counters)

    def observe(self, time: int, position: int, queue: int, contact: Contact, is_atomic: bool) -> None:
        if self._fits(*contact[1:]):
            self._is_listening = True
            self._log.append(partial(self._hear, time, position, queue, contact, is_atomic))

    def invalidate(self, waves: Value, caches: list[int], counters: Counters) -> None:
        def refresh(_: int, wave: int) -> None:
            heard = self._listeners[wave].heard
            for cache in caches:
                heard[1 + cache] = heard[0]

        self._for_listeners(refresh, waves, counters)

    def signal(self, waves: Value, barriers: Value, counters: Counters) -> None:
        def offer(row: int, wave: int) -> None:
            heard = self._listeners[wave].heard
            offered = self._offered.setdefault((wave // self._size, int(barriers[row])), [0] * len(heard))
            for view in self._shared:
                offered[view] |= heard[view]

        self._for_listeners(offer, waves, counters)

    def pass_barrier(self, waves: Value, barriers: Value) -> None:
        if self._is_listening and self._fits(waves, barriers):
            self._log.append(partial(self._pass, waves + self._first, barriers))

    # ---- Playing. Waves count through the whole run.

    def _spend(self, items: list[int]) -> list[int]:
        self._played += len(items)
        if self._played > MAX_PLAYED or len(self._numbers) > MAX_MESSAGES:
            raise _Overrun
        return items

    def _pass(self, waves: Value, barriers: Value) -> None:
        for wave, barrier in zip(self._spend(waves.tolist()), barriers.tolist(), strict=True):
            for view, messages in enumerate(self._offered.get((wave // self._size, barrier), ())):
                self._listeners[wave].heard[view] |= messages

    def _message(self, time: int, wave: int) -> int:
        if (time, wave) not in self._numbers:
            self._numbers[time, wave] = len(self._numbers)
            insort(self._sent[wave], (time, self._numbers[time, wave]))
        return 1 << self._numbers[time, wave] | self._writes[time].heard.get(wave, 0)

    def _carried(self, memory: int, place: int, stamp: int) -> int:
        """What a wave hears by seeing this write. An atomic also hands on what it found there."""
        latest = stamp >> stamps.TIME_SHIFT
        known_time, known = self._chains.get((memory, place), (0, 0))
        messages = 0
        while (time := stamp >> stamps.TIME_SHIFT) in self._writes:
            if time == known_time:
                messages |= known
                break
            if not self._writes[time].atomic:
                return messages | self._message(time, stamps.wave_of(stamp, self._size))
            waves, stamp = self._writes[time].turns(place)
            for wave in self._spend(waves):
                messages |= self._message(time, wave)
        self._chains[memory, place] = latest, messages
        return messages

    def _hear(self, time: int, position: int, queue: int, contact: Contact, is_atomic: bool) -> None:
        memory, places, waves, earlier = contact
        heard: dict[int, int] = defaultdict(int)
        _, firsts = np.unique(places, return_index=True)
        for first in self._spend(firsts.tolist()):
            place = int(places[first])
            messages = self._carried(memory, place, int(earlier[first]))
            if is_atomic:
                for wave in self._spend(self._writes[time].turns(place)[0]):
                    heard[wave] |= messages
                    self._listeners[wave].seen.add((memory, place))
                    messages |= self._message(time, wave)
                self._chains[memory, place] = time, messages
            elif messages:
                for wave in self._spend(np.unique(waves[places == place]).tolist()):
                    heard[wave] |= messages
                    self._listeners[wave].seen.add((memory, place))
        for wave, messages in heard.items():
            self._listeners[wave].awaited.append((time, queue, messages))
            self._listeners[wave].position = position

    def links(
        self, later: Value, meeting: Callable[[int], Meeting], counters: Counters
    ) -> Iterator[tuple[int, list[int], int, int]]:
        """For each pair of accesses that a flag orders: its index, the earlier one's stage in each view, and
        the positions of the flag's store and load. `later` has the waves, counted from the batch's first.
        """
        try:
            while self._log:
                self._log.popleft()()
        except _Overrun:
            self._lose()
        for wave in sorted(self._listeners.keys() & set((np.unique(later) + self._first).tolist())):
            listener = self._listeners[wave]
            listener.take_in(counters.oldest[:, wave - self._first])
            for index in np.flatnonzero(later == wave - self._first).tolist() if listener.heard[0] else ():
                access = meeting(index)
                has_seen = access.place in listener.seen
                found = {heard: self._stage(heard, access, has_seen) for heard in set(listener.heard)}
                if (best := found[listener.heard[0]])[0]:
                    yield index, [found[heard][0] for heard in listener.heard], best[1], listener.position

    def _stage(self, heard: int, access: Meeting, has_seen: bool) -> tuple[int, int]:
        """How far these messages know an access to have come, and the position of the one that knows best."""
        wave, time, queue, _ = access
        own = self._numbers.get((time, wave))
        if own is not None and heard >> own & 1 and (has_seen or self._writes[time].is_single):
            return WRITTEN_BACK, self._writes[time].position  # It is itself a flag that was seen.
        best, number = (0, -NEVER, -1), wave % self._size
        for sender in range(wave - number, wave - number + self._size):
            later = takewhile(lambda each: each[0] > time, reversed(self._sent.get(sender, ())))
            if sent := next((sent for sent, message in later if heard >> message & 1), None):
                senders, views, written_back = self._writes[sent].snapshot
                row = np.searchsorted(senders, sender)
                stage = int(views[row, number, ISSUED] > time) + int(
                    views[row, number, COMPLETE + queue] > time
                )
                stage = WRITTEN_BACK if written_back[row, number] > time else stage
                best = max(best, (stage, -sent, self._writes[sent].position))
        return best[0], best[2]
