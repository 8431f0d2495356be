"""Chosen workgroups of a grid, and workgroups that are partly filled."""

import itertools

import numpy as np
import pytest

import analyzer
from analyzer.errors import InputError
from analyzer.machine import RunError, Trace
from tests.machine.building import EXAMPLES, gpu_kernel

# Each work-item stores the size of its workgroup, and how many met at the barrier.
CENSUS = """
#define GROUP(axis) __builtin_amdgcn_workgroup_id_##axis()
#define AT(axis) (GROUP(axis) * SIZE_##axis + __builtin_amdgcn_workitem_id_##axis())
#ifdef FROM_PACKET
#define LEFT(axis) (__builtin_amdgcn_grid_size_##axis() - GROUP(axis) * SIZE_##axis)
#define SIZE(axis, n) (LEFT(axis) < SIZE_##axis ? LEFT(axis) : SIZE_##axis)
#else
#define HIDDEN(type) ((constant type *)__builtin_amdgcn_implicitarg_ptr())
#define SIZE(axis, n) HIDDEN(ushort)[(GROUP(axis) < HIDDEN(uint)[n] ? 6 : 9) + n]
#endif
kernel void census(global uint2 *out, uint width, uint height) {
    local uint count;
    count = 0;
    __builtin_amdgcn_s_barrier();
    __atomic_fetch_add(&count, 1, __ATOMIC_SEQ_CST);
    __builtin_amdgcn_s_barrier();
    out[(AT(z) * height + AT(y)) * width + AT(x)] += (uint2)(SIZE(x, 0) * SIZE(y, 1) * SIZE(z, 2), count);
}
"""
BLOCK = (12, 5, 3)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("grids") / "census.cl"
    path.write_text("#define SIZE_x {}\n#define SIZE_y {}\n#define SIZE_z {}".format(*BLOCK) + CENSUS)
    return path


@pytest.fixture(scope="module")
def saxpy():
    return analyzer.load_kernel(EXAMPLES / "gfx1201/saxpy.s")


@pytest.mark.parametrize("build", ["gfx942 -O2", "gfx1201 -O2", "gfx1100 -O2 -DFROM_PACKET"])
def test_partly_filled_workgroups(source, build, monkeypatch):
    monkeypatch.setattr("analyzer.machine.launching.grid.BATCH_LANES", 1000)
    kernel, random = gpu_kernel(source, "census", *build.split()), np.random.default_rng(0)
    for items in [(1, 1, 1), (24, 10, 4), *random.integers(1, (30, 12, 8), (6, 3)).tolist()]:
        out, wanted, waves = *np.zeros((2, *items[::-1], 2), np.uint32), 0
        run = kernel.launch(block=BLOCK, args=[out, *items[:2]], work_items=items)
        for x, y, z in itertools.product(*map(range, (0, 0, 0), items, BLOCK)):
            group = wanted[z : z + BLOCK[2], y : y + BLOCK[1], x : x + BLOCK[0]]
            group[...] = group.size // 2
            waves += -(-group.size // 2 // kernel.module.wave)
        assert np.array_equal(out, wanted), items
        assert run.waves == waves


def test_a_kernel_built_for_full_workgroups_gets_a_warning(source, caplog):
    kernel = gpu_kernel(source, "census", "gfx942", "-O2", "-cl-uniform-work-group-size")
    for width in (24, 23):
        kernel.launch(2, BLOCK, [np.zeros((360, 2), np.uint32), 24, 5], work_items=(width, 5, 3))
        assert ["full workgroups only" in each for each in caplog.messages] == [True] * (width == 23)


def test_chosen_workgroups_see_the_whole_grid(source):
    out, wanted = np.zeros((2, 3, 13, 30, 2), np.uint32)
    kernel = gpu_kernel(source, "census", "gfx1201", "-O2")
    run = kernel.launch(None, BLOCK, [out, 30, 13], work_items=(30, 13, 3), workgroups=[(2, 2), 1, (1, 0, 0)])
    wanted[:, :5, 12:24], wanted[:, 10:, 24:] = 180, 54
    assert np.array_equal(out, wanted)
    assert (run.workgroups, run.waves) == (2, 6 + 2)


def test_faults_and_traces_name_a_chosen_workgroup(saxpy):
    args, trace = [np.ones(256, "f4"), np.ones(256, "f4"), 1.0, 2**32 - 1], Trace(9_000_000, 1)
    with pytest.raises(RunError, match=r"workgroup \(9000000, 0, 0\), wave 0"):
        saxpy.launch(10**7, args=args, workgroups=[9_000_000, 0], watch=trace)
    assert any(step.registers.get("v0", {}).get(0) == 9_000_000 * 256 + 32 for step in trace.steps)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs its grid"),
        ({"grid": 2, "work_items": 256}, r"make a grid of \(1, 1, 1\), not \(2, 1, 1\)"),
        ({"work_items": 0}, "work_items needs one to three"),
        ({"grid": 2, "workgroups": [(0, 1)]}, r"no workgroup \(0, 1, 0\)"),
        ({"grid": 2, "workgroups": [-1]}, "a chosen workgroup needs"),
        ({"grid": 2, "workgroups": 1}, "needs a list of places"),
        ({"grid": 2, "workgroups": []}, "needs a list of places"),
        ({"grid": 2, "workgroups": [1], "watch": Trace(0)}, "not among those chosen"),
        ({"work_items": 289, "watch": Trace(1, 2)}, "the workgroup's last is 1"),
    ],
)
def test_bad_grids(saxpy, options, message):
    with pytest.raises(InputError, match=message):
        saxpy.launch(args=[None, None, 1.0, 0], **options)


def test_a_block_that_the_metadata_does_not_fix(source):
    with pytest.raises(InputError, match="does not fix the size of its block"):
        gpu_kernel(source, "census", "gfx942", "-O2").launch(1)
