"""Runs kernels twice: as they are, and with every free register overwritten before each instruction.

    python -m benchmarks.free_registers [--triton CACHE] [--aiter FOLDER] [--every 1] [--seeds 1000]

The kernels are those of tests/machine/kernels/portable.cl in several builds, random ones whose lanes part and
meet, and those that run_triton.py and run_aiter.py launch. It stops at the first buffer that differs.
"""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np

from benchmarks import run_aiter, run_triton
from tests.machine.building import gpu_kernel
from tests.machine.test_against_host import BUILDS, NAMES, SOURCE, inputs
from tests.tuning.spoiling import launch_both_ways
from tests.tuning.test_free_registers import Program
from tests.tuning.writing import kernel

FIRST_SEED = 1000  # The tests have those below.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triton", type=Path)
    parser.add_argument("--aiter", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take one compiled kernel in this many")
    parser.add_argument("--seeds", type=int, default=1000)
    arguments = parser.parse_args()
    for seed in range(FIRST_SEED, FIRST_SEED + arguments.seeds):
        launch_both_ways(kernel(Program(seed).text(), vgprs=16), 1, 64, [np.zeros(128, np.uint32)])
    print(f"{arguments.seeds:,} random kernels keep their results", flush=True)
    flags = [getattr(each, "values", [each])[0] for each in BUILDS]  # Some are marked for pytest.
    builds = [(build, name) for build in flags if "UNIFORM" not in build for name in NAMES][
        :: arguments.every
    ]
    for build, name in builds:
        args = [inputs(128), np.zeros((128, 16), np.uint32)]
        launch_both_ways(gpu_kernel(SOURCE, name, *build.split()), 2, 64, args, stack=512)
    print(f"{len(builds)} builds of portable.cl keep theirs", flush=True)
    if arguments.triton:
        run_triton.main(sorted(arguments.triton.glob("gfx*"))[:: arguments.every], launch_both_ways)
    if arguments.aiter:
        run_aiter.main(arguments.aiter, launch_both_ways)


if __name__ == "__main__":
    main()
