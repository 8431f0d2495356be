"""The time of `stats` against `check`, and of a profiled run against a plain one.

    python -m benchmarks.tuning [FILE...] [--processor gfx1201] [--no-runs]

Each file, and the folder of example kernels, goes through both commands in one process each, with no stored
result. The runs are the example kernels on 131,072 work-items, and include reading the profile's lines.
Times are CPU seconds, the best of several that take turns. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import resource
import subprocess
import sys
from collections.abc import Callable
from functools import partial

import numpy as np

import analyzer
from analyzer.tuning import Profile
from benchmarks.interpreter import best_time
from examples.kernels import cases

STATS_TARGET, PROFILE_TARGET, WORK_ITEMS, REPEATS = 1, 3, 131_072, 3


def command_time(name: str, path: str) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    command = [sys.executable, "-m", "analyzer", name, path, "--recheck", "-j", "1"]
    result = subprocess.run(command, capture_output=True, timeout=3600)
    assert result.returncode < 2, result.stderr
    return used() - before


def ratio(name: str, words: str, base: Callable[[], float], ours: Callable[[], float]) -> float:
    plain, own = np.min([(base(), ours()) for _ in range(REPEATS)], axis=0)
    print(f"{name[-50:]:50} {plain:6.2f} s, {words} {own:6.2f} s: {own / plain:4.2f} times", flush=True)
    return float(own / plain)


def profile_ratio(name: str, processor: str) -> float:
    unit = cases.make(name, processor)
    case = cases.make(name, processor, round(WORK_ITEMS / np.prod([*unit.grid, *unit.block])))
    kernel = analyzer.load_kernel(case.asm_path)
    launch = partial(kernel.launch, case.grid, case.block, case.args, backend="numpy")

    def profiled() -> object:
        launch(watch=(profile := Profile(kernel)))
        return profile.lines

    return ratio(name, "profiled", partial(best_time, launch, 1), partial(best_time, profiled, 1))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--processor", choices=list(cases.WAVE), default="gfx950")
    parser.add_argument("--no-runs", action="store_true")
    arguments = parser.parse_args()
    examples = str(cases.make("saxpy", arguments.processor).asm_path.parent)
    stats = [
        ratio(path, "stats", partial(command_time, "check", path), partial(command_time, "stats", path))
        for path in [examples, *arguments.files]
    ]
    runs = [] if arguments.no_runs else [profile_ratio(name, arguments.processor) for name in cases.KERNELS]
    targets = {"stats takes no longer than check": max(stats) <= STATS_TARGET}
    if runs:
        targets[f"a profiled run takes at most {PROFILE_TARGET} times a plain one"] = (
            max(runs) <= PROFILE_TARGET
        )
    print("", *[f"{'met' if is_met else 'MISSED'}: {target}" for target, is_met in targets.items()], sep="\n")
    return int(not all(targets.values()))


if __name__ == "__main__":
    sys.exit(main())
