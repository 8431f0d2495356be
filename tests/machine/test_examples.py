"""The example kernels match their NumPy references, as stored and as rebuilt."""

import pytest

import analyzer
from examples.kernels import cases
from tests.helpers.project import sampled
from tests.helpers.races import INTERNALIZE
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


# With the stored processor that has the same wave size.
MORE_CHIPS = {"gfx90a": "gfx950", "gfx1030": "gfx1150", "gfx1250": "gfx1201"}
MORE_BUILDS = [
    (processor, level, name)
    for processor in MORE_CHIPS
    for level in ("-O2", "-O0")
    for name in cases.KERNELS
    if (processor, name) != ("gfx1030", "matrix_tile")
]


@pytest.mark.parametrize("build", sampled(MORE_BUILDS, 13), ids=" ".join)
def test_on_more_chips_they_are_right_and_clean(build):
    processor, level, name = build
    case = cases.make(name, MORE_CHIPS[processor], seed=2)
    kernel = gpu_kernel(EXAMPLES / f"src/{name}.cl", name, processor, level, *INTERNALIZE)
    assert kernel.launch(case.grid, case.block, case.args, sanitize=True).findings == []
    case.check(case.args)
    assert kernel.check() == []
