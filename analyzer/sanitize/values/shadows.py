"""Keeps, beside each register and each byte of LDS and scratch, what is known of its value.

A register's shadows are registers too, under its name with a prefix, so that they follow a cohort through its
branches and masks. One that is all 0 is left out. An *origin* says where unwritten bits were first read: the
number of that read in its high half, and in the low one the word's address, if it was in memory.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from analyzer.machine.order.events import Events, Witness
from analyzer.machine.runtime import arrays
from analyzer.machine.runtime.arrays import UNSIGNED, ZERO, Value, spread
from analyzer.machine.runtime.cohort import Cohort, Numbered
from analyzer.machine.runtime.memory import Local, Region
from analyzer.machine.runtime.sites import Bytes, Part, Site
from analyzer.sanitize.values import wraps

_MOST_ORIGINS = 2**16 - 1
_HALF = np.uint32(16)
_STEERING = {"exec_lo": "exec", "exec_hi": "exec", "mode": "mode"}

# Unwritten bits that a value depends on, and a function for their origins.
Input = tuple[Value, Callable[[], Value]]


class Prefixed(dict[str, str]):
    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def __missing__(self, name: str) -> str:
        return self.setdefault(name, self._prefix + name)

    def numbered(self, names: Numbered) -> Numbered:
        return {key: self[name] for key, name in names.items()}


UNWRITTEN, ORIGIN, MARK = Prefixed("?"), Prefixed("@"), Prefixed("!")


class Plane:
    """The shadows of one memory. `written` has a bit for each of its bits; the others come when needed."""

    def __init__(self, name: str, store: Bytes) -> None:
        self.name, self.written = name, Bytes(np.zeros(len(store.data), np.uint8))
        self._store, self._words = store, dict[str, Value]()
        self._whole: dict[tuple[int, int], bool] = {}  # By range: is it written in the memory of every owner?

    def is_whole(self, low: int, high: int, lanes: int) -> bool:
        """Only where that is quicker to learn than the bits of these lanes."""
        if not isinstance(self._store, Local) or high > self._store.stride:
            return False
        if (low, high) not in self._whole:
            rows = self.written.data.reshape(-1, self._store.stride)[:, low:high]
            return rows.size <= 64 * lanes and self._whole.setdefault((low, high), bool(rows.min() == 0xFF))
        return self._whole[low, high]

    def put(self, part: Part, distance: int, size: int, unwritten: Value) -> None:
        low, high = part.start + distance, part.start + part.pattern.span + distance + size
        if unwritten is ZERO and any(
            is_whole and a <= low and high <= b for (a, b), is_whole in self._whole.items()
        ):
            return
        words, indices = part._replace(store=self.written).words(distance, size)
        words[indices.ravel()] = ~unwritten.astype(UNSIGNED[size])
        self._whole = {key: True for key, is_whole in self._whole.items() if is_whole and unwritten is ZERO}

    def get_word(self, kind: str, part: Part, distance: int) -> Value:
        return self._words[kind][_word_indices(part, distance)] if kind in self._words else ZERO

    def put_word(self, kind: str, part: Part, distance: int, value: Value) -> None:
        if kind not in self._words and value is not ZERO:
            self._words[kind] = np.zeros(-(-len(self.written.data) // 4), np.uint32)
        if kind in self._words:
            self._words[kind][_word_indices(part, distance).ravel()] = value


def _word_indices(part: Part, distance: int) -> Value:
    return part.pattern.indices(1) + (part.start + distance) >> 2


class Shadows:
    """What compiled steps call. `position` is that of the instruction that is running."""

    def __init__(self, events: Events) -> None:
        self._events, self.position = events, 0
        self.planes: dict[Bytes, Plane] = {}
        self.has_bad_address = False  # The running instruction has been reported for one.
        self._origins: dict[tuple[int, str], int] = {}
        self._reads: list[tuple[int, str]] = [(-1, "")]
        self._wrapped_by: dict[int, str] = {}

    # ---- Memory

    def _gathered(self, site: Site, type: Value, value_of: Callable[[Plane, Part], Value]) -> Value:
        result: Value = ZERO
        for part in site.parts:
            if part.store in self.planes and (value := value_of(self.planes[part.store], part)) is not ZERO:
                if part.chosen is None:
                    return value
                result = np.zeros(site.shape, type) if result is ZERO else result
                result.ravel()[part.chosen] = value
        return result

    def loaded(self, site: Site, distance: int, size: int) -> Value:
        def unwritten(plane: Plane, part: Part) -> Value:
            low = part.start + distance
            if plane.is_whole(low, low + part.pattern.span + size, part.pattern.indices(1).size):
                return ZERO
            written = part._replace(store=plane.written).load(distance, size)
            return ZERO if written.min() == 256**size - 1 else ~written

        found = self._gathered(site, UNSIGNED[size], unwritten)
        return UNSIGNED[size](0) if found is ZERO else found[()]

    def loaded_origin(self, site: Site, distance: int, _size: int) -> Value:
        def origin(plane: Plane, part: Part) -> Value:
            known, words = plane.get_word("origin", part, distance), _word_indices(part, distance)
            own = words % (part.store.stride // 4) if isinstance(part.store, Local) else words
            return np.where(known != 0, known, self._origin_here(plane.name) | own.astype(np.uint16))

        return self._gathered(site, np.uint32, origin)

    def loaded_mark(self, site: Site, distance: int, _size: int, word: int) -> Value:
        return self._gathered(
            site, np.uint32, lambda plane, part: plane.get_word("mark", part, distance + 4 * word)
        )

    def store(
        self,
        cohort: Cohort,
        site: Site,
        distance: int,
        size: int,
        bits: Value,
        inputs: Sequence[Input],
        *marks: Value,
    ) -> None:
        for part in site.parts:
            unwritten = site.of_lanes(bits, part.chosen)
            unwritten = unwritten if unwritten.any() else ZERO
            if isinstance(part.store, Region):
                if unwritten is not ZERO:
                    lanes = np.zeros(site.shape, np.bool_)
                    lanes.ravel()[slice(None) if part.chosen is None else part.chosen] = unwritten != 0
                    self.use(cohort, "store", lanes, inputs)
            elif plane := self.planes.get(part.store):
                plane.put(part, distance, size, unwritten)
                if unwritten is not ZERO:
                    origins = site.of_lanes(self.origin(bits, inputs), part.chosen)
                    for word in range(0, size, 4):
                        plane.put_word("origin", part, distance + word, origins)
                for word, mark in enumerate(marks if plane.name == "scratch" else ()):
                    plane.put_word("mark", part, distance + 4 * word, site.of_lanes(mark, part.chosen))

    # ---- Registers

    def _origin_here(self, place: str) -> Value:
        if (self.position, place) not in self._origins and len(self._reads) <= _MOST_ORIGINS:
            self._origins[self.position, place] = len(self._reads)
            self._reads.append((self.position, place))
        return np.uint32(self._origins.get((self.position, place), 0)) << _HALF

    def register_origin(self, known: Value, name: str) -> Value:
        return arrays.select(known != 0, known, self._origin_here(name))

    def origin(self, bits: Value, inputs: Sequence[Input]) -> Value:
        """Of each lane's own inputs that are unwritten, or else of its wave's."""
        result = ZERO
        for unwritten, origin in inputs:
            if unwritten.any():
                result = np.maximum(result, arrays.select(unwritten != 0, origin(), ZERO))
        if result.ndim and result.shape[1] > 1:
            any_lane = result.max(axis=1, keepdims=True)
            is_varying = bits.ndim and bits.shape[1] > 1
            return arrays.select(result != 0, result, any_lane) if is_varying else any_lane
        return result

    def put(self, cohort: Cohort, key: str, value: Value, is_masked: bool) -> bool:
        """Whether the value is other than 0 in a lane that is written."""
        registers = cohort.registers
        is_masked = is_masked and cohort.is_masked
        is_set = bool(value.any()) and not (is_masked and not (cohort.active & (value != 0)).any())
        if is_masked and (is_set or key in registers):
            cohort.hidden.setdefault(key, registers[key])
        if is_set:
            registers[key] = value
        else:
            registers.pop(key, None)
        return is_set

    def put_unwritten(self, cohort: Cohort, *words: tuple[str, Value, bool, Sequence[Input]]) -> None:
        """EXEC and MODE decide what runs, so they have no shadows: to set them is a use."""
        for name, bits, is_masked, inputs in words:
            if name in _STEERING:
                self.use(cohort, _STEERING[name], bits != 0, inputs)
            elif self.put(cohort, UNWRITTEN[name], bits, is_masked):
                self.put(cohort, ORIGIN[name], self.origin(bits, inputs), is_masked)

    def put_mark(self, cohort: Cohort, name: str, mark: Value, is_masked: bool, *inputs: str) -> None:
        if self.put(cohort, MARK[name], mark, is_masked) and self.position not in self._wrapped_by:
            is_new = spread((mark != 0) & (mark & wraps.POSITION == self.position), cohort.shape)
            if len(lanes := np.flatnonzero(is_new & cohort.active if is_masked else is_new)):
                values = [int(spread(cohort.registers[each], cohort.shape).flat[lanes[0]]) for each in inputs]
                self._wrapped_by[self.position] = " and ".join(map("{} = {:,}".format, inputs, values))

    # ---- Uses

    def use(self, cohort: Cohort, kind: str, lanes: Value, inputs: Sequence[Input]) -> None:
        """In these lanes unwritten bits reach an "address", a "store", a "branch", "exec" or "mode"."""
        if lanes.any():
            self.has_bad_address |= kind == "address"
            origins = self.origin(lanes, inputs)
            for number, waves, first, who in self._occurrences(cohort, lanes, origins >> _HALF):
                reader, place = self._reads[number]
                address = 4 * (int(spread(origins, cohort.shape).flat[first]) & 0xFFFF)
                fact = ("unwritten_use", self.position, kind, self.position if reader < 0 else reader, place)
                self._events.note([fact], waves, partial(Witness, who, "", f"{address:#x}"))

    def address(self, cohort: Cohort, mark: Value, guard: Value) -> None:
        if mark is not ZERO and (lanes := (mark >= wraps.EXTENDED) & guard).any():
            self.has_bad_address = True
            for found, waves, _, who in self._occurrences(cohort, lanes, mark):
                how, maker = "wrapped" if found >= wraps.WRAPPED else "signed", found & wraps.POSITION
                witness = partial(Witness, who, "", self._wrapped_by.get(maker, ""))
                self._events.note([("wrapped_address", self.position, maker, how)], waves, witness)

    def _occurrences(self, cohort: Cohort, lanes: Value, keys: Value) -> list[tuple[int, int, int, str]]:
        """Each key that these lanes have, in how many waves, and the first lane that has it."""
        is_varying = lanes.ndim and lanes.shape[1] > 1
        where = np.flatnonzero(spread(lanes, cohort.shape))
        keys, found = spread(keys, cohort.shape).take(where), []
        for key in np.unique(keys).tolist():
            at = where[keys == key]
            row, lane = divmod(int(at[0]), cohort.lanes)
            who = self._events.who(cohort.waves[row], lane if is_varying else None)
            found.append((key, len(np.unique(at // cohort.lanes)), int(at[0]), who))
        return found
