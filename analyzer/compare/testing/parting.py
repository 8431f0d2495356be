"""Finds the line at which each kernel first computes something, on the way to one element, that the other
does not.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from analyzer.asm.code import Code
from analyzer.asm.model import Instruction, Module
from analyzer.flow.operations import forms_of
from analyzer.isa.semantics import Semantics, load_semantics
from analyzer.machine.launching.geometry import Geometry
from analyzer.machine.launching.watchers import Watcher
from analyzer.machine.runtime.arrays import Value, spread
from analyzer.machine.runtime.cohort import Cohort, is_vector_register
from analyzer.machine.runtime.memory import Local, Memory, Request
from analyzer.machine.runtime.sites import Bytes
from analyzer.sanitize.footprint import footprint

_MOST_EVENTS = 200_000


class _Store(NamedTuple):
    position: int
    wave: int
    lane: int
    time: int


class _Event(NamedTuple):
    """What one wave did in one instruction. Values have one element for each lane."""

    time: int
    position: int
    reads: dict[str, Value]
    writes: dict[str, Value]
    active: Value
    local: Value | None  # The first byte of LDS or scratch that each lane loaded, or -1.


def _spans(request: Request, shape: tuple[int, int], is_wanted: Callable[[Bytes], bool]) -> Iterator[Value]:
    """Where each lane's access starts in the memories that are wanted, or -1."""
    for part in request.site.parts:
        if is_wanted(part.store):
            starts = np.full(request.site.shape, -1)
            starts.reshape(-1)[slice(None) if part.chosen is None else part.chosen] = (
                np.ravel(part.pattern.indices(1)) + part.start
            )
            yield spread(starts, shape)


class _Recorder(Watcher):
    """Finds the last `store` to a byte of a buffer. Given a `group`, it also keeps all that its waves do."""

    def __init__(self, semantics: Semantics, buffer: Value, byte: int, group: int | None = None) -> None:
        self._semantics, self._buffer, self._byte, self._group = semantics, buffer, byte, group
        self.store: _Store | None = None
        self.events: dict[int, list[_Event]] = defaultdict(list)
        # Each with its wave, each lane's start, and its size.
        self.local_stores: list[tuple[int, _Event, Value, int]] = []
        self._time = 0

    def start(self, module: Module, shape: Geometry, memory: Memory) -> None:
        super().start(module, shape, memory)
        self.shape, self._memory = shape, memory

    def before(self, cohort: Cohort, index: int) -> None:
        self._memory.requests = []
        self._rows = np.flatnonzero((cohort.waves + self._first) // self.shape.waves_in_group == self._group)
        if len(self._rows) and self._time < _MOST_EVENTS:
            self._active = cohort.active_lanes()
            cohort.settle()
            self._before = dict(cohort.registers)

    def after(self, cohort: Cohort, index: int) -> None:
        self._time += 1
        requests = self._memory.requests or []
        for request in (each for each in requests if each.access.writing):
            for starts in _spans(
                request, cohort.shape, lambda store: np.may_share_memory(store.data, self._buffer)
            ):
                for row, lane in np.argwhere(_covers(starts, request.access.size, self._byte))[-1:].tolist():
                    self.store = _Store(index, int(cohort.waves[row]) + self._first, lane, self._time)
        if len(self._rows) and self._time <= _MOST_EVENTS:
            self._note(cohort, index, requests)

    def _note(self, cohort: Cohort, index: int, requests: list[Request]) -> None:
        operation = self._instructions[index].operation
        assert operation
        forms, words = forms_of(self._semantics, operation)
        found, keys = (
            footprint(self._semantics, forms),
            ["", "", *(name for each in words.values() for name in each)],
        )
        names = {word: keys[name] if isinstance(name, int) else name for word, name in found.names.items()}
        local = [
            (each.access, starts)
            for each in requests
            for starts in _spans(each, cohort.shape, lambda store: isinstance(store, Local))
        ]
        active = self._active if found.is_vector else np.True_
        for row in self._rows.tolist():

            def lanes(value: Value, row: int = row) -> Value:
                return np.broadcast_to(value, cohort.shape)[row].copy()

            event = _Event(
                self._time,
                index,
                {
                    names[word]: lanes(self._before[names[word]])
                    for word in found.reads
                    if names[word] in self._before
                },
                {names[word]: lanes(cohort.registers[names[word]]) for word in found.writes},
                lanes(active),
                next((starts[row] for access, starts in local if not access.writing), None),
            )
            wave = int(cohort.waves[row]) + self._first
            self.events[wave].append(event)
            self.local_stores += [
                (wave, event, starts[row], access.size) for access, starts in local if access.writing
            ]


def _covers(starts: Value, size: int, byte: int) -> Value:
    return (starts >= 0) & (starts <= byte) & (byte < starts + size)


class _History:
    """Of the workgroup that stores the element. A work-item is known by its number in that."""

    def __init__(
        self, kernel: Code, replay: Callable[[Callable[[Value], Watcher]], object], byte: int
    ) -> None:
        semantics = load_semantics(kernel.target, kernel.knowledge)
        recorders: list[_Recorder] = []

        def watcher(buffer: Value) -> Watcher:
            store = recorders[0].store if recorders else None
            recorders.append(
                _Recorder(semantics, buffer, byte, store and store.wave // recorders[0].shape.waves_in_group)
            )
            return recorders[-1]

        replay(watcher)
        if recorders[0].store:
            replay(watcher)
        self._record, self.store = recorders[-1], recorders[-1].store
        self._lanes, self._size = self._record.shape.lanes, self._record.shape.waves_in_group
        self._values: dict[int, set[int]] = {}
        self._writers: dict[tuple[int, str], list[_Event]] = defaultdict(list)
        for wave, events in self._record.events.items():
            for event in events:
                for name in event.writes:
                    self._writers[wave, name].append(event)

    def item(self, wave: int, lane: int) -> int:
        return wave % self._size * self._lanes + lane

    def values(self, item: int) -> set[int]:
        """All that the work-item has read or written."""
        if item not in self._values and self.store:
            wave, lane = self.store.wave // self._size * self._size + item // self._lanes, item % self._lanes
            events = [each for each in self._record.events.get(wave, ()) if each.active[lane]]
            self._values[item] = {
                int(value[lane]) for each in events for value in (*each.reads.values(), *each.writes.values())
            }
        return self._values.get(item, set())

    def _storing(self) -> list[tuple[int, int, _Event]]:
        """The store's wave, lane and event, unless the record had ended by then."""
        assert self.store
        _, wave, lane, time = self.store
        return [(wave, lane, each) for each in self._record.events[wave] if each.time == time]

    def parting(self, other: _History) -> int | None:
        """Follows the values that the other never has back from the store, and gives the earliest position
        reached.
        """
        if not self.store or not other.store:
            return self.store and self.store.position
        partners = {self.item(*self.store[1:3]): other.item(*other.store[1:3])}

        def sources(wave: int, lane: int, event: _Event, known: set[int]) -> list[tuple[int, int, _Event]]:
            names = (name for name, value in event.reads.items() if int(value[lane]) not in known)
            writers = (self._writer(wave, lane, name, event) for name in names)
            return [(wave, lane, each) for each in writers if each]

        def suspects(wave: int, lane: int, event: _Event) -> list[tuple[int, int, _Event]]:
            item = self.item(wave, lane)
            return sources(wave, lane, event, other.values(partners.get(item, item)))

        pending = self._storing()
        if pending and not suspects(*pending[0]):
            # The other has the value too, but stores another: this one was chosen by what last wrote it.
            stored = {int(value[lane]) for _, lane, each in other._storing() for value in each.reads.values()}
            pending += sorted(sources(*pending[0], stored), key=lambda step: step[2].time)[-1:]
        seen, earliest = set(), (self.store.time, self.store.position)
        while pending:
            wave, lane, event = step = pending.pop()
            if (wave, lane, event.time) not in seen:
                seen.add((wave, lane, event.time))
                earliest = min(earliest, (event.time, event.position))
                pending += suspects(*step)
                if event.local is not None and (source := self._local_writer(int(event.local[lane]), event)):
                    pending += suspects(*source)
        return earliest[1]

    def _writer(self, wave: int, lane: int, name: str, reader: _Event) -> _Event | None:
        writers = self._writers[wave, name]
        earlier = reversed(range(bisect_left(writers, reader.time, key=lambda event: event.time)))
        is_scalar = not is_vector_register(name)
        return next((writers[at] for at in earlier if is_scalar or writers[at].active[lane]), None)

    def _local_writer(self, byte: int, reader: _Event) -> tuple[int, int, _Event] | None:
        stores = self._record.local_stores
        for at in reversed(range(bisect_left(stores, reader.time, key=lambda store: store[1].time))):
            wave, event, starts, size = stores[at]
            for lane in np.flatnonzero(_covers(starts, size, byte))[-1:].tolist():
                return wave, lane, event
        return None


def parting_instructions(
    kernels: tuple[Code, Code], replay: Callable[[Code, Callable[[Value], Watcher]], object], byte: int
) -> list[Instruction | None]:
    """None for a kernel that never stores the byte.

    `replay` runs one, with a watcher made for the byte's buffer.
    """
    first, second = (_History(kernel, partial(replay, kernel), byte) for kernel in kernels)
    positions = first.parting(second), second.parting(first)
    return [
        None if at is None else kernel.module.instructions[at]
        for kernel, at in zip(kernels, positions, strict=True)
    ]
