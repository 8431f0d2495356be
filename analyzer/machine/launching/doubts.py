"""Warnings about a launch that can run, but is probably not what was meant."""

from __future__ import annotations

import logging
import re
from typing import Any

import numpy as np

from analyzer.asm.model import Argument, KernelEntry
from analyzer.machine.helpers.formats import FORMATS

# OpenCL C's scalar types, and those that Triton adds.
_ELEMENTS = {
    **{"char": "int8", "short": "int16", "int": "int32", "long": "int64"},
    **{"uchar": "uint8", "ushort": "uint16", "uint": "uint32", "ulong": "uint64"},
    **{"half": "float16", "float": "float32", "double": "float64"},
    "bfloat": FORMATS["bf16"].dtype_name,
    **{name: format.dtype_name for name, format in FORMATS.items() if format.bits == 8},
}
_POINTER = re.compile(rf"({'|'.join(_ELEMENTS)})(?:2|3|4|8|16)?\*")


def warn(kernel: KernelEntry, cause: str) -> None:
    logging.getLogger("analyzer").warning("%s: warning: %s", kernel.location, cause)


def doubt_about(value: object, argument: Argument) -> str | None:
    """Why this may not be the value that the kernel expects."""
    if isinstance(value, np.ndarray):
        found = _POINTER.fullmatch(argument.type_name)
        if found and not _suits(value.dtype, _dtype(_ELEMENTS[found[1]])):
            return f"is a {argument.type_name}, but the array holds {value.dtype}, not {_ELEMENTS[found[1]]}"
    if isinstance(value, int | np.integer) and int(value) % argument.multiple_of:
        return f"is {value}, but the kernel was built for a multiple of {argument.multiple_of}"
    is_bare = isinstance(value, int | float) and not isinstance(value, np.generic | bool)
    if is_bare and argument.kind == "by_value" and not argument.type_name:
        taken = "a float" if isinstance(value, float) else "an integer"
        advice = "name its type, as in f32:2 or np.float32(2)"
        return f"has no type in the metadata, so {value} is passed as {taken}: {advice}"
    return None


def _dtype(name: str) -> np.dtype[Any]:
    formats = [each for each in FORMATS.values() if each.dtype_name == name]
    return formats[0].dtype if formats else np.dtype(name)


def _suits(given: np.dtype[Any], wanted: np.dtype[Any]) -> bool:
    """An integer's sign is let pass, and so are records and raw bytes, whose layout is on purpose.

    Floats that NumPy or the source language lacks are often held in integers of their size.
    """
    if given.names:
        return True
    if given.kind == "c":
        return wanted.kind == "f" and given.itemsize == 2 * wanted.itemsize
    if given.itemsize != wanted.itemsize:
        return False
    if given.type in (wanted.type, np.void):
        return True
    is_numpy_float = [np.issubdtype(each, np.floating) for each in (given, wanted)]
    return not any(is_numpy_float) and (given.kind in "iub" or wanted.kind in "iu")
