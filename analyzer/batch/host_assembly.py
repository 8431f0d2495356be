"""Tells a CPU's assembly, whose files have the same names, from a GPU's."""

from __future__ import annotations

import mmap
import re

_GPU = re.compile(
    rb"(?im)^[ \t]*(?:[\w.$]+:[ \t]*)?(?:\.amd(?:gcn|hsa|gpu)|(?://|;+|#|/\*)[ \t]*isa:"
    rb"|(?:[sv]|ds|t?buffer|global|flat|scratch|image)_\w+(?:[ \t]+[^:=\s]|[ \t]*\r?$))"
)
_HOST_DIRECTIVE = rb"\.(?:(?:intel_|att_)?syntax|arch|cpu|thumb|attribute|abiversion|machine|model)"
_HOST_SECTION = rb"\.section[ \t]+\"?\.note\.GNU-stack|section[ \t]+\.text"
_HOST_RETURN = rb"ret[ql]?|blr|bx[ \t]+lr|jr[ \t]+\$?ra|syscall"
_HOST_REGISTER = rb"%[re][a-z]{2}|%[xyz]mm\d+|\b[re](?:[a-d]x|[sd]i|[sb]p)|\b[xw]\d+, ?[xw]\d+"
_HOST = re.compile(
    rb"(?im)^[ \t]*(?:%b|%b|%b|\w+[ \t][^;/#\n]{0,80}?(?:%b))\b"
    % (_HOST_DIRECTIVE, _HOST_SECTION, _HOST_RETURN, _HOST_REGISTER)
)
_DIRECTIVE = re.compile(rb"(?m)^[ \t]*[.#%][a-z]")
_INCLUDE = re.compile(rb"(?i)\.include\b")


def shows_no_gpu(text: bytes | mmap.mmap) -> bool:
    """As a CPU's macros or data do. Code may also come from an included file."""
    return bool(_DIRECTIVE.search(text)) and not _GPU.search(text) and not _INCLUDE.search(text)


def is_host_assembly(text: bytes | mmap.mmap) -> bool:
    """It takes a sign of some CPU and none of a GPU, so that a damaged kernel is still checked."""
    return not _GPU.search(text) and bool(_HOST.search(text))
