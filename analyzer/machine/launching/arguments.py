"""Lays a launch's arguments out in memory. Source: LLVM AMDGPUUsage, "Kernel Argument Map"."""

from __future__ import annotations

import struct
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from analyzer.asm.abi.address_space import PRIVATE_BASE, SHARED_BASE
from analyzer.asm.model import Argument, KernelEntry
from analyzer.errors import InputError, LimitError
from analyzer.machine.launching.doubts import doubt_about, warn
from analyzer.machine.launching.geometry import Geometry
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
_FLOAT_TYPES = ("half", "float", "double")
_UNSUITED = {"i": _FLOAT_TYPES, "u": _FLOAT_TYPES, "f": ("int", "uint", "long", "ulong")}
_MOST_LISTED = 12
_LDS_ALIGNMENT = 16  # Where the metadata gives none.
_BLOCK_ALIGNMENT = 16


class Arguments:
    """`lds_bytes` grows by what the kernel's `__local` pointers ask for."""

    def __init__(self, kernel: KernelEntry, given: Sequence[Any] | Mapping[int, Any], lds_bytes: int) -> None:
        self.kernel, self.lds_bytes = kernel, lds_bytes
        self.block = bytearray()
        self.buffers: list[Region] = []
        self._addresses: dict[int, int] = {}
        self._copies: list[tuple[Value, Value]] = []
        if not isinstance(given, list | tuple | Mapping):
            raise InputError(f"args needs a list of arrays and scalars, not {type(given).__name__}")
        offsets = list(given) if isinstance(given, Mapping) else []
        if not all(isinstance(offset, int) and offset >= 0 for offset in offsets):
            raise InputError("the keys of args are offsets in bytes, so they must be whole numbers")
        self._given = list(given.values() if isinstance(given, Mapping) else given)
        declared = [] if offsets else self._declared(len(given))
        sizes = []
        for number, value in enumerate(self._given):
            argument = declared[number] if declared else None
            name = f"argument {number}" + (f" ({argument.name})" if argument and argument.name else "")
            data = self._encode(value, argument, name)
            if argument and len(data) != argument.size:
                raise self._error(f"{name} takes {argument.size} bytes, but {_kind(value)} has {len(data)}")
            if argument and (doubt := doubt_about(value, argument)):
                warn(kernel, f"{name} {doubt}")
            alignment = min(len(data) & -len(data), 8) or 1
            following = len(self.block) + -len(self.block) % alignment
            self._put(offsets[number] if offsets else argument.offset if argument else following, data)
            sizes.append(len(data))
        if offsets:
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

    def _declared(self, count: int) -> list[Argument]:
        if self.kernel.arguments is None:
            return []
        declared = [argument for argument in self.kernel.arguments if not argument.hidden]
        # Hand-written metadata often has no list of arguments at all.
        if count != len(declared) and (
            declared or not self.kernel.descriptor["kernarg_size"] or ".args" in self.kernel.metadata
        ):
            kinds = ", ".join(
                [*map(_declared_kind, declared[:_MOST_LISTED]), *["..."] * (len(declared) > _MOST_LISTED)]
            )
            listed = f" ({kinds})" if kinds else ""
            raise self._error(f"{self.kernel.name} takes {len(declared)} arguments{listed}, not {count}")
        return declared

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
            return value.tobytes()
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
            if is_float:
                return struct.pack({2: "<e", 4: "<f", 8: "<d"}[argument.size], value)
            if isinstance(value, int) and argument.size <= 8:
                return value.to_bytes(argument.size, "little", signed=value < 0)
        except (KeyError, OverflowError, struct.error):
            pass
        raise self._error(f"{name} is {_declared_kind(argument)}, which cannot hold {value!r:.40}")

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
            **{f"block_count_{axis}": size for axis, size in zip("xyz", shape.grid, strict=True)},
            **{f"group_size_{axis}": size for axis, size in zip("xyz", shape.block, strict=True)},
        }
        for argument in self.kernel.arguments or ():
            if argument.hidden and 0 <= argument.size <= 8:
                value = hidden.get(argument.kind.removeprefix("hidden_"), 0)
                self._put(argument.offset, value.to_bytes(8, "little")[: argument.size])
        size = max(len(self.block), self.kernel.descriptor["kernarg_size"] if self.kernel.arguments else 0)
        self._put(size, bytes(-size % _BLOCK_ALIGNMENT))
        items = [groups * size for groups, size in zip(shape.grid, shape.block, strict=True)]
        # hsa_kernel_dispatch_packet_t, and amd_queue_t as far as the apertures.
        packet = struct.pack(
            "<6H5I2Q16x",
            2,
            shape.dimensions,
            *shape.block,
            0,
            *items,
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


def _declared_kind(argument: Argument) -> str:
    return argument.type_name or (
        "a buffer" if argument.kind == "global_buffer" else f"{argument.size} bytes"
    )
