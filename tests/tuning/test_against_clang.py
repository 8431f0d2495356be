"""Registers and LLVM's occupancy, against the comments that clang writes under each kernel."""

import random

import pytest

import analyzer
from tests.helpers.compiled_kernels import DIVERGENT, compile_kernel
from tests.helpers.project import ROOT, sampled
from tests.tuning.clang_comments import BUILDS, TARGETS, differences, sized_kernels

OTHER_BUILDS = [
    ("gfx90a:xnack-", 64, ""),
    ("gfx1030", 32, "-mcumode"),
    ("gfx1102", 32, ""),
    ("gfx1151", 64, ""),
    ("gfx1201", 32, "-mcumode"),
]


@pytest.mark.parametrize("path", sampled(sorted(ROOT.glob("examples/kernels/gfx*/*.s")), 15), ids=str)
def test_the_examples(path):
    assert differences(path) == (1, [])


@pytest.mark.parametrize("build", sampled([(*each, "") for each in BUILDS] + OTHER_BUILDS, 99), ids=str)
def test_kernels_of_all_sizes(build, tmp_path):
    processor, wave, flags = build
    path = sized_kernels(random.Random(str(build)), 16, processor, wave, tmp_path, flags)
    assert differences(path) == (16, [])


@pytest.mark.sweep
@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.name)
def test_kernels_with_calls_and_scratch(target, tmp_path):
    count, found = differences(compile_kernel(DIVERGENT, target.processor, target.waves[0], 1, tmp_path))
    assert count and not found


def test_an_edit_outdates_the_comments(tmp_path):
    text = (ROOT / "examples/kernels/gfx950/saxpy.s").read_text()
    (path := tmp_path / "edited.s").write_text(text.replace("s_endpgm", "v_mov_b32 v99, 0\ns_endpgm"))
    assert differences(path) == (1, [("saxpy", "v", 6, 100), ("saxpy", "llvm_occupancy", 8, 4)])
    assert analyzer.load_kernel(path).stats()[0]["vgprs"] == 100
