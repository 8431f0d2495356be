"""An AMDGPU ELF object as it would lie in memory: sections with relocations applied, symbols and metadata."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import msgpack
from elftools.common.exceptions import ELFError
from elftools.construct import ConstructError
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.relocation import RelocationSection
from elftools.elf.sections import SymbolTableSection

from analyzer.asm.abi.address_space import EXTERNAL_ADDRESS, SECTION_ALIGNMENT
from analyzer.asm.abi.metadata import kernel_entries
from analyzer.errors import InputError, LimitError
from analyzer.knowledge.folders import Knowledge, Row

MAX_IMAGE_BYTES = 2**30

_METADATA_NOTE = (b"AMDGPU\0", 32)


class Loaded(NamedTuple):
    name: str
    address: int
    data: bytearray
    is_writable: bool
    is_code: bool

    def holds(self, address: int, size: int = 1) -> bool:
        return self.address <= address <= self.address + len(self.data) - size


class Symbol(NamedTuple):
    name: str
    address: int
    size: int
    kind: str  # STT_FUNC, STT_OBJECT or STT_NOTYPE.


@dataclass
class Image:
    sections: list[Loaded] = field(default_factory=list)
    symbols: list[Symbol] = field(default_factory=list)
    constants: dict[str, int] = field(default_factory=dict)
    metadata: dict[str, Mapping[str, Any]] = field(default_factory=dict)


@contextmanager
def opened(data: Any) -> Iterator[ELFFile]:
    """The ELF file in `data`, bytes or a mapped file. Whatever is wrong with it becomes an InputError."""
    try:
        if len(data) < 64:
            raise _cut_off(len(data), 64)
        if data[4:6] == b"\2\1":
            start, entry_size, count = struct.unpack_from("<Q10xHH", data, 40)
            if start + entry_size * count > len(data):
                raise _cut_off(len(data), start + entry_size * count)
        yield ELFFile(io.BytesIO(data) if isinstance(data, bytes) else data)
    except (ELFError, ConstructError, struct.error, AssertionError, ValueError, TypeError) as error:
        raise InputError(f"the ELF file is damaged: {str(error)[:100]}") from None
    except (ArithmeticError, LookupError, AttributeError, RecursionError):
        raise InputError("the ELF file is damaged: its tables do not agree") from None


def extent(section: Any, data: Any) -> slice:
    end = section["sh_offset"] + section["sh_size"]
    if end > len(data):
        raise _cut_off(len(data), end)
    return slice(section["sh_offset"], end)


def load_image(data: bytes, knowledge: Knowledge) -> Image:
    with opened(data) as elf:
        headers = list(elf.iter_sections())
        is_linked = elf["e_type"] != "ET_REL"
        loaded = _place(headers, data, is_linked)
        image = Image(list(loaded.values()))
        tables: dict[int, list[int]] = {}
        for number, header in enumerate(headers):
            if isinstance(header, SymbolTableSection):
                tables[number] = _read_symbols(header, data, loaded, is_linked, image)
            elif header["sh_type"] == "SHT_NOTE":
                for note in _metadata_notes(data[extent(header, data)]):
                    image.metadata.update(kernel_entries(note))
        end = max((section.address + len(section.data) for section in image.sections), default=0)
        got = Loaded(".got", end + -end % SECTION_ALIGNMENT, bytearray(), False, False)
        slots: dict[int, int] = {}
        for header in headers:
            # A linked file may keep the records that the linker has already applied.
            if isinstance(header, RelocationSection) and (
                header["sh_flags"] & SH_FLAGS.SHF_ALLOC if is_linked else header["sh_info"] in loaded
            ):
                extent(header, data)
                base = 0 if is_linked else loaded[header["sh_info"]].address
                addresses = tables.get(header["sh_link"], [0])
                for record in header.iter_relocations():
                    if code := record["r_info_type"]:
                        kind = _relocation(code, knowledge)
                        _relocate(record.entry, kind, base, addresses, image, got, slots)
        image.sections += [got] * bool(got.data)
        return image


def _cut_off(size: int, needed: int) -> InputError:
    return InputError(f"the file is cut off: it has {size:,} bytes, and its headers speak of {needed:,}")


def _place(headers: list[Any], data: bytes, is_linked: bool) -> dict[int, Loaded]:
    """An object that is not linked is laid out as its source text would be: code from 0, then data."""
    wanted = [
        (number, header)
        for number, header in enumerate(headers)
        if header["sh_flags"] & SH_FLAGS.SHF_ALLOC and header["sh_type"] in ("SHT_PROGBITS", "SHT_NOBITS")
    ]
    if sum(header["sh_size"] for _, header in wanted) > MAX_IMAGE_BYTES:
        raise LimitError(f"the code object's sections hold more than {MAX_IMAGE_BYTES:,} bytes")
    loaded = {}
    end = 0
    wanted.sort(
        key=lambda item: item[1]["sh_addr"] if is_linked else not item[1]["sh_flags"] & SH_FLAGS.SHF_EXECINSTR
    )
    for number, header in wanted:
        address = header["sh_addr"] if is_linked else end + -end % SECTION_ALIGNMENT
        if header["sh_size"] and address < end:
            raise InputError("the ELF file is damaged: its sections overlap")
        contents = bytearray(
            header["sh_size"] if header["sh_type"] == "SHT_NOBITS" else data[extent(header, data)]
        )
        flags = [bool(header["sh_flags"] & flag) for flag in (SH_FLAGS.SHF_WRITE, SH_FLAGS.SHF_EXECINSTR)]
        loaded[number] = Loaded(header.name, address, contents, flags[0], flags[1])
        end = max(end, address + len(contents))
    return loaded


def _read_symbols(
    table: SymbolTableSection, data: bytes, loaded: Mapping[int, Loaded], is_linked: bool, image: Image
) -> list[int]:
    """Adds the defined symbols to the image, and gives the address of every symbol."""
    extent(table, data)
    if table["sh_entsize"] < 24:
        raise InputError("the ELF file is damaged: its symbols are too short")
    addresses = []
    for symbol in table.iter_symbols():
        section, kind = loaded.get(symbol["st_shndx"]), symbol["st_info"]["type"]
        if section:
            addresses.append(symbol["st_value"] + (0 if is_linked else section.address))
            if symbol.name and kind != "STT_SECTION":
                image.symbols.append(Symbol(symbol.name, addresses[-1], symbol["st_size"], kind))
        else:
            is_external = symbol.name and symbol["st_shndx"] != "SHN_ABS"
            addresses.append(EXTERNAL_ADDRESS if is_external else symbol["st_value"])
            if symbol["st_shndx"] == "SHN_ABS":
                image.constants[symbol.name] = symbol["st_value"]
    return addresses


def _metadata_notes(notes: bytes) -> Iterator[Any]:
    position = 0
    while position + 12 <= len(notes):
        name_size, size, kind = struct.unpack_from("<III", notes, position)
        start = position + 12 + name_size + -name_size % 4
        if (notes[position + 12 : position + 12 + name_size], kind) == _METADATA_NOTE:
            try:
                yield msgpack.unpackb(notes[start : start + size], unicode_errors="replace")
            except (ValueError, msgpack.UnpackException):
                raise InputError("the code object's metadata is damaged") from None
        position = start + size + -size % 4


@lru_cache(maxsize=64)
def _relocation(code: int, knowledge: Knowledge) -> Row:
    for row in reversed(knowledge.table("relocations", ("code", "bytes", "origin", "shift", "got"))):
        if row.number("code") == code:
            return row
    raise InputError(f"the code object has a relocation of the unknown type {code}")


def _relocate(
    record: Any, kind: Row, base: int, addresses: list[int], image: Image, got: Loaded, slots: dict[int, int]
) -> None:
    place = base + record["r_offset"]
    size, shift = kind.number("bytes"), kind.number("shift")
    section = next((section for section in image.sections if section.holds(place, size)), None)
    if section is None:
        return
    where = slice(place - section.address, place - section.address + size)
    value = addresses[record["r_info_sym"]]
    if kind["got"] == "yes":
        if record["r_info_sym"] not in slots:
            slots[record["r_info_sym"]] = got.address + len(got.data)
            got.data.extend((value % 2**64).to_bytes(8, "little"))
        value = slots[record["r_info_sym"]]
    value += record.get("r_addend", int.from_bytes(section.data[where], "little", signed=True))
    value -= 0 if kind["origin"] == "-" else place + kind.number("origin")
    section.data[where] = ((value >> shift) % (1 << 8 * size)).to_bytes(size, "little")
