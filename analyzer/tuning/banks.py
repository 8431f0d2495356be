"""The turns that each wave's access takes in the banks of LDS."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.memory import Request
from analyzer.tuning.waves import distinct, lanes_of, tallied

WORD = 4
_NOWHERE = np.iinfo(np.int64).max  # The word of a lane that takes no part. It sorts last.


class Banks(NamedTuple):
    """How LDS serves an access. `groups` has the lanes that go together."""

    is_atomic: bool
    size: int
    banks: int
    alignment: int
    groups: tuple[tuple[int, ...], ...]


class Served(NamedTuple):
    times: Counter[tuple[int, int]]  # By turns, and by whether an address was misaligned.
    most: int
    collision: list[tuple[int, int]]  # In the access with most turns: lanes, and their words' addresses.


def serve(banks: Banks, starts: Sequence[int], shape: tuple[int, ...], requests: Sequence[Request]) -> Served:
    address, active = lanes_of(shape, requests[0], is_local=True)
    rows, weights = distinct(address, active)
    takes_part = active[rows].any(axis=1)
    rows, weights = rows[takes_part], weights[takes_part]
    address, active = address[rows].astype(np.int64), active[rows]
    if not len(address):
        return Served(Counter(), 0, [])
    pieces = (address[:, None, :] + np.array(starts)[:, None]) % 2**32  # By wave, piece and lane.
    is_misaligned = ((pieces % banks.alignment != 0) & active[:, None, :]).any(axis=(1, 2))
    # A group with fewer lanes than the others is filled with one that is never active.
    width = max(map(len, banks.groups))
    lanes = np.array([(*group, *[-1] * (width - len(group))) for group in banks.groups])
    words = pieces[:, :, lanes, None] // WORD + np.arange(banks.size // WORD)
    words = np.where((active[:, lanes] & (lanes >= 0))[:, None, :, :, None], words, _NOWHERE)
    loads = _bank_loads(words.reshape(-1, words.shape[3] * words.shape[4]), banks).reshape(
        *words.shape[:3], -1
    )
    turns = np.maximum(loads.max(axis=3), 1).sum(axis=(1, 2))
    wave = int(turns.argmax())
    piece, group, bank = np.unravel_index(loads[wave].argmax(), loads.shape[1:])
    own = words[wave, piece, group]
    places = np.argwhere((own % banks.banks == bank) & (own != _NOWHERE) & (loads[wave].max() > 1))
    collision = [(int(lanes[group, lane]), int(own[lane, word]) * WORD) for lane, word in places]
    return Served(tallied(turns, is_misaligned, weights), int(turns[wave]), collision)


def _bank_loads(words: Value, banks: Banks) -> Value:
    """For each row of words, how many each bank must serve."""
    words = np.sort(words, axis=1)
    counts = words != _NOWHERE
    if not banks.is_atomic:
        counts[:, 1:] &= words[:, 1:] != words[:, :-1]
    places = np.arange(len(words))[:, None] * banks.banks + words % banks.banks
    return np.bincount(places[counts], minlength=len(words) * banks.banks)
