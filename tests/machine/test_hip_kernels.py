"""Compiled HIP: computed calls, dynamic stacks and the module's own data."""

import numpy as np
import pytest

from analyzer.kernel import Kernel
from tests.machine.building import SOURCES, hip_module

ITEM = np.arange(256)


@pytest.fixture(params=["gfx950 -O2", "gfx1100 -O0", "gfx1201 -O2"])
def run(request):
    def run(name, *args, **options):
        out = np.zeros(256, np.int32)
        kernel = Kernel(hip_module(SOURCES / "program.hip", *request.param.split()), name=name)
        kernel.launch(2, 128, [out, *args], **options)
        return out.tolist()

    return run


def test_pointers_to_functions_and_recursion(run):
    n, fibonacci = ITEM % 8, np.array([0, 1, 1, 2, 3, 5, 8, 13])
    assert run("indirect") == list(np.choose(ITEM % 3, [2 * n, n * n, fibonacci[n]]) + 400 * (ITEM & 1))


def test_a_stack_that_grows(run):
    assert run("growing") == [sum(range(item % 11)) for item in ITEM]


def test_variables_start_afresh_in_each_launch(run):
    assert sorted(run("variables", 2)) == sorted(run("variables", 2)) == list(500 + 2 * ITEM)


def test_static_and_dynamic_lds_in_a_function(run):
    assert run("lds_in_a_function", lds=512) == list((ITEM ^ 64) + 1000)
