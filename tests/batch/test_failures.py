"""Workers that die or hang, and runs that are interrupted."""

import json
import os
import signal

import psutil
import pytest

from tests.batch.support import FAULT, check, code_object, has_ended, kernel, start, wait_for, write


@pytest.fixture
def knowledge(here, gate):
    """Only b.co needs the disassembler, which will hang."""
    write(here / "lib/a.s", kernel(FAULT))
    code_object(here / "lib/b.co")
    write(here / "lib/c.s", kernel(FAULT))
    gate.arm()


def test_a_dead_worker_fails_its_file_only(knowledge, gate):
    with start("lib", "--jobs", 1, "--format", "json") as command:
        disassembler = gate.held()
        disassembler.parent().kill()
        data = json.loads(command.communicate()[0])
    assert command.returncode == 2
    assert [each["message"] for each in data["errors"]] == ["lib/b.co: not checked: its worker died (killed)"]
    assert [each["file"] for each in data["findings"]] == ["lib/a.s", "lib/c.s"]
    wait_for(lambda: has_ended(disassembler), 10)
    again = check("lib")
    assert again.exit_code == 1
    assert "2 from the cache" in again.stderr


@pytest.mark.parametrize("paths", [["lib/b.co"], ["lib/b.co", "lib/a.s"]], ids=["alone", "in a worker"])
def test_a_file_past_its_time_limit_is_no_pass(knowledge, paths):
    assert check("lib/a.s").exit_code == 1
    result = check(*paths, "--time-limit", 1.5)
    assert result.exit_code == 2
    assert "lib/b.co: not checked within the time limit of 1.5 s" in result.stderr
    assert ("[hazard]" in result.stdout) == (len(paths) == 2)
    assert all(map(has_ended, psutil.Process().children(recursive=True)))
    assert check("lib/b.co").exit_code == 0


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_run_leaves_nothing_behind_and_resumes(knowledge, gate, here, sent, status):
    before = write(
        here / "b.json", '{"format": "isa-analyzer-baseline", "version": 1, "findings": []}'
    ).read_text()
    arguments = ("lib", "--jobs", 1, "--baseline", "b.json", "--update-baseline")
    # A shell makes its background jobs ignore Ctrl-C.
    with start(*arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as command:
        gate.held()
        family = psutil.Process(command.pid).children(recursive=True)
        os.killpg(command.pid, sent)
        _, complaints = command.communicate(timeout=30)
    assert command.returncode == status
    assert "Traceback" not in complaints
    assert len(family) == 2
    wait_for(lambda: all(map(has_ended, family)), 10)
    assert (here / "b.json").read_text() == before
    assert sorted(path.name for path in here.iterdir()) == ["b.json", "lib"]
    again = check(*arguments)
    assert again.exit_code == 0
    assert "3 of 3 files done, 1 from the cache" in again.stderr
