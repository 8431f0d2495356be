"""Compiled kernels that use atomics, other lanes, descriptors and the launch's shape, against NumPy."""

import struct

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.helpers.project import in_sweep
from tests.machine.building import SOURCES, gpu_kernel

BUILDS = (
    "gfx950 -O2 -mllvm -amdgpu-kernarg-preload-count=8",
    "gfx942 -O0",
    "gfx1100 -O3 -mcode-object-version=4 -mllvm -amdgpu-atomic-optimizer-strategy=DPP",
    "gfx1150 -O1 -mwavefrontsize64",
    "gfx1201 -O2",
    *in_sweep("gfx90a -O0", "gfx90a -O2", "gfx1030 -O0", "gfx1030 -O2 -mwavefrontsize64"),
    *in_sweep("gfx1250 -O0", "gfx1250 -O2"),
)


@pytest.fixture(params=BUILDS)
def kernel(request):
    return lambda name: gpu_kernel(SOURCES / "device.cl", name, *request.param.split())


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def after_every_atomic(start, values, bins):
    rows, x = start.reshape(9, 4).copy(), values.astype(start.dtype)
    signed = f"i{start.itemsize}"
    amounts = [x, x, x | x >> 1 | x << 1 | x << 2, x & x >> 1 & x << 1 & x << 2, x, x, x]
    operations = [np.add, np.subtract, np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.minimum, np.maximum]
    for row, operation, amount in zip(rows, operations, amounts, strict=False):
        operation.at(row, bins, amount)
    np.minimum.at(rows[7].view(signed), bins, x.view(signed))
    np.maximum.at(rows[8].view(signed), bins, x.view(signed))
    return rows.ravel()


@pytest.mark.parametrize(("name", "groups"), [("global_atomics", 3), ("lds_atomics", 1)])
def test_integer_atomics_that_collide(kernel, rng, name, groups):
    x = rng.integers(0, 2**64, groups * 100, np.uint64)
    words, wide = rng.integers(0, 2**32, 36, np.uint32), rng.integers(0, 2**64, 36, np.uint64)
    wanted = [after_every_atomic(start, x, (x >> 20) % 4) for start in (words, wide)]
    kernel(name).launch(groups, 100, [x, words, wide])
    assert_array_equal(words, wanted[0])
    assert_array_equal(wide, wanted[1])


def test_returning_atomics_take_turns(kernel):
    counters, out, small = np.zeros(6, np.uint32), np.zeros((192, 5), np.uint32), np.zeros(8, np.uint8)
    kernel("tickets").launch(2, 96, [counters, out, small])
    turns = np.arange(192)
    assert sorted(out[:, 0]) == list(turns)
    assert sorted([*out[:, 1], counters[1]]) == list(range(193))
    assert sorted(out[:, 2]) == sorted(turns % 7)
    assert sorted(out[:, 3]) == sorted(-turns % 7)
    assert sorted(out[:, 4]) == list(turns // 2 * 3)
    assert list(small) == [24] * 8


def test_float_atomics(kernel, rng):
    x = (rng.integers(-999, 999, 128) / 8).astype(np.float32)
    singles, doubles, columns = np.zeros(13, np.float32), np.zeros(8), x.reshape(-1, 4)
    kernel("float_atomics").launch(2, 64, [x, singles, doubles])
    assert_array_equal(singles, [*columns.sum(0), *columns.max(0), *columns.sum(0), x.sum()])
    assert_array_equal(doubles, [*columns.sum(0), *columns.min(0)])


def test_wave_intrinsics(kernel, rng):
    built = kernel("lanes")
    x, out = rng.integers(-9999, 9999, 384, np.int32), np.zeros((384, 10), np.int32)
    built.launch(3, 128, [x, out])
    w, lane = x.reshape(-1, built.module.wave), np.arange(built.module.wave)
    rows = np.arange(len(w))
    wanted = [
        (w & 1).cumsum(1) - (w & 1),
        (w & 1).sum(1, keepdims=True),
        w[:, lane ^ 5],
        w[:, lane ^ 9],
        w + np.where(lane % 16 >= 2, w[:, lane - 2], 0),
        np.where(lane // 4 % 2 == 0, w[:, lane ^ 15], 7),
        w.max(1, keepdims=True),
        np.where(w & 2, w[rows, (w & 2).argmax(1), None], 0),
        w[rows, rows * len(lane) // 128, None],
        lane,
    ]
    assert_array_equal(out, np.stack([np.broadcast_to(column, w.shape).ravel() for column in wanted], 1))


def test_buffer_instructions_follow_their_own_range(kernel, rng):
    x, out = rng.integers(0, 2**32, 50, np.uint32), np.zeros(100, np.uint32)
    kernel("buffers").launch(4, 64, [x, out, np.uint32(x.nbytes)])
    pairs = np.pad(x, (0, 150)).reshape(-1, 2)
    assert_array_equal(out, pairs[:, 0] + pairs[:, 1] + x.view(np.uint8)[3:103] + 1)


def test_three_dimensions(kernel):
    out = np.zeros((2 * 4, 3 * 3, 4 * 7), np.uint32)
    kernel("positions").launch((4, 3, 2), (7, 3, 4), [out])
    z, y, x = np.indices(out.shape)
    assert_array_equal(out, x + 100 * y + 10000 * z)


def test_pointers_to_dynamic_lds(kernel, rng):
    data, item = rng.integers(0, 9999, (3, 150), np.uint32), np.arange(150)
    wanted = data[:, ::-1] + (item + 1) % 150 + (item + 1) % 3
    kernel("dynamic_lds").launch(3, 150, [data, 600, 300])
    assert_array_equal(data, wanted)


def test_one_flat_access_reaches_three_memories(kernel, rng):
    data = rng.integers(0, 9999, 256, np.uint32)
    wanted = data * np.array([311, 131, 113])[data % 3]
    kernel("flat_pointers").launch(2, 128, [data])
    assert_array_equal(data, wanted)


def test_waves_that_spin_let_others_run(kernel):
    out = np.zeros(2, np.uint32)
    kernel("relay").launch(2, 256, [out])
    assert list(out) == [4321, 4321]


def test_scalars_of_every_size(kernel):
    out, options = np.zeros(3), struct.pack("<b7xd3h2x", -5, 0.5, 2, -4, 6)
    kernel("scalars").launch(
        1, 3, [-3, out, np.uint16(60000), 2**40, struct.pack("<2f", 1.5, 4), options, 200]
    )
    assert list(out) == [-3 + 60000 + 2**40 + 6 - 5 + half + 200 for half in (1, -2, 3)]


def test_barriers_in_a_loop(kernel, rng):
    data = rng.integers(-9999, 9999, (3, 256), np.int32)
    wanted = np.sort(data)
    kernel("bitonic_sort").launch(3, 256, [data])
    assert_array_equal(data, wanted)


def test_transcendentals(kernel, rng):
    x, out = rng.uniform(0.01, 9, 128).astype(np.float32), np.zeros((128, 8), np.float32)
    kernel("functions").launch(1, 128, [x, out])
    x = x.astype(float)
    wanted = [
        np.exp(x),
        np.log(x),
        2**-x,
        x**-0.5,
        np.sin(2 * np.pi * x),
        np.cos(2 * np.pi * x),
        -x % 1,
        x.clip(1, 2),
    ]
    assert_allclose(out, np.stack(wanted, 1), rtol=1e-6, atol=5e-6)


def test_bfloat16(kernel, rng):
    x, out = rng.standard_normal((128, 2), np.float32), np.zeros((128, 2), ml_dtypes.bfloat16)
    kernel("brain_floats").launch(1, 128, [x, out])
    a, b = x.astype(ml_dtypes.bfloat16).T
    assert_array_equal(out.view(np.uint16), np.stack([a, a * b], 1).view(np.uint16))
