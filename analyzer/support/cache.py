"""Derived data kept between runs, as checksummed JSON. Losing an entry only costs time.

diskcache would not keep the manual's promises: it passes the size bound, and fails on a damaged index where
the cache must be rebuilt. It also unpickles what that index tells it to.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import re
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from analyzer.errors import InputError
from analyzer.support.files import write_atomically

T = TypeVar("T")

SIZE_SETTING = "ISA_ANALYZER_CACHE_MB"
DEFAULT_MEGABYTES = 2048

_BLOCK = 4096
# The cache is measured each time that this part of its bound has been written.
_PARTS = 16
# Entries, and the drafts of writers that were killed. Nothing else in the folder is ever removed.
_ENTRY = re.compile(r"[0-9a-f]{30}|\.[0-9a-f]{30}\.[0-9a-f]+\.tmp")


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
    root = Path(__file__).parents[1]
    sources = sorted(
        path for name in ("support", "knowledge", *packages) for path in (root / name).rglob("*.py")
    )
    return digest(*(source.read_bytes() for source in sources))


def load(key: str) -> Any | None:
    """What was stored under `key` (a `digest` of all it depends on), or None if absent or damaged."""
    try:
        checksum, _, payload = _path(key).read_bytes().partition(b"\n")
        if checksum != _checksum(key, payload):
            return None
        with contextlib.suppress(OSError):
            os.utime(_path(key))  # Pruning takes what has gone unused the longest.
        return json.loads(payload)
    except (OSError, ValueError, RecursionError):
        return None


def has(key: str) -> bool:
    return os.path.isfile(_path(key))  # noqa: PTH113 - Path's raises if the folder cannot be read.


def store(key: str, value: object) -> None:
    payload = json.dumps(value, separators=(",", ":")).encode()
    bound = _bound()
    # A read-only or full cache folder must not fail the command.
    with contextlib.suppress(OSError, InputError):
        _path(key).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_path(key), _checksum(key, payload) + b"\n" + payload)
        if _is_pruning_due(len(payload), bound):
            _prune(bound - bound // _PARTS)


def remember(key: str, compute: Callable[[], T]) -> T:
    """The stored value, else `compute()`, which must give what JSON keeps unchanged (lists, not tuples)."""
    value: T | None = load(key)
    if value is None:
        value = compute()
        store(key, value)
    return value


def _bound() -> int:
    """In blocks."""
    megabytes = os.environ.get(SIZE_SETTING, "").strip() or str(DEFAULT_MEGABYTES)
    if not re.fullmatch("[0-9]{1,12}", megabytes):
        raise InputError(f"{SIZE_SETTING} must be a whole number of megabytes, not {megabytes!r}")
    return int(megabytes) * 2**20 // _BLOCK


def _blocks(size: int) -> int:
    return size // _BLOCK + 1


def _is_pruning_due(size: int, bound: int) -> bool:
    """Writers append a byte for each block to one tally, which needs no lock. Whoever removes it prunes."""
    tally = folder() / "written"
    with tally.open("ab", buffering=0) as stream:
        stream.write(bytes(_blocks(size + 64)))  # With the checksum's line.
        if stream.tell() < bound // _PARTS:
            return False
    tally.unlink()
    return True


def _prune(room: int) -> None:
    """Others may read, write and prune meanwhile: to them a removed entry is only a miss."""
    entries = []
    for path in folder().glob("[0-9a-f][0-9a-f]/*"):
        if _ENTRY.fullmatch(path.name):
            with contextlib.suppress(OSError):
                status = path.stat()
                entries.append((status.st_mtime_ns, _blocks(status.st_size), str(path)))
    for _, blocks, name in sorted(entries, reverse=True):
        if (room := room - blocks) < 0:
            with contextlib.suppress(OSError):
                Path(name).unlink()


def _path(key: str) -> Path:
    return folder() / key[:2] / key[2:]


def _checksum(key: str, payload: bytes) -> bytes:
    return b"%s %08x" % (key.encode(), zlib.crc32(payload))
