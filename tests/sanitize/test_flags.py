"""What clang makes of releases and acquires is in order, and what it makes without them is not."""

from pathlib import Path

import numpy as np
import pytest

from tests.helpers.project import in_sweep
from tests.helpers.races import INTERNALIZE
from tests.machine.building import gpu_kernel

SOURCE = Path(__file__).parent / "kernels/sync.cl"
BETWEEN_WORKGROUPS = ("chain", "last_sums", "lock", "grid_barrier", "pairs")
BUILDS = [
    "gfx942 -O2",
    "gfx1201 -O2",
    *[
        pytest.param(build, marks=pytest.mark.sweep)
        for build in ("gfx950 -O0", "gfx1100 -O2", "gfx1150 -O1 -mcumode", "gfx1201 -O0")
    ],
    *in_sweep("gfx90a -O2", "gfx90a -O0 -mtgsplit", "gfx1030 -O2", "gfx1030 -O0 -mcumode", "gfx1250 -O2"),
]


def launch(name, build, *flags, **options):
    data, kernel = np.zeros(1024, np.uint32), gpu_kernel(SOURCE, name, *build.split(), *INTERNALIZE, *flags)
    run = kernel.launch(4, 128, [data, np.zeros(256, np.uint32), 4], max_steps=20_000, **options)
    return run, data


def rules(name, build, *flags):
    return {each.rule for each in launch(name, build, *flags, sanitize=True)[0].findings}


@pytest.mark.parametrize("name", [*BETWEEN_WORKGROUPS, "within"])
@pytest.mark.parametrize("build", BUILDS)
def test_correct_kernels_are_clean(build, name):
    if name == "within":  # It uses LDS, which a split workgroup does not have.
        build = build.replace("gfx90a -O0 -mtgsplit", "gfx90a -O0")
    launch(name, build, sanitize=True)[0].assert_clean()


@pytest.mark.parametrize("name", ["chain", "lock", "grid_barrier", "pairs"])
def test_a_write_back_that_nothing_waits_for_is_no_release(name):
    """Clang drops that wait if nothing else is outstanding, until llvm-project pull request 178316."""
    build = "gfx942 -O3 -mtgsplit"
    kernel = gpu_kernel(SOURCE, name, *build.split(), *INTERNALIZE)
    run = launch(name, build, sanitize=True)[0]
    ran = [kernel.module.instructions[position].mnemonic for position, _ in sorted(run.database.rows("ran"))]
    is_waited_for = ran[ran.index("buffer_wbl2") + 1] == "s_waitcnt"
    assert {each.rule for each in run.findings} == (set() if is_waited_for else {"global-race"})


@pytest.mark.parametrize("name", BETWEEN_WORKGROUPS)
@pytest.mark.parametrize("processor", ["gfx942", "gfx1201"])
def test_each_needs_its_acquire(processor, name):
    assert rules(name, f"{processor} -O2", "-DACQUIRE=__ATOMIC_RELAXED") == {"global-race"}


@pytest.mark.parametrize("name", BETWEEN_WORKGROUPS)
def test_on_cdna_each_needs_its_release(name):
    assert rules(name, "gfx942 -O2", "-DRELEASE=__ATOMIC_RELAXED") == {"global-race"}


def test_on_rdna_a_release_is_only_a_wait_which_a_barrier_may_have_made():
    assert rules("chain", "gfx1201 -O2", "-DRELEASE=__ATOMIC_RELAXED") == set()
    assert rules("pairs", "gfx1201 -O2", "-DRELEASE=__ATOMIC_RELAXED") == {"global-race"}


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["chain", "lock", "grid_barrier"])
def test_waves_that_wait_for_each_other_end_in_any_order(name):
    run, shuffled = launch(name, "gfx942 -O2", shuffle=3, late_loads=True, sanitize=True)
    assert run.findings == []
    assert np.array_equal(shuffled, launch(name, "gfx942 -O2")[1])


def test_past_the_limit_of_the_log_there_is_no_pass(monkeypatch):
    monkeypatch.setattr("analyzer.machine.order.flags.MAX_MESSAGES", 1)
    assert rules("chain", "gfx942 -O2") == {"not-sanitized"}
