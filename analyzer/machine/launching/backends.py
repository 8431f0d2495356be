"""Chooses what runs each batch: NumPy, or native code with its workgroups apart or in step."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING, Literal

from analyzer.errors import InputError
from analyzer.machine.launching.geometry import Geometry
from analyzer.machine.launching.scheduler import Scheduler
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import Cohort, Registers
from analyzer.machine.runtime.watched import WatchedMemory
from analyzer.support.defaults import TURN

if TYPE_CHECKING:
    from analyzer.machine.launching.native_runs import NativeRuns

Backend = Literal["numpy", "native"]

# NumPy takes about as long for this many lanes' instructions as compiling a kernel takes.
_WORK_FOR_NATIVE = 2**26
_LANES_FOR_FREE = 4096  # NumPy spends as long on starting an instruction as on so many lanes.
_LONGEST_STRAIGHT_RUN = (
    1000  # Instructions. A larger file is likely to have code that the launch never reaches.
)


class _TooLong(Exception):
    pass


def check_backend(backend: object) -> None:
    if not (backend is None or (isinstance(backend, str) and backend in ("numpy", "native"))):
        raise InputError(f"backend needs 'numpy' or 'native', not {backend!r:.40}")
    if backend == "native" and not find_spec("llvmlite"):
        raise InputError("the native back end needs llvmlite: pip install 'isa-analyzer[fast]'")


class Runner:
    """With no `backend`, NumPy starts on small work, and is undone if that proves long.

    `scheduler` is the interpreter's. Its `first_wave` says which batch is next.
    """

    def __init__(self, scheduler: Scheduler, shape: Geometry, backend: Backend | None) -> None:
        self._scheduler = scheduler
        self._native: NativeRuns | None = None
        self._lack: tuple[str, ...] = ()
        self._is_numpy = backend == "numpy" or not find_spec("llvmlite")
        length = min(len(scheduler.program.instructions), _LONGEST_STRAIGHT_RUN)
        is_large = shape.groups * shape.waves_in_group * shape.lanes * length >= _WORK_FOR_NATIVE
        self._work_left = 0 if backend == "native" or is_large else _WORK_FOR_NATIVE

    @property
    def backend(self) -> Backend:
        return "native" if self._native else "numpy"

    @property
    def fallbacks(self) -> tuple[str, ...]:
        return self._native.fallbacks() if self._native else self._lack

    def close(self) -> None:
        if self._native:
            self._native.close()

    def run(self, cohort: Cohort, entry: int) -> Value:
        """Gives the number of instructions that each wave ran."""
        memory = self._scheduler.memory
        if self._is_numpy or not isinstance(memory, WatchedMemory):
            return self._scheduler.run(cohort, entry)
        if self._work_left > 0:
            restore = memory.checkpoint()
            try:
                return self._try_numpy(Cohort(cohort.waves, cohort.lanes, Registers(cohort.registers)), entry)
            except _TooLong:
                restore()
            finally:
                memory.on_access = None
        if not self._native:
            from analyzer.machine.launching.native_runs import NativeRuns
            from analyzer.machine.native.ir import Uncovered

            try:
                self._native = NativeRuns(self._scheduler, memory)
            except (ImportError, OSError, RuntimeError, Uncovered) as error:
                self._is_numpy, self._lack = (
                    True,
                    (f"NumPy ran the launch, since LLVM does not work here: {error}",),
                )
                return self._scheduler.run(cohort, entry)
        return self._native.run(cohort, entry)

    def _try_numpy(self, cohort: Cohort, entry: int) -> Value:
        own, lanes = self._scheduler, len(cohort.waves) * cohort.lanes
        trial = Scheduler(own.program, own.memory, own.describe, max_steps=own.max_steps)
        on_turn, work = own.on_turn, self._work_left

        def count() -> None:
            self._work_left -= TURN * (lanes + _LANES_FOR_FREE)
            if self._work_left <= 0:
                raise _TooLong
            if on_turn:
                on_turn()

        trial.on_turn = count
        executed = trial.run(cohort, entry)
        self._work_left = work - int(executed.max()) * (lanes + _LANES_FOR_FREE)
        return executed
