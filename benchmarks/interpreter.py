"""The interpreter against the same algorithms written directly in NumPy, and how it scales with the grid.

    python -m benchmarks.interpreter [--processor gfx1201]

Times are CPU seconds, the best of several runs. Exits 1 if a result is wrong or a target is missed.
"""

from __future__ import annotations

import argparse
import sys
import time
import tracemalloc
from collections.abc import Callable
from typing import Any

import numpy as np

import analyzer
from examples.kernels import cases

WORK_ITEMS = 262_144
HASH_LOOP_TARGET = 4
MEMORY_TARGET = 2**30
GROWTH_TARGET = 1.5  # Of the time for each work-item, when the grid is 16 times as large.


def hash_loop(x: Any, _out: Any, rounds: Any) -> Any:
    h = x.copy()
    for r in range(rounds):
        h ^= h >> np.uint32(16)
        h *= np.uint32(0x7FEB352D)
        h ^= h >> np.uint32(15)
        h *= np.uint32(0x846CA68B)
        h ^= h >> np.uint32(16)
        h += np.uint32(r)
    return h


def collatz(x: Any, _out: Any) -> Any:
    steps = np.zeros_like(x)
    while (live := x != 1).any():
        x = np.where(live, np.where(x & 1, 3 * x + 1, x >> 1), x)
        steps += live
    return steps


def matmul_tiled(a: Any, b: Any, out: Any, _n: Any, k: Any) -> Any:
    """The kernel's own loop over k. A BLAS call would measure BLAS."""
    total = np.zeros_like(out)
    for step in range(k):
        total += a[:, step, None] * b[step]
    return total


def best_time(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        action()
        times.append(time.process_time() - start)
    return min(times)


def prepare(name: str, processor: str, work_items: int) -> tuple[Any, Callable[[], Any]]:
    unit = cases.make(name, processor)
    case = cases.make(name, processor, scale=round(work_items / np.prod([*unit.grid, *unit.block])))
    kernel = analyzer.load_kernel(case.asm_path)
    return case, lambda: kernel.launch(case.grid, case.block, case.args, backend="numpy")


def compare(plain: Callable[..., Any], processor: str) -> float:
    case, launch = prepare(plain.__name__, processor, WORK_ITEMS)
    run = launch()
    case.check(case.args)
    ours, theirs = best_time(launch, 5), best_time(lambda: plain(*case.args), 5)
    rate = run.instructions * cases.WAVE[processor] / ours / 1e9
    print(f"{plain.__name__:13} {processor:8} {ours:7.3f} s {theirs:7.3f} s {ours / theirs:6.2f} {rate:8.2f}")
    return ours / theirs


def growth(name: str, processor: str) -> tuple[float, int]:
    """The change in time for each work-item over the sizes, and the most memory used beyond the buffers."""
    costs, peaks = [], []
    for work_items in (WORK_ITEMS, 4 * WORK_ITEMS, 16 * WORK_ITEMS):
        case, launch = prepare(name, processor, work_items)
        tracemalloc.start()
        launch()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        case.check(case.args)
        costs.append(best_time(launch, 2) / work_items)
        print(f"{name:13} {work_items:10,} {costs[-1] * 1e9:8.0f} ns {peaks[-1] / 2**20:8.1f} MiB")
    return costs[-1] / costs[0], max(peaks)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--processor", choices=list(cases.WAVE), action="append")
    processors = parser.parse_args().processor or list(cases.WAVE)
    print(f"On about {WORK_ITEMS:,} work-items: interpreter, NumPy, ratio, 10^9 lane-instructions a second")
    ratios = {
        plain: [compare(plain, each) for each in processors] for plain in (hash_loop, collatz, matmul_tiled)
    }
    print(f"\nOn {processors[-1]}: work-items, time for each, peak memory beyond the buffers")
    changes, peaks = zip(
        *[growth(name, processors[-1]) for name in ("hash_loop", "matmul_tiled")], strict=True
    )
    targets = {
        f"hash_loop within {HASH_LOOP_TARGET} times NumPy": max(ratios[hash_loop]) <= HASH_LOOP_TARGET,
        "time in proportion to the grid": max(changes) <= GROWTH_TARGET,
        "memory under 1 GiB": max(peaks) < MEMORY_TARGET,
    }
    print("", *[f"{'met' if is_met else 'MISSED'}: {target}" for target, is_met in targets.items()], sep="\n")
    return int(not all(targets.values()))


if __name__ == "__main__":
    sys.exit(main())
