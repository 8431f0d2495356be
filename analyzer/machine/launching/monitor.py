"""What lets another package, such as the sanitizer, put its own memory and program into a launch."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from analyzer.errors import InputError
from analyzer.isa.semantics import Semantics
from analyzer.machine.compile.program import Program
from analyzer.machine.launching.geometry import Geometry
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Memory, Region


class Setup(NamedTuple):
    shape: Geometry
    memory: tuple[list[Region], int, int, int]  # What `Memory` takes.
    semantics: Semantics
    fast_matrices: bool


class Monitor(Protocol):
    def parts(self, setup: Setup) -> tuple[Memory, Program]: ...

    def start_batch(self, groups: range, cohort: Cohort, unwritten: list[str]) -> None:
        """`cohort` has all the waves of these workgroups, which start with nothing in `unwritten`."""

    def stopped(self, error: InputError) -> None:
        """The run cannot go on. If this does not raise, the launch returns what it has done."""
