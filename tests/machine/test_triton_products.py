"""Triton's own matrix products, which come out right only with the layouts that the hardware has."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import analyzer
from tests.machine.test_matrices import FLOATS

FOLDER = Path(__file__).with_name("triton")
DTYPES = {**FLOATS, "i8": np.int8, "fp8fnuz": ml_dtypes.float8_e4m3fnuz}
LDS_BYTES = 16384


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.s")), ids=lambda path: path.stem)
def test_product(path):
    _, kind, shape = path.stem.split("-")
    size, depth = map(int, shape.split("x"))
    random = np.random.default_rng(0)
    a, b = random.integers(-4, 5, (size, depth)), random.integers(-4, 5, (depth, size))
    c = np.zeros((size, size), np.float32)
    if kind in DTYPES:
        arguments = [a.astype(DTYPES[kind]), b.astype(DTYPES[kind]), c]
    else:
        codes = b.astype(DTYPES["fp4"]).view(np.uint8)
        packed = codes[::2] | codes[1::2] << 4 if kind == "columns" else codes[:, ::2] | codes[:, 1::2] << 4
        scales = random.integers(125, 130, (2, size, depth // 32), np.uint8)
        arguments = [a.astype(DTYPES["fp8"]), packed, c, scales[0].copy(), scales[1].copy()]
        factors = 2.0 ** (scales.repeat(32, axis=-1) - 127.0)
        a, b = a * factors[0], b * factors[1].T
    kernel = analyzer.load_kernel(path)
    unused = [np.zeros(1), np.zeros(1)]  # Triton's scratch buffers.
    kernel.launch(1, 2 * kernel.module.wave, [*arguments, *unused], lds=LDS_BYTES)
    # RDNA3 rounds even a sum of small integers.
    assert np.abs(c - a @ b).max() <= (1e-4 if kernel.target.name == "rdna3" else 0)
