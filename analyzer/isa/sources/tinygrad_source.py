"""The one adapter to tinygrad, whose generated tables hold AMD's opcode lists and pseudocode.

The files are read as text. Importing them would run all of tinygrad's start-up.
"""

from __future__ import annotations

import importlib.util
import re
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from analyzer.errors import AnalyzerError, InputError
from analyzer.support.files import read_text

_CLASS = re.compile(r"^class (\w+)Op\(\w+\):\n((?:  .*\n)*)", re.MULTILINE)
_MEMBER = re.compile(r"^  (\w+) = (\d+)$", re.MULTILINE)
_ENTRY = re.compile(r"^  (\w+)Op\.(\w+): (.*),$", re.MULTILINE)
_FIELD = re.compile(r'"(\w+)": \(Fmt\.FMT_(\w+), (\d+),')

Renames = tuple[tuple[str, str], ...]  # AMD's name for a field, and ours.


class Listed(NamedTuple):
    """One opcode of AMD's list. `group` is AMD's encoding name, such as VOP3SD."""

    group: str
    name: str
    opcode: int
    source: Source


class Field(NamedTuple):
    name: str
    format: str
    bits: int


class Source:
    """The tables of one of tinygrad's instruction sets: cdna, rdna3 or rdna4."""

    def __init__(self, name: str) -> None:
        self._folder = _root() / name
        if not (name.isidentifier() and self._folder.is_dir()):
            raise InputError(f"tinygrad has no tables called {name}; it has cdna, rdna3 and rdna4")

    def opcodes(self) -> list[Listed]:
        return [
            Listed(group, _name(member), int(opcode), self)
            for group, body in _CLASS.findall(read_text(self._folder / "enum.py"))
            for member, opcode in _MEMBER.findall(body)
        ]

    def fields(self, listed: Listed, renames: Renames) -> tuple[Field, ...]:
        """The operand fields, in no useful order."""
        return _fields(self._operands.get((listed.group, listed.name), ""), renames)

    def pseudocode(self, listed: Listed) -> str | None:
        import ast

        quoted = self._pseudocode.get((listed.group, listed.name))
        return str(ast.literal_eval(quoted)) if quoted else None

    @cached_property
    def _operands(self) -> dict[tuple[str, str], str]:
        return self._entries("operands.py")

    @cached_property
    def _pseudocode(self) -> dict[tuple[str, str], str]:
        return self._entries("str_pcode.py")

    def _entries(self, file: str) -> dict[tuple[str, str], str]:
        entries = _ENTRY.findall(read_text(self._folder / file))
        return {(group, _name(member)): value for group, member, value in entries}


@cache
def load_source(name: str) -> Source:
    return Source(name)


@cache
def _fields(entry: str, renames: Renames) -> tuple[Field, ...]:
    names = dict(renames)
    found = _FIELD.findall(entry)
    return tuple(Field(names.get(name, name), _format(format), int(bits)) for name, format, bits in found)


def _name(member: str) -> str:
    return member.removesuffix("_E32").removesuffix("_E64").lower()


def _format(name: str) -> str:
    if name.startswith("NUM_"):
        return "mask" if name == "NUM_M64" else name.removeprefix("NUM_").lower()
    if name.startswith(("WMMA_AB", "WMMA_DC")):
        return name.rpartition("_")[2].lower()
    return "any"


def _root() -> Path:
    spec = importlib.util.find_spec("tinygrad")
    if spec is None or spec.origin is None:
        raise AnalyzerError("tinygrad is not installed; it holds AMD's opcode tables (tinygrad==0.14.0)")
    return Path(spec.origin).parent / "runtime" / "autogen" / "amd"
