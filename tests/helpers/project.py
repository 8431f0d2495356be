"""What tests share: the project's folders, outside references, and the command as users run it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ORACLES = ROOT / "tests" / "conformance" / "oracles"
SHARED = ROOT.parent / "shared"
SECONDS = 600  # For any one outside program: far more than it needs, so that only a hang meets it.


def shared(relative):
    """A path in other people's work, which may not be copied here. Only tests/conformance/ uses it."""
    if not SHARED.is_dir():
        pytest.skip(f"needs {relative} of the reference material, and there is no ../shared")
    return SHARED / relative


def tool(name):
    """The path of an outside program, such as `llvm-mc-22`. A developer may lack one; CI may not."""
    unavailable = pytest.fail if os.environ.get("CI") else pytest.skip
    return shutil.which(name) or unavailable(f"{name} is not installed")


def analyze(*arguments, stdin=None, cwd=None, env=None):
    """Run the command in a process of its own. No input may end in a traceback."""
    result = subprocess.run(
        [sys.executable, "-m", "analyzer", *map(str, arguments)],
        input=stdin,
        cwd=cwd,
        env={**os.environ, "PYTHONPATH": str(ROOT), **(env or {})},
        capture_output=True,
        text=True,
        timeout=SECONDS,
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result


def in_sweep(*values):
    return [pytest.param(value, marks=pytest.mark.sweep) for value in values]


def sampled(values, quick_every):
    """Parameters of which `make test` takes some, and `make sweep` the rest."""
    return [
        pytest.param(value, marks=[pytest.mark.sweep] * (number % quick_every > 0))
        for number, value in enumerate(values)
    ]
