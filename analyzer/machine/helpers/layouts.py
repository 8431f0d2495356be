"""Moves a matrix between a wave's registers and an array, by a layout such as `i4:3 i1:0 / i2 j4:0`.

facts/isa/pseudocode/matrix.pseudo explains the notation. A layout only permutes the bits of an element's
position, so applying it is a transposition of an array with one axis for each bit.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from analyzer.errors import InputError
from analyzer.machine.helpers.formats import Values

_FIELD = re.compile(r"([bijk])(?:(\d)(?::(\d))?|(\*))?|[-+]")
_FIXED: dict[str, slice | int] = {"-": 0, "+": 1}
_MAX_POSITION_BITS = 14

# A coordinate and the number of one of its bits. -1 is not numbered yet.
_Bit = tuple[str, int]


@dataclass(frozen=True)
class Layout:
    lanes: int
    items: int
    shape: tuple[int, ...]
    used: tuple[slice | int, ...]  # Picks the positions that hold an element.
    order: tuple[int, ...]

    def gather(self, items: Values) -> Values:
        """From (waves, lanes, items) to (waves, *shape)."""
        split = items[..., : self.items].reshape(-1, *[2] * len(self.used))
        return split[:, *self.used].transpose(0, *self.order).reshape(-1, *self.shape)

    def scatter(self, matrices: Values, items: Values) -> None:
        """The reverse, into a contiguous array."""
        split = items[..., : self.items].reshape(-1, *[2] * len(self.used))
        split[:, *self.used].transpose(0, *self.order)[...] = matrices.reshape(-1, *[2] * len(self.order))


@lru_cache(maxsize=256)
def read_layout(text: str, coordinates: str, capacity: int) -> Layout:
    """`capacity` is how many items a lane's registers hold, and `coordinates` names the array's axes."""
    item_text, _, lane_text = text.partition("/")
    item_bits, lane_bits = _bits(item_text, text, capacity), _bits(lane_text, text, 1)
    bits = _numbered([*lane_bits, *item_bits])
    counts = [sum(name == coordinate for name, _ in bits) for coordinate in coordinates]
    wanted = [
        (name, bit) for name, count in zip(coordinates, counts, strict=True) for bit in range(count)[::-1]
    ]
    present = [bit for bit in bits if bit[0] not in _FIXED]
    if sorted(wanted) != sorted(present):
        raise InputError(f"the matrix layout {text!r} must name each bit of {', '.join(coordinates)} once")
    if 1 << len(item_bits) > capacity or len(lane_bits) not in (5, 6) or len(bits) > _MAX_POSITION_BITS:
        raise InputError(f"the matrix layout {text!r} does not fit a wave with {capacity} items in each lane")
    return Layout(
        lanes=1 << len(lane_bits),
        items=1 << len(item_bits),
        shape=tuple(1 << count for count in counts),
        used=tuple(_FIXED.get(name, slice(None)) for name, _ in bits),
        order=tuple(1 + present.index(bit) for bit in wanted),
    )


def _bits(side: str, text: str, capacity: int) -> list[_Bit]:
    bits: list[_Bit] = []
    for word in reversed(side.split()):
        if not (field := _FIELD.fullmatch(word)):
            raise InputError(f"cannot read {word!r} in the matrix layout {text!r}")
        if field[2]:
            bits += [(field[1], bit) for bit in range(int(field[3] or field[2]), int(field[2]) + 1)]
        else:
            bits += [(word[0], -1)] * (capacity.bit_length() - 1 - len(bits) if field[4] else 1)
    return bits[::-1]


def _numbered(bits: list[_Bit]) -> list[_Bit]:
    for position in reversed(range(len(bits))):
        name, number = bits[position]
        if number < 0:
            bits[position] = name, next(bit for bit in range(len(bits) + 1) if (name, bit) not in bits)
    return bits


def as_dwords(value: Values, bits: int) -> Values:
    """Registers with their dwords on the last axis."""
    if bits > 64:
        return np.moveaxis(value, 0, -1)
    return np.asarray(value).astype(np.uint64 if bits > 32 else np.uint32)[..., None].view(np.uint32)


def from_dwords(dwords: Values) -> Values:
    if dwords.shape[-1] > 2:
        return np.moveaxis(dwords, -1, 0)
    return np.ascontiguousarray(dwords).view(f"u{4 * dwords.shape[-1]}")[..., 0]


def unpack(dwords: Values, width: int) -> Values:
    """The items of `width` bits in each lane, the lowest first."""
    dwords = np.ascontiguousarray(dwords)
    if width >= 8:
        return dwords.view(f"u{width // 8}")
    # Three bytes hold whole items of 6 bits, and one byte those of 2 or 4.
    octets, group = dwords.view(np.uint8), 3 if width == 6 else 1
    count = octets.shape[-1] // group
    items = np.empty((*octets.shape[:-1], count, 8 * group // width), np.uint8)
    for number in range(items.shape[-1]):
        first, shift = divmod(number * width, 8)
        item = octets[..., first : count * group : group] >> shift
        if shift + width > 8:
            item |= octets[..., first + 1 : count * group : group] << 8 - shift
        items[..., number] = item & (1 << width) - 1
    return items.reshape(*octets.shape[:-1], -1)


def pack(items: Values, width: int) -> Values:
    if width < 8:
        bits = np.unpackbits(items[..., None], axis=-1, count=width, bitorder="little")
        items = np.packbits(bits.reshape(*items.shape[:-1], -1), axis=-1, bitorder="little")
    return items.view(np.uint32)
