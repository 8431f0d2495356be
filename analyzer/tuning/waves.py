"""An access as arrays with a row for each wave. Most waves are alike, so few rows need be looked at."""

from __future__ import annotations

from collections import Counter

import numpy as np

from analyzer.asm.abi.address_space import PRIVATE_BASE, SHARED_BASE
from analyzer.machine.runtime.arrays import Value, spread
from analyzer.machine.runtime.memory import Request

# Waves after which a pattern of addresses is likely to repeat: at once, or with each workgroup.
_PERIODS = (1, 32)
_FEW_WAVES = 32


def lanes_of(shape: tuple[int, ...], request: Request, is_local: bool) -> tuple[Value, Value]:
    """The address of each lane, and whether it takes part. A flat address says which memory it is in."""
    address, active = request.address, request.guard
    if request.access.space == "FLAT":
        high = address >> np.uint64(32)
        is_shared, is_private = high == SHARED_BASE >> 32, high == PRIVATE_BASE >> 32
        active = active & (is_shared if is_local else ~(is_shared | is_private))
    return spread(address.astype(np.uint32) if is_local else address, shape), spread(active, shape)


def distinct(*columns: Value) -> tuple[Value, Value]:
    """Rows that stand for all, and how many each stands for: itself, and equal ones that follow it."""
    rows = len(columns[0])
    chosen, weights = np.arange(rows), np.ones(rows, np.int64)
    for period in _PERIODS:
        if rows > _FEW_WAVES and 4 * len(chosen) > rows:
            is_new = np.arange(rows) < period
            for each in columns:
                is_new[period:] |= (each[period:] != each[:-period]).any(axis=1)
            order = np.arange(rows + -rows % period).reshape(-1, period).T.ravel()
            order = order[order < rows]
            starts = np.flatnonzero(is_new[order])
            if len(starts) < len(chosen):
                chosen, weights = order[starts], np.diff(starts, append=rows)
    return chosen, weights


def tallied(left: Value, right: Value, weights: Value) -> Counter[tuple[int, int]]:
    pairs, which = np.unique(left << 32 | right, return_inverse=True)
    times = np.bincount(which, weights, len(pairs)).astype(np.int64)
    return Counter({divmod(pair, 2**32): n for pair, n in zip(pairs.tolist(), times.tolist(), strict=True)})
