"""Warnings about a launch that can run, but is probably not what was meant."""

from __future__ import annotations

import logging
import re
from typing import Any

import numpy as np

from analyzer.asm.model import Argument, KernelEntry

# OpenCL C's scalar types, which are all that the metadata names in a way that can be understood.
_ELEMENTS = {
    **{"char": "int8", "short": "int16", "int": "int32", "long": "int64"},
    **{"uchar": "uint8", "ushort": "uint16", "uint": "uint32", "ulong": "uint64"},
    **{"half": "float16", "float": "float32", "double": "float64"},
}
_POINTER = re.compile(r"([a-z]+)(?:2|3|4|8|16)?\*")


def warn(kernel: KernelEntry, cause: str) -> None:
    logging.getLogger("analyzer").warning("%s: warning: %s", kernel.location, cause)


def doubt_about(value: object, argument: Argument) -> str | None:
    """Why this may not be the value that the kernel expects."""
    if isinstance(value, np.ndarray):
        found = _POINTER.fullmatch(argument.type_name)
        if found and found[1] in _ELEMENTS and not _suits(value.dtype, np.dtype(_ELEMENTS[found[1]])):
            return f"is a {argument.type_name}, but the array holds {value.dtype}, not {_ELEMENTS[found[1]]}"
    is_bare = isinstance(value, int | float) and not isinstance(value, np.generic | bool)
    if is_bare and argument.kind == "by_value" and not argument.type_name:
        taken = "a float" if isinstance(value, float) else "an integer"
        advice = "name its type, as in f32:2 or np.float32(2)"
        return f"has no type in the metadata, so {value} is passed as {taken}: {advice}"
    return None


def _suits(given: np.dtype[Any], wanted: np.dtype[Any]) -> bool:
    """An integer's sign is let pass, and so are records, whose layout is on purpose."""
    if given.names:
        return True
    if given.kind == "c":
        return wanted.kind == "f" and given.itemsize == 2 * wanted.itemsize
    return given.itemsize == wanted.itemsize and given.kind in ("f" if wanted.kind == "f" else "iub")
