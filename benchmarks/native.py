"""The native back end against C, against the NumPy back end, and on one core against two.

    python -m benchmarks.native [hash] [tiled] [matrix] [cores] [sgemm --sgemm FILE]

| Part   | Compares                                                                  | Needs    | Takes |
| hash   | hash_loop with the same loop in C, scalar and SIMD                        | clang-22 | 5 s   |
| tiled  | matmul_tiled, 1024 cubed, with the NumPy back end                         |          | 25 s  |
| matrix | A 1024-cubed GEMM on the matrix unit with NumPy's own product             | clang-22 | 20 s  |
| cores  | matmul_tiled and that GEMM on two cores with the same on one              | clang-22 | 100 s |
| sgemm  | One workgroup of a hand-tuned SGEMM with the NumPy back end, from a start | FILE     | 40 s  |

FILE is src/kernel8_batched_gmem.s of github.com/seb-v/fp32_sgemm_amd. Times are CPU seconds on one core, the
best of three runs after one that compiles. `sgemm` times one launch in a new process, with its compiling.
`cores` is wall time, and needs two idle cores. Exits 1 if a result is wrong or a target is missed. For Linux.
"""

from __future__ import annotations

import os
import statistics

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import ctypes
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

import analyzer.machine
from benchmarks.interpreter import best_time
from benchmarks.matrix_sums import BUILDS, Build, compiled
from examples.kernels import cases
from tests.helpers.project import SECONDS

CORES = sorted(os.sched_getaffinity(0))
HASH_SOURCE = """
void hash(const unsigned *in, unsigned *out, unsigned n, unsigned rounds) {
  for (unsigned i = 0; i < n; i += WIDTH) {
    unsigned h[WIDTH];
    for (int j = 0; j < WIDTH; j++) h[j] = in[i + j];
    for (unsigned r = 0; r < rounds; r++)
      for (int j = 0; j < WIDTH; j++) {
        unsigned x = h[j];
        x ^= x >> 16; x *= 0x7feb352du; x ^= x >> 15; x *= 0x846ca68bu; x ^= x >> 16;
        h[j] = x + r;
      }
    for (int j = 0; j < WIDTH; j++) out[i + j] = h[j];
  }
}
"""
GEMMS = [BUILDS[0], BUILDS[3], BUILDS[5], BUILDS[7]]


def require(is_right: Any, what: str) -> None:
    if not is_right:
        sys.exit(f"wrong result from {what}")


def verdict(ratio: float, target: float, what: str) -> bool:
    print(f"{'met' if ratio >= target else 'MISSED'}: {ratio:.2f} times {what}, against {target}")
    return ratio >= target


def natively(launch: Callable[..., Any]) -> float:
    run = launch(backend="native")
    require(not run.fallbacks, f"a run that fell back: {run.fallbacks}")
    return best_time(partial(launch, backend="native"), 3)


def c_hash(folder: Path, width: int, *flags: str) -> Callable[..., Any]:
    path = folder / f"hash{width}.so"
    command = ["clang-22", "-O3", "-march=native", f"-DWIDTH={width}", *flags, "-shared", "-fPIC", "-o", path]
    subprocess.run([*command, "-x", "c", "-"], input=HASH_SOURCE, text=True, check=True, timeout=120)
    function = ctypes.CDLL(str(path)).hash
    function.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_uint, ctypes.c_uint]
    return function


def hash_loop(folder: Path) -> bool:
    scalar, simd = c_hash(folder, 1, "-fno-vectorize", "-fno-slp-vectorize"), c_hash(folder, 64)
    case, ratios = cases.make("hash_loop", "gfx1201", scale=2048), []
    kernel, (x, out, own_rounds) = analyzer.load_kernel(case.asm_path), case.args
    for rounds in (own_rounds, np.uint32(1024)):
        ours, wanted = (
            natively(partial(kernel.launch, case.grid, case.block, [x, out, rounds])),
            np.empty_like(x),
        )
        times = []
        for function in (scalar, simd):
            call = partial(function, x.ctypes.data, wanted.ctypes.data, len(x), int(rounds))
            times.append(best_time(call, 3 if rounds == own_rounds or function is simd else 1))
            require((out == wanted).all(), "hash_loop")
        print(
            f"hash_loop, {len(x):,} work-items, {rounds} rounds: native {ours:.3f} s,"
            f" scalar C {times[0]:.3f} s ({times[0] / ours:.2f}),"
            f" SIMD C {times[1]:.3f} s ({times[1] / ours:.2f})"
        )
        ratios.append(times[0] / ours)
    return verdict(min(ratios), 3, "scalar C")


def tiled_launch(size: int) -> tuple[Callable[..., Any], Any]:
    a, b = np.random.default_rng(0).standard_normal((2, size, size), np.float32)
    kernel, c = analyzer.load_kernel(cases.make("matmul_tiled", "gfx1201").asm_path), np.zeros_like(a)
    return partial(kernel.launch, (size // 16,) * 2, (16, 16), [a, b, c, np.uint32(size), np.uint32(size)]), c


def matmul_tiled(_folder: Path) -> bool:
    launch, c = tiled_launch(1024)
    ours, result = natively(launch), c.tobytes()
    c.fill(0)
    theirs = best_time(partial(launch, backend="numpy"), 2)
    require(result == c.tobytes(), "matmul_tiled")
    print(f"matmul_tiled, 1024 cubed: native {ours:.3f} s, NumPy back end {theirs:.3f} s")
    return verdict(theirs / ours, 10, "the NumPy back end")


def gemm_launch(build: Build, folder: Path, size: int = 1024) -> tuple[Callable[..., Any], Any, Any, Any]:
    kernel, d = compiled(build, folder), np.zeros((size, size), np.float32)
    a, b = np.random.default_rng(0).standard_normal((2, size, size), np.float32).astype(build.dtype)
    arguments = [a, b, d, np.uint32(size), np.uint32(size)]
    return partial(kernel.launch, (size // 64,) * 2, kernel.module.wave, arguments), a, b, d


def matrix_unit(folder: Path) -> bool:
    print("1024 cubed, with exact sums: native, NumPy's own product of f32 arrays, ratio")
    for build in GEMMS:
        launch, a, b, d = gemm_launch(build, folder)
        ours, left, right = natively(launch), a.astype(np.float32), b.astype(np.float32).T
        theirs, corner = best_time(partial(np.matmul, left, right), 3), d[:64, :64].tobytes()
        require(np.allclose(d, left @ right, rtol=0, atol=1e-2), build.call)
        d.fill(0)
        launch(backend="numpy", workgroups=[0])
        require(corner == d[:64, :64].tobytes(), name := build.call.partition("(")[0])
        print(f"{build.processor:8} {name:34} {ours:6.3f} s {theirs:6.3f} s {ours / theirs:5.0f}")
    return True


def on_cores(launch: Callable[..., Any], cores: list[int]) -> float:
    os.sched_setaffinity(0, cores)
    # Without the collector, each launch would have to fault in new pages.
    return timeit.timeit(partial(launch, backend="native"), "gc.enable()", number=1)


def side_by_side(launch: Callable[..., Any]) -> float:
    """The time for each launch when two processes, which share no memory, each keep a core busy with it."""
    context = get_context("fork")
    start, times = context.Barrier(2), context.SimpleQueue()

    def work(core: int) -> None:
        on_cores(launch, [core])  # This copies the pages that the fork left shared.
        start.wait(SECONDS)
        times.put(on_cores(launch, [core]))
        on_cores(launch, [core])  # The other may not have ended yet.

    workers = [context.Process(target=work, args=(core,), daemon=True) for core in CORES[:2]]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join(SECONDS)
        require(worker.exitcode == 0, "a launch beside another")
    return 1 / (1 / times.get() + 1 / times.get())


def two_cores(folder: Path) -> bool:
    ratios = []
    for name, launch in (
        ("matmul_tiled", tiled_launch(1024)[0]),
        ("the GEMM", gemm_launch(GEMMS[0], folder)[0]),
    ):
        launch(backend="native")
        rounds = [
            (on_cores(launch, CORES[:1]), on_cores(launch, CORES[:2]), side_by_side(launch)) for _ in range(9)
        ]
        one, two, beside = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{name}, 1024 cubed: one core {one:.3f} s, two {two:.3f} s, {one / two:.2f} times as fast;"
            f" two separate launches get {one / beside:.2f} from this machine"
        )
        ratios.append(one / two)
    return verdict(min(ratios), 1.7, "one core")


def one_workgroup(path: Path, backend: str) -> tuple[float, bytes]:
    kernel, size = analyzer.load_kernel(path, isa="gfx1100"), 4096
    a, b, c = np.random.default_rng(0).standard_normal((3, size, size), np.float32)
    wanted = a[:128] @ b[:, :128] + c[:128, :128] / 2
    start = time.process_time()
    arguments = [a, b, c, np.int32(size), np.float32(1), np.float32(0.5)]
    kernel.launch((size // 128,) * 2, 128, arguments, workgroups=[0], backend=backend)
    seconds = time.process_time() - start
    require(np.allclose(c[:128, :128], wanted, rtol=0, atol=1e-2), "the SGEMM")
    return seconds, c[:128, :128].tobytes()


def sgemm(path: Path) -> bool:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        *ours, theirs = pool.map(partial(one_workgroup, path), ["native"] * 3 + ["numpy"])
    require(ours[0][1] == theirs[1], "the SGEMM")
    print(f"One workgroup of the SGEMM: native {min(ours)[0]:.2f} s, NumPy back end {theirs[0]:.2f} s")
    return verdict(theirs[0] / min(ours)[0], 20, "the NumPy back end")


def main() -> int:
    parts = {"hash": hash_loop, "tiled": matmul_tiled, "matrix": matrix_unit, "cores": two_cores}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default all that can run")
    parser.add_argument("--sgemm", type=Path, metavar="FILE")
    options = parser.parse_args()
    if options.sgemm:
        parts["sgemm"] = lambda _: sgemm(options.sgemm)
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"cannot run {', '.join(sorted(unknown))}")
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.parts or parts:
            os.sched_setaffinity(0, CORES[:1])
            results.append(parts[name](Path(scratch)))
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
