"""Runs one batch of workgroups to its end.

The cohort at the lowest address goes first, so waves that parted meet again where their paths join.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

import numpy as np

from analyzer.asm.model import Instruction
from analyzer.errors import LimitError
from analyzer.machine.compile.compiler import Outcome
from analyzer.machine.compile.program import Program
from analyzer.machine.faults import Fault, RunError, UnsupportedError
from analyzer.machine.runtime.arrays import Value, spread
from analyzer.machine.runtime.cohort import Cohort, merged
from analyzer.machine.runtime.memory import Memory
from analyzer.support.defaults import MAX_STEPS, TURN

Place = tuple[int, int]  # An instruction's index, and the program's setting.


class Observer(Protocol):
    def before(self, cohort: Cohort, index: int) -> None: ...

    def after(self, cohort: Cohort, index: int) -> None: ...


class Scheduler:
    """With `stops_at_end`, a wave that runs past the last instruction has finished, as in a fragment."""

    def __init__(
        self,
        program: Program,
        memory: Memory,
        describe: Callable[[int], str],
        *,
        max_steps: int = MAX_STEPS,
        on_end: Callable[[Cohort], None] | None = None,
        stops_at_end: bool = False,
    ) -> None:
        self.program, self.memory, self._describe = program, memory, describe
        self.first_wave = 0  # The number in the grid of the batch's first.
        self.observer: Observer | None = None
        self.on_turn: Callable[[], object] | None = None
        self.max_steps, self.on_end, self.stops_at_end = max_steps, on_end, stops_at_end
        self._ready: dict[Place, list[Cohort]] = defaultdict(list)
        self._blocked: list[tuple[Place, Cohort]] = []

    def describe(self, wave: int) -> str:
        return self._describe(self.first_wave + wave)

    def run(self, cohort: Cohort, entry: int) -> Value:
        """Gives the number of instructions that each wave ran."""
        self._executed = np.zeros(cohort.waves.max() + 1, np.int64)
        self._turn_left, self._floor = TURN, 0
        for setting, part in _by_value(cohort, self.program.setting(cohort)):
            self._ready[entry, setting].append(part)
        with np.errstate(all="ignore"):
            while self._ready:
                place, going = self._take_next()
                self._advance(going, *place)
        for (index, _), part in self._blocked:
            raise RunError(self._stuck(int(part.waves.min())), self.program.instructions[index - 1].location)
        return self._executed

    def _take_next(self) -> tuple[Place, Cohort]:
        place = self._first_of(self._ready)
        return place, merged(self._ready.pop(place))

    def _first_of(self, places: Iterable[Place]) -> Place:
        place = min(places, key=lambda place: (place[0] < self._floor, place))
        if place[0] < self._floor:
            self._floor = 0
        return place

    def _advance(self, cohort: Cohort, index: int, setting: int) -> None:
        """Run until the cohort parts, meets another, waits, ends or has had its turn."""
        program, memory, observer = self.program, self.memory, self.observer
        steps, others = program.steps[setting], [place[0] for place in self._ready]
        meeting = min(others, default=len(program.instructions))
        ran, outcome = 0, None
        try:
            while True:
                start, outcome = index, None
                stop = min(
                    self.program.code_ends[start],
                    start + TURN,
                    *[other for other in others if other > start],
                )
                for index in range(start, stop):
                    step = steps.get(index) or program.build(index, setting)
                    if observer:
                        observer.before(cohort, index)
                    outcome = step(cohort, memory)
                    if observer:
                        observer.after(cohort, index)
                    if outcome:
                        break
                ran += index + 1 - start
                if not outcome or outcome.events or outcome.sets_mode or outcome.target.ndim:  # type: ignore[union-attr]
                    break
                following = program.index_of.get(int(outcome.target))  # type: ignore[arg-type]
                if following is None or not self._floor <= following < meeting or ran >= self._turn_left:
                    break
                index = following
            self._count(cohort, ran, index)
            self._move_on(cohort, index, setting, outcome)
        except Fault as fault:
            raise self._error(fault, cohort, program.instructions[index]) from None

    def _count(self, cohort: Cohort, ran: int, index: int) -> None:
        self._turn_left -= ran
        self._executed[cohort.waves] = totals = self._executed[cohort.waves] + ran
        if totals.max() > self.max_steps:
            wave = int(cohort.waves[totals.argmax()])
            cause = (
                f"{self.describe(wave)} is still running after the limit of {self.max_steps:,} instructions"
            )
            if self._blocked:
                line = self.program.instructions[self._blocked[0][0][0] - 1].location
                cause += f", while others wait at the barrier at {line}"
            advice = "; if the loop is not endless, raise the limit (max_steps, --max-steps)"
            raise LimitError(cause + advice, self.program.instructions[index].location)
        if self._turn_left <= 0:
            self._end_turn(index)

    def _end_turn(self, index: int) -> None:
        if self.on_turn:
            self.on_turn()
        self._turn_left = TURN
        self._floor = min([place[0] for place in self._ready if place[0] > index], default=0)

    def _move_on(self, cohort: Cohort, index: int, setting: int, outcome: Outcome | None) -> None:
        instruction = self.program.instructions[index]
        target, sets_mode, events = outcome or (None, False, ())
        waits = False
        for name, guard, *arguments in events:
            if guard.any() if guard.ndim else guard:
                if guard.ndim and not guard.all():
                    raise UnsupportedError(
                        f"{instruction.mnemonic} acts in only some waves", instruction.location
                    )
                if name == "end_program":
                    self._end(cohort)
                    return
                waits |= self._event(cohort, name, arguments, instruction)
        following = instruction.address + instruction.size
        for address, going in _by_value(cohort, np.uint64(following) if target is None else target):
            if (next_index := self.program.index_of.get(address)) is None:
                if self.stops_at_end and address == self._last_address():
                    self._end(going)
                    continue
                cause = (
                    "runs past the end of the code"
                    if address == following
                    else f"jumps to {address:#x}, where there is no instruction"
                )
                raise RunError(f"{self.describe(int(going.waves[0]))} {cause}", instruction.location)
            for new_setting, part in (
                _by_value(going, self.program.setting(going)) if sets_mode else [(setting, going)]
            ):
                if waits:
                    self._blocked.append(((next_index, new_setting), part))
                else:
                    self._ready[next_index, new_setting].append(part)
        if waits or (events and self._blocked):
            self._release()

    def _last_address(self) -> int:
        last = self.program.instructions[-1]
        return last.address + last.size

    def _event(self, cohort: Cohort, name: str, arguments: list[Any], instruction: Instruction) -> bool:
        """Whether the cohort must now wait at the barrier."""
        if name == "trap":
            raise Fault("traps")
        if any(isinstance(each, str) for each in arguments):
            raise UnsupportedError("a barrier has a number, and no name", instruction.location)
        return self.memory.barriers.carry_out(name, cohort.waves, *arguments[:2])

    def _end(self, cohort: Cohort) -> None:
        self.memory.barriers.end(cohort.waves)
        if self.on_end:
            self.on_end(cohort)
        self._release()

    def _release(self) -> None:
        blocked, self._blocked = self._blocked, []
        for place, cohort in blocked:
            free = self.memory.barriers.free(cohort.waves)
            if (count := np.count_nonzero(free)) == len(free):
                self._ready[place].append(cohort)
            elif count:
                self._ready[place].append(cohort.part(free))
                self._blocked.append((place, cohort.part(~free)))
            else:
                self._blocked.append((place, cohort))

    def _stuck(self, wave: int) -> str:
        lack = self.memory.barriers.lack(wave)
        return f"{self.describe(wave)} waits at a barrier that can never complete: {lack}"

    def _error(self, fault: Fault, cohort: Cohort, instruction: Instruction) -> RunError:
        lane = "" if fault.lane is None else f", lane {fault.lane}"
        who = self.describe(int(cohort.waves[fault.row])) + lane
        return RunError(f"{instruction.mnemonic} in {who} {fault}", instruction.location)


def _by_value(cohort: Cohort, value: Value) -> Iterator[tuple[int, Cohort]]:
    """The cohort in parts that agree on a scalar."""
    first = value.flat[0] if value.ndim else value
    if not value.ndim or not np.count_nonzero(value != first):
        yield int(first), cohort
        return
    value = spread(value, (len(cohort.waves), 1)).ravel()
    for each in sorted(set(value.tolist())):
        yield each, cohort.part(value == each)
