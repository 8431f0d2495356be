"""What every proof shares: finding Z3, the time limit, the search for a difference, and the verdict."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from analyzer.errors import AnalyzerError, InputError

DEFAULT_SECONDS = 10.0
MAX_SECONDS = 1_000_000
MAX_MEGABYTES = 2048

# Z3's classes carry no types.
Formula: TypeAlias = Any


@dataclass(frozen=True)
class Verdict:
    """`proved` is True, False with a `counterexample`, or None for unknown with a `reason`.

    A counterexample gives each input by name, and `values` what the two sides came to when it was replayed.
    """

    proved: bool | None
    counterexample: Mapping[str, int | float] | None = None
    values: tuple[int | float, int | float] | None = None
    reason: str = ""


class Undecided(AnalyzerError):
    """Ends a proof with the verdict "unknown"; the message is the reason."""


class Deadline:
    """One limit for all the stages of a proof."""

    def __init__(self, seconds: float) -> None:
        if not 0 < seconds <= MAX_SECONDS:
            raise InputError(
                f"the time limit must be above 0 and at most {MAX_SECONDS:,} seconds, not {seconds}"
            )
        self._end = time.monotonic() + seconds
        self.reason = f"the time limit of {seconds:g} s was reached"

    def is_ahead(self) -> bool:
        return time.monotonic() < self._end

    def remaining(self) -> float:
        """The seconds that are left. Raises `Undecided` if none are."""
        seconds = self._end - time.monotonic()
        if seconds <= 0:
            raise Undecided(self.reason)
        return seconds


def require_z3() -> None:
    """Call this before importing a module that imports Z3."""
    try:
        import z3  # noqa: F401
    except ImportError:
        raise AnalyzerError(
            "proofs need Z3, which is not installed; install it with: pip install 'isa-analyzer[prove]'"
        ) from None


def find_model(claim: Formula, deadline: Deadline) -> Callable[[Formula], int] | None:
    """What gives each bit-vector's value in one case where `claim` holds, or None if it never does.

    Raises `Undecided` if time runs out.
    """
    import z3

    solver = z3.Tactic("qffpbv" if z3.Probe("is-qfbv")(claim) == 0 else "qfbv").solver()
    solver.set(timeout=math.ceil(deadline.remaining() * 1000), max_memory=MAX_MEGABYTES)
    solver.add(claim)
    outcome = solver.check()
    if outcome == z3.unsat:
        return None
    if outcome == z3.unknown:
        reason = solver.reason_unknown()
        if "keyboard" in reason:
            raise KeyboardInterrupt
        raise Undecided(
            deadline.reason if "timeout" in reason or "canceled" in reason else f"Z3 gave up: {reason}"
        )
    model = solver.model()
    return lambda bits: int(model.eval(bits, model_completion=True).as_long())
