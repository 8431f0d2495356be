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

# AMD's names for an encoding's fields vary with the encoding and the generation.
_FIELD_NAMES = {
    "dst": ("vdst", "vdsty"),
    "src0": ("ssrc0", "vsrc0", "srcy0"),
    "src1": ("ssrc1", "vsrc1", "vsrcy1"),
    "src2": ("vsrc2",),
    "src3": ("vsrc3",),
    "addr": ("vaddr",),
    "data": ("data0", "vdata", "sdata", "vsrc"),
    "data2": ("data1",),
    "rsrc": ("srsrc",),
    "sampler": ("samp", "ssamp"),
    "imm": ("simm16",),
    "scale_a": ("scale_src0",),
    "scale_b": ("scale_src1",),
}
_COMMON_NAME = {name: common for common, names in _FIELD_NAMES.items() for name in names}


class Listed(NamedTuple):
    """One opcode of AMD's list. `group` is AMD's encoding name, such as VOP3SD."""

    group: str
    name: str
    opcode: int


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
            Listed(group, _name(member), int(opcode))
            for group, body in _CLASS.findall(read_text(self._folder / "enum.py"))
            for member, opcode in _MEMBER.findall(body)
        ]

    def fields(self, listed: Listed) -> tuple[Field, ...]:
        """The operand fields, in no useful order."""
        return _fields(self._operands.get((listed.group, listed.name), ""))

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
def _fields(entry: str) -> tuple[Field, ...]:
    return tuple(
        Field(_COMMON_NAME.get(name, name), _format(format), int(bits))
        for name, format, bits in _FIELD.findall(entry)
    )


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
