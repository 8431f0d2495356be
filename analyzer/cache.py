"""Derived data kept between runs, as checksummed JSON. Losing an entry only costs time."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from analyzer.errors import InputError
from analyzer.files import write_atomically

T = TypeVar("T")


def folder() -> Path:
    if chosen := os.environ.get("ISA_ANALYZER_CACHE"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_cache_path("isa-analyzer")


def digest(*parts: str | bytes) -> str:
    hasher = hashlib.blake2b(digest_size=16)
    for part in parts:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        hasher.update(len(data).to_bytes(8) + data)
    return hasher.hexdigest()


@cache
def code_digest(*packages: str) -> str:
    """Changes whenever the source of these subpackages does, so that an upgrade leaves nothing stale."""
    root = Path(__file__).parent
    sources = sorted([*root.glob("*.py"), *(p for name in packages for p in (root / name).rglob("*.py"))])
    return digest(*(source.read_bytes() for source in sources))


def load(key: str) -> Any | None:
    """What was stored under `key` (a `digest` of all it depends on), or None if absent or damaged."""
    try:
        checksum, _, payload = _path(key).read_bytes().partition(b"\n")
        return json.loads(payload) if checksum == _checksum(key, payload) else None
    except (OSError, ValueError, RecursionError):
        return None


def store(key: str, value: object) -> None:
    payload = json.dumps(value, separators=(",", ":")).encode()
    # A read-only or full cache folder must not fail the command.
    with contextlib.suppress(OSError, InputError):
        _path(key).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_path(key), _checksum(key, payload) + b"\n" + payload)


def remember(key: str, compute: Callable[[], T]) -> T:
    """The stored value, else `compute()`, which must give what JSON keeps unchanged (lists, not tuples)."""
    value: T | None = load(key)
    if value is None:
        value = compute()
        store(key, value)
    return value


def _path(key: str) -> Path:
    return folder() / key[:2] / key[2:]


def _checksum(key: str, payload: bytes) -> bytes:
    return b"%s %08x" % (key.encode(), zlib.crc32(payload))
