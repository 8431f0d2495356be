"""Tells kinds of file apart by their first bytes."""

from __future__ import annotations

import codecs

ELF = b"\x7fELF"
BUNDLE = b"__CLANG_OFFLOAD_BUNDLE__"
COMPRESSED_BUNDLE = b"CCOB"

_FOREIGN = {
    b"BC\xc0\xde": "LLVM bitcode; compile it to a code object first",
    b"\x03\x02\x23\x07": "SPIR-V; compile it to a code object first",
    b"!<arch>\n": "a static library; take its objects out with `ar x`",
    b"PK\x03\x04": "a zip archive; unpack it first",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; unpack it first",
    b"version https://git-lfs": "a Git LFS pointer; fetch the file with `git lfs pull`",
}


def is_machine_code(head: bytes) -> bool:
    """Whether a file that starts like this is an ELF file or an offload bundle."""
    return head.startswith((ELF, BUNDLE)) or (head.startswith(COMPRESSED_BUNDLE) and head[5:6] == b"\0")


def foreign_kind(head: bytes) -> str | None:
    """What a file is, if it can be neither machine code nor assembly text."""
    for magic, kind in _FOREIGN.items():
        if head.startswith(magic):
            return kind
    if b"\0" in head and not head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "neither text, an ELF object nor an offload bundle"
    return None
