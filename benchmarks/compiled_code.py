"""Build correct kernels with clang-22 for every target, wave size and level, and list any error or warning.

python -m benchmarks.compiled_code [PROCESSOR]...
"""

import sys
import tempfile
from itertools import product
from pathlib import Path

import analyzer
from tests.helpers.compiled_kernels import BUILDS, DIVERGENT, MORE_BUILDS, SOURCES, compile_kernel


def main(folder: Path, *processors: str) -> bool:
    builds = [each for each in (*BUILDS, *MORE_BUILDS) if not processors or each[0] in processors]
    files = instructions = faults = 0
    for source, (processor, wave), level in product([DIVERGENT, *SOURCES.glob("*.cl")], builds, range(4)):
        if source.stem == "matrix_tile" and (processor == "gfx1030" or (wave == 64 and "gfx1" in processor)):
            continue  # Its RDNA code is written for wave32, and RDNA2 has no matrix unit.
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
        sys.exit(main(Path(scratch), *sys.argv[1:]))
