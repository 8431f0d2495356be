"""Waves that are at the same instruction, and so run as one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from analyzer.machine.faults import Fault
from analyzer.machine.runtime import arrays
from analyzer.machine.runtime.arrays import ALL_ONES, ZERO, Value

# The name of each register that can be chosen by number, by its file in trees (VGPR or SGPR) and that number.
Numbered = Mapping[tuple[str, int], str]


def is_vector_register(name: str) -> bool:
    return name[0] in "va" and name[1:].isdigit()


class Registers(dict[str, Value]):
    """32-bit words by name: `v3`, `a0`, `s7`, `vcc_lo`, `m0`, `scc`, `mode`. One never written is 0."""

    def __missing__(self, name: str) -> Value:
        return ZERO


class Cohort:
    """`waves` numbers its rows within the batch.

    While EXEC stays the same, results are kept for all lanes, and `hidden` has what the inactive lanes really
    hold. So a register that is written many times under one mask is blended once, by `settle`.
    """

    __slots__ = ("_high", "_low", "active", "hidden", "is_masked", "lanes", "registers", "shape", "waves")

    def __init__(self, waves: Value, lanes: int, registers: Registers) -> None:
        self.waves, self.lanes, self.registers = waves, lanes, registers
        self.shape = (len(waves), lanes)
        self.hidden: dict[str, Value] = {}
        self.active: Value = np.True_
        self.is_masked = False
        self._low: Value = None
        self._high: Value = None

    def active_lanes(self) -> Value:
        """Bring `active` and `is_masked` up to date with EXEC."""
        low, high = self.registers["exec_lo"], self.registers["exec_hi"]
        if low is not self._low or high is not self._high:
            self.settle()
            self._low, self._high = low, high
            common = low if self.lanes == 32 else low & high
            self.is_masked = bool(np.count_nonzero(~common) if common.ndim else common != ALL_ONES)
            self.active = arrays.lane_bits(self.exec_mask(), self.lanes) if self.is_masked else np.True_
        return self.active

    def exec_mask(self) -> Value:
        low = self.registers["exec_lo"]
        if self.lanes == 32:
            return low
        return self.registers["exec_hi"].astype(np.uint64) << np.uint64(32) | low

    def settle(self) -> None:
        """Make the inactive lanes of every register right."""
        if not self.hidden:
            return
        registers, active = self.registers, self.active
        if active.ndim:
            mask = active.astype(np.uint32)
            for name, old in self.hidden.items():
                registers[name] = arrays.blend(mask, registers[name], old)
        else:
            registers.update(self.hidden)
        self.hidden.clear()

    def part(self, chosen: Value) -> Cohort:
        """The waves for which `chosen`, an array of one bool a wave, holds."""
        self.settle()
        rows = chosen.ravel().nonzero()[0]
        registers = Registers(self.registers)
        for name, value in self.registers.items():
            if value.ndim and len(value) > 1:
                registers[name] = value.take(rows, axis=0)
        return Cohort(self.waves[rows], self.lanes, registers)

    def read_numbered(self, names: Numbered, file: str, number: Value) -> Value:
        result = ZERO
        for each in np.unique(number).tolist():
            result = arrays.select(number == each, self.registers[_named(names, file, each)], result)
        return result

    def write_numbered(self, names: Numbered, file: str, number: Value, value: Value, guard: Value) -> None:
        for each in np.unique(number).tolist():
            name = _named(names, file, each)
            self.registers[name] = arrays.select((number == each) & guard, value, self.registers[name])


def _named(names: Numbered, file: str, number: int) -> str:
    if (file, number) not in names:
        raise Fault(f"there is no {file} numbered {number}")
    return names[file, number]


def merged(cohorts: Sequence[Cohort]) -> Cohort:
    if len(cohorts) == 1:
        return cohorts[0]
    for cohort in cohorts:
        cohort.settle()
    waves = np.concatenate([cohort.waves for cohort in cohorts])
    registers = Registers()
    full, narrow = [each.shape for each in cohorts], [(len(each.waves), 1) for each in cohorts]
    for name in {name: None for cohort in cohorts for name in cohort.registers}:
        values = [cohort.registers[name] for cohort in cohorts]
        first = registers[name] = values[0]
        if first.ndim == 0 or len(first) == 1:
            for value in values:
                if value is not first and (first.ndim or value.ndim or value != first):
                    break
            else:
                continue
        shapes = [value.shape for value in values]
        if shapes in (full, narrow):
            registers[name] = np.concatenate(values, dtype=np.uint32, casting="unsafe")
            continue
        columns = max([shape[1] if shape else 1 for shape in shapes])
        registers[name] = whole = np.empty((len(waves), columns), np.uint32)
        start = 0
        for cohort, value in zip(cohorts, values, strict=True):
            whole[start : start + cohort.shape[0]] = value
            start += cohort.shape[0]
    return Cohort(waves, cohorts[0].lanes, registers)
