"""Compiled kernels with every wait and nop taken out."""

import pytest

from analyzer.repair import fix_file
from examples.kernels import cases
from tests.codegen.support import assemble, kernel_of
from tests.helpers.compiled_kernels import SOURCES, compile_kernel
from tests.helpers.project import sampled
from tests.helpers.stripping import idle_count, stripped


def assert_works(text, case):
    assemble(text)
    assert kernel_of(text).check(strict=True) == []
    kernel_of(text).launch(case.grid, case.block, case.args, sanitize=True).assert_clean()
    case.check(case.args)


@pytest.mark.parametrize("name", sampled(cases.KERNELS, 5))
@pytest.mark.parametrize("target", ["gfx950", pytest.param("gfx1201", marks=pytest.mark.sweep)])
def test_waits_come_back(name, target):
    case = cases.make(name, target)
    original = case.asm_path.read_text()
    text = fix_file("k.s", data=stripped(original).encode()).data.decode()
    assert stripped(text) == stripped(original)
    assert idle_count(text) <= 1.1 * idle_count(original)
    assert fix_file("k.s", data=text.encode()).changes == []
    assert_works(text, case)


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["matmul_tiled", "prefix_sum", "histogram"])
@pytest.mark.parametrize("target", ["gfx950", "gfx1150"])
def test_unoptimised_code_is_tightened_and_still_right(name, target, tmp_path):
    path = compile_kernel(SOURCES / f"{name}.cl", target, cases.WAVE[target], 1, tmp_path)
    padded = path.read_text().replace("\tv_", "\ts_waitcnt vmcnt(0) lgkmcnt(0)\n\tv_")
    text = fix_file("k.s", data=padded.encode(), tighten=True).data.decode()
    assert idle_count(text) < idle_count(padded) / 2
    assert_works(text, cases.make(name, target))


@pytest.mark.sweep
@pytest.mark.parametrize(("processor", "wave"), [("gfx90a", 64), ("gfx1030", 32), ("gfx1250", 32)])
def test_other_targets(processor, wave, tmp_path):
    for name in ("matmul_tiled", "div_sqrt_f32"):
        original = compile_kernel(SOURCES / f"{name}.cl", processor, wave, 2, tmp_path).read_text()
        text, case = fix_file("k.s", data=stripped(original).encode()).data.decode(), cases.make(name)
        assert idle_count(text) <= 1.1 * idle_count(original)
        assert kernel_of(text).compare(kernel_of(original), case.grid, args=case.args).verdict == "proved"
        assert_works(text, case)
