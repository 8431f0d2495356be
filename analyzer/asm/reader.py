"""From a file of any kind, or from text, to modules."""

from __future__ import annotations

import itertools
import mmap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from analyzer.asm.abi.private_buffer import with_private_accesses
from analyzer.asm.banks import with_banks
from analyzer.asm.binary.file_kinds import foreign_kind, is_machine_code, source_kind
from analyzer.asm.instruction.dialect import NO_TARGET, Dialect, likely_wave, named_target
from analyzer.asm.model import Module
from analyzer.asm.text.assembler import Assembler, OtherDialect
from analyzer.asm.text.includes import Finder, find_on_disk
from analyzer.asm.text.listing import is_listing, read_listing
from analyzer.asm.text.pastes import as_assembly
from analyzer.asm.text.preprocessor import Preprocessor, source_lines, without_block_comments
from analyzer.asm.text.remarks import inline_statements, named_inputs
from analyzer.errors import InputError, Location
from analyzer.isa.targets import DEFAULT_TARGET, Target, find_target
from analyzer.knowledge.folders import NO_OVERLAYS, Knowledge
from analyzer.support.collector import collector_paused
from analyzer.support.files import PathLike, decode, read_bytes

__all__ = ["Reading", "parse_definitions", "read_assembly", "read_data", "read_module", "read_modules"]

_HEAD_BYTES = 1024


class Reading(NamedTuple):
    """How a file is to be read."""

    isa: str | None = None  # Overrides the file's own target, and chooses among those of a bundle.
    include: Sequence[PathLike] = ()
    define: Mapping[str, int | str] = {}
    knowledge: Knowledge = NO_OVERLAYS
    tolerant: bool = False  # An instruction that cannot be read goes to `Module.problems`.
    wave: int | None = None  # For code with no descriptor.
    finder: Finder = find_on_disk


def read_modules(
    path: PathLike, reading: Reading | None = None, kernel: str | None = None
) -> Iterator[Module]:
    """Every module in a file: text has one, machine code may have many. `kernel` spares work on others."""
    mapped = _mapped_machine_code(Path(path))
    return read_data(read_bytes(path) if mapped is None else mapped, str(path), reading, kernel)


def read_data(
    data: bytes | mmap.mmap, name: str, reading: Reading | None = None, kernel: str | None = None
) -> Iterator[Module]:
    """As `read_modules`, from a file's contents."""
    reading = reading or Reading()
    target = find_target(reading.isa, reading.knowledge) if reading.isa else None
    try:
        if is_machine_code(data[:_HEAD_BYTES]):
            from analyzer.asm.binary.machine_code import Request, read_binary

            modules = read_binary(
                data, name, Request(target, reading.wave, reading.knowledge, reading.tolerant, kernel)
            )
            while True:
                with collector_paused():
                    module = next(modules, None)
                if module is None:
                    return
                yield _in_context(module, reading.knowledge)
        if kind := foreign_kind(data[:_HEAD_BYTES]) or source_kind(name, _processor(reading)):
            raise InputError(f"the file is {kind}")
        yield _read_text(decode(data[:], name, errors="replace"), name, target, reading)
    except InputError as error:
        raise error.at(Location(name)) from None


def read_module(path: PathLike, reading: Reading | None = None, kernel: str | None = None) -> Module:
    """The file's one module, or the one that holds this kernel."""
    found = list(itertools.islice(read_modules(path, reading, kernel), 2))
    if not found:
        found = list(itertools.islice(read_modules(path, reading), 1))
    if len(found) > 1 and (kernel is None or found[0].target != found[1].target):
        choice = "its target with --isa" if found[0].target != found[1].target else "a kernel by its name"
        raise InputError(f"the file holds several code objects; choose {choice}", Location(str(path)))
    if kernel is not None:
        found[0].kernel(kernel)
    return found[0]


def read_assembly(
    text: str,
    name: str = "<assembly>",
    isa: str | None = None,
    *,
    include: Sequence[PathLike] = (),
    define: Mapping[str, int | str] | None = None,
    knowledge: Knowledge = NO_OVERLAYS,
    tolerant: bool = False,
    wave: int | None = None,
) -> Module:
    """Source or disassembly from a string. The options are those of `Reading`."""
    reading = Reading(isa, include, define or {}, knowledge, tolerant, wave)
    return _read_text(text, name, find_target(isa, knowledge) if isa else None, reading)


def parse_definitions(options: Sequence[str]) -> dict[str, str]:
    """The values of `-D NAME=VALUE` options. A bare name is 1."""
    pairs = (option.partition("=") for option in options)
    return {name.strip(): value if equals else "1" for name, equals, value in pairs}


def _read_text(text: str, name: str, chosen: Target | None, reading: Reading) -> Module:
    module = _in_context(_read_code(text, name, chosen, reading), reading.knowledge)
    return replace(module, inline_statements=inline_statements(text), inputs=named_inputs(text, name))


def _in_context(module: Module, knowledge: Knowledge) -> Module:
    """With what the instructions before each one make of it."""
    return with_banks(with_private_accesses(module, knowledge), knowledge)


def _read_code(text: str, name: str, chosen: Target | None, reading: Reading) -> Module:
    knowledge, wave = reading.knowledge, reading.wave
    text = as_assembly(text)
    target = chosen or named_target(text, name, knowledge)
    source = "option" if chosen else "file" if target else "none"

    def dialect_for(target: Target) -> Dialect:
        if wave and wave not in target.waves:
            raise InputError(f"{target.name} has no wave{wave!r}", Location(name))
        return Dialect(target, wave or likely_wave(text, target), knowledge)

    with collector_paused():
        if is_listing(text) and is_listing(without_block_comments(text, name)):
            if target is None:
                raise InputError(NO_TARGET, Location(name))
            return read_listing(text, name, dialect_for(target), reading.tolerant)
        lines = source_lines(text, name)
        dialect = dialect_for(target or find_target(DEFAULT_TARGET, knowledge))
        tried = set()
        while True:
            assembler = Assembler(name, dialect, source, reading.tolerant)
            for symbol, value in reading.define.items():
                try:
                    assembler.assign(symbol, str(value))
                except InputError as error:
                    raise InputError(f"cannot define {symbol}: {error.cause}") from None
            try:
                Preprocessor(assembler, [Path(folder) for folder in reading.include], reading.finder).run(
                    lines
                )
                return assembler.finish()
            except OtherDialect as other:
                tried.add((dialect, source))
                wave, source = other.wave or wave, "file" if source == "none" else source
                dialect = dialect_for(other.target)
                if (dialect, source) in tried:
                    raise InputError(
                        "the file mixes targets or wave sizes; split it", other.location
                    ) from None


def _processor(reading: Reading) -> str:
    """The chosen target as clang names it."""
    name = (reading.isa or DEFAULT_TARGET).strip().lower()
    target = find_target(name, reading.knowledge)
    processor = next(
        (each for each in target.aliases if name.partition(":")[0].endswith(each)), target.processor
    )
    return processor + target.settings


def _mapped_machine_code(path: Path) -> mmap.mmap | None:
    """A host library can be gigabytes, of which little is needed at a time."""
    try:
        if path.is_file():
            with path.open("rb") as stream:
                if is_machine_code(stream.read(_HEAD_BYTES)):
                    return mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        pass  # Reading the file in the plain way gives the cause.
    return None
