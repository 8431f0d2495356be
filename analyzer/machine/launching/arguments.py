"""Lays a launch's arguments out in memory. Source: LLVM AMDGPUUsage, "Kernel Argument Map"."""

from __future__ import annotations

import math
import struct
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from analyzer.asm.abi.address_space import PRIVATE_BASE, SHARED_BASE
from analyzer.asm.model import Argument, KernelEntry
from analyzer.errors import InputError, LimitError
from analyzer.machine.helpers.formats import FORMATS
from analyzer.machine.launching.doubts import doubt_about, warn
from analyzer.machine.launching.geometry import Geometry
from analyzer.machine.launching.matching import Given, declared_kind, matched
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.memory import Region

MAX_ARGUMENT_BYTES = 2**20
MAX_BUFFERS = 4000
MAX_BUFFER_BYTES = 2**35

ARGUMENTS_ADDRESS = 0x1_0000_0000
DISPATCH_ADDRESS = 0x2_0000_0000
QUEUE_ADDRESS = 0x3_0000_0000
# Buffers lie far apart, so that no 32-bit index strays from one into another.
_BUFFER_SPACING = 2 * MAX_BUFFER_BYTES
_FLOAT_TYPES = ("half", "bfloat", "float", "double")
_UNSUITED = {"i": _FLOAT_TYPES, "u": _FLOAT_TYPES, "f": ("int", "uint", "long", "ulong")}
_LDS_ALIGNMENT = 16  # Where the metadata gives none.
_BLOCK_ALIGNMENT = 16


class Arguments:
    """`lds_bytes` grows by what the kernel's `__local` pointers ask for."""

    def __init__(self, kernel: KernelEntry, given: Given, lds_bytes: int) -> None:
        self.kernel, self.lds_bytes = kernel, lds_bytes
        self.block = bytearray()
        self.buffers: list[Region] = []
        self._addresses: dict[int, int] = {}
        self._copies: list[tuple[Value, Value]] = []
        self._workspaces: list[Value] = []
        slots = matched(kernel, given)
        self._given = [slot.value for slot in slots]
        offsets, sizes = [], []
        for number, (value, argument, offset) in enumerate(slots):
            name = f"argument {number}" + (f" ({argument.name})" if argument and argument.name else "")
            data = self._encode(value, argument, name)
            if argument and len(data) != argument.size:
                raise self._error(f"{name} takes {argument.size} bytes, but {_kind(value)} has {len(data)}")
            if argument and (doubt := doubt_about(value, argument)):
                warn(kernel, f"{name} {doubt}")
            alignment = min(len(data) & -len(data), 8) or 1
            following = len(self.block) + -len(self.block) % alignment
            offsets.append(following if offset is None else offset)
            sizes.append(len(data))
            self._put(offsets[-1], data)
        self._offsets = set(offsets)
        if isinstance(given, Mapping) and given:
            self._refuse_overlap(offsets, sizes)
            ends = [argument.offset + argument.size for argument in kernel.arguments or ()]
            self._put(max([kernel.descriptor["kernarg_size"], *ends]), b"")

    def _error(self, cause: str) -> InputError:
        return InputError(cause, self.kernel.location)

    def _refuse_overlap(self, offsets: list[int], sizes: list[int]) -> None:
        places = sorted((offset, size) for offset, size in zip(offsets, sizes, strict=True) if size)
        for (offset, size), (following, _) in pairwise(places):
            if offset + size > following:
                cause = (
                    f"the argument at offset {offset} has {size} bytes, so it overlaps the one at {following}"
                )
                raise self._error(cause)

    def _put(self, offset: int, data: bytes) -> None:
        if not 0 <= offset <= MAX_ARGUMENT_BYTES - len(data):
            raise LimitError(
                f"the arguments take more than {MAX_ARGUMENT_BYTES:,} bytes", self.kernel.location
            )
        self.block.extend(bytes(max(offset + len(data) - len(self.block), 0)))
        self.block[offset : offset + len(data)] = data

    def _encode(self, value: Any, argument: Argument | None, name: str) -> bytes:
        kind = argument.kind if argument else ""
        if argument and kind == "dynamic_shared_pointer":
            if not isinstance(value, int | np.integer) or not 0 <= value < 2**31:
                raise self._error(f"{name} points to LDS, so it takes a number of bytes, not {_kind(value)}")
            start = self.lds_bytes + -self.lds_bytes % (argument.pointee_align or _LDS_ALIGNMENT)
            self.lds_bytes = start + int(value)
            return (start & 0xFFFF_FFFF).to_bytes(4, "little")
        if value is None or isinstance(value, np.ndarray):
            if (
                argument
                and kind == "by_value"
                and (argument.size != 8 or argument.type_name.rstrip("*") == argument.type_name != "")
            ):
                raise self._error(f"{name} goes by value, so it takes a scalar, not {_kind(value)}")
            return (0 if value is None else self._place(value, name)).to_bytes(8, "little")
        if kind == "global_buffer":
            raise self._error(f"{name} is a buffer, so it takes a NumPy array, not {_kind(value)}")
        if isinstance(value, np.generic) and value.dtype.kind not in "OUS":
            if argument and argument.type_name in _UNSUITED.get(value.dtype.kind, ()):
                raise self._error(f"{name} is a {argument.type_name}, not {_kind(value)}")
            return np.asarray(value).tobytes()
        if isinstance(value, bytes):
            return value
        if isinstance(value, int | float) and argument:
            return self._number(value, argument, name)
        advice = (
            "the file does not give its size, so name its type"
            if isinstance(value, int | float)
            else "give an array or a scalar"
        )
        raise self._error(f"{name} cannot be {_kind(value)}: {advice}, such as uint32")

    def _number(self, value: int | float, argument: Argument, name: str) -> bytes:
        is_float = argument.type_name in _FLOAT_TYPES or (isinstance(value, float) and not argument.type_name)
        try:
            if argument.type_name == "bfloat":
                struct.pack("<f", value)  # It refuses what is out of range.
                return np.asarray(value, FORMATS["bf16"].dtype).tobytes()
            if is_float:
                return struct.pack({2: "<e", 4: "<f", 8: "<d"}[argument.size], value)
            if isinstance(value, int) and argument.size <= 8:
                return value.to_bytes(argument.size, "little", signed=value < 0)
        except (KeyError, OverflowError, struct.error):
            pass
        raise self._error(f"{name} is {declared_kind(argument)}, which cannot hold {value!r:.40}")

    def _place(self, array: Value, name: str) -> int:
        if id(array) in self._addresses:
            return self._addresses[id(array)]
        if array.dtype.hasobject or array.dtype.kind in "US":
            raise self._error(f"{name} is an array of {array.dtype}, which has no meaning to a kernel")
        if len(self.buffers) == MAX_BUFFERS or array.nbytes > MAX_BUFFER_BYTES:
            raise LimitError(
                f"a launch has at most {MAX_BUFFERS:,} buffers of {MAX_BUFFER_BYTES:,} bytes each"
            )
        data = np.asarray(array, array.dtype.newbyteorder("="), order="C")
        if not (array.flags.c_contiguous and array.dtype.isnative) and array.flags.writeable:
            self._copies.append((array, data))
        address = self._addresses[id(array)] = (len(self.buffers) + 1) * _BUFFER_SPACING
        self.buffers.append(Region(name, address, data.reshape(-1).view(np.uint8), array.flags.writeable))
        return address

    def _workspace(self, argument: Argument, shape: Geometry) -> int:
        size = (argument.workspace or 0) * math.prod(shape.grid)
        if size > MAX_BUFFER_BYTES:
            raise LimitError(f"{argument.name} would take more than {MAX_BUFFER_BYTES:,} bytes")
        if not size:
            return 0
        try:
            self._workspaces.append(np.zeros(size, np.uint8))
        except MemoryError:
            raise LimitError(f"there is not enough memory for {argument.name}") from None
        return self._place(self._workspaces[-1], f"argument {argument.name}")

    def written(self) -> tuple[int, ...]:
        """The numbers of the arguments that were stored to."""
        addresses = {region.address for region in self.buffers if region.is_written}
        return tuple(
            [n for n, value in enumerate(self._given) if self._addresses.get(id(value)) in addresses]
        )

    def write_back(self) -> None:
        """Arrays whose elements are not adjacent were run on copies."""
        written = {id(self._given[number]) for number in self.written()}
        for array, copy in self._copies:
            if id(array) in written:
                array[...] = copy

    def regions(self, shape: Geometry, scratch_bytes: int) -> list[Region]:
        """The buffers, and what the runtime would add. Call this once `lds_bytes` is final."""
        hidden = {
            "grid_dims": shape.dimensions,
            "dynamic_lds_size": self.lds_bytes - self.kernel.descriptor["group_segment_fixed_size"],
            "private_base": PRIVATE_BASE >> 32,
            "shared_base": SHARED_BASE >> 32,
            "queue_ptr": QUEUE_ADDRESS,
        }
        for axis, items, size in zip("xyz", shape.items, shape.block, strict=True):
            hidden[f"block_count_{axis}"], hidden[f"remainder_{axis}"] = divmod(items, size)
            hidden[f"group_size_{axis}"] = size
        for argument in self.kernel.arguments or ():
            if argument.workspace is not None and argument.offset not in self._offsets:
                self._put(argument.offset, self._workspace(argument, shape).to_bytes(8, "little"))
            if argument.hidden and 0 <= argument.size <= 8:
                value = hidden.get(argument.kind.removeprefix("hidden_"), 0)
                self._put(argument.offset, value.to_bytes(8, "little")[: argument.size])
        size = max(len(self.block), self.kernel.descriptor["kernarg_size"] if self.kernel.arguments else 0)
        self._put(size, bytes(-size % _BLOCK_ALIGNMENT))
        # hsa_kernel_dispatch_packet_t, and amd_queue_t as far as the apertures.
        packet = struct.pack(
            "<6H5I2Q16x",
            2,
            shape.dimensions,
            *shape.block,
            0,
            *shape.items,
            scratch_bytes,
            self.lds_bytes,
            self.kernel.entry,
            ARGUMENTS_ADDRESS,
        )
        queue = struct.pack("<64x2I184x", SHARED_BASE >> 32, PRIVATE_BASE >> 32)
        added = [
            ("the block of arguments", ARGUMENTS_ADDRESS, bytes(self.block)),
            ("the dispatch packet", DISPATCH_ADDRESS, packet),
            ("the queue", QUEUE_ADDRESS, queue),
        ]
        return self.buffers + [
            Region(name, at, np.frombuffer(data, np.uint8), False) for name, at, data in added
        ]


def _kind(value: Any) -> str:
    return (
        "an array"
        if isinstance(value, np.ndarray)
        else "None"
        if value is None
        else f"this {type(value).__name__}"
    )
