"""A kernel's own test: it is clean, and it computes its reference. No GPU is needed."""

from pathlib import Path

import numpy as np
import pytest

import analyzer

KERNELS = Path(__file__).parent.parent / "kernels"


@pytest.fixture(params=["gfx950", "gfx1201"])
def saxpy(request):
    return analyzer.load_kernel(KERNELS / request.param / "saxpy.s")


def test_is_clean(saxpy):
    assert [str(finding) for finding in saxpy.check()] == []


def test_computes_its_reference(saxpy):
    x, y = np.random.default_rng(0).random((2, 1024), dtype=np.float32)
    a, count = np.float32(1.5), 1000
    expected = np.where(np.arange(1024) < count, a * x + y, y)

    run = saxpy.launch(grid=(4, 1, 1), block=(256, 1, 1), args=[x, y, a, np.uint32(count)], sanitize=True)

    run.assert_clean()
    np.testing.assert_allclose(y, expected, rtol=1e-6)
