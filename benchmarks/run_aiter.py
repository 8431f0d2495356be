"""Run hand-written kernels that AMD ships in amd-aiter, from their machine code, and hold them to NumPy.

    python -m benchmarks.run_aiter FOLDER/aiter

`fetch_shipped.py FOLDER` unpacks them. The arguments are as the package's launchers in csrc/py_itfs_cu give
them. Exits 1 unless every kernel matches.
"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import numpy as np
from ml_dtypes import bfloat16

import analyzer


def launch(path: Path, grid: Any, *values: Any) -> None:
    """These kernels have an argument in every 16 bytes."""
    args = {16 * n: np.uint32(value) if isinstance(value, int) else value for n, value in enumerate(values)}
    analyzer.load_kernel(path).launch(grid, 256, args)


def gemm(path: Path, rng: Any) -> bool:
    rows = int(path.stem.split("_")[3].partition("x")[0])
    m, n, k = 2 * rows - 4, 128, 512
    a, b, out = rng.integers(-3, 4, (m, k)), rng.integers(-3, 4, (n, k)), np.zeros((m, n), np.float32)
    buffers, strides = (
        (out, None, a.astype(bfloat16), b.astype(bfloat16)),
        (0, 0, 4 * n, 0, 2 * k, 0, 2 * k, 0),
    )
    launch(path, (2, 2), *buffers, np.float32(1), np.float32(0), *strides, m, n, k, 1)
    return np.array_equal(out, a @ b.T)


def top_k_softmax(path: Path, rng: Any) -> bool:
    rows, experts, k = map(int, path.stem.split("_")[1].split("x"))
    x = rng.standard_normal((50, experts), np.float32)
    indices, weights = np.zeros((50, k), np.int32), np.zeros((50, k), np.float32)
    launch(path, -(-50 // rows), indices, weights, x, 50, experts, k, 0, 4 * k)
    best, shares = np.argsort(-x)[:, :k], np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)
    return np.array_equal(indices, best) and np.allclose(weights, np.take_along_axis(shares, best, 1))


def main(folder: Path) -> int:
    outcomes = []
    for pattern, check in (
        ("bf16gemm_outf32_tn_*x64_pf3.co", gemm),
        ("topksoftmax_*[0-9].co", top_k_softmax),
    ):
        for path in sorted(folder.rglob(pattern)):
            try:
                outcomes.append("matches" if check(path, np.random.default_rng(0)) else "differs")
            except analyzer.AnalyzerError as error:
                outcomes.append(str(error))
            print(f"{path.parents[1].name} {path.stem:40} {outcomes[-1]}")
    print(f"{outcomes.count('matches')} of {len(outcomes)} match")
    return int(set(outcomes) != {"matches"})


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
