"""Standard streams that work however the command was started: closed, or with a narrow encoding."""

from __future__ import annotations

import codecs
import io
import os
import sys

import click

from analyzer.errors import LimitError, Location
from analyzer.support.files import MAX_FILE_BYTES, decode, read_text, write_atomically

_PLAINER = {"│": "|", "├": "+", "└": "`", "─": "-", "…": "..."}


def prepare() -> None:
    codecs.register_error("plainer", _plainer)
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if (stream := getattr(sys, name)) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
        elif mode == "w" and isinstance(stream, io.TextIOWrapper):
            # Click would replace an ASCII stream, as a sign of an unset locale.
            is_unset = codecs.lookup(stream.encoding).name == "ascii"
            stream.reconfigure(encoding="utf-8" if is_unset else None, errors="plainer")


def read(path: str, limit: int = MAX_FILE_BYTES) -> tuple[str, str]:
    """The text and the name of a file, or for `-` of standard input."""
    if path != "-":
        return read_text(path, limit), path
    data = sys.stdin.buffer.read(limit + 1)
    if len(data) > limit:
        raise LimitError(f"the input is larger than the limit of {limit:,} bytes", Location("<stdin>"))
    return decode(data, "<stdin>"), "<stdin>"


def write(path: str | None, content: str | bytes) -> None:
    """With no path, to standard output."""
    if path:
        write_atomically(path, content)
    else:
        click.echo(content, nl=False)


def discard_output() -> None:
    """After a failed write. Python flushes again at exit, and would complain there."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _plainer(error: UnicodeError) -> tuple[str | bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    if "\udc80" <= character <= "\udcff":  # A byte of a file's name that was not text.
        return os.fsencode(character), error.start + 1
    return _PLAINER.get(character) or ascii(character)[1:-1], error.start + 1
