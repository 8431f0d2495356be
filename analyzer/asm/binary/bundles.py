"""The code objects in clang's offload bundles, and in the offload binaries of its newer driver.

Both stand alone, or in a section of a host program.
"""

from __future__ import annotations

import re
import struct
import zlib
from collections.abc import Generator, Iterator
from typing import Any

from analyzer.asm.binary.elf import MAX_IMAGE_BYTES, extent, opened
from analyzer.asm.binary.file_kinds import BUNDLE, COMPRESSED_BUNDLE, ELF, EMBEDDING_SECTIONS, OFFLOAD_BINARY
from analyzer.errors import InputError, LimitError

MAX_UNPACKED_BYTES = 2**30

# After the magic, version and method: the whole size (not in version 1), the unpacked size and a hash.
_COMPRESSED_HEADERS = {1: struct.Struct("<I8x"), 2: struct.Struct("<II8x"), 3: struct.Struct("<QQ8x")}
_START = re.compile(BUNDLE + b"|" + COMPRESSED_BUNDLE + b"|" + OFFLOAD_BINARY)
_CUT_OFF = "the offload bundle is cut off"


def is_embedding(section: Any) -> bool:
    return bool(section.name.startswith(EMBEDDING_SECTIONS) and section["sh_type"] != "SHT_NOBITS")


def bundled_objects(data: Any) -> Iterator[bytes]:
    """`data` is bytes or a mapped file."""
    spans = [slice(0, len(data))]
    if data[:4] == ELF:
        with opened(data) as elf:
            spans = [extent(section, data) for section in elf.iter_sections() if is_embedding(section)]
            if not spans:
                raise InputError(f"the file is for {elf.get_machine_arch()}, and holds no AMD GPU code")
    for span in spans:
        position = span.start
        while found := _START.search(data, position, span.stop):
            try:
                if found[0] == BUNDLE:
                    position = yield from _entries(data, found.start(), span.stop)
                elif found[0] == OFFLOAD_BINARY:
                    position = yield from _images(data, found.start(), span.stop)
                else:
                    unpacked, position = _unpack(data, found.start(), span.stop)
                    yield from _entries(unpacked, 0, len(unpacked))
            except struct.error:
                raise InputError(_CUT_OFF) from None


def _entries(data: Any, start: int, stop: int) -> Generator[bytes, None, int]:
    """Yields the GPU entries, and returns where the bundle ends."""
    magic, count = struct.unpack_from(f"<{len(BUNDLE)}sQ", data, start)
    if magic != BUNDLE:
        raise InputError("the offload bundle is damaged")
    position = end = start + len(BUNDLE) + 8
    for _ in range(count):
        offset, size, length = struct.unpack_from("<QQQ", data, position)
        position += 24 + length
        end = max(end, position, start + offset + size)
        if end > stop:
            raise InputError(_CUT_OFF)
        if size and b"amdg" in data[position - length : position]:
            if size > MAX_IMAGE_BYTES:
                raise LimitError(f"a bundled code object has more than {MAX_IMAGE_BYTES:,} bytes")
            yield data[start + offset : start + offset + size]
    return end


def _images(data: Any, start: int, stop: int) -> Generator[bytes, None, int]:
    """Yields the image of an offload binary if it is for an AMD GPU, and returns where the binary ends."""
    version, size, entry = struct.unpack_from("<IQQ", data, start + len(OFFLOAD_BINARY))
    if version != 1:
        raise InputError(f"the offload binary has the unknown version {version}")
    if not entry < size <= stop - start:
        raise InputError(_CUT_OFF)
    offset, length = struct.unpack_from("<24xQQ", data, start + entry)
    if offset + length > size:
        raise InputError(_CUT_OFF)
    if length > MAX_IMAGE_BYTES:
        raise LimitError(f"a bundled code object has more than {MAX_IMAGE_BYTES:,} bytes")
    # Its strings, the target's among them, come before the image.
    if length and data.find(b"amdg", start, start + offset) >= 0:
        yield data[start + offset : start + offset + length]
    return int(start + size)


def _unpack(data: Any, start: int, stop: int) -> tuple[bytes, int]:
    import zstandard

    version, method = struct.unpack_from("<HH", data, start + 4)
    if version not in _COMPRESSED_HEADERS or method > 1:
        raise InputError(
            f"the offload bundle is compressed in an unknown way (version {version}, method {method})"
        )
    header = _COMPRESSED_HEADERS[version]
    *whole, size = header.unpack_from(data, start + 8)
    body = start + 8 + header.size
    if size > MAX_UNPACKED_BYTES:
        raise LimitError(f"the offload bundle unpacks to more than {MAX_UNPACKED_BYTES:,} bytes")
    if whole:
        end = start + whole[0]
    else:
        following = re.compile(COMPRESSED_BUNDLE + b"\1\0").search(data, body, stop)
        end = following.start() if following else stop
    if not body < end <= stop:
        raise InputError(_CUT_OFF)
    try:
        if method:
            unpacked = zstandard.ZstdDecompressor().stream_reader(data[body:end]).read(size)
        else:
            unpacked = zlib.decompressobj().decompress(data[body:end], size or 1)
    except (zlib.error, zstandard.ZstdError):
        raise InputError("the offload bundle's compressed data is damaged") from None
    if len(unpacked) != size:
        raise InputError(_CUT_OFF)
    return unpacked, end
