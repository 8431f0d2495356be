"""A whole GEMM kernel with the hardware's matrix sums, against the same with `fast_matrices`. Needs clang-22.

    python -m benchmarks.matrix_sums [--size 1024]

Times are CPU seconds, the best of three runs. Exits 1 if a result is wrong or the target is missed.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

import analyzer
from benchmarks.interpreter import best_time

TARGET = 10
DEPTH = 256
SOURCE = Path(__file__).with_name("gemm.cl")


class Build(NamedTuple):
    processor: str
    dtype: Any
    element: str
    size: int
    depth: int
    held: int
    call: str


def _mfma(name: str, cast: str = "") -> str:
    return f"mfma_f32_{name}({cast}(a), {cast}(b), c, 0, 0, 0)"


BUILDS = [
    Build("gfx942", np.float16, "half", 32, 8, 4, _mfma("32x32x8f16")),
    Build("gfx942", ml_dtypes.bfloat16, "short", 16, 16, 4, _mfma("16x16x16bf16_1k")),
    Build("gfx942", ml_dtypes.float8_e4m3fnuz, "char", 32, 16, 8, _mfma("32x32x16_fp8_fp8", "as_long")),
    Build("gfx950", np.float16, "half", 32, 16, 8, _mfma("32x32x16_f16")),
    Build("gfx950", np.float16, "half", 16, 32, 8, _mfma("16x16x32_f16")),
    Build("gfx1100", np.float16, "half", 16, 16, 16, "wmma_f32_16x16x16_f16_w32(a, b, c)"),
    Build("gfx1100", ml_dtypes.bfloat16, "short", 16, 16, 16, "wmma_f32_16x16x16_bf16_w32(a, b, c)"),
    Build("gfx1201", np.float16, "half", 16, 16, 8, "wmma_f32_16x16x16_f16_w32_gfx12(a, b, c)"),
    Build("gfx1201", ml_dtypes.bfloat16, "short", 16, 16, 8, "wmma_f32_16x16x16_bf16_w32_gfx12(a, b, c)"),
    Build(
        "gfx1201",
        ml_dtypes.float8_e4m3fn,
        "char",
        16,
        16,
        8,
        "wmma_f32_16x16x16_fp8_fp8_w32_gfx12(as_int2(a), as_int2(b), c)",
    ),
]


def compiled(build: Build, folder: Path) -> analyzer.Kernel:
    symbols = {"ELEMENT": build.element, "SIZE": build.size, "DEPTH": build.depth, "HELD": build.held}
    defines = [
        f"-D{name}={value}"
        for name, value in {**symbols, "MMA(a,b,c)": f"__builtin_amdgcn_{build.call}"}.items()
    ]
    flags = f"-target amdgcn-amd-amdhsa -mcpu={build.processor} -nogpulib -O2 -S -cl-std=CL2.0".split()
    subprocess.run(["clang-22", *flags, *defines, SOURCE, "-o", folder / "gemm.s"], check=True, timeout=120)
    return analyzer.load_kernel(folder / "gemm.s")


def ratio(build: Build, size: int, folder: Path) -> float:
    kernel = compiled(build, folder)
    a, b = np.random.default_rng(0).standard_normal((2, size, DEPTH), np.float32).astype(build.dtype)
    wanted, times = a.astype(float) @ b.astype(float).T, []
    for is_fast in (False, True):
        d = np.zeros((size, size), np.float32)
        bits = [each.view(f"i{each.itemsize}") if build.element != "half" else each for each in (a, b)]
        arguments = [*bits, d, np.uint32(size), np.uint32(DEPTH)]
        launch = partial(
            kernel.launch,
            (size // 64,) * 2,
            kernel.module.wave,
            arguments,
            fast_matrices=is_fast,
            backend="numpy",
        )
        launch()
        if not np.allclose(d, wanted, rtol=0, atol=1e-3):
            sys.exit(f"wrong result from {build.call} on {build.processor}")
        times.append(best_time(launch, 3))
    name = build.call.partition("(")[0]
    print(f"{build.processor:8} {name:36} {times[0]:7.3f} s {times[1]:7.3f} s {times[0] / times[1]:6.1f}")
    return times[0] / times[1]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--size", type=int, default=1024, help="rows and columns of D, a multiple of 64")
    size = parser.parse_args().size
    print(f"{size} by {size} by {DEPTH}: exact, fast, ratio")
    with tempfile.TemporaryDirectory() as scratch:
        is_met = max([ratio(build, size, Path(scratch)) for build in BUILDS]) <= TARGET
    print(f"{'met' if is_met else 'MISSED'}: exact sums within {TARGET} times the fast ones")
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
