"""The limits that a user sets on kernels' figures, and how two builds of a kernel compare."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from analyzer.tuning.lines import Data

Pair = tuple[Data, Data]


def spills(kernel: Data) -> int:
    return int(kernel["spills"]["stores"] + kernel["spills"]["loads"])


def slowest_loop(kernel: Data) -> int | None:
    cycles = [loop["cycles"] for loop in kernel["loops"]]
    return None if None in cycles else max(cycles, default=0)


class Measure(NamedTuple):
    words: str
    of: Callable[[Data], float | None]
    is_whole: Callable[[Data], bool] = lambda _kernel: True


MEASURES = {
    "max_vgprs": Measure("VGPRs and AGPRs", lambda kernel: kernel["total_vgprs"]),
    "max_sgprs": Measure("SGPRs", lambda kernel: kernel["sgprs"]),
    "max_spills": Measure("scratch loads and stores", spills),
    "min_occupancy": Measure("occupancy", lambda kernel: kernel["occupancy"]),
    "max_cycles": Measure("cycles of the longest loop", slowest_loop),
    "max_conflicts": Measure(
        "cycles that one LDS access loses",
        lambda kernel: kernel["worst_lds_conflict"],
        lambda kernel: not any("lds_unknown" in each for each in kernel["lds_accesses"]),
    ),
}
# Registers matter through occupancy and spills.
_NOT_WORSE = ("min_occupancy", "max_spills", "max_cycles", "max_conflicts")


def _is_past(name: str, value: float, limit: float) -> bool:
    return value < limit if name.startswith("min") else value > limit


def _failure(kernel: Data, name: str, value: float | None, limit: float, against: str) -> Data:
    said = "not known" if value is None else f"{value:,}"
    message = f"{MEASURES[name].words}: {said}, against {against}"
    place = {"file": kernel["file"], "kernel": kernel["name"]}
    return place | {"threshold": name, "value": value, "limit": limit, "message": message}


def past_limits(kernel: Data, limits: dict[str, float]) -> Iterator[Data]:
    """A figure that is not known is no pass."""
    for name, limit in limits.items():
        value = MEASURES[name].of(kernel)
        if value is not None and not _is_past(name, value, limit) and not MEASURES[name].is_whole(kernel):
            value = None
        if value is None or _is_past(name, value, limit):
            yield _failure(kernel, name, value, limit, f"--{name.replace('_', '-')} {limit:g}")


def worsened(before: Data, after: Data) -> Iterator[Data]:
    for name in _NOT_WORSE:
        old, new = map(MEASURES[name].of, (before, after))
        if old is not None and (new is None or _is_past(name, new, old)):
            yield _failure(after, name, new, old, f"{old:,} in {before['file']}")


def paired(before: Sequence[Data], after: Sequence[Data], roots: Sequence[str]) -> list[Pair]:
    """By name, and among namesakes by target and by path within the `roots`. Two lone kernels are a pair."""
    if len(before) == len(after) == 1:
        return [(before[0], after[0])]
    pairs: list[Pair] = []
    left = [list(before), list(after)]
    for depth in (3, 2, 1):
        groups: dict[object, tuple[list[Data], list[Data]]] = defaultdict(lambda: ([], []))
        for side, (kernels, root) in enumerate(zip(left, roots, strict=True)):
            for kernel in kernels:
                path = PurePath(kernel["file"]).parts[len(PurePath(root).parts) :]
                groups[(kernel["name"], kernel["target"], path)[:depth]][side].append(kernel)
        pairs += [(old[0], new[0]) for old, new in groups.values() if len(old) == len(new) == 1]
        taken = {id(kernel) for pair in pairs for kernel in pair}
        left = [[kernel for kernel in kernels if id(kernel) not in taken] for kernels in left]
    return pairs
