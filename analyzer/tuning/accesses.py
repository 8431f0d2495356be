"""Counts the turns that accesses take in LDS's banks, and the cache lines that they touch."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from analyzer.asm.abi.address_space import PRIVATE_BASE, SHARED_BASE
from analyzer.check.kernel_flow import Rows
from analyzer.machine.runtime.arrays import Value, spread
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Request

_WORD = 4
_NOWHERE = np.iinfo(np.int64).max  # The address of a lane that takes no part. It sorts last.
_KEPT = 64  # Results that are kept for address registers, which many instructions share.
_PERIOD = (
    32  # Waves after which the pattern of addresses is likely to repeat: any workgroup's, or a multiple.
)


class Banks(NamedTuple):
    """How LDS serves an access. `groups` has the lanes that go together."""

    is_atomic: bool
    size: int
    banks: int
    alignment: int
    groups: tuple[tuple[int, ...], ...]


class _Served(NamedTuple):
    times: Counter[tuple[int, int]]  # By turns, and by whether an address was misaligned.
    most: int
    collision: list[tuple[int, int]]  # In the access with most turns: lanes, and their words' addresses.


class Accesses:
    """Gives `bank_turns`, `bank_collision` and `lines_touched`, for the positions in `watched`."""

    def __init__(self, derived: Callable[[str], Rows]) -> None:
        lanes: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for grouping, lane, number in sorted(derived("lane_group")):
            lanes[grouping][number].append(lane)
        groups = {grouping: tuple(map(tuple, own.values())) for grouping, own in lanes.items()}
        banks = {
            operation: Banks(access == "atomic", size, count, alignment, groups[grouping])
            for operation, access, size, count, grouping, alignment in derived("op_banks")
        }
        line_bytes: dict[int, int] = dict(derived("op_line_bytes"))
        self._banks = {at: banks[operation] for at, operation in derived("at") if operation in banks}
        self._line_bytes = {at: line_bytes[each] for at, each in derived("at") if each in line_bytes}
        self.watched = self._banks.keys() | self._line_bytes.keys()
        self._turns: dict[int, Counter[tuple[int, int]]] = defaultdict(Counter)
        self._lines: dict[int, Counter[tuple[int, int]]] = defaultdict(Counter)
        self._worst: dict[int, tuple[int, list[tuple[int, int]]]] = {}
        # An entry holds the arrays whose ids are in its key, so that no others can take those ids.
        self._known: dict[Hashable, tuple[Any, object]] = {}

    @property
    def seen(self) -> set[int]:
        """The positions at which some lane has accessed LDS."""
        return set(self._worst)

    def rows(self) -> dict[str, Rows]:
        return {
            "bank_turns": [(at, *key, n) for at, times in self._turns.items() for key, n in times.items()],
            "lines_touched": [(at, *key, n) for at, times in self._lines.items() for key, n in times.items()],
            "bank_collision": [
                (at, address // _WORD % self._banks[at].banks, lane, address)
                for at, (_, collision) in self._worst.items()
                for lane, address in collision
            ],
        }

    def count(self, position: int, cohort: Cohort, requests: Sequence[Request]) -> None:
        """`requests` are all that the instruction made."""
        local = [each for each in requests if each.access.space in ("LDS", "FLAT") and _words(each)]
        if local and (banks := self._banks.get(position)):
            starts = _starts(local, banks.size)
            # Moved by a multiple of this, an access meets other banks in the same way.
            shift = starts[0] - starts[0] % max(_WORD, banks.alignment)
            starts = tuple(start - shift for start in starts)
            served: _Served = self._once(cohort, local[:1], (banks, starts), partial(_serve, banks, starts))
            self._turns[position].update(served.times)
            if served.most > self._worst.get(position, (0,))[0]:
                self._worst[position] = served.most, [(lane, at + shift) for lane, at in served.collision]
        far = [each for each in requests if each.access.space in ("GLOBAL", "FLAT") and _words(each)]
        if far and (size := self._line_bytes.get(position)):
            shift = far[0].access.offset // size * size
            words = tuple(tuple((at - shift, length) for at, length in _words(each)) for each in far)
            self._lines[position].update(self._once(cohort, far, (size, words), partial(_touch, size, words)))

    def _once(
        self, cohort: Cohort, requests: Sequence[Request], how: Hashable, work: Callable[..., Any]
    ) -> Any:
        key = (how, cohort.shape, *[(id(each.address), id(each.guard)) for each in requests])
        known = self._known.pop(key, None) or (work(cohort.shape, requests), requests)
        self._known[key] = known
        if len(self._known) > _KEPT:
            del self._known[next(iter(self._known))]
        return known[0]


def _words(request: Request) -> list[tuple[int, int]]:
    """The distance from its address and the size of each word that it touched."""
    site = request.site
    return sorted({(request.access.offset + at, size) for at, size in (*site.read, *site.written)})


def _starts(requests: Sequence[Request], size: int) -> tuple[int, ...]:
    """Where each piece of `size` bytes begins."""
    starts: list[int] = []
    for at, _ in sorted(word for each in requests for word in _words(each)):
        if not starts or at >= starts[-1] + size:
            starts.append(at)
    return tuple(starts)


def _lanes(shape: tuple[int, ...], request: Request, is_local: bool) -> tuple[Value, Value]:
    """The address of each lane, and whether it takes part. A flat address says which memory it is in."""
    address, active = request.address, request.guard
    if request.access.space == "FLAT":
        high = address >> np.uint64(32)
        is_shared, is_private = high == SHARED_BASE >> 32, high == PRIVATE_BASE >> 32
        active = active & (is_shared if is_local else ~(is_shared | is_private))
    return spread(address.astype(np.uint32) if is_local else address, shape), spread(active, shape)


def _repeats(*columns: Value) -> tuple[int, int]:
    """How many rows stand for all, and how many rows each stands for."""
    rows = len(columns[0])
    for period in (1, _PERIOD):
        if rows > period and rows % period == 0:
            shaped = (each.reshape(rows // period, -1) for each in columns)
            if all((each[1] == each[0]).all() and (each == each[0]).all() for each in shaped):
                return period, rows // period
    return rows, 1


def _serve(
    banks: Banks, starts: Sequence[int], shape: tuple[int, ...], requests: Sequence[Request]
) -> _Served:
    address, active = _lanes(shape, requests[0], is_local=True)
    rows, weight = _repeats(address, active)
    taking_part = active[:rows].any(axis=1)
    address, active = address[:rows][taking_part].astype(np.int64), active[:rows][taking_part]
    if not len(address):
        return _Served(Counter(), 0, [])
    pieces = (address[:, None, :] + np.array(starts)[:, None]) % 2**32  # By wave, piece and lane.
    is_misaligned = ((pieces % banks.alignment != 0) & active[:, None, :]).any(axis=(1, 2))
    # A group with fewer lanes than the others is filled with one that is never active.
    width = max(map(len, banks.groups))
    lanes = np.array([(*group, *[-1] * (width - len(group))) for group in banks.groups])
    words = pieces[:, :, lanes, None] // _WORD + np.arange(banks.size // _WORD)
    words = np.where((active[:, lanes] & (lanes >= 0))[:, None, :, :, None], words, _NOWHERE)
    loads = _bank_loads(words.reshape(-1, words.shape[3] * words.shape[4]), banks).reshape(
        *words.shape[:3], -1
    )
    turns = np.maximum(loads.max(axis=3), 1).sum(axis=(1, 2))
    wave = int(turns.argmax())
    piece, group, bank = np.unravel_index(loads[wave].argmax(), loads.shape[1:])
    own = words[wave, piece, group]
    places = np.argwhere((own % banks.banks == bank) & (own != _NOWHERE) & (loads[wave].max() > 1))
    collision = [(int(lanes[group, lane]), int(own[lane, word]) * _WORD) for lane, word in places]
    return _Served(_tallied(turns, is_misaligned, weight), int(turns[wave]), collision)


def _bank_loads(words: Value, banks: Banks) -> Value:
    """For each row of words, how many each bank must serve."""
    words = np.sort(words, axis=1)
    counts = words != _NOWHERE
    if not banks.is_atomic:
        counts[:, 1:] &= words[:, 1:] != words[:, :-1]
    places = np.arange(len(words))[:, None] * banks.banks + words % banks.banks
    return np.bincount(places[counts], minlength=len(words) * banks.banks)


def _touch(
    size: int, words: Sequence[Sequence[tuple[int, int]]], shape: tuple[int, ...], requests: Sequence[Request]
) -> Counter[tuple[int, int]]:
    """How many waves touch so many bytes in so many lines of `size` bytes."""
    columns = [_lanes(shape, each, is_local=False) for each in requests]
    # Moved by whole lines, a wave's access touches as many. Most waves are then alike.
    base = columns[0][0][:, :1] // np.uint64(size) * np.uint64(size)
    columns = [((address - base).view(np.int64), active) for address, active in columns]
    rows, weight = _repeats(*[each for pair in columns for each in pair])
    firsts, ends = [], []
    for (address, active), own in zip(columns, words, strict=True):
        for at, length in _runs(own):
            firsts.append(np.where(active[:rows], address[:rows] + at, _NOWHERE))
            ends.append(np.where(active[:rows], address[:rows] + (at + length), _NOWHERE))
    first, end = (np.sort(np.concatenate(each, axis=1), axis=1) for each in (firsts, ends))
    is_used = first != _NOWHERE
    byte_count, line_count = (
        _covered(first, end, is_used),
        _covered(first // size, (end - 1) // size + 1, is_used),
    )
    return _tallied(byte_count[line_count > 0], line_count[line_count > 0], weight)


def _runs(words: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """With those joined that touch."""
    runs = [words[0]]
    for at, length in words[1:]:
        if at == sum(runs[-1]):
            runs[-1] = (runs[-1][0], runs[-1][1] + length)
        else:
            runs.append((at, length))
    return runs


def _covered(first: Value, end: Value, is_used: Value) -> Value:
    """The length of the union of each row's intervals, whose starts and ends are both sorted."""
    start = first.copy()
    np.maximum(first[:, 1:], end[:, :-1], out=start[:, 1:])
    return ((end - start) * is_used).sum(axis=1)


def _tallied(left: Value, right: Value, weight: int) -> Counter[tuple[int, int]]:
    pairs, times = np.unique(left << 32 | right, return_counts=True)
    return Counter(
        {divmod(pair, 2**32): n * weight for pair, n in zip(pairs.tolist(), times.tolist(), strict=True)}
    )
