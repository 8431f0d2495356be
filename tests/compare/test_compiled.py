"""What clang makes of the example kernels, and seeded mutants of those and of generated programs."""

import pytest

from analyzer import load_kernel
from examples.kernels import cases
from tests.helpers.compiled_kernels import SOURCES, compile_kernel
from tests.helpers.kernel_mutants import FAULTS, KEPT, judged_mutant, judged_program_mutant
from tests.helpers.project import sampled


@pytest.mark.parametrize("name", sampled(cases.KERNELS, 6))
def test_a_kernel_is_the_same_rescheduled(name, tmp_path):
    case = cases.make(name, "gfx950")
    other = compile_kernel(SOURCES / f"{name}.cl", "gfx950", 64, 2, tmp_path, "-mllvm -enable-misched=false")
    result = load_kernel(case.asm_path).compare(
        load_kernel(other), case.grid, case.block, case.args, keep=KEPT.get(name, ())
    )
    assert result.verdict == "proved", result.reason


@pytest.mark.sweep
@pytest.mark.parametrize("name", ["matmul_tiled", "prefix_sum", "shuffle"])
def test_one_target_against_another(name):
    first, second = cases.make(name, "gfx950"), cases.make(name, "gfx1201")
    result = load_kernel(first.asm_path).compare(load_kernel(second.asm_path), first.grid, args=first.args)
    # What `shuffle` computes depends on the size of a wave.
    assert result.verdict == ("different" if name == "shuffle" else "proved")


@pytest.mark.sweep
@pytest.mark.parametrize("judge", [judged_mutant, judged_program_mutant])
@pytest.mark.parametrize("seed", range(0, 168, 11))
def test_no_mutant_that_differs_is_proved(judge, seed):
    _, outcome, remark = judge(seed)
    assert outcome not in FAULTS, remark
