"""Branches on data. A wave takes both ways, each under its *path*, and the two are joined where they meet.

The path is a condition for the whole wave. The *lane path* is the same condition, spelt for each lane so that
it shows what follows for that lane. This is what lets a jump over code with no active lane leave no trace.
"""

from __future__ import annotations

from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from analyzer.compare.running.memory import SIGNALS, WAITS
from analyzer.compare.values import logic
from analyzer.compare.values.algebra import Algebra
from analyzer.compare.values.graph import is_symbolic
from analyzer.machine.compile.compiler import Outcome
from analyzer.machine.launching.scheduler import Place, Scheduler
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import Cohort, Registers, is_vector_register
from analyzer.prove.solver import Undecided

MAX_OPEN_BRANCHES = 10
MAX_JUMPS_BACK = 500  # That the data decides.

PATH, LANE_PATH = "path", "lane path"


class Fork(NamedTuple):
    """In place of a branch's target."""

    condition: Value
    if_true: Value
    if_false: Value

    @property
    def ndim(self) -> int:
        """As for a target that differs by wave, the scheduler must stop and look."""
        return 2


class ForkingScheduler(Scheduler):
    def __init__(self, *arguments: Any, algebra: Algebra, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._algebra, self._jumps_back = algebra, 0

    def _end_turn(self, index: int) -> None:
        """The lowest address always goes first, or the two ways of a branch could miss each other."""
        super()._end_turn(index)
        self._floor = 0

    def _move_on(self, cohort: Cohort, index: int, setting: int, outcome: Outcome | None) -> None:
        if not outcome or not isinstance(outcome.target, Fork):
            super()._move_on(cohort, index, setting, outcome)
            return
        (condition, *targets), bits = outcome.target, self._algebra.logic
        self._jumps_back += any(each.min() <= self.program.instructions[index].address for each in targets)
        if self._jumps_back > MAX_JUMPS_BACK:
            raise Undecided("whether this loop ends depends on the data")
        condition = np.broadcast_to(condition, (cohort.shape[0], 1))
        shown = self._algebra.masks.in_each_lane(condition, cohort.lanes)
        for table, target in zip((logic.AND, logic.AND_NOT), targets, strict=True):
            way = Cohort(cohort.waves, cohort.lanes, Registers(cohort.registers))
            for name, test in ((PATH, condition), (LANE_PATH, shown)):
                way.registers[name] = bits.of(table, cohort.registers[name], test)
            path = way.registers[PATH]
            if is_symbolic(path) and bits.atom_count(path) > MAX_OPEN_BRANCHES:
                cause = f"more than {MAX_OPEN_BRANCHES} branches on data are open at once"
                raise Undecided(f"{cause}, as in a loop whose count depends on the data")
            if (is_possible := path[:, 0] != 0).any():
                way.registers["target"] = target
                way = way.part(is_possible)
                super()._move_on(way, index, setting, outcome._replace(target=way.registers.pop("target")))

    def _event(self, cohort: Cohort, name: str, *others: Any) -> bool:
        registers = cohort.registers
        if is_symbolic(self._algebra.graph.settled(registers[PATH], 1)):
            raise Undecided("whether it runs depends on the data")
        for counter, other in ((SIGNALS, "barrier_wait"), (WAITS, "barrier_signal")):
            registers[counter] = registers[counter] + np.uint32(name != other)
        return super()._event(cohort, name, *others)

    def _take_next(self) -> tuple[Place, Cohort]:
        place = self._first_of(self._ready)
        return place, reduce(self._united, self._ready.pop(place))

    def _united(self, first: Cohort, second: Cohort) -> Cohort:
        pair = first, second
        shared = [np.isin(ours.waves, theirs.waves) for ours, theirs in (pair, pair[::-1])]
        parts = [each.part(~rows) for each, rows in zip(pair, shared, strict=True) if not rows.all()]
        if shared[0].any():
            parts.append(self._joined(*[each.part(rows) for each, rows in zip(pair, shared, strict=True)]))
        return _stacked(parts)

    def _joined(self, first: Cohort, second: Cohort) -> Cohort:
        """Two ways of the same waves, whose paths exclude each other."""
        graph, registers = self._algebra.graph, Registers()
        ours, theirs = first.registers, second.registers
        for name in {**ours, **theirs}:
            if name in (PATH, LANE_PATH):
                registers[name] = self._algebra.logic.of(logic.OR, ours[name], theirs[name])
            elif (
                ours[name] is theirs[name]
                or (graph.numbered(ours[name]) == graph.numbered(theirs[name])).all()
            ):
                registers[name] = ours[name]
            elif is_vector_register(name):
                registers[name] = self._vector(ours, theirs, name)
            else:
                registers[name] = self._scalar(ours, theirs, name, first.lanes)
        return Cohort(first.waves, first.lanes, registers)

    def _vector(self, ours: Registers, theirs: Registers, name: str) -> Value:
        """Where one way's value is right on the other's path too, it stands for both."""
        bits, graph = self._algebra.logic, self._algebra.graph
        values = ours[name], theirs[name]
        result = bits.kept(ours[LANE_PATH], bits.given(ours[LANE_PATH], values[0]), values[1])
        for way, other in ((ours, values[1]), (theirs, values[0])):
            left, right = (graph.numbered(bits.given(way[LANE_PATH], each)) for each in values)
            result = np.where(left == right, other, result)
        return graph.settled(result, 32)

    def _scalar(self, ours: Registers, theirs: Registers, name: str, lanes: int) -> Value:
        bits, masks = self._algebra.logic, self._algebra.masks
        if not (masks.has_lanes(ours[name]) or masks.has_lanes(theirs[name])):
            return bits.kept(ours[PATH], ours[name], theirs[name])
        # Each lane's path is equal to the wave's, so a wrong guess at the half only makes for a longer term.
        low = 32 * (lanes == 64 and name.endswith(("_hi", "1", "3", "5", "7", "9")))
        paths = [
            np.broadcast_to(way[LANE_PATH], (len(way[LANE_PATH]), lanes))[:, low : low + 32]
            for way in (ours, theirs)
        ]
        values = masks.bits(ours[name]), masks.bits(theirs[name])
        result, apart = bits.of(logic.SELECT, paths[0], *values), bits.of(logic.XOR, *values)
        for path, other in zip(paths, values[::-1], strict=True):
            result = np.where(bits.of(logic.AND, path, apart) == 0, other, result)
        return masks.word(result)


def _stacked(cohorts: list[Cohort]) -> Cohort:
    """As the interpreter merges cohorts, but for value numbers, and with the waves in order."""
    if len(cohorts) == 1:
        return cohorts[0]
    waves = np.concatenate([each.waves for each in cohorts])
    order, registers = np.argsort(waves), Registers()
    for name in {name: None for each in cohorts for name in each.registers}:
        values = [each.registers[name] for each in cohorts]
        if all(value is values[0] for value in values) and values[0].shape[:1] in ((), (1,)):
            registers[name] = values[0]
            continue
        columns = max(value.shape[1] if value.ndim else 1 for value in values)
        rows = [
            np.broadcast_to(value, (each.shape[0], columns))
            for each, value in zip(cohorts, values, strict=True)
        ]
        registers[name] = np.concatenate(rows)[order]
    return Cohort(waves[order], cohorts[0].lanes, registers)
