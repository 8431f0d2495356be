"""Compiled kernels give what the same source gives on the host's processor."""

import ctypes
import re

import numpy as np
import pytest

from tests.helpers.project import in_sweep
from tests.machine.building import SOURCES, gpu_kernel, host_library

SOURCE = SOURCES / "portable.cl"
NAMES = re.findall(r"^CASE\((\w+)\)", SOURCE.read_text(), re.M)
BUILDS = (
    "gfx950 -O2",
    "gfx942 -O0",
    "gfx1100 -O3",
    "gfx1150 -O1 -mwavefrontsize64",
    "gfx1201 -O2",
    "gfx1201 -O2 -DUNIFORM",
    "gfx942 -O2 -DUNIFORM",
    *in_sweep("gfx90a -O0", "gfx90a -O2", "gfx1030 -O2", "gfx1030 -O0 -mwavefrontsize64"),
    *in_sweep("gfx1250 -O0", "gfx1250 -O2"),
)
EDGES = [
    0,
    1,
    2,
    0x7F800000,
    0xFF800000,
    0x7FC00000,
    0x80000000,
    0x7FFFFFFF,
    0xFFFFFFFF,
    0x00400000,
    0x3F800000,
    0x7FF00000,
]
ITEMS = 1024


def inputs(items):
    rng = np.random.default_rng(3)
    words = rng.integers(0, 2**32, (items, 8), np.uint32)
    return np.where(
        rng.random(words.shape) < 0.15, rng.choice(np.array(EDGES, np.uint32), words.shape), words
    )


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    return host_library(SOURCE, tmp_path_factory.mktemp("host"))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("build", BUILDS)
def test_same_as_host(host, build, name):
    given = inputs(ITEMS)
    wanted, got = np.zeros((2, ITEMS, 16), np.uint32)
    getattr(host, name)(*[ctypes.c_void_p(array.ctypes.data) for array in (given, wanted)], ITEMS)
    block = 1 if "UNIFORM" in build else 64
    gpu_kernel(SOURCE, name, *build.split()).launch(ITEMS // block, block, [given, got], stack=512)
    assert wanted.any()
    np.testing.assert_array_equal(got, wanted)
