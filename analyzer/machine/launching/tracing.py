"""Follows one wave through a launch."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np

from analyzer.asm.model import Instruction, Module, Register
from analyzer.errors import InputError, Location
from analyzer.flow.operations import word_names
from analyzer.machine.launching.geometry import Extent, Geometry, three_numbers
from analyzer.machine.launching.results import Place, Result, result_places
from analyzer.machine.launching.watchers import Stop, Watcher
from analyzer.machine.runtime.arrays import Value, spread
from analyzer.machine.runtime.cohort import Cohort, Registers
from analyzer.machine.runtime.memory import Memory, Request

Touch = tuple[str, int | None, int, int, int]
Numbers = int | Iterable[int | range]

_MOST_LISTED = 2**20
_REGISTER = re.compile(r"(v|a|s|ttmp)(?:([0-9]{1,3})|\[([0-9]{1,3})(?::([0-9]{1,3}))?\])")
_WORDS = ("scc", "m0", "mode")
_PAIRS = ("vcc", "exec", "flat_scratch")


@dataclass(frozen=True)
class TraceStep:
    """`registers` has the new bits of each that changed: a number, or {lane: number} of the lanes that did.

    `results` has what the instruction wrote, changed or not, as its own type. `stores` and `loads` have
    (space, lane, address, bytes, value); the lane is None for a scalar instruction. `active` has the lanes
    that EXEC had on, and `out_of_range` those of them that a buffer's descriptor kept from memory.
    """

    instruction: Instruction
    registers: dict[str, int | dict[int, int]]
    stores: list[Touch]
    loads: list[Touch] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    active: list[int] = field(default_factory=list)
    out_of_range: list[int] = field(default_factory=list)


class Trace(Watcher):
    """Follows one wave. Each step goes to `on_step`, or with none is kept in `steps`.

    `lanes` limits what a step shows, `lines` which steps there are, and `registers` both. In machine code an
    address stands for a line. With `stop_at`, the launch ends as the wave is about to run that line for the
    `stop_count`th time; `stopped_at` is then the instruction, and `state` has the wave's registers.
    """

    def __init__(
        self,
        workgroup: Extent = 0,
        wave: int = 0,
        on_step: Callable[[TraceStep], object] | None = None,
        *,
        lanes: Numbers | None = None,
        lines: Numbers | None = None,
        registers: str | Iterable[str] | None = None,
        stop_at: int | None = None,
        stop_count: int = 1,
    ) -> None:
        self.steps: list[TraceStep] = []
        self.stopped_at: Instruction | None = None
        self.state: list[Result] = []
        self.arrivals = 0  # At `stop_at`.
        self._workgroup, self._number = three_numbers("the traced workgroup", workgroup, 0), wave
        if on_step is not None and not callable(on_step):
            raise InputError(f"on_step needs a function, not {on_step!r:.40}")
        self._on_step = on_step or self.steps.append
        self._lane_spans = None if lanes is None else _spans("lanes", lanes)
        self._line_spans = None if lines is None else _spans("lines", lines)
        self._words = None if registers is None else _words(registers)
        if not (stop_at is None or isinstance(stop_at, Integral)):
            raise InputError(f"stop_at needs the number of a line, not {stop_at!r:.40}")
        if not isinstance(stop_count, Integral) or stop_count < 1:
            raise InputError(f"stop_count needs a whole number from 1 on, not {stop_count!r:.40}")
        self._stop_at: int | None = stop_at
        self._stop_count: int = stop_count

    def start(self, module: Module, shape: Geometry, memory: Memory) -> None:
        super().start(module, shape, memory)
        if (group := shape.group_at(self._workgroup)) is None:
            cause = f"the grid is {shape.grid}" if shape.chosen is None else "it is not among those chosen"
            raise InputError(f"cannot trace workgroup {self._workgroup}: {cause}")
        last = (math.prod(shape.block_at(self._workgroup)) - 1) // shape.lanes
        if self._number not in range(last + 1):
            raise InputError(f"cannot trace wave {self._number}: the workgroup's last is {last}")
        spans = self._lane_spans or [range(shape.lanes)]
        if (highest := max(max(span[0], span[-1]) for span in spans)) >= shape.lanes:
            raise InputError(f"cannot trace lane {highest}: a wave's last is {shape.lanes - 1}")
        self._wave = group * shape.waves_in_group + self._number
        self._memory, self._lanes = memory, sorted(set().union(*spans))
        self._shown = None if self._line_spans is None else _on_lines(module, self._line_spans)
        stops = (
            set() if self._stop_at is None else _on_lines(module, [range(self._stop_at, self._stop_at + 1)])
        )
        self._stops = {index for index in stops if index - 1 not in stops}  # A macro's line has several.
        self._holders: dict[str, Place] = {}  # For each register, the result that it is now part of.
        self.stopped_at, self.state, self.arrivals = None, [], 0

    def follows(self, waves: range) -> bool:
        return super().follows(waves) and self._wave in waves

    def before(self, cohort: Cohort, index: int) -> None:
        self._rows = np.flatnonzero(cohort.waves == self._wave - self._first)
        if not len(self._rows):
            return
        cohort.settle()
        self._old = Registers(cohort.registers)
        self._exec = int(self._own(cohort.exec_mask(), cohort)[0])
        if index in self._stops:
            self.arrivals += 1
            if self.arrivals == self._stop_count:
                self.stopped_at, self.state = self._instructions[index], self._state(cohort)
                raise Stop
        self._memory.requests = []

    def after(self, cohort: Cohort, index: int) -> None:
        if not len(self._rows):
            return
        cohort.settle()
        requests, self._memory.requests = self._memory.requests or [], None
        instruction = self._instructions[index]
        assigned = [name for name in _names(cohort) if cohort.registers[name] is not self._old[name]]
        changed = {
            name: lanes
            for name in assigned
            if (
                lanes := np.flatnonzero(self._own(self._old[name] != cohort.registers[name], cohort)).tolist()
            )
        }
        places = _written(instruction, assigned, changed)
        self._holders.update({word: place for place in places for word in place.words})
        places = list(filter(self._is_wanted, places))
        if (self._shown is None or index in self._shown) and (places or self._words is None):
            self._on_step(self._step(instruction, cohort, places, changed, requests))

    def _step(
        self,
        instruction: Instruction,
        cohort: Cohort,
        places: list[Place],
        changed: Mapping[str, list[int]],
        requests: Sequence[Request],
    ) -> TraceStep:
        active = [lane for lane in self._lanes if self._exec >> lane & 1]
        registers, results = dict[str, int | dict[int, int]](), []
        for place in places:
            words = {name: self._own(cohort.registers[name], cohort) for name in place.words}
            written = set(active)
            for name in filter(changed.__contains__, words):
                lanes = [lane for lane in changed[name] if lane in self._lanes]
                written.update(lanes)
                if lanes and (self._words is None or name in self._words):
                    new = {lane: int(words[name][lane]) for lane in lanes}
                    registers[name] = new if place.is_vector else new[lanes[0]]
            if written or not place.is_vector:
                results.append(place.read(words, sorted(written)))
        stores, loads = (list(self._touches(requests, cohort, writing)) for writing in (True, False))
        reached = {lane for space, lane, *_ in stores + loads if space == "global"}
        operands = instruction.operation.operands if instruction.operation else {}
        missed = [lane for lane in active if lane not in reached] if "rsrc" in operands else []
        return TraceStep(instruction, registers, stores, loads, results, active, missed)

    def _touches(self, requests: Sequence[Request], cohort: Cohort, writing: bool) -> Iterator[Touch]:
        for (space, offset, _, _, is_vector), address, guard, site in requests:
            addresses, guards = self._own(address, cohort), self._own(guard, cohort)
            words = [
                (distance, size, self._own(site.peek(distance, size), cohort))
                for distance, size in (site.written if writing else sorted(set(site.read)))
            ]
            for lane in filter(guards.__getitem__, self._lanes if is_vector else [0]):
                for distance, size, values in words:
                    at = (int(addresses[lane]) + offset + distance) % 2 ** (8 * addresses.itemsize)
                    yield space.lower(), lane if is_vector else None, at, size, int(values[lane])

    def _state(self, cohort: Cohort) -> list[Result]:
        places: dict[Place, None] = {}
        for word in sorted({*_names(cohort), *self._holders, *(self._words or ())}, key=_in_order):
            place = self._holders.get(word)
            is_whole = place and all(self._holders[each] == place for each in place.words)
            places[place if place and is_whole else Place(word, (word,))] = None
        return [
            place.read({name: self._own(cohort.registers[name], cohort) for name in place.words}, self._lanes)
            for place in filter(self._is_wanted, places)
        ]

    def _is_wanted(self, place: Place) -> bool:
        return self._words is None or not self._words.isdisjoint(place.words)

    def _own(self, value: Value, cohort: Cohort) -> Value:
        """The traced wave's part of a cohort's value, in every lane."""
        return spread(value[self._rows[0]] if value.ndim and len(value) > 1 else value, (1, cohort.lanes))[0]


def _written(instruction: Instruction, assigned: Collection[str], changed: Collection[str]) -> list[Place]:
    """The results that it names, unless an index sent them elsewhere, and then all else that changed."""
    named = list(result_places(instruction.operation))
    words = {word for place in named for word in place.words}
    if words.isdisjoint(assigned) and any(_REGISTER.fullmatch(name) for name in assigned):
        named, words = [], set()
    return named + [Place(name, (name,)) for name in changed if name not in words]


def _in_order(word: str) -> tuple[bool, str, int]:
    found = _REGISTER.fullmatch(word)
    return (True, found[1], int(found[2])) if found else (False, word, 0)


def _spans(name: str, given: Any) -> list[range]:
    is_list = (
        isinstance(given, Iterable) and not isinstance(given, range) and getattr(given, "shape", None) != ()
    )
    items = list(islice(given, _MOST_LISTED)) if is_list else [given]
    spans = [range(int(each), int(each) + 1) if isinstance(each, Integral) else each for each in items]
    if not spans or not all(
        isinstance(span, range) and span and min(span[0], span[-1]) >= 0 for span in spans
    ):
        raise InputError(f"{name} needs whole numbers or ranges of them, not {given!r:.40}")
    return spans


def _words(given: Any) -> set[str]:
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    words = set()
    for name in (str(each).strip().lower() for each in names):
        found = _REGISTER.fullmatch(name)
        first, last = (int(found[2] or found[3]), int(found[2] or found[4] or found[3])) if found else (1, 0)
        if found and first <= last:
            words.update(word_names(Register(found[1], first, last - first + 1)))
        elif name in _PAIRS:
            words.update(word_names(Register(name, 0, 2)))
        elif name in _WORDS or (name[:-3] in _PAIRS and name.endswith(("_lo", "_hi"))):
            words.add(name)
        else:
            raise InputError(
                f"cannot trace {name!r:.40}: expected a register, such as v3, s[4:7], vcc or scc"
            )
    return words


def _on_lines(module: Module, spans: list[range]) -> set[int]:
    """The instructions there, or in a macro's body there. The file itself comes before those it includes."""
    places = [
        (location.file == module.name, location.line or instruction.address, index)
        for index, instruction in enumerate(module.instructions)
        for location in (instruction.location, *instruction.expansion)
    ]
    chosen = set()
    for span in spans:
        found = [(is_own, index) for is_own, line, index in places if line in span]
        chosen |= {index for is_own, index in found if is_own} or {index for _, index in found}
    if not chosen:
        noun, shown = ("line", str) if module.instructions[0].location.line else ("address", hex)
        later = [line for _, line, _ in places if line > spans[0][0]]
        hint = f"; the next is at {shown(min(later))}" if later else ""
        raise InputError(
            f"there is no instruction at {noun} {shown(spans[0][0])}{hint}", Location(module.name)
        )
    return chosen


def _names(cohort: Cohort) -> list[str]:
    """A monitor may keep values of its own among the registers, under names that none has."""
    return [name for name in cohort.registers if name.isidentifier()]
