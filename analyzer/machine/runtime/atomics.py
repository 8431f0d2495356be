"""Applies an update for many lanes as if they took turns, without a loop over the lanes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from analyzer.machine.runtime.arrays import Value, spread


class Update(NamedTuple):
    """`function(old, *inputs)` gives the new word.

    `form` says that it is `replace` (it ignores the old word), `add` (of an integer that does not depend on
    the old word), `float_add` (NumPy's, of the one input), or `other`.
    """

    function: Callable[..., Value]
    form: str


def apply_in_turn(words: Value, offsets: Value, update: Update, inputs: list[Value]) -> Value:
    """What each lane found. Lanes that share an offset go in the order given."""
    # NumPy sorts 16-bit keys by radix, in linear time.
    order = np.argsort(offsets.astype(np.uint16) if offsets.max() < 2**16 else offsets, kind="stable")
    offsets = offsets[order]
    inputs = [value[order] if value.ndim else value for value in inputs]
    starts = np.flatnonzero(np.concatenate(([True], offsets[1:] != offsets[:-1])))
    ends = np.append(starts[1:], len(offsets))
    current = words[offsets[starts]]

    def after(old: Value, lanes: Any = slice(None)) -> Value:
        return spread(
            update.function(old, *[value[lanes] if value.ndim else value for value in inputs]), old.shape
        )

    found = np.zeros(len(offsets), words.dtype)
    if update.form == "replace":
        found[1:] = after(found)[:-1]
        found[starts] = current
    elif update.form == "add":
        amounts = after(found)
        before = np.cumsum(amounts, dtype=words.dtype) - amounts
        found = before + np.repeat(current - before[starts], ends - starts)
    # Which of two NaNs a sum keeps depends on the order of its sides, which only `function` knows.
    elif update.form == "float_add" and len(starts) < (ends - starts).max() and not np.isnan(inputs[0]).any():
        amounts = spread(inputs[0], offsets.shape)
        for start, end, first in zip(starts, ends, current.view(amounts.dtype), strict=True):
            found[start:end] = np.add.accumulate(np.append(first, amounts[start : end - 1])).view(words.dtype)
    else:
        _take_turns(found, starts, ends, current, after)
    words[offsets[starts]] = after(found[ends - 1], ends - 1)
    result = np.empty_like(found)
    result[order] = found
    return result


def _take_turns(
    found: Value, starts: Value, ends: Value, current: Value, after: Callable[[Value, Value], Value]
) -> None:
    """Each round serves a window of lanes at each word, up to the first lane that changes the word.

    The window grows while most lanes change nothing, as with a minimum or a compare-and-swap.
    """
    window = 1
    while len(starts):
        lanes = np.minimum(starts[:, None] + np.arange(window), ends[:, None] - 1)
        old = np.repeat(current, window)
        new = after(old, lanes.ravel())
        found[lanes.ravel()] = old
        changes = (new != old).reshape(lanes.shape)
        changes[:, -1] = True
        last = changes.argmax(axis=1)
        picked = np.arange(len(starts)) * window + last
        is_quiet = np.count_nonzero(new[picked] != current) * 2 < len(starts)
        starts, current = starts + last + 1, new[picked]
        waiting = starts < ends
        starts, ends, current = starts[waiting], ends[waiting], current[waiting]
        window = min(window * 4, len(found) // max(len(starts), 1)) if is_quiet else max(window // 2, 1)
