"""Gathers, by instruction, the turns that accesses take in LDS's banks and the lines that they touch."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

from analyzer.check.kernel_flow import Rows
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Request
from analyzer.tuning.banks import WORD, Banks, Served, serve
from analyzer.tuning.cache_lines import touch

_KEPT = 64  # Results that are kept for address registers, which many instructions share.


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
                (at, address // WORD % self._banks[at].banks, lane, address)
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
            shift = starts[0] - starts[0] % max(WORD, banks.alignment)
            starts = tuple(start - shift for start in starts)
            served: Served = self._once(cohort, local[:1], (banks, starts), partial(serve, banks, starts))
            self._turns[position].update(served.times)
            if served.most > self._worst.get(position, (0,))[0]:
                self._worst[position] = served.most, [(lane, at + shift) for lane, at in served.collision]
        far = [each for each in requests if each.access.space in ("GLOBAL", "FLAT") and _words(each)]
        if far and (size := self._line_bytes.get(position)):
            shift = far[0].access.offset // size * size
            words = tuple(tuple((at - shift, length) for at, length in _words(each)) for each in far)
            self._lines[position].update(self._once(cohort, far, (size, words), partial(touch, size, words)))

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
