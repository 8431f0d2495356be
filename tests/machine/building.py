"""Builds OpenCL C with clang, for a GPU or for the host."""

import ctypes
import subprocess
from functools import cache

from analyzer.asm.reader import read_assembly
from analyzer.kernel import Kernel
from tests.helpers.project import ROOT, tool

EXAMPLES = ROOT / "examples/kernels"
SOURCES = ROOT / "tests/machine/kernels"
_FLAGS = ("-cl-std=CL2.0", "-cl-no-stdinc", "-cl-fp32-correctly-rounded-divide-sqrt")
_OPENCL = (*_FLAGS, "-include", "opencl-c-base.h")
_HIP = ("-x", "hip", "--cuda-device-only", "-nogpuinc", "-nogpulib")


def _clang(*arguments, language=_OPENCL):
    result = subprocess.run(
        [tool("clang-22"), *language, "-w", *map(str, arguments)], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr[:2000]
    return result.stdout


def gpu_text(source, processor, *flags):
    return _clang(
        "-target", "amdgcn-amd-amdhsa", f"-mcpu={processor}", "-nogpulib", *flags, "-S", source, "-o", "-"
    )


@cache
def gpu_module(source, processor, *flags):
    return read_assembly(gpu_text(source, processor, *flags), f"{source.stem}.{processor}.s")


@cache
def hip_module(source, processor, *flags):
    text = _clang(f"--offload-arch={processor}", *flags, "-S", source, "-o", "-", language=_HIP)
    return read_assembly(text, f"{source.stem}.{processor}.s")


def gpu_kernel(source, name, processor, *flags):
    return Kernel(gpu_module(source, processor, *flags), name=name)


def host_library(source, folder):
    path = folder / "host.so"
    _clang("-O1", "-fPIC", "-shared", source, "-o", path, "-lm")
    return ctypes.CDLL(str(path))


def from_text(text, isa="gfx1201", **options):
    return Kernel(read_assembly(text, "k.s", isa, **options))
