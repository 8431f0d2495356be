"""A real Dask scheduler and worker processes on loopback. The workers sit where no input can be found."""

import json
import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from tests.batch.support import (
    FAULT,
    RULE,
    Gate,
    check,
    code_object,
    has_ended,
    kernel,
    start,
    wait_for,
    write,
)
from tests.helpers.project import ROOT

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
OPTIONS = ["lib", "-I", "inc", "--rules", "my.dl", "--overlay", "overlay", "--format", "json", "--recheck"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.gate = Gate(folder)

    def start(self):
        self._start("dask_scheduler", "--port", "0", "--scheduler-file", "scheduler.json")
        file = self.folder / "scheduler.json"
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, source=ROOT):
        process, log = self._start(
            "dask_worker", self.address, "--nthreads", "1", "--no-nanny", source=source
        )
        wait_for(lambda: "Registered to" in log.read_text())
        return process

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def _start(self, module, *arguments, source=ROOT):
        log = self.folder / f"{len(self.processes)}.log"
        settings = {"PYTHONPATH": source, "ISA_ANALYZER_LLVM": self.gate.program, "TMPDIR": self.folder}
        settings["DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED"] = "False"
        with log.open("w") as stream:
            command = [sys.executable, "-m", f"distributed.cli.{module}", *LOOPBACK, *arguments]
            process = subprocess.Popen(command, cwd=self.folder, env=os.environ | settings, stderr=stream)
        self.processes.append(process)
        return process, log


@pytest.fixture
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.close()


def make_library(here):
    for number in range(4):
        write(here / f"lib/a{number}.s", kernel(FAULT * number))
        write(here / f"lib/z{number}.s", kernel(FAULT * number))
    code_object(here / "lib/m.co", FAULT)
    write(here / "lib/cut.co", "\x7fELF")
    write(here / "lib/includes.s", kernel('.macro use name\n.include "\\name\\().inc"\n.endm\nuse outer\n'))
    write(here / "lib/lacks.s", kernel('.include "only-there.inc"\n'))
    write(here / "inc/outer.inc", '.include "inner.inc"\n')
    write(here / "inc/inner.inc", FAULT)
    write(here / "my.dl", RULE.format("mine", "s_endpgm"))
    write(here / "overlay/rules/checks/ours.dl", RULE.format("ours", "v_exp_f32"))


@pytest.mark.sweep
def test_a_cluster_gives_the_local_output_and_survives_failures(here, cluster):
    """One test, since starting a cluster costs more than all the rest."""
    make_library(here)
    write(cluster.folder / "only-there.inc", "s_nop 0\n")
    workers = [cluster.add_worker(), cluster.add_worker()]
    remote = [*OPTIONS, "--scheduler", cluster.address]
    local = check(*OPTIONS, "--jobs", 1)
    data = json.loads(local.stdout)
    assert {each["rule"] for each in data["findings"]} == {"hazard", "mine", "ours"}
    assert [each["file"] for each in data["errors"]] == ["lib/cut.co", "lib/lacks.s"]

    result = check(*remote)
    assert (result.exit_code, result.stdout) == (2, local.stdout)

    # A fault in a rule file is told under the user's name for it.
    write(here / "bad.dl", "finding(")
    result = check("lib/a0.s", "--rules", "bad.dl", "--scheduler", cluster.address)
    assert (result.exit_code, result.stderr) == (2, check("lib/a0.s", "--rules", "bad.dl").stderr)

    # Ctrl-C ends the work on the cluster, but not the cluster.
    cluster.gate.arm()
    default = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with start("lib/m.co", "--recheck", "--scheduler", cluster.address, preexec_fn=default) as command:
        held = cluster.gate.held()
        family = [held, held.parent()]
        command.send_signal(signal.SIGINT)
        assert command.communicate(timeout=60) == ("", "interrupted\n")
    wait_for(lambda: all(map(has_ended, family)), 10)
    assert not list(cluster.folder.glob("isa-analyzer-*"))

    # The worker that holds the file in the middle is killed.
    cluster.gate.arm()
    with start(*remote) as command:
        held = cluster.gate.held()
        (victim,) = [each for each in workers if psutil.Process(each.pid) in held.parents()]
        victim.kill()
        output, complaints = command.communicate(timeout=180)
    assert (command.returncode, output) == (2, local.stdout)
    assert "Traceback" not in complaints
    wait_for(lambda: has_ended(held), 10)

    other = here / "other"
    for name in ("analyzer", "rules", "facts"):
        shutil.copytree(ROOT / name, other / name)
    write(other / "rules/checks/newer.dl", RULE.format("newer", "s_nop"))
    cluster.add_worker(other)
    result = check(*remote)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "has another version of isa-analyzer" in result.stderr


def test_a_worker_that_joins_with_another_version_does_nothing():
    from analyzer.batch import remote, wire

    assert "another version" in wire.unpack(remote.run("run", "other", b"", b""))["refusal"]


def test_without_dask_it_says_what_to_install(here, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = check(write(here / "k.s", kernel()), "--scheduler", "unused")
    assert result.exit_code == 2
    assert "isa-analyzer[cluster]" in result.stderr


def test_a_bad_address_is_an_error(here):
    result = check(write(here / "k.s", kernel()), "--scheduler", "nonsense://address")
    assert result.exit_code == 2
    assert "cannot reach a Dask scheduler" in result.stderr
