"""Small kernels with known faults, and a disassembler that a test can hold up."""

import json
import os
import subprocess
import sys
import time
import uuid

import psutil
from click.testing import CliRunner

from analyzer.cli import analyze
from tests.asm.support import assemble_file
from tests.helpers.project import ROOT, tool

# The second instruction needs a wait state after the first.
FAULT = "v_exp_f32 v1, v0\nv_add_f32 v2, v1, v1\n"
ENVIRONMENT = {"PYTHONPATH": str(ROOT)}
RULE = 'finding("{0}", "warning", P, P, "a {1}", "") :- at(P, Op), op_mnemonic(Op, "{1}").\n'


def kernel(body="", name="main"):
    """Each has a comment of its own, so that no earlier run has it in the cache."""
    head = f'.amdgcn_target "amdgcn-amd-amdhsa--gfx950"\n// {uuid.uuid4()}\n.text\n'
    return f"{head}.globl {name}\n.type {name},@function\n{name}:\n{body}s_endpgm\n"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def code_object(path, body="", name="main"):
    source = write(path.with_suffix(".source"), kernel(body, name) + f'.data\n.ascii "{uuid.uuid4()}"\n')
    assemble_file(source, "gfx950", path)
    source.unlink()
    return path


def check(*arguments):
    """The command, in this process."""
    return CliRunner().invoke(analyze, ["check", *map(str, arguments)], catch_exceptions=False)


def report(*arguments):
    result = check(*arguments, "--format", "json")
    return result.exit_code, json.loads(result.stdout)


def start(*arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "analyzer", "check", *map(str, arguments)],
        env=os.environ | ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        **options,
    )


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return outcome


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Gate:
    """A disassembler that, once armed, hangs on its next call. Other calls go to LLVM."""

    def __init__(self, folder):
        self._armed, self._held = folder / "armed", folder / "held"
        self.program = write(
            folder / "llvm-objdump",
            f'#!/bin/sh\nif rm "{self._armed}" 2>/dev/null; then\n'
            f'  echo $$ > "{self._held}"; exec sleep 300\nfi\n'
            f'exec "{tool("llvm-objdump-22")}" "$@"\n',
        )
        self.program.chmod(0o755)

    def arm(self):
        self._held.unlink(missing_ok=True)
        self._armed.touch()

    def held(self):
        """The hanging process."""
        return psutil.Process(int(wait_for(lambda: self._held.exists() and self._held.read_text())))
