"""Runs a batch's workgroups apart from each other, on every core.

That gives the interpreter's result as long as no workgroup uses memory that another writes. Marks on memory
show if one does, and the batch is then undone. Python sees to what native code leaves, between *sweeps* over
the workgroups, for all waves that are parked at one instruction together.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from ctypes import addressof

import numpy as np

from analyzer.errors import InputError
from analyzer.machine.faults import Fault
from analyzer.machine.native.jit import Jit
from analyzer.machine.native.marks import Marks
from analyzer.machine.native.program import Entry, NativeProgram
from analyzer.machine.native.scheduling import compiled_scheduler
from analyzer.machine.native.tables import Batch, Group, Kind, Place, Span, Trouble, Wave, table
from analyzer.machine.runtime.arrays import Value, spread
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Access, Region
from analyzer.machine.runtime.sites import Site
from analyzer.support.cores import usable_cores

# Fuel is about a wave's simple instructions. A call then returns to Python, which can hear of Ctrl-C.
_FUEL = 2**23
_FUEL_FOR_THREADS = 2**16  # Less is done before a thread wakes.
_VISITS_BEFORE_TUNING = 2**16
_COST_OF_A_VISIT = 32  # A dearer instruction, such as a matrix product, is tuned sooner.
_GROUPS_FOR_A_PILOT = 32
_PILOT_SWEEPS = 64
_MOST_PLACES = 2**22


class NeedsOrder(Exception):
    """The result may depend on the order of workgroups or waves. The message says why."""


class Failed(Exception):
    """A wave has met an error. The interpreter, in its own order, may meet another first."""


class _Again(Exception):
    """A region got its marks after it had been read."""


def _distinct(values: Value) -> list[int]:
    """`np.unique` would import numpy.ma, which takes as long as compiling ten instructions."""
    return sorted(set(values.ravel().tolist()))


def _mapped(values: Value, function: Callable[[int], int]) -> Value:
    distinct = _distinct(values)
    positions = np.searchsorted(np.array(distinct, values.dtype), values.ravel())
    return np.array([function(each) for each in distinct])[positions]


class Apart:
    """`tuned` compiles again what turns out to run often."""

    def __init__(
        self, native: NativeProgram, tuned: Jit, max_steps: int, on_turn: Callable[[], object] | None
    ) -> None:
        self.native, self.on_turn, self.marks = native, on_turn, Marks(native)
        self._tuned = tuned
        self._size, self._length = native.memory.barriers.size, len(native.program.instructions)
        self._groups = table(len(native.waves) // self._size)
        self._threads = min(usable_cores(), len(self._groups))
        self._pool = ThreadPoolExecutor(self._threads)
        self._settings: list[int] = []  # Each has a place for every instruction.
        self._places, self._visits = table(0), np.zeros((self._threads, 0), np.int64)
        self._entries: dict[int, Entry] = {}
        self._faster: dict[int, Entry] = {}
        self._hot: set[int] = set()
        self._needs_pilot = len(self._groups) >= _GROUPS_FOR_A_PILOT
        self._run_groups = compiled_scheduler(native.jit)
        native.batch[Batch.GROUPS] = self._groups.ctypes.data
        native.batch[Batch.MAX_STEPS] = min(max_steps, 2**62)

    def run(self, cohort: Cohort, entry: int) -> Value:
        """Gives how many instructions each wave ran. NeedsOrder and Failed leave memory as it was."""
        native = self.native
        fills = [
            (local.data, local.data[:1].copy())
            for local in map(native.memory.local.get, ("LDS", "SCRATCH"))
            if local
        ]
        with np.errstate(all="ignore"):
            while True:
                try:
                    self._attempt(cohort, entry)
                    native.note_writes()
                    return native.waves[cohort.waves, Wave.EXECUTED]
                except (_Again, NeedsOrder, Failed) as reason:
                    self.marks.undo_batch()
                    for data, first in fills:
                        data[:] = first
                    if not isinstance(reason, _Again):
                        self.marks.switch_off()
                        raise

    def close(self) -> None:
        """Waits for the threads, which use the launch's memory."""
        self._pool.shutdown()

    def on_access(self, site: Site, _access: Access) -> None:
        """NumPy leaves no marks."""
        for store, *_ in site.parts:
            if store not in self.native.memory.local.values() and getattr(store, "writable", True):
                raise NeedsOrder(
                    f"NumPy had to reach {store.name if isinstance(store, Region) else 'a buffer'}"
                )

    def _attempt(self, cohort: Cohort, entry: int) -> None:
        native, groups = self.native, self._groups
        # Each workgroup zeroes its own registers, so that they lie in the cache of the core that runs it.
        stale = [register.ctypes.data for register in native.start(cohort)]
        self._stale = np.array([len(stale), 4 * cohort.lanes, *stale], np.int64)
        native.batch[Batch.STALE] = self._stale.ctypes.data
        self.marks.start_batch()
        groups[:] = native.waves[:, Wave.EXECUTED] = native.batch[Batch.TROUBLE] = 0
        is_absent = np.ones(len(native.waves), np.int64)
        is_absent[cohort.waves] = 0
        groups[:, Group.ENDED] = (is_absent.reshape(-1, self._size) << np.arange(self._size)).sum(axis=1)
        self._move(cohort.waves, np.full(len(cohort.waves), entry), native.settings(cohort.waves))
        self._is_alone = cohort.waves[-1] < self._size
        # One workgroup goes ahead, so that what is compiled and marked is found while little has been done.
        pilot_sweeps, self._needs_pilot, is_light = _PILOT_SWEEPS * self._needs_pilot, False, False
        while len(going := np.flatnonzero(groups[:, Group.ENDED] != (1 << self._size) - 1)):
            is_pilot = pilot_sweeps > 0 and going[0] == 0
            spent = self._sweep(
                going[:1] if is_pilot else going, 1 if is_light or is_pilot else self._threads
            )
            pilot_sweeps = pilot_sweeps - 1 if spent < _FUEL else 0
            is_light = self._serve() and spent < _FUEL_FOR_THREADS and not is_pilot

    def _sweep(self, groups: Value, threads: int) -> int:
        """Gives the fuel that was spent."""
        # Neighbours lie together in memory, and two cores that run them at once fight over its lines.
        groups = groups[np.argsort(np.arange(len(groups)) % -(-len(groups) // threads), kind="stable")]
        batch, queue, spent = self.native.batch, np.concatenate([[0, len(groups)], groups]), 0

        def work(thread: int) -> int:
            return _FUEL - self._run_groups(
                batch.ctypes.data, queue.ctypes.data, _FUEL, self._visits[thread].ctypes.data
            )

        while queue[0] < len(groups):
            batch[Batch.PAUSED] = 0
            others = [
                self._pool.submit(work, each) for each in range(1, min(threads, len(groups) - queue[0]))
            ]
            spent += work(0) + sum(each.result() for each in others)
            if batch[Batch.TROUBLE] == Trouble.SHARED_MEMORY:
                raise NeedsOrder("workgroups share memory that one of them writes")
            if batch[Batch.TROUBLE]:
                raise Failed
            if spent >= _FUEL_FOR_THREADS:
                self._tune_hot_places()
            if self.on_turn:
                self.on_turn()
        return spent

    def _serve(self) -> bool:
        """Gives whether NumPy ran an instruction."""
        wanted, has_handed = self.marks.wanted(), False
        for number in wanted:
            self._add_marks(number)
        if not self._is_alone and self.native.spans[wanted, Span.WAS_READ].any():
            raise _Again
        for place, waves in self._held(Group.LOST):
            targets = self.native.waves[waves, Wave.TARGET]
            self._move(waves, self._indices(targets.view(np.uint64)), np.uint64(self._where(place)[1]))
            jump = self.native.waves[waves[0], Wave.PLACE], targets[0]
            self._places[place, [Place.JUMP, Place.JUMP_ADDRESS]] = jump
        known = set(self._entries)
        for place, waves in self._held(Group.PARKED):
            if place not in self._entries:
                self._prepare(place, int(waves[0]))
            elif self._places[place, Place.LENGTH] > 1:
                # Which of the fused instructions declined is not known, so from now on each runs by itself.
                self._enter(place, self._entries[place], 1)
            elif place in known and not wanted:
                self._hand_over(place, waves)
                has_handed = True
        return has_handed

    def _add_marks(self, number: int) -> None:
        name = self.native.memory.regions[number].name
        if self.marks.has_alias(number):
            raise NeedsOrder(f"{name} overlaps another")
        try:
            self.marks.add(number)
        except MemoryError:
            raise NeedsOrder(f"there is no room to record who writes {name}") from None

    def _held(self, column: Group) -> Iterator[tuple[int, Value]]:
        """The waves that have this bit, by their place. It is cleared."""
        if not (bits := self._groups[:, column, None]).any():
            return
        waves = np.flatnonzero(bits >> np.arange(self._size) & 1)
        bits[:], places = 0, self.native.waves[waves, Wave.PLACE]
        for place in _distinct(places):
            yield place, waves[places == place]

    def _where(self, place: int) -> tuple[int, int]:
        """Its instruction's index, and its setting."""
        return place % self._length, self._settings[place // self._length]

    def _indices(self, addresses: Value) -> Value:
        try:
            return _mapped(addresses, self.native.program.index_of.__getitem__)
        except KeyError:
            raise Failed from None

    def _move(self, waves: Value, indices: Value, settings: Value) -> None:
        self.native.waves[waves, Wave.PLACE] = _mapped(settings, self._first_place) + indices

    def _first_place(self, setting: int) -> int:
        if setting not in self._settings:
            if self._settings and len(self._places) + self._length > _MOST_PLACES:
                raise NeedsOrder("MODE takes too many values")
            self._settings.append(setting)
            places, used = table(len(self._places) + self._length), len(self._places)
            places[:used], places[used:, Place.INDEX] = self._places, np.arange(self._length)
            self._places, self.native.batch[Batch.PLACES] = places, places.ctypes.data
            # The spare columns keep the threads' counters in different cache lines.
            self._visits = np.zeros((self._threads, len(places) + 16), np.int64)
        return self._settings.index(setting) * self._length

    def _prepare(self, place: int, wave: int) -> None:
        first, setting = self._where(place)
        for index, entry in self.native.prepare(first, setting, wave).items():
            if (own := place + index - first) not in self._entries:
                self._entries[own] = entry
                self._enter(own, entry, 1)

    def _enter(self, place: int, entry: Entry, length: int) -> None:
        program, row = self.native.program, self._places[place]
        last = program.instructions[index := place % self._length + length - 1]
        is_followed = index + 1 < program.code_ends[index]
        if self._disorder(entry) or not (is_followed or entry.kind in (Kind.BRANCH, Kind.END)):
            return
        row[Place.KIND], row[Place.FUNCTION], row[Place.OPERANDS] = (
            entry.kind,
            entry.address,
            addressof(entry.operands),
        )
        row[Place.LENGTH], row[Place.COST] = length, entry.cost
        row[Place.NEXT], row[Place.JUMP] = place + length if is_followed else -1, -1
        row.view(np.uint64)[Place.NEXT_ADDRESS] = last.address + last.size

    def _disorder(self, entry: Entry) -> str:
        """What makes an instruction's result depend on the order of waves."""
        if not entry.lowered:
            return ""
        if entry.lowered.reads_order:
            return "a reading of the clock or of a barrier"
        return "an atomic update whose order counts" * (entry.lowered.has_ordered_atomic and self._size > 1)

    def _hand_over(self, place: int, waves: Value) -> None:
        native, (index, setting) = self.native, self._where(place)
        instruction = native.program.instructions[index]
        if cause := self._disorder(self._entries[place]):
            raise NeedsOrder(f"{instruction.mnemonic} at {instruction.location} has {cause}")
        try:
            target, sets_mode, events = native.hand_over(index, setting, waves) or (None, False, ())
        except (Fault, InputError):
            raise Failed from None
        if any(guard.any() for _, guard, *_ in events):
            raise NeedsOrder(
                f"{instruction.mnemonic} at {instruction.location} needs the interpreter's scheduler"
            )
        native.waves[waves, Wave.EXECUTED] += 1
        if target is None and not sets_mode and index + 1 < native.program.code_ends[index]:
            native.waves[waves, Wave.PLACE] = place + 1
            return
        target = np.uint64(instruction.address + instruction.size) if target is None else target
        self._move(waves, self._indices(spread(target, (len(waves), 1))), native.settings(waves))

    def _tune_hot_places(self) -> None:
        """Where waves often run a row of instructions, its values can stay in the processor's registers."""
        visits = self._visits.sum(axis=0)[: len(self._places)]
        work = visits * (1 + self._places[:, Place.COST] // _COST_OF_A_VISIT)
        hot = [
            each for each in np.flatnonzero(work >= _VISITS_BEFORE_TUNING).tolist() if each not in self._hot
        ]
        self._hot.update(hot)
        while hot:
            (first, setting), count = self._where(hot[0]), 1
            # A place with many more visits is where a loop begins.
            while (
                count < min(len(hot), self.native.program.code_ends[first] - first)
                and hot[count] == hot[0] + count
                and visits[hot[count]] <= 2 * visits[hot[count - 1]]
            ):
                count += 1
            for index, (length, entry) in self.native.tune(
                self._tuned, setting, range(first, first + count)
            ).items():
                self._faster[hot[0] + index - first] = entry
                self._enter(hot[0] + index - first, entry, length)
            self._run_groups, hot = compiled_scheduler(self._tuned), hot[count:]
