"""What tests share: the project's folders, outside references, and the command as users run it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SECONDS = 600  # For any one outside program: far more than it needs, so that only a hang meets it.


def unavailable(reason):
    """Skip on a developer's machine; CI must have everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(relative):
    """A path in the reference material that lies beside the checkout."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        unavailable(f"the reference material ../shared/{relative} is absent")
    return path


def tool(name):
    """The path of an outside program, such as `llvm-mc-22`."""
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
