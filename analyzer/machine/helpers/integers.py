"""Helpers on integers."""

from __future__ import annotations

import numpy as np

from analyzer.machine.helpers.formats import Function, Values, dtype_of
from analyzer.trees.nodes import Type

_REVERSED_BYTES = np.array([int(f"{byte:08b}"[::-1], 2) for byte in range(256)], np.uint8)


def integer_operation(name: str, types: tuple[Type, ...], result: Type) -> Function | None:
    if any(type.is_float or type.bits > 64 for type in types):
        return None
    bits, dtype = types[0].bits, dtype_of(result)
    functions: dict[str, Function] = {
        "saturate": lambda x, low, high: np.minimum(np.maximum(x, low), high).astype(dtype),
        "bitCount": lambda x: np.bitwise_count(_unsigned(x, bits)).astype(dtype),
        "reverse_bits": lambda x: (_reversed(_unsigned(x, bits)) >> 64 - bits).astype(dtype),
    }
    return functions.get(name)


def _unsigned(values: Values, bits: int) -> Values:
    return np.asarray(values).astype(np.uint64) & np.uint64((1 << bits) - 1)


def _reversed(values: Values) -> Values:
    mirrored = _REVERSED_BYTES[np.ascontiguousarray(values).view(np.uint8)]
    return mirrored.view(np.uint64).byteswap().reshape(np.shape(values))
