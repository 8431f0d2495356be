"""Run hipBLASLt's custom kernels on matrices that end inside a tile, and hold them to NumPy.

    python -m benchmarks.run_hipblaslt FOLDER [--sanitize]

FOLDER is tensilelite/Tensile/CustomKernels of ROCm/hipBLASLt at 7d9fb683. Its bf16 and f16 kernels that are
written as text are run. No buffer is padded. Exits 1 unless every kernel matches.
"""

from __future__ import annotations

import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
from ml_dtypes import bfloat16

import analyzer
from benchmarks.launching import Launch, launcher

SIZE = 200


def stated(text: str, key: str) -> int:
    return int(re.findall(rf"{key}: *([0-9]+)", text)[0])


def gemm(path: Path, rng: Any, launch: Launch) -> str:
    """D = 2 A B + C, stored by columns. A kernel that states a multiple for a size gets the next one up."""
    text, type = path.read_text(), bfloat16 if "_BBS_" in path.name else np.float16
    m, n, k = (
        SIZE + -SIZE % stated(text, f"{each}ElementMultiple") for each in ("Free0", "Free1", "Summation")
    )
    tile = [int(size) for size in re.findall(r"_MT([0-9]+)x([0-9]+)", path.name)[0]]
    a, b, c = (rng.integers(-3, 4, shape) for shape in ((m, k), (n, k), (n, m)))
    d = np.zeros((n, m), type)
    grid = -(-m // tile[0]), -(-n // tile[1])
    # One product, K not split, and workgroups in order. The metadata misplaces these words.
    values: list[Any] = [1, 1, 1, grid[0] * grid[1]] if stated(text, "KernArgsVersion") else [1, 0x101]
    values += [m, n, 1, k, d, c.astype(type), a.astype(type), b.astype(type)]
    values += [m, m * n, m, m * n, k, m * k, k, n * k, np.float32(2), np.float32(1)]
    args, offset = {}, 0
    for value in values:
        args[offset] = np.uint32(value) if isinstance(value, int) else value
        offset += 8 if isinstance(value, np.ndarray) else 4
    launch(analyzer.load_kernel(path), grid, 256, args)
    is_right = np.array_equal(d, (2 * b @ a.T + c).astype(type))
    return f"{'matches' if is_right else 'differs'} at {m} x {n} x {k}"


def main(folder: Path, launch: Launch) -> int:
    outcomes = []
    for path in sorted([*folder.glob("*_BBS_*_DTVA.s"), *folder.glob("*_HHS_*_triple_buffer.s")]):
        try:
            outcomes.append(gemm(path, np.random.default_rng(0), launch))
        except analyzer.AnalyzerError as error:
            outcomes.append(str(error))
        print(f"{path.stem.partition('UserArgs_')[2]:58} {outcomes[-1]}")
    matched = sum(outcome.startswith("matches") for outcome in outcomes)
    print(f"{matched} of {len(outcomes)} match")
    return int(not outcomes or matched < len(outcomes))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), launcher(sys.argv)) if sys.argv[1:] else __doc__)
