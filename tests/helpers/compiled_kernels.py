"""Correct code from clang: the example kernels and divergent.cl, for any target, wave size and level."""

import subprocess
from pathlib import Path

from tests.helpers.project import ROOT, tool

SOURCES = ROOT / "examples" / "kernels" / "src"
DIVERGENT = Path(__file__).with_name("divergent.cl")
BUILDS = [
    ("gfx942", 64),
    ("gfx950", 64),
    *((cpu, wave) for cpu in ("gfx1100", "gfx1150", "gfx1201") for wave in (32, 64)),
]
MORE_BUILDS = [("gfx90a", 64), ("gfx1030", 32), ("gfx1030", 64), ("gfx1250", 32)]


def compile_kernel(source, processor, wave, level, folder, more=""):
    output = folder / f"{source.stem}-{processor}-w{wave}-O{level}.s"
    flags = f"-target amdgcn-amd-amdhsa -mcpu={processor} -nogpulib -O{level} -S -cl-std=CL2.0"
    flags += " -cl-fp32-correctly-rounded-divide-sqrt -mllvm -amdgpu-internalize-symbols"
    flags += " -mwavefrontsize64" * (wave == 64) + f" {more}"
    subprocess.run([tool("clang-22"), *flags.split(), "-I", SOURCES, source, "-o", output], check=True)
    return output
