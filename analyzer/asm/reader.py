"""From a file, or its text, to modules."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from analyzer.asm.assembler import Assembler, OtherDialect
from analyzer.asm.dialect import Dialect, likely_wave, named_target
from analyzer.asm.model import Module
from analyzer.asm.source import Preprocessor, source_lines
from analyzer.errors import InputError, Location
from analyzer.files import PathLike, decode, read_bytes
from analyzer.isa.targets import DEFAULT_TARGET, find_target
from analyzer.library import Library

__all__ = ["parse_definitions", "read_assembly", "read_module", "read_modules"]

Definitions = Mapping[str, int | str]


def read_modules(
    path: PathLike,
    isa: str | None = None,
    *,
    include: Sequence[PathLike] = (),
    define: Definitions | None = None,
    library: Library | None = None,
    tolerant: bool = False,
    wave: int | None = None,
) -> Iterator[Module]:
    """Every module in a file. Only a bundle of code objects has more than one."""
    text = decode(read_bytes(path), str(path), errors="replace")
    yield read_assembly(
        text, str(path), isa, include=include, define=define, library=library, tolerant=tolerant, wave=wave
    )


def read_module(
    path: PathLike,
    isa: str | None = None,
    *,
    include: Sequence[PathLike] = (),
    define: Definitions | None = None,
    library: Library | None = None,
    tolerant: bool = False,
    wave: int | None = None,
) -> Module:
    return next(
        read_modules(path, isa, include=include, define=define, library=library, tolerant=tolerant, wave=wave)
    )


def read_assembly(
    text: str,
    name: str = "<assembly>",
    isa: str | None = None,
    *,
    include: Sequence[PathLike] = (),
    define: Definitions | None = None,
    library: Library | None = None,
    tolerant: bool = False,
    wave: int | None = None,
) -> Module:
    """With `tolerant`, an instruction that cannot be read goes to `Module.problems` and the rest is read."""
    library = library or Library()
    target = find_target(isa, library) if isa else named_target(text, name, library)
    source = "option" if isa else "file" if target else "none"
    target = target or find_target(DEFAULT_TARGET, library)
    lines = source_lines(text, name)
    tried: set[Dialect] = set()
    while True:
        dialect = Dialect(target, wave or likely_wave(text, target), library)
        if dialect.wave not in target.waves:
            raise InputError(f"{target.name} has no wave{dialect.wave}", Location(name))
        assembler = Assembler(name, dialect, source, tolerant)
        for symbol, value in (define or {}).items():
            try:
                assembler.assign(symbol, str(value))
            except InputError as error:
                raise InputError(f"cannot define {symbol}: {error.cause}") from None
        try:
            Preprocessor(assembler, [Path(folder) for folder in include]).run(lines)
            return assembler.finish()
        except OtherDialect as other:
            if dialect in tried:
                raise InputError("the file mixes targets or wave sizes; split it", other.location) from None
            if source != "none":
                tried.add(dialect)
            target, wave, source = other.target, other.wave or wave, source.replace("none", "file")


def parse_definitions(options: Sequence[str]) -> dict[str, str]:
    """The values of `-D NAME=VALUE` options. A bare name is 1."""
    pairs = (option.partition("=") for option in options)
    return {name.strip(): value if equals else "1" for name, equals, value in pairs}
