"""Global memory, LDS and scratch, and the checks on every access to them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from analyzer.asm.abi.address_space import (
    APERTURE_BYTES,
    LANE_SCRATCH_BASE,
    PRIVATE_BASE,
    SCRATCH_LANE_BIT,
    SHARED_BASE,
)
from analyzer.machine.faults import Fault
from analyzer.machine.runtime.arrays import Value, spread
from analyzer.machine.runtime.barriers import Barriers
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.sites import Bytes, Part, Pattern, Site

SPACES = ("GLOBAL", "LDS", "SCRATCH", "FLAT", "GDS")

_GDS_BYTES = 65536
WIDEST_SCALAR_LOAD = 64
_TICKS_A_READING = 100
_PATTERNS_KEPT = 16
_ADDRESS = attrgetter("address")


class Region(Bytes):
    def __init__(self, name: str, address: int, data: Value, writable: bool = True) -> None:
        super().__init__(data)
        self.name, self.address, self.writable = name, address, writable
        self.end = address + len(data)


class Local(Bytes):
    """A memory of which each owner has its own `size` bytes."""

    def __init__(self, owners: int, size: int, description: str) -> None:
        self.size, self.description = size, description
        self.stride = size + -size % 8
        super().__init__(np.zeros(owners * self.stride, np.uint8))
        self.rows = self.data.reshape(owners, self.stride)[:, :size]


class Access(NamedTuple):
    """What an instruction does at each lane's address: it touches `size` bytes from `offset` past it."""

    space: str
    offset: int
    size: int
    writing: bool
    is_vector: bool


class Request(NamedTuple):
    access: Access
    address: Value
    guard: Value
    site: Site


class _Lanes(NamedTuple):
    """Those that take part in an access: all of `shape`, or those at the flat positions `chosen`."""

    cohort: Cohort
    access: Access
    shape: tuple[int, ...]
    chosen: Value | None

    def only(self, kept: Value) -> _Lanes:
        return self._replace(chosen=np.flatnonzero(kept) if self.chosen is None else self.chosen[kept])

    def fault(self, position: int, where: str) -> Fault:
        position = position if self.chosen is None else int(self.chosen[position])
        row, lane = divmod(position, self.shape[1]) if self.shape else (0, 0)
        _, _, size, writing, is_vector = self.access
        what = f"{'writes' if writing else 'reads'} {size} byte{'s' * (size > 1)} at {where}"
        return Fault(what, row, lane if is_vector else None)


class Memory:
    """`lds_bytes` is for each workgroup, and `scratch_bytes` for each lane.

    An access past the workgroup's LDS reads 0 or does nothing if it starts at `lds_ignored_from` or above.
    """

    def __init__(
        self, regions: list[Region], lds_bytes: int, scratch_bytes: int, lds_ignored_from: int
    ) -> None:
        self.lds_ignored_from = lds_ignored_from
        self.regions = sorted(regions, key=_ADDRESS)
        self._starts = list(map(_ADDRESS, self.regions))
        self.lds_bytes, self.scratch_bytes = lds_bytes, scratch_bytes
        self.local = {"GDS": Local(1, _GDS_BYTES, "GDS address {:#x}, but there are {:,} bytes of GDS")}
        self.requests: list[Request] | None = None  # While it is a list, accesses are noted in it.
        self._ticks = 0
        self.start_batch(0, 1, 0)

    def start_batch(self, groups: int, waves_in_group: int, lanes: int) -> None:
        self.barriers = Barriers(groups, waves_in_group)
        self.local["LDS"] = Local(
            groups,
            self.lds_bytes,
            "LDS address {:#x}, but the workgroup has {:,} bytes of LDS"
            " (--lds adds more, and --allow-lds-overrun goes on)",
        )
        self.local["SCRATCH"] = Local(
            groups * waves_in_group * lanes,
            self.scratch_bytes,
            "scratch address {:#x}, but each lane has {:,} bytes of scratch (--stack adds more)",
        )
        # An entry holds the objects whose ids are in its key, so that no others can take those ids.
        self._patterns: dict[tuple[object, ...], tuple[int, int, Pattern, object]] = {}

    def clock(self) -> Value:
        """Time is not modelled: a clock only moves on whenever it is read."""
        self._ticks += _TICKS_A_READING
        return np.uint64(self._ticks)

    def locate(self, cohort: Cohort, access: Access, address: Value, guard: Value) -> Site:
        """Check an access in the lanes where `guard` holds."""
        shape: tuple[int, ...] = cohort.shape if access.is_vector else (cohort.shape[0], 1)
        chosen = None
        if not (guard.all() if guard.ndim else guard):
            chosen = spread(guard, shape).ravel().nonzero()[0]
            if not len(chosen):
                return Site((), [])
        elif access.space == "GLOBAL" and not access.writing:
            shape = address.shape
        lanes = _Lanes(cohort, access, shape, chosen)
        if access.space in self.local:
            parts = self._local(access.space, lanes, address, guard)
        else:
            parts = list(self._global(lanes, _gathered(address, lanes)))
        site = Site(shape, parts)
        if access.writing:
            for part in parts:
                part.store.is_written = True
        if self.requests is not None:
            self.requests.append(Request(access, address, guard, site))
        return site

    def _local(self, space: str, lanes: _Lanes, address: Value, guard: Value) -> list[Part]:
        store, (_, offset, size, _, _), waves = self.local[space], lanes.access, lanes.cohort.waves
        if not address.ndim:
            address, offset = None, (int(address) + offset) % APERTURE_BYTES
        key = (space, lanes.shape, id(waves), id(address), id(guard))
        if not (known := self._patterns.pop(key, None)):
            own = np.uint32(0) if address is None else _gathered(address, lanes)
            known = (*self._pattern(space, lanes, own), (waves, address, guard))
        self._patterns[key] = known
        if len(self._patterns) > _PATTERNS_KEPT:
            del self._patterns[next(iter(self._patterns))]
        low, high, pattern, _ = known
        if low + offset >= 0 and high + offset + size <= store.size:
            return [Part(store, low + offset, pattern, lanes.chosen)]
        # Out of range, unless adding the offset wraps round.
        own = _gathered(np.uint32(0) if address is None else address, lanes)
        own = own + np.uint32(offset % APERTURE_BYTES)
        if space == "LDS":
            kept = own.ravel() < max(store.size - size + 1, self.lds_ignored_from)
            lanes, own = lanes.only(kept), own.ravel()[kept]
        return [self._checked_local(space, lanes, own)] if own.size else []

    def _checked_local(self, space: str, lanes: _Lanes, address: Value) -> Part:
        store, size = self.local[space], lanes.access.size
        low, high, pattern = self._pattern(space, lanes, address)
        if high + size > store.size:
            position = int(np.argmax(address.ravel() > store.size - size))
            raise lanes.fault(position, store.description.format(int(address.flat[position]), store.size))
        return Part(store, low, pattern, lanes.chosen)

    def _pattern(self, space: str, lanes: _Lanes, address: Value) -> tuple[int, int, Pattern]:
        """The lowest and highest address, and where each lane is in the whole store, less the lowest."""
        cohort, low, high = lanes.cohort, int(address.min()), int(address.max())
        if space == "SCRATCH":
            owners = cohort.waves[:, None] * cohort.lanes + np.arange(lanes.shape[1])
        else:
            owners = cohort.waves[:, None] // self.barriers.size * (space == "LDS")
        starts = _gathered(owners * self.local[space].stride - low, lanes)
        return low, high, Pattern(starts + address, high - low)

    def _region_at(self, address: int) -> Region | None:
        index = bisect_right(self._starts, address) - 1
        return self.regions[index] if index >= 0 and address < self.regions[index].end else None

    def _global(self, lanes: _Lanes, address: Value) -> Iterator[Part]:
        space, offset, size, writing, _ = lanes.access
        low, high = (int(address.min()), int(address.max())) if address.ndim else (int(address),) * 2
        region = self._region_at(low + offset)
        if region and high + offset + size <= region.end and (region.writable or not writing):
            pattern = Pattern((address - np.uint64(low)).view(np.int64), high - low)
            yield Part(region, low + offset - region.address, pattern, lanes.chosen)
            return
        address = address.ravel() + np.uint64(offset % 2**64)
        if space == "FLAT" and high >= LANE_SCRATCH_BASE:
            numbers = _gathered(np.arange(lanes.shape[1], dtype=np.uint64), lanes).ravel()
            within = address - (numbers << np.uint64(SCRATCH_LANE_BIT) | np.uint64(LANE_SCRATCH_BASE))
            address = np.where(within < APERTURE_BYTES, within + np.uint64(PRIVATE_BASE), address)
        while len(address):
            first = int(address[0])
            aperture = {SHARED_BASE: "LDS", PRIVATE_BASE: "SCRATCH"}.get(first & -APERTURE_BYTES)
            if space == "FLAT" and aperture:
                inside = address >> np.uint64(32) == first >> 32
                yield self._checked_local(aperture, lanes.only(inside), address[inside].astype(np.uint32))
            else:
                store, start = self._holder(lanes, first)
                inside = (address >= start) & (address <= start + len(store.data) - size)
                pattern = Pattern((address[inside] - np.uint64(start)).view(np.int64), len(store.data) - size)
                yield Part(store, 0, pattern, lanes.only(inside).chosen)
            address, lanes = address[~inside], lanes.only(~inside)

    def _holder(self, lanes: _Lanes, address: int) -> tuple[Bytes, int]:
        """What holds the first lane's bytes, and its address."""
        region, (_, _, size, writing, is_vector) = self._region_at(address), lanes.access
        if region and writing and not region.writable:
            raise lanes.fault(0, f"{address:#x}, in {region.name}, which is read-only")
        if region and address + size <= region.end:
            return region, region.address
        # Compilers round a scalar load up to a power of two where its alignment keeps it within the page.
        if region and not is_vector and not writing and size <= WIDEST_SCALAR_LOAD and address % size == 0:
            return Bytes(
                np.pad(region.data[address - region.address :], (0, address + size - region.end))
            ), address
        raise lanes.fault(0, self._describe(address))

    def _describe(self, address: int) -> str:
        def distance(region: Region) -> int:
            return max(region.address - address, address - region.end, 0)

        place = f"{address:#x}, outside every buffer"
        arguments = [region for region in self.regions if region.name.startswith("argument")]
        near = [region for region in self.regions if distance(region) < 4096 <= address]
        if not near and not arguments:
            return place
        region = min(near or arguments, key=distance)
        nearest = f"{region.name}, which has {len(region.data):,} bytes"
        return f"{place}: that is offset {address - region.address:,} of the nearest, {nearest}"


def _gathered(value: Value, lanes: _Lanes) -> Value:
    value = spread(value, lanes.shape)
    return value if lanes.chosen is None else value.take(lanes.chosen)
