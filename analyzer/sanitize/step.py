"""Runs one instruction under the sanitizer. Its terms and the rules say all that there is to watch."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from analyzer.flow.operations import Form
from analyzer.isa.semantics import Semantics
from analyzer.machine.compile.compiler import REPETITION, Outcome, Step, Template
from analyzer.machine.compile.program import Program, bodies_of, layout_of
from analyzer.machine.helpers import FloatMode
from analyzer.machine.order.results import keys
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Memory
from analyzer.sanitize.footprint import footprint
from analyzer.sanitize.held_registers import lanes_of
from analyzer.sanitize.state import State
from analyzer.sanitize.values.compiler import Known, ShadowCompiler
from analyzer.sanitize.values.shadows import MARK, UNWRITTEN
from analyzer.terms.term import Term


class WatchedProgram(Program):
    state: State

    def step(self, index: int, forms: tuple[Form, ...], mode: FloatMode, arguments: tuple[Any, ...]) -> Step:
        return _WatchedStep(self.state, self.semantics, index, forms, mode, arguments)


@lru_cache(maxsize=16384)
def _template(semantics: Semantics, forms: tuple[Form, ...], mode: FloatMode, known: Known) -> Template:
    return ShadowCompiler(layout_of(semantics, forms), mode, known).template(bodies_of(semantics, forms))


class _WatchedStep:
    """It is compiled anew for each set of shadows that its inputs come with. Mostly they have none."""

    def __init__(
        self,
        state: State,
        semantics: Semantics,
        position: int,
        forms: tuple[Form, ...],
        mode: FloatMode,
        arguments: tuple[Any, ...],
    ) -> None:
        self._state, self._position, self._arguments = state, position, arguments
        self._form, guidance = (semantics, forms, mode), state.guidance
        self._print = found = footprint(semantics, forms)
        self._names = names = {
            word: arguments[name] if isinstance(name, int) else name for word, name in found.names.items()
        }
        self._reads, self._writes = (_by_name(names, bits) for bits in (found.reads, found.writes))
        self._registers = {*self._reads, *self._writes}
        self._read_keys, self._written_keys = keys(self._reads), keys(self._writes)
        self._overwritten_keys = keys(name for name, bits in self._writes.items() if bits == 2**32 - 1)
        self._keys = self._read_keys | self._written_keys
        marks = {MARK[names[word]] for word in found.inputs}
        self._accepted = marks if position in guidance.accepts_wrap else set()
        self._shadows = {UNWRITTEN[names[word]] for word in found.inputs} | marks
        self._queues = guidance.joins.get(position, [])
        self._is_timed = bool(self._queues) or found.touches_memory
        self._counts = position in guidance.limits or position in guidance.waits or self._is_timed
        self._controls_caches = position in guidance.invalidates or position in guidance.writes_back
        self._steps: dict[frozenset[str], Step] = {}
        self._plain = self._step_for(frozenset())

    def _step_for(self, present: frozenset[str]) -> Step:
        if present not in self._steps:
            names, inputs, guidance = self._names, self._print.inputs, self._state.guidance
            unwritten = [word for word in inputs if UNWRITTEN[names[word]] in present]
            firsts = {names[word]: word for word in reversed(unwritten)}
            known = Known(
                frozenset(unwritten),
                frozenset(word for word in inputs if MARK[names[word]] in present),
                tuple((word, firsts[names[word]]) for word in unwritten if firsts[names[word]] is not word),
                self._position in guidance.carries_offset,
                self._position in guidance.may_wrap,
            )
            self._steps[present] = _template(*self._form, known)(*self._arguments)
        return self._steps[present]

    def __call__(self, cohort: Cohort, memory: Memory) -> Outcome | None:
        state, position, registers = self._state, self._position, cohort.registers
        state.shadows.position = state.order.workgroups.position = position
        if REPETITION in registers:
            state.clock.tick(position)
        else:
            state.executed[position] += cohort.shape[0]
            if self._counts:
                state.count(cohort, position, self._is_timed)
        if not state.held.loads.keys().isdisjoint(self._registers):
            self._touch(cohort)
        if not registers.keys().isdisjoint(self._keys):
            state.order.results.touch(cohort, self._read_keys, self._overwritten_keys)
        if self._controls_caches:
            state.order.control_caches(cohort, position)
        # The shadows of inactive lanes come back with their values.
        if cohort.hidden and self._print.is_vector:
            cohort.active_lanes()
            if self._print.sees_inactive_lanes:
                cohort.settle()
        step = self._plain if registers.keys().isdisjoint(self._shadows) else self._shadowed(cohort)
        if not self._is_timed:
            return step(cohort, memory)
        before = {name: registers[name] for name in self._writes} if state.late else {}
        lanes = lanes_of(cohort, self._print.is_vector)
        outcome = step(cohort, memory)
        if self._writes and self._queues:
            state.held.hold(cohort, position, state.clock.now, self._queues, self._writes, lanes)
        state.order.results.bring(cohort, self._written_keys, state.clock.now)
        state.account(cohort, position)
        if state.late and self._queues:
            state.late.delay(cohort, state.clock.now, self._queues, before, self._writes, lanes)
        return outcome

    def _shadowed(self, cohort: Cohort) -> Step:
        registers = cohort.registers
        for key in registers.keys() & self._shadows:
            if key in self._accepted or not registers[key].any():
                del registers[key]
        return self._step_for(frozenset(registers.keys() & self._shadows))

    def _touch(self, cohort: Cohort) -> None:
        held, lanes = self._state.held, None
        for name in sorted(self._registers & held.loads.keys()):
            if held.may_be_held(name):
                if lanes is None:
                    lanes = lanes_of(cohort, self._print.is_vector and not self._print.sees_inactive_lanes)
                for touch, bits in (("read", self._reads), ("write", self._writes)):
                    held.touch(
                        cohort, self._position, name, touch, bits.get(name, 0), lanes, bool(self._queues)
                    )


def _by_name(names: dict[Term, str], bits: dict[Term, int]) -> dict[str, int]:
    joined: dict[str, int] = {}
    for word, some in bits.items():
        joined[names[word]] = joined.get(names[word], 0) | some
    return joined
