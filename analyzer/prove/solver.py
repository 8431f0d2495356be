"""What every proof shares: finding Z3, the limit on work, the search for a difference, and the verdict."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from analyzer.errors import AnalyzerError, InputError

DEFAULT_SECONDS = 10.0
MAX_SECONDS = 1_000_000
MAX_MEGABYTES = 2048

# Work is in the units of Z3's resource limit. These are about what each step takes on a 2.6 GHz core.
UNITS_PER_SECOND = 2_500_000
TERM_UNITS = 100  # To translate one term, or to evaluate one node.
RUN_UNITS = 1000  # To run one instruction on the interpreter.
_MAX_UNITS = 2**32 - 1
# Z3 counts some steps as far less than they take, so the clock ends a question that is this much too slow.
_SLOWEST, _GRACE_SECONDS = 10, 60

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
    """One limit for all stages of a proof. It counts work, so a busy machine gives the same answer."""

    def __init__(self, seconds: float) -> None:
        if not 0 < seconds <= MAX_SECONDS:
            raise InputError(
                f"the time limit must be above 0 and at most {MAX_SECONDS:,} seconds, not {seconds}"
            )
        self.units = int(seconds * UNITS_PER_SECOND)
        self.reason = f"the work that a time limit of {seconds:g} s allows is used up"

    def allows(self, units: int) -> bool:
        """Count some work, and say whether there was room for it."""
        self.units -= units
        return self.units > 0

    def spend(self, units: int) -> None:
        """The same, but raises `Undecided` if there was not."""
        if not self.allows(units):
            raise Undecided(self.reason)


def require_z3() -> None:
    """Call this before importing a module that imports Z3."""
    try:
        import z3  # noqa: F401
    except ImportError:
        raise AnalyzerError(
            "proofs need Z3, which is not installed; install it with: pip install 'isa-analyzer[prove]'"
        ) from None


def find_model(claim: Formula, deadline: Deadline, share: float = 1) -> Callable[[Formula], int] | None:
    """What gives each bit-vector's value in one case where `claim` holds, or None if it never does.

    Raises `Undecided` if that takes more than this share of the work that is left.
    """
    import z3

    deadline.spend(0)
    solver = z3.Tactic("qffpbv" if z3.Probe("is-qfbv")(claim) == 0 else "qfbv").solver()
    units = min(math.ceil(deadline.units * share), _MAX_UNITS)
    seconds = _GRACE_SECONDS + _SLOWEST * units / UNITS_PER_SECOND
    solver.set(rlimit=units, max_memory=MAX_MEGABYTES, timeout=math.ceil(1000 * seconds))
    before = _units_so_far(z3.SimpleSolver())
    solver.add(claim)
    outcome = solver.check()
    deadline.allows(_units_so_far(solver) - before)
    if outcome == z3.unsat:
        return None
    if outcome == z3.unknown:
        reason = solver.reason_unknown()
        if "keyboard" in reason:
            raise KeyboardInterrupt
        if "timeout" in reason:
            raise Undecided(f"Z3 was stopped after {seconds:.0f} s by the clock")
        raise Undecided(
            deadline.reason if "resource" in reason or "canceled" in reason else f"Z3 gave up: {reason}"
        )
    model = solver.model()
    return lambda bits: int(model.eval(bits, model_completion=True).as_long())


def _units_so_far(solver: Any) -> int:
    """Z3 counts for the whole process."""
    counts = solver.statistics()
    return int(counts.get_key_value("rlimit count")) if "rlimit count" in counts.keys() else 0  # noqa: SIM118
