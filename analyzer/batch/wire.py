"""Messages between processes. They are data only, and keep file names that are not UTF-8."""

from __future__ import annotations

from typing import IO, Any

import msgpack


def pack(message: object) -> bytes:
    return bytes(msgpack.packb(message, unicode_errors="surrogatepass"))


def unpack(data: bytes) -> Any:
    return msgpack.unpackb(data, unicode_errors="surrogatepass")


def send(stream: IO[bytes], message: object) -> None:
    data = pack(message)
    stream.write(len(data).to_bytes(8))
    stream.write(data)
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    header = stream.read(8)
    data = stream.read(size := int.from_bytes(header))
    if len(header) < 8 or len(data) < size:
        raise EOFError
    return unpack(data)
