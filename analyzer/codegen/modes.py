"""The three ways to make a wave take an if and an else."""

from __future__ import annotations

from analyzer.errors import InputError, did_you_mean

MODES = ("branch", "exec", "branch-and-exec")


def mode_named(name: str) -> str:
    """Also takes `branch_and_exec` and rocRoller's `BranchAndExec`."""
    for mode in MODES:
        if mode.replace("-", "") == str(name).lower().replace("_", "").replace("-", ""):
            return mode
    hint = did_you_mean(str(name), MODES) or f"; the modes are {', '.join(MODES)}"
    raise InputError(f"unknown mode {name}{hint}")
