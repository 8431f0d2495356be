"""Global memory, LDS and scratch, and the checks on every access to them."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analyzer.machine.arrays import UNSIGNED, Value, spread
from analyzer.machine.atomics import Update, apply_in_turn
from analyzer.machine.barriers import Barriers
from analyzer.machine.cohort import Cohort
from analyzer.machine.faults import Fault

# Flat addresses with these upper halves are in LDS and in scratch. They lie above all 48-bit addresses.
SHARED_BASE = 0x1_0000 << 32
PRIVATE_BASE = 0x2_0000 << 32
APERTURE_BYTES = 1 << 32
SPACES = ("GLOBAL", "LDS", "SCRATCH", "FLAT", "GDS")

_SCALAR_OVERREAD = 64
_TICKS_A_READING = 100
_ADVICE = {"LDS": " (lds, --lds adds more)", "SCRATCH": " (stack, --stack adds more)"}


class Bytes:
    """Bytes that can be read and written as words at any offset."""

    def __init__(self, data: Value) -> None:
        self.data = data
        self.is_written = False
        self._words: dict[int, Value] = {}

    def words(self, size: int) -> Value:
        """Element N is the word that starts at byte N."""
        if size not in self._words:
            count = max(len(self.data) - size + 1, 0)
            self._words[size] = np.ndarray((count,), UNSIGNED[size], self.data, strides=(1,))
        return self._words[size]


class Region(Bytes):
    def __init__(self, name: str, address: int, data: Value, writable: bool = True) -> None:
        super().__init__(data)
        self.name, self.address, self.writable = name, address, writable
        self.end = address + len(data)


class _Part(NamedTuple):
    """The lanes `chosen`, counted through the whole access, or all if None, go to `offsets` in `store`."""

    store: Bytes
    offsets: Value
    chosen: Value | None


class Site:
    """A checked access by all the lanes of a cohort. Its words are at fixed distances from one address."""

    def __init__(self, shape: tuple[int, ...], parts: list[_Part]) -> None:
        self.shape, self.parts = shape, parts
        self.written: list[tuple[int, int]] = []

    def load(self, distance: int, size: int) -> Value:
        if len(self.parts) == 1 and self.parts[0].chosen is None:
            store, offsets, _ = self.parts[0]
            return store.words(size)[distance:][offsets]
        result = np.zeros(self.shape, UNSIGNED[size])
        for store, offsets, chosen in self.parts:
            result.ravel()[chosen] = store.words(size)[distance:][offsets]
        return result

    def store(self, distance: int, size: int, value: Value) -> None:
        self.written.append((distance, size))
        for store, offsets, chosen in self.parts:
            store.words(size)[distance:][offsets] = self._of_lanes(value, chosen)

    def update(self, size: int, update: Update, *inputs: Value) -> Value:
        """Change each lane's word in turn, and give what each lane found there."""
        self.written.append((0, size))
        result = np.zeros(self.shape, UNSIGNED[size])
        for store, offsets, chosen in self.parts:
            own = [self._of_lanes(value, chosen).ravel() if value.ndim else value for value in inputs]
            found = apply_in_turn(store.words(size), offsets.ravel(), update, own)
            result.ravel()[slice(None) if chosen is None else chosen] = found
        return result

    def _of_lanes(self, value: Value, chosen: Value | None) -> Value:
        return value if chosen is None or not value.ndim else spread(value, self.shape).take(chosen)


class Request(NamedTuple):
    space: str
    address: Value
    guard: Value
    is_vector: bool
    site: Site


class _Access(NamedTuple):
    cohort: Cohort
    shape: tuple[int, ...]
    size: int
    writing: bool
    is_vector: bool

    def fault(self, position: int, chosen: Value | None, where: str) -> Fault:
        position = position if chosen is None else int(chosen[position])
        row, lane = divmod(position, self.shape[1]) if self.shape else (0, 0)
        what = f"{'writes' if self.writing else 'reads'} {self.size} byte{'s' * (self.size > 1)} at {where}"
        return Fault(what, row, lane if self.is_vector else None)


class Memory:
    """`lds_bytes` is for each workgroup, and `scratch_bytes` for each lane."""

    def __init__(self, regions: list[Region], lds_bytes: int, scratch_bytes: int) -> None:
        self.regions = sorted(regions, key=lambda region: region.address)
        self._starts = [region.address for region in self.regions]
        self.lds_bytes, self.scratch_bytes = lds_bytes, scratch_bytes
        self.barriers = Barriers(0, 1)
        self.lds = self.scratch = Bytes(np.zeros(0, np.uint8))
        self.gds = Bytes(np.zeros(65536, np.uint8))
        self.requests: list[Request] | None = None  # While it is a list, writes are noted in it.
        self._ticks = 0

    def clock(self) -> Value:
        """Time is not modelled: a clock only moves on whenever it is read."""
        self._ticks += _TICKS_A_READING
        return np.uint64(self._ticks)

    def start_batch(self, groups: int, waves_in_group: int, lanes: int) -> None:
        self.barriers = Barriers(groups, waves_in_group)
        self.lds = Bytes(np.zeros(groups * self.lds_bytes, np.uint8))
        self.scratch = Bytes(np.zeros(groups * waves_in_group * lanes * self.scratch_bytes, np.uint8))

    def locate(
        self,
        cohort: Cohort,
        space: str,
        address: Value,
        guard: Value,
        size: int,
        writing: bool,
        is_vector: bool,
    ) -> Site:
        """The site of `size` bytes at `address`, in the lanes where `guard` holds."""
        shape: tuple[int, ...] = cohort.shape if is_vector else (cohort.shape[0], 1)
        chosen, given = None, address
        if not (guard.all() if guard.ndim else guard):
            chosen = np.flatnonzero(spread(guard, shape))
            if not len(chosen):
                return Site((), [])
            address = spread(address, shape).take(chosen)
        elif space == "GLOBAL" and not writing:
            shape = address.shape
        else:
            address = spread(address, shape)
        access = _Access(cohort, shape, size, writing, is_vector)
        site = Site(shape, list(self._parts(space, access, address, chosen)))
        for part in site.parts:
            part.store.is_written |= writing
        if writing and self.requests is not None:
            self.requests.append(Request(space, given, guard, is_vector, site))
        return site

    def _parts(self, space: str, access: _Access, address: Value, chosen: Value | None) -> Iterator[_Part]:
        if space not in ("GLOBAL", "FLAT"):
            yield self._local(space, access, address, chosen)
            return
        low, high = (int(address.min()), int(address.max())) if address.ndim else (int(address),) * 2
        region = self.regions[bisect_right(self._starts, low) - 1] if self.regions else None
        if (
            region
            and region.address <= low
            and high + access.size <= region.end
            and (region.writable or not access.writing)
        ):
            yield _Part(region, (address - np.uint64(region.address)).view(np.int64), chosen)
            return
        address = address.ravel()
        chosen = np.arange(len(address)) if chosen is None else chosen
        if space == "FLAT":
            for name, base in (("LDS", SHARED_BASE), ("SCRATCH", PRIVATE_BASE)):
                inside = address >> np.uint64(32) == base >> 32
                if inside.any():
                    yield self._local(name, access, address[inside].astype(np.uint32), chosen[inside])
                    address, chosen = address[~inside], chosen[~inside]
        yield from self._scattered(access, address, chosen)

    def _scattered(self, access: _Access, address: Value, chosen: Value) -> Iterator[_Part]:
        while len(address):
            first = int(address[0])
            region = self.regions[bisect_right(self._starts, first) - 1] if self.regions else None
            if region is None or not region.address <= first < region.end:
                raise access.fault(0, chosen, self._describe(first, access.size))
            if access.writing and not region.writable:
                raise access.fault(0, chosen, f"{first:#x}, in {region.name}, which is read-only")
            if first + access.size <= region.end:
                inside = (address >= region.address) & (address <= region.end - access.size)
                yield _Part(
                    region, (address[inside] - np.uint64(region.address)).view(np.int64), chosen[inside]
                )
            elif _may_overread(access, first):
                inside = address == first
                padded = np.concatenate(
                    [region.data[first - region.address :], np.zeros(access.size, np.uint8)]
                )
                yield _Part(Bytes(padded), np.zeros(inside.sum(), np.int64), chosen[inside])
            else:
                raise access.fault(0, chosen, self._describe(first, access.size))
            address, chosen = address[~inside], chosen[~inside]

    def _local(self, space: str, access: _Access, address: Value, chosen: Value | None) -> _Part:
        store, limit, owner = {
            "LDS": (self.lds, self.lds_bytes, "the workgroup"),
            "SCRATCH": (self.scratch, self.scratch_bytes, "each lane"),
            "GDS": (self.gds, len(self.gds.data), "the device"),
        }[space]
        if int(address.max()) + access.size > limit:
            position = int(np.argmax(address.ravel() > limit - access.size))
            name = space if space != "SCRATCH" else "scratch"
            where = (
                f"{name} address {int(address.flat[position]):#x}, but {owner} has {limit:,} bytes of {name}"
            )
            raise access.fault(position, chosen, where + _ADVICE.get(space, ""))
        waves, lanes = access.cohort.waves[:, None], access.cohort.lanes
        if space == "SCRATCH":
            starts = waves * (lanes * limit) + np.arange(access.shape[1]) * limit
        else:
            starts = waves // self.barriers.size * (limit if space == "LDS" else 0)
        starts = starts if chosen is None else spread(starts, access.shape).take(chosen)
        return _Part(store, starts + address.astype(np.int64), chosen)

    def _describe(self, address: int, size: int) -> str:
        def distance(region: Region) -> int:
            return max(region.address - address, address - region.end, 0)

        place = f"{address:#x}, outside every buffer"
        arguments = [region for region in self.regions if region.name.startswith("argument")]
        near = [region for region in self.regions if distance(region) < 4096 <= address]
        if not near and not arguments:
            return place
        region = min(near or arguments, key=distance)
        offset = address - region.address
        nearest = f"{region.name}, which has {len(region.data):,} bytes"
        return f"{place}: that is offset {offset:,} of the nearest, {nearest}"


def _may_overread(access: _Access, address: int) -> bool:
    """Compilers round a scalar load up to a power of two where its alignment keeps it in the same page."""
    return (
        not access.is_vector
        and not access.writing
        and access.size <= _SCALAR_OVERREAD
        and address % access.size == 0
    )
