"""The bytes and the cache lines that each wave's access to global memory touches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import reduce

import numpy as np

from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.memory import Region, Request
from analyzer.tuning.waves import distinct, lanes_of, tallied

_NEAR = 2**28  # Offsets below this leave room in 32 bits, which are quicker to work on.

Words = Sequence[tuple[int, int]]  # Each one's distance from a lane's address, and its size.


def touch(
    size: int, words: Sequence[Words], shape: tuple[int, ...], requests: Sequence[Request]
) -> Counter[tuple[int, int]]:
    """How many waves touch so many bytes in so many lines of `size` bytes. Each request has its `words`."""
    columns = [lanes_of(shape, each, is_local=False) for each in requests]
    masks = [active for _, active in columns]
    addresses = _relative([address for address, _ in columns], requests, size)
    spans = [(number, at, length) for number, own in enumerate(words) for at, length in _runs(own)]
    lengths = np.repeat([length for _, _, length in spans], shape[1]).astype(addresses[0].dtype)
    is_alike = all((each == each[0]).all() for each in addresses)
    rows, weights = distinct(*masks, *[] if is_alike else addresses)
    first = np.hstack([addresses[number][0 if is_alike else rows] + at for number, at, _ in spans])
    active = np.hstack([masks[number][rows] for number, _, _ in spans])
    covered = _covered_alike if is_alike else _covered
    byte_count = covered(first, first + lengths, active)
    line_count = covered(first // size, (first + lengths + (size - 1)) // size, active)
    is_used = line_count > 0
    return tallied(byte_count[is_used], line_count[is_used], weights[is_used])


def _relative(addresses: Sequence[Value], requests: Sequence[Request], size: int) -> list[Value]:
    """From a line of each wave's own. Moved by whole lines, an access touches as many."""
    stores = {part.store for each in requests for part in each.site.parts}
    store = stores.pop() if len(stores) == 1 else None
    is_near = all(abs(each.access.offset) < _NEAR // 2 for each in requests)
    if is_near and isinstance(store, Region) and len(store.data) + size < _NEAR:
        lowest = np.uint32((store.address - _NEAR // 2) // size * size % 2**32)
        offsets = [(each.astype(np.uint32) - lowest & 2 * _NEAR - 1).view(np.int32) for each in addresses]
    else:
        offsets = [(each & np.uint64(2**62 - 1)).view(np.int64) for each in addresses]
    base = offsets[0][:, :1] // size * size
    return [each - base for each in offsets]


def _runs(words: Words) -> list[tuple[int, int]]:
    """With those joined that touch."""
    runs = [words[0]]
    for at, length in words[1:]:
        if at == sum(runs[-1]):
            runs[-1] = (runs[-1][0], runs[-1][1] + length)
        else:
            runs.append((at, length))
    return runs


def _covered(first: Value, end: Value, active: Value) -> Value:
    """For each row, the length of the union of its active spans. The others become empty, and sort last."""
    past = end.max()
    first, end = (np.sort(np.where(active, each, past), axis=1) for each in (first, end))
    gaps = np.maximum(first[:, 1:] - end[:, :-1], 0).sum(axis=1)
    return end[:, -1] - first[:, 0] - gaps


def _covered_alike(first: Value, end: Value, active: Value) -> Value:
    """The same where all rows have the same spans: the pieces between their ends that an active one has."""
    ends = np.union1d(first, end)
    holds = (first <= ends[:-1, None]) & (ends[:-1, None] < end)
    is_held = holds.any(axis=1)
    masks, pieces = (np.packbits(each, axis=1).view(np.uint32) for each in (active, holds[is_held]))
    is_covered = reduce(np.bitwise_or, map(np.bitwise_and.outer, pieces.T, masks.T)) != 0
    return (is_covered * np.diff(ends)[is_held, None]).sum(axis=0, dtype=np.int64)
