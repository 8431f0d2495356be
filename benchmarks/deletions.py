"""Delete each barrier of correct kernels, and delete or weaken each wait, and ask the sanitizer and `check`.

    python -m benchmarks.deletions barriers|waits [--triton FOLDER/triton-cache] [--processor gfx950]

The kernels are those of examples/kernels and examples/races, and Triton's if they are given. A mutant that
the sanitizer passes is needless, and must still give right results in shuffled orders with late loads.
Exits 1 if one does not, or if `check` passes a wait's mutant that the sanitizer finds.
"""

from __future__ import annotations

import argparse
import copy
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import analyzer
from analyzer.kernel import Kernel
from benchmarks import run_triton
from benchmarks.mutation import ALU_WAIT, Mutant, describe, mutants
from examples.kernels import cases
from tests.helpers.races import FOLDER, INTERNALIZE, LAUNCHES, keywords
from tests.machine.building import gpu_text

SHUFFLES = 4
_BARRIER = re.compile(r"\s*s_barrier(_signal -1)?\s*($|;)")


class Subject(NamedTuple):
    path: Path  # A copy, which is overwritten by each mutant.
    launch: dict[str, Any]


def subjects(processor: str, triton: Path | None, folder: Path) -> Iterator[Subject]:
    for name in cases.KERNELS:
        case = cases.make(name, {"gfx942": "gfx950", "gfx1100": "gfx1150"}.get(processor, processor))
        path = folder / f"{name}.s"
        path.write_text(gpu_text(FOLDER.parent / f"kernels/src/{name}.cl", processor, "-O2", *INTERNALIZE))
        yield Subject(path, {"grid": case.grid, "block": case.block, "args": case.args})
    for name, launch in LAUNCHES.items():
        path = folder / f"races_{name}.s"
        path.write_text(gpu_text(FOLDER / f"src/{name}.cl", processor, "-O2", *INTERNALIZE))
        yield Subject(path, keywords(launch))
    for source in sorted(triton.glob(f"{processor}-*")) if triton else ():
        if make := run_triton.CASES.get(source.name.partition("-")[2]):
            given = make(np.random.default_rng(0))
            (path,) = shutil.copytree(source, folder / source.name).glob("*.amdgcn")
            yield Subject(path, {"grid": given.grid, "args": given.args})


def changes(kind: str, path: Path) -> Iterator[tuple[Mutant, str]]:
    lines = path.read_text().split("\n")
    if kind == "waits":
        chosen = [each for each in mutants(path) if each.kind != ALU_WAIT and each.mnemonic != "s_nop"]
        yield from [(each, each.text()) for each in chosen]
        return
    for index in [index for index, line in enumerate(lines) if _BARRIER.match(line)]:
        left = [*lines[:index], "", *lines[index + 1 :]]
        if "signal" in lines[index]:
            left[next(at for at in range(index, len(left)) if "s_barrier_wait" in left[at])] = ""
        yield Mutant(path, index, "s_barrier", ""), "\n".join(left)


def run(kernel: Kernel, launch: dict[str, Any], **options: Any) -> tuple[Any, list[Any]]:
    given = copy.deepcopy(launch)
    return kernel.launch(**given, **options), [each for each in given["args"] if isinstance(each, np.ndarray)]


def verdict(kernel: Kernel, launch: dict[str, Any], wanted: list[Any]) -> str:
    is_checked = any(each.severity != "note" for each in kernel.check(select=["wait-missing", "lds-race"]))
    if run(kernel, launch, sanitize=True)[0].findings:
        return "found by both" if is_checked else "found by the sanitizer alone"
    for seed in range(SHUFFLES):
        results = run(kernel, launch, shuffle=seed, late_loads=True)[1]
        # Float atomics add up in another order.
        if not all(
            np.allclose(*(np.asarray(side, float) for side in pair), 1e-4, 1e-4, True)
            for pair in zip(results, wanted, strict=True)
        ):
            return "passed, and WRONG"
    return "found by check alone" if is_checked else "needless"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=["barriers", "waits"])
    parser.add_argument("--triton", type=Path)
    parser.add_argument("--processor", default="gfx950")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth mutant of a kernel")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for path, launch in subjects(options.processor, options.triton, Path(folder)):
            original, wanted = path.read_text(), run(analyzer.load_kernel(path), launch)[1]
            for mutant, text in list(changes(options.kind, path))[:: options.every]:
                path.write_text(text)
                counts[found := verdict(analyzer.load_kernel(path), launch, wanted)] += 1
                path.write_text(original)
                if found != "found by both":
                    print(f"{found}: {describe(mutant).removeprefix(Path(folder).name + '/')}", flush=True)
    print("", *[f"{count:5} {found}" for found, count in counts.most_common()], sep="\n")
    return int(
        counts["passed, and WRONG"] + (options.kind == "waits") * counts["found by the sanitizer alone"] > 0
    )


if __name__ == "__main__":
    sys.exit(main())
