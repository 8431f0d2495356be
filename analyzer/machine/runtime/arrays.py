"""The few operations that generated code needs beyond NumPy's operators.

A value is a NumPy scalar if it is the same everywhere, else an array that broadcasts to (waves, lanes).
No array is changed once it is made, so registers can share them.
"""

from __future__ import annotations

from typing import Any

import numpy as np

Value = Any

ZERO = np.uint32(0)
ALL_ONES = np.uint32(0xFFFF_FFFF)
LANE_NUMBERS = {wave: np.arange(wave, dtype=np.uint32)[None, :] for wave in (32, 64)}
UNSIGNED: dict[int, Any] = {1: np.uint8, 2: np.uint16, 4: np.uint32, 8: np.uint64}
SIGNED: dict[int, Any] = {1: np.int8, 2: np.int16, 4: np.int32, 8: np.int64}

_BLEND_FROM = 2048  # Elements. On more, np.where's mispredicted branches cost more than three passes.


def spread(value: Value, shape: tuple[int, ...]) -> Value:
    if value.shape == shape:
        return value
    whole = np.empty(shape, value.dtype)
    whole[...] = value
    return whole


def select(test: Value, yes: Value, no: Value) -> Value:
    if not test.ndim:
        return yes if test else no
    chosen = np.count_nonzero(test)
    if chosen in (0, test.size):
        return yes if chosen else no
    if test.size < _BLEND_FROM or min(chosen, test.size - chosen) * 16 < test.size:
        return np.where(test, yes, no)
    bits = UNSIGNED[yes.itemsize]
    return blend(test.astype(bits), yes.view(bits), no.view(bits)).view(yes.dtype)


def blend(ones: Value, yes: Value, no: Value) -> Value:
    """`yes` where `ones` is 1, and `no` where it is 0."""
    result = yes ^ no
    if result.shape == ones.shape:
        result *= ones
    else:
        result = result * ones
    result ^= no
    return result


def both(left: Value, right: Value) -> Value:
    if not left.ndim:
        return right if left else left
    if not right.ndim:
        return left if right else right
    return left & right


def either(left: Value, right: Value) -> Value:
    if not left.ndim:
        return left if left else right
    if not right.ndim:
        return right if right else left
    return left | right


def lane_bits(mask: Value, wave: int) -> Value:
    if not mask.ndim:
        if int(mask) in (0, (1 << wave) - 1):
            return np.bool_(mask)
        mask = np.array([[mask]])
    return np.unpackbits(mask.ravel().view(np.uint8), bitorder="little").view(np.bool_).reshape(-1, wave)


def ballot(test: Value, wave: int) -> Value:
    type = UNSIGNED[wave // 8]
    if not test.ndim:
        return ~type(0) if test else type(0)
    if test.shape[1] == 1:
        return test * ~type(0)
    masks = np.packbits(test.ravel(), bitorder="little").view(type)
    return masks[0] if len(masks) == 1 else masks[:, None]


def from_lane(value: Value, lane: Value) -> Value:
    if not value.ndim or value.shape[1] == 1:
        return value
    rows, wave = value.shape
    lane = lane & np.uint32(wave - 1)
    if not lane.ndim:
        return value[0, lane] if rows == 1 else value[:, lane, None].copy()
    if len(lane) == 1:
        return value.take(lane[0], axis=1)
    return value.ravel().take(lane + np.arange(0, rows * wave, wave)[:, None])


def divide_signed(left: Value, right: Value) -> Value:
    return (left - np.fmod(left, right)) // right


def stack_words(shape: tuple[int, int], *words: Value) -> Value:
    """A value of more than 64 bits, as helpers take it."""
    whole = np.empty((len(words), *shape), np.uint32)
    for number, word in enumerate(words):
        whole[number] = word
    return whole


def as_value(result: Value) -> Value:
    """What a helper gave, as a scalar or a two-dimensional array."""
    if result.ndim == 0:
        return result[()]
    return result[None, :] if result.ndim == 1 else result
