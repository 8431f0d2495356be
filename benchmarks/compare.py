"""`compare`: its verdicts on compiled kernels, seeded mutants that it must not prove, and its speed.

    python -m benchmarks.compare verdicts [KERNEL...]
    python -m benchmarks.compare mutants examples|programs FIRST_SEED COUNT [KERNEL...]
    python -m benchmarks.compare triton FOLDER/triton-stages    (from triton_stages.py)
    python -m benchmarks.compare sgemm FOLDER                   (`src` of seb-v/fp32_sgemm_amd)
    python -m benchmarks.compare speed

`mutants` exits 1 if one that an input tells apart is proved, or if a witness does not replay.
"""

from __future__ import annotations

import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from analyzer import Kernel, load_kernel
from benchmarks.interpreter import best_time
from examples.kernels import cases
from tests.helpers.compiled_kernels import SOURCES, compile_kernel
from tests.helpers.kernel_mutants import FAULTS, judged_mutant, judged_program_mutant

SPEED_TARGET = 20


def told(name: str, first: Kernel, second: Kernel, *launch: Any, **options: Any) -> str:
    start = time.process_time()
    result = first.compare(second, *launch, **options)
    remark = result.reason or result.witness or ", ".join(result.allowed)
    print(f"{name:44} {result.verdict:9} {time.process_time() - start:5.1f} s  {remark}", flush=True)
    return result.verdict


def verdicts(*names: str) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    targets = list(cases.WAVE)
    with tempfile.TemporaryDirectory() as folder:

        def built(name: str, target: str, level: int, more: str = "") -> Kernel:
            source = SOURCES / f"{name}.cl"
            return load_kernel(compile_kernel(source, target, cases.WAVE[target], level, Path(folder), more))

        for name in names or cases.KERNELS:
            for target, other in zip(targets, [*targets[1:], targets[0]], strict=True):
                case = cases.make(name, target)
                stored = load_kernel(case.asm_path)
                pairs = {
                    "rescheduled": (stored, built(name, target, 2, "-mllvm -enable-misched=false")),
                    "-O1 against -O3": (built(name, target, 1), built(name, target, 3)),
                    "another target": (stored, load_kernel(cases.make(name, other).asm_path)),
                }
                for kind, pair in pairs.items():
                    # That kernel's workgroup is one wave, and each target's metadata fixes its size.
                    block = None if name == "matrix_tile" else case.block
                    counts[kind][told(f"{name} {target}, {kind}", *pair, case.grid, block, case.args)] += 1
    print(tabulate([{"": kind, **each} for kind, each in counts.items()], headers="keys"))


def mutants(family: str, first: str, count: str, *names: str) -> None:
    """With `names`, only the seeds that change those of the examples."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for seed in range(int(first), int(first) + int(count)):
        if names and list(cases.KERNELS)[seed % len(cases.KERNELS)] not in names:
            continue
        kind, outcome, remark = {"examples": judged_mutant, "programs": judged_program_mutant}[family](seed)
        counts[kind][outcome] += 1
        print(seed, kind, outcome, remark, flush=True)
    print(tabulate([{"": kind, **each} for kind, each in counts.items()], headers="keys"))
    sys.exit(any(each[fault] for each in counts.values() for fault in FAULTS))


def triton(folder: str) -> None:
    m, n, k = 112, 80, 128
    args = [*(np.zeros(shape, np.float16) for shape in ((m, k), (k, n), (m, n))), m, n, k]
    for one in sorted(Path(folder).glob("*-1")):
        two = one.with_name(one.name.replace("-1", "-2"))
        told(f"{one.name} against {two.name}", load_kernel(one), load_kernel(two), (2, 2), None, args)


def sgemm(folder: str) -> None:
    size = 128
    first, second = (load_kernel(Path(folder, name)) for name in ("kernel6_valu_optim.s", "kernel7_unroll.s"))
    args = [*np.zeros((3, size, size), np.float32), np.int32(size), np.float32(1.5), np.float32(0.5)]
    told("kernel 6 against 7", first, second, 1, 128, args)


def speed() -> None:
    size, rows = 128, []
    args = [*np.random.default_rng(0).standard_normal((3, size, size), np.float32), size, size]
    launch = (size // 16, size // 16), (16, 16), args
    with tempfile.TemporaryDirectory() as folder:
        for target, wave in cases.WAVE.items():
            flags = "", "-mllvm -enable-misched=false"
            source = SOURCES / "matmul_tiled.cl"
            a, b = (
                load_kernel(compile_kernel(source, target, wave, 2, Path(folder), each)) for each in flags
            )
            assert a.compare(b, *launch).verdict == "proved"
            plain = best_time(lambda a=a, b=b: (a.launch(*launch), b.launch(*launch)), 5)
            proof = best_time(lambda a=a, b=b: a.compare(b, *launch), 5)
            rows.append((target, plain, proof, proof / plain))
    print(tabulate(rows, ("target", "both plain", "proof", f"ratio (target {SPEED_TARGET})"), floatfmt=".3f"))


if __name__ == "__main__":
    parts = {each.__name__: each for each in (verdicts, mutants, triton, sgemm, speed)}
    parts[sys.argv[1]](*sys.argv[2:]) if sys.argv[1:] else sys.exit(__doc__)
