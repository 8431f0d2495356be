"""Reads how a matrix unit adds, from text such as `f32 step=8 product_bits=24 sum_bits=32`.

facts/isa/arithmetic/names.tsv explains the settings.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any, NamedTuple

from analyzer.errors import InputError, did_you_mean
from analyzer.machine.helpers.formats import FORMATS

# With more, a step's sum would not be exact in a double.
MAX_ALIGNED_BITS = 44
MAX_STEP = 128

_COUNTS = ("step", "group")
_WAYS = {"product_cut": ("down", "zero"), "sum_cut": ("down", "joined", "complement")}


class Adder(NamedTuple):
    """A number that is 0 was not given."""

    format: str
    step: int = 0
    group: int = 0
    interleaved: bool = False
    product_bits: int = 0
    product_cut: str = "down"
    sum_bits: int = 0
    sum_cut: str = "down"
    addend_reach: int = 0
    result_bits: int = 0
    pairwise: bool = False
    truncates: bool = False
    flushes: tuple[str, ...] = ()
    products_overflow: bool = False
    saturates: bool = False
    factor_nan: int = 0
    invalid_nan: int = 0
    replaces_nan: bool = False


@lru_cache(maxsize=256)
def read_adder(text: str) -> Adder:
    format, *words = text.split() or [""]
    try:
        adder = Adder(format, **dict(_setting(word, format) for word in words))
        _check(adder)
    except ValueError as error:
        raise InputError(
            f"cannot use the accumulator {text!r} of a names table or pseudocode: {error}"
        ) from None
    return adder


def _setting(word: str, format: str) -> tuple[str, Any]:
    name, has_value, text = word.partition("=")
    if name not in Adder._field_defaults:
        raise ValueError(f"there is no setting {name}{did_you_mean(name, Adder._field_defaults)}")
    if Adder._field_defaults[name] is False:
        if has_value:
            raise ValueError(f"{name} takes no value")
        return name, True
    if name in _WAYS:
        if text not in _WAYS[name]:
            raise ValueError(f"{name} is one of {', '.join(_WAYS[name])}")
        return name, text
    if name == "flushes":
        if not FORMATS.keys() >= {*text.split(",")}:
            raise ValueError(f"flushes lists formats among {', '.join(FORMATS)}")
        return name, tuple(text.split(","))
    number = int(text, 0) if re.fullmatch("[1-9][0-9]{0,19}|0x[0-9a-fA-F]{1,16}", text) else 0
    if name.endswith("_nan"):
        floats = FORMATS.get(format)
        if not floats or number >> floats.bits or not floats.is_nan(number):
            raise ValueError(f"{name} needs the bits of a NaN in {format}")
    elif name in _COUNTS and (number.bit_count() != 1 or number > MAX_STEP):
        raise ValueError(f"{name} needs a power of two up to {MAX_STEP}")
    elif name not in _COUNTS and not 0 < number <= MAX_ALIGNED_BITS:
        raise ValueError(f"{name} needs a number from 1 to {MAX_ALIGNED_BITS}")
    return name, number


def _check(adder: Adder) -> None:
    if adder.format not in FORMATS:
        if adder != Adder(adder.format, adder.step):
            raise ValueError("a sum of integers has no setting but step")
    elif not adder.step:
        if adder != Adder(adder.format, saturates=adder.saturates):
            raise ValueError("these settings need a step")
    elif FORMATS[adder.format].bits not in (16, 32):
        raise ValueError("only sums of 16 or 32 bits have steps")
    elif not adder.pairwise and not (adder.product_bits and adder.sum_bits):
        raise ValueError("a step needs product_bits and sum_bits, or pairwise")
    elif adder.group > adder.step:
        raise ValueError("a group cannot be larger than its step")
    elif adder.sum_cut == "complement" and adder.group != 1:
        raise ValueError("sum_cut=complement needs group=1")
