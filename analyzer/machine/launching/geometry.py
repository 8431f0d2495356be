"""The shape of a launch."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from analyzer.asm.model import KernelEntry
from analyzer.errors import InputError, LimitError

MAX_WORKGROUP_SIZE = 1024
MAX_WORK_ITEMS_ON_AN_AXIS = 2**32 - 1
MAX_WORKGROUPS = 2**40

Extent = int | Sequence[int]


@dataclass(frozen=True)
class Geometry:
    grid: tuple[int, ...]
    block: tuple[int, ...]
    lanes: int

    @property
    def groups(self) -> int:
        return math.prod(self.grid)

    @property
    def group_size(self) -> int:
        return math.prod(self.block)

    @property
    def waves_in_group(self) -> int:
        return -(-self.group_size // self.lanes)

    @property
    def dimensions(self) -> int:
        return max(axis + 1 for axis in range(3) if axis == 0 or self.grid[axis] * self.block[axis] > 1)

    def describe(self, wave: int) -> str:
        group, number = divmod(wave, self.waves_in_group)
        return f"workgroup {coordinates(group, self.grid)}, wave {number}"


def coordinates(number: Any, sizes: Sequence[int]) -> tuple[Any, Any, Any]:
    """Of a number or an array of them; x counts fastest."""
    return number % sizes[0], number // sizes[0] % sizes[1], number // (sizes[0] * sizes[1])


def three_numbers(name: str, given: Any, least: int) -> tuple[int, ...]:
    """Those left out are `least`."""
    numbers = list(given) if hasattr(given, "__iter__") and getattr(given, "shape", None) != () else [given]
    if not 1 <= len(numbers) <= 3 or not all(isinstance(n, Integral) and int(n) >= least for n in numbers):
        raise InputError(f"{name} needs one to three whole numbers, each at least {least}, not {given!r:.60}")
    return (*map(int, numbers), *[least] * (3 - len(numbers)))


def checked_geometry(kernel: KernelEntry, grid: Extent, block: Extent, lanes: int) -> Geometry:
    shape = Geometry(three_numbers("grid", grid, 1), three_numbers("block", block, 1), lanes)
    required = kernel.metadata.get(".reqd_workgroup_size")
    if isinstance(required, list) and any(required) and tuple(required) != shape.block:
        raise InputError(
            f"{kernel.name} was built for a block of {tuple(required)}, not {shape.block}", kernel.location
        )
    stated = kernel.metadata.get(".max_flat_workgroup_size")
    largest = (
        min(stated, MAX_WORKGROUP_SIZE) if isinstance(stated, int) and stated > 0 else MAX_WORKGROUP_SIZE
    )
    if shape.group_size > largest:
        cause = f"a block of {shape.group_size:,} work-items is over {kernel.name}'s limit of {largest:,}"
        raise LimitError(cause, kernel.location)
    if max(map(math.prod, zip(shape.grid, shape.block, strict=True))) > MAX_WORK_ITEMS_ON_AN_AXIS:
        raise LimitError(f"a grid has at most {MAX_WORK_ITEMS_ON_AN_AXIS:,} work-items along one axis")
    if shape.groups > MAX_WORKGROUPS:
        raise LimitError(f"a grid has at most {MAX_WORKGROUPS:,} workgroups")
    return shape
