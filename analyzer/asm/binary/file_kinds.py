"""Tells kinds of file apart by their first bytes."""

from __future__ import annotations

import codecs
import shlex
from pathlib import PurePath

ELF = b"\x7fELF"
BITCODE = b"BC\xc0\xde"
BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
COMPRESSED_BUNDLE = b"CCOB"
OFFLOAD_BINARY = b"\x10\xff\x10\xad"
# The sections of a host file that hold GPU code.
EMBEDDING_SECTIONS = (".hip_fatbin", ".llvm.offloading", BUNDLE.decode())

_FOREIGN = {
    BITCODE: "LLVM bitcode; compile it to a code object first",
    b"\x03\x02\x23\x07": "SPIR-V; compile it to a code object first",
    b"!<arch>\n": "a static library; take its objects out with `ar x`",
    b"PK\x03\x04": "a zip archive; unpack it first",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it first",
    b"version https://git-lfs": "a Git LFS pointer; fetch the file with `git lfs pull`",
}
_HIP = "HIP", "-x hip --offload-arch={} --cuda-device-only", "-nogpuinc -nogpulib"
_OPENCL = "OpenCL", "-x cl -cl-std=CL2.0 --target=amdgcn-amd-amdhsa -mcpu={}", "-nogpulib"
_SOURCES = {".cl": _OPENCL, **dict.fromkeys((".hip", ".cu", ".cpp", ".cc", ".cxx"), _HIP)}


def is_machine_code(head: bytes) -> bool:
    """Whether a file that starts like this is an ELF file or an offload bundle."""
    return head.startswith((ELF, BUNDLE, OFFLOAD_BINARY)) or (
        head.startswith(COMPRESSED_BUNDLE) and head[5:6] == b"\0"
    )


def source_kind(name: str, processor: str) -> str | None:
    """What a file is and how to compile it, if its name is that of a kernel's source."""
    path = PurePath(name)
    if path.suffix.lower() not in _SOURCES:
        return None
    language, flags, without_rocm = _SOURCES[path.suffix.lower()]
    source, result = (
        shlex.quote("./" * name.startswith("-") + str(each)) for each in (path, path.with_suffix(".s"))
    )
    command = f"clang {flags.format(processor)} -O3 -S {source} -o {result}"
    advice = f"with no ROCm installed, add {without_rocm}, and use only clang's own builtins"
    return f"{language} source; compile it first: `{command}` ({advice})"


def foreign_kind(head: bytes) -> str | None:
    """What a file is, if it can be neither machine code nor assembly text."""
    for magic, kind in _FOREIGN.items():
        if head.startswith(magic):
            return kind
    if b"\0" in head and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "neither text, an ELF object nor an offload bundle"
    return None
