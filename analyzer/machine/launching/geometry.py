"""The shape of a launch."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from numbers import Integral
from typing import Any

import numpy as np

from analyzer.asm.model import KernelEntry
from analyzer.errors import InputError, LimitError
from analyzer.machine.launching.doubts import warn
from analyzer.machine.runtime.arrays import Value

MAX_WORKGROUP_SIZE = 1024
MAX_WORK_ITEMS_ON_AN_AXIS = 2**32 - 1
MAX_WORKGROUPS = 2**40
MAX_CHOSEN_WORKGROUPS = 2**20

Extent = int | Sequence[int]


@dataclass(frozen=True)
class Geometry:
    """The workgroups that run are numbered from 0, and so are their waves.

    Each workgroup takes `waves_in_group` numbers, even one that is partly filled and so has fewer waves.
    """

    grid: tuple[int, ...]
    block: tuple[int, ...]
    lanes: int
    items: tuple[int, ...]  # Work-items along each axis.
    chosen: tuple[int, ...] | None = None  # If only some workgroups run, their places in the grid, ascending.

    @property
    def groups(self) -> int:
        return math.prod(self.grid) if self.chosen is None else len(self.chosen)

    @property
    def group_size(self) -> int:
        return math.prod(self.block)

    @property
    def waves_in_group(self) -> int:
        return -(-self.group_size // self.lanes)

    @property
    def dimensions(self) -> int:
        return max(axis + 1 for axis in range(3) if axis == 0 or self.grid[axis] * self.block[axis] > 1)

    @cached_property
    def _places(self) -> Value:
        return np.array(self.chosen, np.int64)

    def position(self, group: Any) -> tuple[Any, Any, Any]:
        """The x, y and z in the grid of a workgroup that runs, or of an array of them."""
        return coordinates(group if self.chosen is None else self._places[group], self.grid)

    def group_at(self, position: Sequence[int]) -> int | None:
        """The number of the workgroup there, if it runs."""
        place = _place(position, self.grid)
        if self.chosen is None or place is None:
            return place
        return self.chosen.index(place) if place in self.chosen else None

    def block_at(self, position: Sequence[Any]) -> tuple[Any, ...]:
        """The size along each axis of the workgroup there, or of arrays of them."""
        return tuple(
            np.minimum(size, items - size * at) if items % size else size
            for at, size, items in zip(position, self.block, self.items, strict=True)
        )

    def describe(self, wave: int) -> str:
        group, number = divmod(wave, self.waves_in_group)
        return f"workgroup {tuple(map(int, self.position(group)))}, wave {number}"


def coordinates(number: Any, sizes: Sequence[int]) -> tuple[Any, Any, Any]:
    """Of a number or an array of them; x counts fastest."""
    return number % sizes[0], number // sizes[0] % sizes[1], number // (sizes[0] * sizes[1])


def three_numbers(name: str, given: Any, least: int) -> tuple[int, ...]:
    """Those left out are `least`."""
    numbers = list(given) if hasattr(given, "__iter__") and getattr(given, "shape", None) != () else [given]
    if not 1 <= len(numbers) <= 3 or not all(isinstance(n, Integral) and int(n) >= least for n in numbers):
        raise InputError(f"{name} needs one to three whole numbers, each at least {least}, not {given!r:.60}")
    return (*map(int, numbers), *[least] * (3 - len(numbers)))


def checked_geometry(
    kernel: KernelEntry,
    grid: Extent | None,
    block: Extent | None,
    lanes: int,
    work_items: Extent | None = None,
    workgroups: Iterable[Extent] | None = None,
) -> Geometry:
    block = _checked_block(kernel, block)
    if work_items is not None:
        items = three_numbers("work_items", work_items, 1)
    elif grid is not None:
        items = tuple(map(math.prod, zip(three_numbers("grid", grid, 1), block, strict=True)))
    else:
        raise InputError("a launch needs its grid, or its work-items (--grid, --work-items)")
    covering = tuple(-(-count // size) for count, size in zip(items, block, strict=True))
    if grid is not None and (given := three_numbers("grid", grid, 1)) != covering:
        raise InputError(f"{items} work-items in blocks of {block} make a grid of {covering}, not {given}")
    if max(items) > MAX_WORK_ITEMS_ON_AN_AXIS:
        raise LimitError(f"a grid has at most {MAX_WORK_ITEMS_ON_AN_AXIS:,} work-items along one axis")
    if math.prod(covering) > MAX_WORKGROUPS:
        raise LimitError(f"a grid has at most {MAX_WORKGROUPS:,} workgroups")
    is_partial = any(count % size for count, size in zip(items, block, strict=True))
    if is_partial and kernel.metadata.get(".uniform_work_group_size"):
        warn(kernel, f"{kernel.name} was built for full workgroups only, but the last is partly filled")
    return Geometry(
        covering, block, lanes, items, None if workgroups is None else _chosen(workgroups, covering)
    )


def _checked_block(kernel: KernelEntry, given: Extent | None) -> tuple[int, ...]:
    listed = kernel.metadata.get(".reqd_workgroup_size")
    required = tuple(listed) if isinstance(listed, list) and any(listed) else None
    if given is None and required is None:
        cause = f"the metadata of {kernel.name} does not fix the size of its block, so give it (--block)"
        raise InputError(cause, kernel.location)
    block = three_numbers("block", required if given is None else given, 1)
    if required not in (None, block):
        raise InputError(f"{kernel.name} was built for a block of {required}, not {block}", kernel.location)
    stated = kernel.metadata.get(".max_flat_workgroup_size")
    largest = (
        min(stated, MAX_WORKGROUP_SIZE) if isinstance(stated, int) and stated > 0 else MAX_WORKGROUP_SIZE
    )
    if math.prod(block) > largest:
        cause = f"a block of {math.prod(block):,} work-items is over {kernel.name}'s limit of {largest:,}"
        raise LimitError(cause, kernel.location)
    return block


def _chosen(workgroups: Iterable[Extent], grid: tuple[int, ...]) -> tuple[int, ...]:
    is_list = isinstance(workgroups, Iterable) and getattr(workgroups, "shape", None) != ()
    given = list(islice(workgroups, MAX_CHOSEN_WORKGROUPS + 1)) if is_list else []
    if not given:
        raise InputError(f"workgroups needs a list of places, such as [0, (3, 1)], not {workgroups!r:.40}")
    if len(given) > MAX_CHOSEN_WORKGROUPS:
        raise LimitError(f"at most {MAX_CHOSEN_WORKGROUPS:,} workgroups can be chosen")
    places = set()
    for each in given:
        position = three_numbers("a chosen workgroup", each, 0)
        if (place := _place(position, grid)) is None:
            raise InputError(f"there is no workgroup {position}: the grid is {grid}")
        places.add(place)
    return tuple(sorted(places))


def _place(position: Sequence[int], grid: Sequence[int]) -> int | None:
    x, y, z = position
    return x + grid[0] * (y + grid[1] * z) if x < grid[0] and y < grid[1] and z < grid[2] else None
