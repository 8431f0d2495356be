"""How a run fails."""

from __future__ import annotations

from analyzer.errors import InputError


class RunError(InputError):
    """The kernel did something that cannot go on. `location` is the instruction's line."""


class UnsupportedError(RunError):
    """The interpreter cannot run this instruction."""


class Fault(Exception):
    """Raised within an instruction. The scheduler adds the line, and says whose row of the cohort this is."""

    def __init__(self, cause: str, row: int = 0, lane: int | None = None) -> None:
        super().__init__(cause)
        self.row, self.lane = row, lane
