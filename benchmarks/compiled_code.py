"""Build correct kernels with clang-22 for every target, wave size and level, and list any error or warning.

python -m benchmarks.compiled_code
"""

import sys
import tempfile
from itertools import product
from pathlib import Path

import analyzer
from tests.helpers.compiled_kernels import BUILDS, DIVERGENT, SOURCES, compile_kernel


def main(folder: Path) -> bool:
    files = instructions = faults = 0
    for source, (processor, wave), level in product([DIVERGENT, *SOURCES.glob("*.cl")], BUILDS, range(4)):
        if source.stem == "matrix_tile" and wave == 64 and processor.startswith("gfx1"):
            continue  # Its RDNA code is written for wave32.
        kernel = analyzer.load_kernel(compile_kernel(source, processor, wave, level, folder))
        files += 1
        instructions += len(kernel.module.instructions)
        for finding in kernel.check():
            faults += 1
            print(finding)
    print(f"{files} files, {instructions:,} instructions, {faults} errors or warnings")
    return faults > 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
