"""The sanitizer against a plain run and against Oclgrind, and how it grows with the grid.

    python -m benchmarks.sanitizer [--processor gfx1201]

It needs clang-22, and Debian's oclgrind. Times are CPU seconds, and ours are the best of several launches.
Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import analyzer
from benchmarks.interpreter import best_time
from examples.kernels import cases
from tests.helpers.races import FOLDER, INTERNALIZE, keywords
from tests.machine.building import gpu_kernel

PLAIN_TARGET, OCLGRIND_TARGET, GROWTH_TARGET, MEMORY_TARGET = 5, 10, 12, 2**30
EXAMPLE_WORK_ITEMS = 131_072
TYPES = {"float32": "float", "uint32": "uint"}


def gemm(scale: int) -> dict[str, Any]:
    args = [f"f32[{65536 * scale}]=hash", "f32[65536]=hash", f"f32[{65536 * scale}]", "u32:256", "u32:256"]
    return {"grid": [16, 16 * scale, 1], "block": [16, 16, 1], "args": args}


def reduction(scale: int) -> dict[str, Any]:
    args = [f"f32[{2**20 * scale}]=hash", f"f32[{4096 * scale}]"]
    return {"grid": [4096 * scale, 1, 1], "block": [256, 1, 1], "args": args}


def oclgrind(name: str, grid: list[int], block: list[int], args: list[Any]) -> float:
    sizes = [" ".join(map(str, each)) for each in (np.multiply(grid, block), block)]
    values = [
        f"<size={each.nbytes} {TYPES[each.dtype.name]} fill={1 if each.ndim else each}>" for each in args
    ]
    with tempfile.TemporaryDirectory() as folder:
        launch = Path(folder, "launch.sim")
        launch.write_text("\n".join([f"{name}.cl", name, *sizes, *values, ""]))
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        command = ["oclgrind-kernel", "--data-races", "--num-threads", "1", "--build-options", "-I.", launch]
        subprocess.run(command, cwd=FOLDER / "src", check=True, timeout=3600)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def times(launch: Callable[..., Any]) -> tuple[float, float]:
    launch(sanitize=True).assert_clean()
    return best_time(partial(launch, backend="numpy"), 3), best_time(partial(launch, sanitize=True), 3)


def growth(small: Callable[..., Any], large: Callable[..., Any]) -> float:
    """The two take turns, since a machine's speed drifts."""
    runs = [[best_time(partial(each, sanitize=True), 1) for each in (small, large)] for _ in range(5)]
    return statistics.median(long / short for short, long in runs)


def peak(launch: Callable[..., Any]) -> int:
    tracemalloc.start()
    launch(sanitize=True)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--processor", choices=list(cases.WAVE), default="gfx950")
    processor = parser.parse_args().processor
    ratios, speeds, growths, peaks = [], [], [], []
    for name in cases.KERNELS:
        unit = cases.make(name, processor)
        case = cases.make(name, processor, round(EXAMPLE_WORK_ITEMS / np.prod([*unit.grid, *unit.block])))
        plain, ours = times(
            partial(analyzer.load_kernel(case.asm_path).launch, case.grid, case.block, case.args)
        )
        ratios.append(ours / plain)
        print(f"{name:16} {plain:6.2f} s, sanitized {ours:6.2f} s: {ours / plain:5.1f} times", flush=True)
    for name, make in (("gemm_single", gemm), ("reduce_tree", reduction)):
        kernel = gpu_kernel(FOLDER / f"src/{name}.cl", name, processor, "-O2", *INTERNALIZE)
        small, large = (partial(kernel.launch, **keywords(make(scale))) for scale in (1, 10))
        plain, ours = times(small)
        ratios.append(ours / plain)
        speeds.append(oclgrind(name, **small.keywords) / ours)
        growths.append(growth(small, large))
        peaks.append(peak(large))
        print(
            f"{name:16} {plain:6.2f} s, sanitized {ours:6.2f} s: {ours / plain:5.1f} times;"
            f" {speeds[-1]:.0f} times as fast as Oclgrind; ten times the grid takes {growths[-1]:.1f} times"
            f" as long, in {peaks[-1] / 2**20:.0f} MiB"
        )
    targets = {
        f"at most {PLAIN_TARGET} times a plain run": max(ratios) <= PLAIN_TARGET,
        f"at least {OCLGRIND_TARGET} times as fast as Oclgrind": min(speeds) >= OCLGRIND_TARGET,
        "time in proportion to the grid": max(growths) <= GROWTH_TARGET,
        "memory under 1 GiB, shadows included": max(peaks) < MEMORY_TARGET,
    }
    print("", *[f"{'met' if is_met else 'MISSED'}: {target}" for target, is_met in targets.items()], sep="\n")
    return int(not all(targets.values()))


if __name__ == "__main__":
    sys.exit(main())
