"""The example kernels match their NumPy references, as stored and as rebuilt."""

import pytest

import analyzer
from examples.kernels import cases
from tests.helpers.project import sampled
from tests.machine.building import EXAMPLES, gpu_kernel

SAME_WAVE = {"gfx942": "gfx950", "gfx1100": "gfx1150"}


@pytest.mark.parametrize("name", cases.KERNELS)
@pytest.mark.parametrize("processor", cases.WAVE)
def test_stored(processor, name):
    case = cases.make(name, processor)
    analyzer.load_kernel(case.asm_path).launch(grid=case.grid, block=case.block, args=case.args)
    case.check(case.args)


@pytest.mark.parametrize("name", cases.KERNELS)
@pytest.mark.parametrize("level", ["-O0", "-O3"])
@pytest.mark.parametrize("processor", sampled([*cases.WAVE, *SAME_WAVE], 2))
def test_rebuilt(processor, level, name):
    case = cases.make(name, SAME_WAVE.get(processor, processor), seed=1)
    gpu_kernel(EXAMPLES / f"src/{name}.cl", name, processor, level).launch(case.grid, case.block, case.args)
    case.check(case.args)
