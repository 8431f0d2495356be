"""Run Triton's output on the interpreter, and hold it to NumPy.

    python -m benchmarks.run_triton FOLDER/triton-cache [--sanitize]

`fetch_shipped.py FOLDER` makes the folders, from triton_kernels.py. Each launch is given only its grid and
the kernel's own arguments. Exits 1 unless every kernel matches.
"""

from __future__ import annotations

import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from ml_dtypes import bfloat16

import analyzer
from benchmarks.launching import Launch, launcher


class Case(NamedTuple):
    grid: Any
    args: list[Any]
    result: Any  # One of `args`.
    wanted: Any
    tolerance: float = 0


def matmul(rng: Any, element: Any, result: Any, tile: int) -> Case:
    m, n, k = 2 * tile - 16, tile + 16, 256
    a, b = rng.integers(-3, 4, (m, k)), rng.integers(-3, 4, (k, n))
    c = np.zeros((m, n), result)
    # RDNA3 rounds even a sum of small integers.
    return Case((2, 2), [a.astype(element), b.astype(element), c, m, n, k], c, (a @ b).astype(result), 1e-3)


def softmax_of(x: Any) -> Any:
    powers = np.exp(x - x.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def attention(rng: Any) -> Case:
    q, k, v = (rng.standard_normal((rows, 64)).astype(np.float16) / 2 for rows in (128, 192, 192))
    out = np.zeros_like(q)
    return Case(2, [q, k, v, out, 192], out, softmax_of(q.astype(float) @ k.T * math.log(2)) @ v, 2e-3)


def softmax(rng: Any) -> Case:
    x, out = rng.standard_normal((2, 3, 800), np.float32)
    return Case(3, [x, out, 800], out, softmax_of(x), 1e-7)


def rms_norm(rng: Any) -> Case:
    x, out = rng.standard_normal((2, 3, 1200)).astype(bfloat16)
    wide = x.astype(float)
    return Case(3, [x, out, 1200], out, wide / np.sqrt((wide**2).mean(axis=1, keepdims=True)), 0.02)


def scan(rng: Any) -> Case:
    x, out = rng.integers(-99, 99, (2, 1008)).astype(float)
    return Case(1, [x, out, 1008], out, x.cumsum())


def sort(rng: Any) -> Case:
    x, out = rng.integers(-9999, 9999, (2, 256), np.int32)
    return Case(1, [x, out], out, np.sort(x))


def philox(seed: int, counters: Any) -> Any:
    """The first word of Philox 4x32-10 (Salmon and others, 2011)."""
    low = 0xFFFF_FFFF
    words, keys = [counters.astype(np.uint64), *np.zeros((3, 1), np.uint64)], [seed, 0]
    for _ in range(10):
        first, second = words[0] * 0xD2511F53, words[2] * 0xCD9E8D57
        words = [
            second >> 32 ^ words[1] ^ keys[0],
            second & low,
            first >> 32 ^ words[3] ^ keys[1],
            first & low,
        ]
        keys = [keys[0] + 0x9E3779B9 & low, keys[1] + 0xBB67AE85 & low]
    return words[0].astype(np.uint32)


def dropout(rng: Any) -> Case:
    x, out = rng.standard_normal((2, 1008), np.float32)
    uniform = np.abs(philox(1008, np.arange(1008)).view(np.int32) / 2**31)
    return Case(2, [x, out, 1008], out, np.where(uniform > 0.1, [math.erf(value) for value in x], 0), 1e-6)


def locked_scatter(rng: Any) -> Case:
    x, out = rng.integers(0, 10**6, 1008, np.int32), np.zeros(1008, np.int32)
    return Case(4, [np.zeros(1, np.int32), x, out, 1008], out, np.bincount(x % 1008, x // 1008, 1008))


CASES: dict[str, Callable[[Any], Case]] = {
    "matmul_f16": lambda rng: matmul(rng, np.float16, np.float16, 64),
    "matmul_bf16_large": lambda rng: matmul(rng, bfloat16, bfloat16, 128),
    "matmul_pingpong_128_3": lambda rng: matmul(rng, np.float16, np.float16, 128),
    "matmul_pingpong_256_2": lambda rng: matmul(rng, np.float16, np.float16, 256),
    "matmul_i8": lambda rng: matmul(rng, np.int8, np.float32, 64),
    "matmul_f32": lambda rng: matmul(rng, np.float32, np.float32, 32),
    "described_matmul": lambda rng: matmul(rng, np.float16, np.float16, 64),
    "described_attention": attention,
    **{make.__name__: make for make in (attention, softmax, rms_norm, scan, sort, dropout, locked_scatter)},
}


def verdict(path: Path, launch: Launch) -> str:
    case = CASES[path.stem.partition("-")[2]](np.random.default_rng(0))
    try:
        launch(analyzer.load_kernel(path), case.grid, args=case.args)
    except analyzer.AnalyzerError as error:
        return str(error)
    error = np.abs(case.result.astype(float) - case.wanted.astype(float)).max()
    return "matches" if error <= case.tolerance else f"differs by {error:.3g}"


def main(paths: list[Path], launch: Launch) -> int:
    matched = 0
    for path in paths:
        start = time.process_time()
        matched += (outcome := verdict(path, launch)) == "matches"
        print(f"{path.stem:28} {time.process_time() - start:5.1f} s  {outcome}")
    print(f"{matched} of {len(paths)} match")
    return int(not paths or matched < len(paths))


if __name__ == "__main__":
    sys.exit(main(sorted(Path(sys.argv[1]).glob("gfx*")), launcher(sys.argv)) if sys.argv[1:] else __doc__)
