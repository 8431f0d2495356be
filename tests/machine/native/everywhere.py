"""A plugin that runs each batch of every plain launch on both back ends, and requires the same bits.

    pytest -p tests.machine.native.everywhere tests/machine

Fragments that tests run with `run_waves` become native code too, and so meet those tests' own expectations.
"""

import pytest

from analyzer.errors import InputError
from analyzer.machine.launching import grid
from analyzer.machine.launching.backends import Runner
from analyzer.machine.launching.in_step import InStep
from analyzer.machine.launching.scheduler import Scheduler
from analyzer.machine.launching.waves import run_waves
from analyzer.machine.native.jit import host
from analyzer.machine.native.program import NativeProgram
from analyzer.machine.runtime.cohort import Cohort, Registers
from tests.machine.native.both import make_hot

compared = []


class Both(Runner):
    compares_counts = True

    def __init__(self, scheduler, shape, backend):
        self._is_compared = backend is None
        super().__init__(scheduler, shape, backend or "native")

    def run(self, cohort, entry):
        if not self._is_compared:
            return super().run(cohort, entry)
        own, memory = self._scheduler, self._scheduler.memory

        def state(executed):
            contents = [(region.is_written, region.data.tobytes()) for region in memory.regions]
            return self.compares_counts and executed[executed > 0].tolist(), contents

        restore, plain = (
            memory.checkpoint(),
            Scheduler(own.program, memory, own.describe, max_steps=own.max_steps),
        )
        try:
            wanted = state(plain.run(Cohort(cohort.waves, cohort.lanes, Registers(cohort.registers)), entry))
        except InputError as error:
            wanted = str(error)
        restore()
        compared.append(entry)
        try:
            executed = super().run(cohort, entry)
        except InputError as error:
            assert str(error) == wanted
            raise
        is_same = state(executed) == wanted
        assert is_same, "the back ends differ"
        return executed


def _natively(program, memory, describe, **options):
    return InStep(NativeProgram(host(False), program, memory), describe, **options)


@pytest.fixture(autouse=True)
def on_both_back_ends(monkeypatch, pytestconfig, request):
    if "memory_does_not_grow" in request.node.name:  # The comparison copies every buffer.
        return
    # How often a wave spins depends on when the others have their turns.
    monkeypatch.setattr(Both, "compares_counts", "that_spin" not in request.node.name)
    if pytestconfig.getoption("hot"):
        make_hot(monkeypatch)
    monkeypatch.setattr(grid, "Runner", Both)
    monkeypatch.setitem(run_waves.__kwdefaults__, "scheduling", _natively)


def pytest_addoption(parser):
    parser.addoption("--hot", action="store_true", help="also fuse and tune all code")


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"compared {len(compared)} batches")
