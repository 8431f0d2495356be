"""Compiled kernels that are right get no finding, and the same results, under the sanitizer."""

import pytest

import analyzer
from examples.kernels import cases
from tests.machine.building import EXAMPLES, gpu_kernel
from tests.machine.test_examples import SAME_WAVE


def assert_right(kernel, case, **options):
    assert kernel.launch(case.grid, case.block, case.args, sanitize=True, **options).findings == []
    case.check(case.args)


@pytest.mark.parametrize("name", cases.KERNELS)
def test_stored(name):
    case = cases.make(name, "gfx1201")
    assert_right(analyzer.load_kernel(case.asm_path), case)


@pytest.mark.sweep
@pytest.mark.parametrize("name", cases.KERNELS)
@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-O3"])
@pytest.mark.parametrize("processor", [*cases.WAVE, *SAME_WAVE])
def test_rebuilt(processor, level, name):
    case = cases.make(name, SAME_WAVE.get(processor, processor), seed=1)
    provoking = {"shuffle": 1, "poison": True, "late_loads": True} if level == "-O1" else {}
    assert_right(gpu_kernel(EXAMPLES / f"src/{name}.cl", name, processor, level), case, **provoking)
