"""The registers of a batch's waves, where native code can reach them, and NumPy's view of the same."""

from __future__ import annotations

import numpy as np

from analyzer.machine.native.ir import Uncovered
from analyzer.machine.native.tables import aligned
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import Cohort, Registers, is_vector_register

# A wave's scalars lie together. An odd number of cache lines keeps waves in different sets of the cache.
SCALAR_BYTES = 17 * 64


class RegisterFile:
    """Each register is made when it is first named, and stays where it is."""

    def __init__(self, waves: int, waves_in_group: int, lanes: int) -> None:
        self.waves, self.lanes = waves, lanes
        self._stagger = 4 * lanes * waves_in_group + 64
        self._scalars, self._scalar_count = aligned((waves, SCALAR_BYTES // 4), np.uint32), 0
        self._arrays: dict[str, Value] = {}
        self._addresses: dict[tuple[str, bool], int] = {}

    def __getitem__(self, name: str) -> Value:
        if name not in self._arrays:
            if is_vector_register(name):
                array = aligned((self.waves, self.lanes), np.uint32, len(self._arrays) * self._stagger)
            elif self._scalar_count < self._scalars.shape[1]:
                array = self._scalars[:, self._scalar_count, None]
                self._scalar_count += 1
            else:
                array = np.zeros((self.waves, 1), np.uint32)
            self._arrays[name] = array
        return self._arrays[name]

    def address(self, name: str, is_vector: bool) -> int:
        if (name, is_vector) not in self._addresses:
            if self[name].strides[0] != (4 * self.lanes if is_vector else SCALAR_BYTES):
                raise Uncovered("so many scalar registers")
            self._addresses[name, is_vector] = self[name].ctypes.data
        return self._addresses[name, is_vector]

    def start(self, cohort: Cohort) -> list[Value]:
        """Gives the vector registers that are yet to be zeroed."""
        self._scalars[:, : self._scalar_count] = 0
        unset = [array for name, array in self._arrays.items() if name not in cohort.registers]
        for array in unset:
            if array.shape[1] == 1 and array.strides[0] != SCALAR_BYTES:
                array.fill(0)
        self._put(cohort.waves, cohort.registers)
        return [array for array in unset if array.shape[1] > 1]

    def _put(self, waves: Value, registers: dict[str, Value]) -> None:
        is_all = len(waves) == self.waves and (waves[:-1] < waves[1:]).all()
        for name, value in registers.items():
            self[name][slice(None) if is_all else waves] = value

    def cohort(self, waves: Value) -> Cohort:
        """For NumPy. It copies a register when it first reads it."""
        return Cohort(waves, self.lanes, _Copies(self, waves))

    def whole_cohort(self, waves: Value) -> Cohort:
        return Cohort(waves, self.lanes, Registers({name: self[name][waves] for name in self._arrays}))

    def take_back(self, cohort: Cohort) -> None:
        cohort.settle()
        copies = cohort.registers
        assert isinstance(copies, _Copies)
        self._put(
            cohort.waves, {name: new for name, new in copies.items() if new is not copies.read.get(name)}
        )


class _Copies(Registers):
    def __init__(self, file: RegisterFile, waves: Value) -> None:
        self._file, self._waves = file, waves
        self.read: dict[str, Value] = {}

    def __missing__(self, name: str) -> Value:
        value = self._file[name][self._waves]
        if value.shape[1] == 1 and (value == value[0]).all():
            value = value[0, 0]
        self[name] = self.read[name] = value
        return value
