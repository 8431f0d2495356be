"""Run hand-written kernels that AMD ships in amd-aiter, from their machine code, and hold them to NumPy.

    python -m benchmarks.run_aiter FOLDER/aiter [--sanitize]

`fetch_shipped.py FOLDER` unpacks them. The arguments are as the package's own launchers give them,
and no buffer is padded. Exits 1 unless every kernel matches.
"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import numpy as np
from ml_dtypes import bfloat16

import analyzer
from benchmarks.launching import Launch, launcher


def spaced(*values: Any) -> dict[int, Any]:
    """These kernels have an argument in every 16 bytes."""
    return {16 * n: np.uint32(value) if isinstance(value, int) else value for n, value in enumerate(values)}


def gemm(path: Path, rng: Any, launch: Launch) -> bool:
    rows = int(path.stem.split("_")[3].partition("x")[0])
    m, n, k = 2 * rows - 4, 128, 512
    a, b, out = rng.integers(-3, 4, (m, k)), rng.integers(-3, 4, (n, k)), np.zeros((m, n), np.float32)
    buffers, strides = (
        (out, None, a.astype(bfloat16), b.astype(bfloat16)),
        (0, 0, 4 * n, 0, 2 * k, 0, 2 * k, 0),
    )
    args = spaced(*buffers, np.float32(1), np.float32(0), *strides, m, n, k, 1)
    launch(analyzer.load_kernel(path), (2, 2), 256, args)
    return np.array_equal(out, a @ b.T)


def top_k_softmax(path: Path, rng: Any, launch: Launch) -> bool:
    rows, experts, k = map(int, path.stem.split("_")[1].split("x"))
    x = rng.standard_normal((50, experts), np.float32)
    indices, weights = np.zeros((50, k), np.int32), np.zeros((50, k), np.float32)
    launch(
        analyzer.load_kernel(path), -(-50 // rows), 256, spaced(indices, weights, x, 50, experts, k, 0, 4 * k)
    )
    best, shares = np.argsort(-x)[:, :k], np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)
    return np.array_equal(indices, best) and np.allclose(weights, np.take_along_axis(shares, best, 1))


def attention(path: Path, rng: Any, launch: Launch) -> bool:
    """Two heads over a sequence that ends inside a tile, launched by the names in the metadata."""
    length, heads, size, tile = 200, 2, 128, 256
    q, k, v = rng.standard_normal((3, length, heads, size)).astype(bfloat16)
    out, logs = np.zeros_like(q), np.zeros((heads, length), np.float32)
    numbers = {"seq_len": length, "kv_seq_len": length, "Ts": tile * q.strides[0], "gqa": 1, "msk_opt": 3}
    numbers |= {"lse": 1, "lse_Hs": 4 * length, "qk_head_dim": size, "v_head_dim": size, "q_head_num": heads}
    for tensor in ("", "k_", "v_", "r_"):
        numbers |= {f"{tensor}Seqs": q.strides[0], f"{tensor}Hs": q.strides[1], f"{tensor}Bs": q.nbytes}
    kernel = analyzer.load_kernel(path)
    args = {each.name: None for each in kernel.entry.arguments if each.name.startswith("ptr_")}
    args |= {"R": out, "Q": q, "K": k, "V": v, "LSE": logs, "scalar": np.float32(size**-0.5)}
    launch(kernel, (1, heads), args=args | {name: np.uint32(number) for name, number in numbers.items()})
    powers = np.exp(np.einsum("qhd,khd->hqk", q.astype(float), k.astype(float)) * size**-0.5)
    powers = np.tril(powers) if "causal" in path.stem else powers
    wanted = np.einsum("hqk,khd->qhd", powers / powers.sum(axis=2, keepdims=True), v.astype(float))
    # Shares and results each lose up to 2**-7 in bf16, since the kernels for gfx942 round toward zero.
    return np.allclose(out.astype(float), wanted, 2**-6, 2**-8) and np.allclose(
        logs, np.log(powers.sum(axis=2)), 0, 1e-4
    )


def main(folder: Path, launch: Launch) -> int:
    outcomes = []
    for pattern, check in (
        ("bf16gemm_outf32_tn_*x64_pf3.co", gemm),
        ("topksoftmax_*[0-9].co", top_k_softmax),
        ("fwd_hd128_bf16.co", attention),
        ("fwd_hd128_bf16_causal.co", attention),
    ):
        for path in sorted(folder.rglob(pattern)):
            try:
                outcomes.append("matches" if check(path, np.random.default_rng(0), launch) else "differs")
            except analyzer.AnalyzerError as error:
                outcomes.append(str(error))
            print(f"{path.relative_to(folder).as_posix().partition('hsa/')[2]:70} {outcomes[-1]}")
    print(f"{outcomes.count('matches')} of {len(outcomes)} match")
    return int(set(outcomes) != {"matches"})


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), launcher(sys.argv)) if sys.argv[1:] else __doc__)
