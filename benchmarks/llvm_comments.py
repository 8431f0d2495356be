"""Registers and LLVM's occupancy against the comments under each kernel of a compiler's assembly.

    python -m benchmarks.llvm_comments [FOLDER...] [--kernels 30]

The kernels are those of the folders' `.s` and `.amdgcn` files, and for every target and wave size,
those of divergent.cl and so many of random sizes. Exits 1 if a figure differs.
"""

from __future__ import annotations

import argparse
import random
import sys
import tempfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from tests.helpers.compiled_kernels import DIVERGENT, compile_kernel
from tests.tuning.clang_comments import BUILDS, differences, sized_kernels


def built(count: int, folder: Path) -> Iterator[Path]:
    for processor, wave in BUILDS:
        yield sized_kernels(random.Random(processor + str(wave)), count, processor, wave, folder)
        yield compile_kernel(DIVERGENT, processor, wave, 0, folder)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--kernels", type=int, default=30)
    arguments = parser.parse_args()
    given = [
        path for each in arguments.folders for path in each.rglob("*") if path.suffix in (".s", ".amdgcn")
    ]
    kernels = differing = 0
    with tempfile.TemporaryDirectory() as folder:
        for path in chain(sorted(given), built(arguments.kernels, Path(folder))):
            count, found = differences(path)
            kernels, differing = kernels + count, differing + len({name for name, *_ in found})
            print(f"{path.name}: {count}", flush=True)
            for name, figure, theirs, ours in found:
                print(f"{path}: {name}: {figure} is {ours}, and LLVM says {theirs}", flush=True)
    print(f"{kernels - differing:,} of {kernels:,} kernels agree")
    return int(bool(differing))


if __name__ == "__main__":
    sys.exit(main())
