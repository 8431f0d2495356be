"""The one place where users' files are read and written."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import webencodings

from analyzer.errors import InputError, LimitError, Location

PathLike = str | os.PathLike[str]
Named = TypeVar("Named", str, PathLike)

MAX_FILE_BYTES = 256 * 2**20

# What an editor has open, by real path. It is read in place of the file.
UNSAVED: dict[str, bytes] = {}


def listed(given: Named | Iterable[Named]) -> list[Named]:
    """One path or name is not a list of its letters."""
    return [given] if isinstance(given, str | os.PathLike) else list(given)


@contextmanager
def trying_to(action: str, path: PathLike) -> Iterator[None]:
    """What the system refuses becomes an error such as `PATH: cannot read the file: permission denied`."""
    try:
        yield
    except (OSError, RuntimeError, ValueError) as error:  # RuntimeError is a link that leads to itself.
        reason = (getattr(error, "strerror", None) or str(error)).lower()
        raise InputError(f"cannot {action}: {reason}", Location(str(path))) from None


def real_path(path: PathLike) -> Path:
    """With its links followed. The file need not exist."""
    with trying_to("follow the path", path):
        return Path(path).resolve()


def read_bytes(path: PathLike, limit: int = MAX_FILE_BYTES) -> bytes:
    with trying_to("read the file", path):
        if UNSAVED and (data := UNSAVED.get(os.path.realpath(path))) is not None:
            size = len(data)
        else:
            with Path(path).open("rb") as stream:
                size = os.fstat(stream.fileno()).st_size
                # A pipe or device has no size, so it is read up to the limit.
                data = b"" if size > limit else stream.read(size + 1 if size else limit + 1)
    if max(size, len(data)) > limit:
        raise LimitError(f"the file is larger than the limit of {limit:,} bytes", Location(str(path)))
    return data


def decode(data: bytes, name: str, errors: str = "strict") -> str:
    """UTF-8, or UTF-16 with a byte-order mark, with every kind of line end made a newline."""
    try:
        text = webencodings.decode(data, "utf-8", errors)[0]
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError("the file is not UTF-8 text; save it as UTF-8", Location(name, line)) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: PathLike, limit: int = MAX_FILE_BYTES, errors: str = "strict") -> str:
    return decode(read_bytes(path, limit), str(path), errors)


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Readers see the old file or the whole new one, never a part."""
    data = content.encode() if isinstance(content, str) else content
    with trying_to("write the file", path):
        if Path(path).is_char_device() or Path(path).is_fifo():
            Path(path).write_bytes(data)
        else:
            with draft_of(path) as draft:
                draft.write_bytes(data)


@contextmanager
def draft_of(path: PathLike) -> Iterator[Path]:
    """A new file to write, which takes the place of `path` if the block ends well."""
    with trying_to("write the file", path):
        target = real_path(path)
        draft = target.with_name(f".{target.name}.{os.urandom(6).hex()}.tmp")
        try:
            yield draft
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
