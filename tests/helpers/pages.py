"""Reads the examples of a page of the manual, and runs its shell commands."""

import os
import re
import subprocess
import sys

from tests.helpers.project import ROOT, SECONDS

BLOCK = re.compile(r"^```(\w*)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def environment(folder):
    """One in which `analyze`, `python` and `pytest` are this checkout's. Their scripts go in `folder`."""
    folder.mkdir()
    for name, arguments in {"analyze": "-m analyzer", "python": "", "pytest": "-m pytest"}.items():
        (folder / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" {arguments} "$@"\n')
        (folder / name).chmod(0o755)
    return {**os.environ, "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}


def shell(command, **where):
    """Its errors are among its output, as on a terminal."""
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(["bash", "-c", command], **output, timeout=SECONDS, **where)
    assert "Traceback" not in done.stdout, done.stdout
    return done


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
