"""Indexes that leave 32 bits, as clang compiles them, beside wide ones and those that wrap on purpose."""

from pathlib import Path

import numpy as np
import pytest

from tests.helpers.project import in_sweep
from tests.helpers.races import INTERNALIZE
from tests.machine.building import gpu_kernel

SOURCE = Path(__file__).parent / "kernels/offsets.cl"
STRIDE = 2**16
# The first row at which each goes wrong.
NARROW = {"signed_product": 2**15, "widened_too_late": 2**15} | dict.fromkeys(
    ("unsigned_product", "product_in_each_lane", "shifted", "summed", "triples", "stepped"), 2**16
)
RIGHT = (
    *("wide", "wide_signed", "wide_in_each_lane", "wide_shift", "wide_triples", "wide_by_wide", "backwards"),
    *("hash_by_mask", "hash_by_shift", "hash_by_constant", "hash_by_variable", "hash_signed"),
    *("hash_to_range", "hash_of_64_bits"),
)
BUILDS = [
    "gfx950 -O2",
    *[
        pytest.param(build, marks=pytest.mark.sweep)
        for build in ("gfx942 -O0", "gfx1100 -O2", "gfx1150 -O0", "gfx1201 -O2", "gfx1201 -O0")
    ],
    *in_sweep("gfx90a -O0", "gfx1030 -O2"),
]


def rules(name, build, row):
    kernel = gpu_kernel(SOURCE, name, *build.split(), *INTERNALIZE)
    run = kernel.launch(1, 64, [np.zeros(192, np.uint32), row, STRIDE, row * STRIDE], sanitize=True)
    return {each.rule for each in run.findings}


@pytest.mark.parametrize("name", NARROW)
@pytest.mark.parametrize("build", BUILDS)
def test_a_narrow_index_is_found_once_it_wraps(build, name):
    assert rules(name, build, NARROW[name] - 1) == set()
    assert rules(name, build, NARROW[name]) == {"offset-overflow"}


@pytest.mark.parametrize("name", RIGHT)
@pytest.mark.parametrize("build", BUILDS)
def test_wide_indexes_and_hashes_are_clean(build, name):
    assert rules(name, build, 2**15) | rules(name, build, 2**16) == set()


@pytest.mark.sweep
def test_on_gfx1250_an_offset_from_a_scalar_base_is_signed():
    """So says the manual, but clang 22 puts an unsigned index there."""
    assert rules("shifted", "gfx1250 -O2", 2**15 - 1) == set()
    assert rules("shifted", "gfx1250 -O2", 2**15) == {"offset-overflow"}
