"""Which target and wave size a file is written for."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import NamedTuple

from analyzer.asm.expressions import Symbols
from analyzer.asm.instruction.parser import InstructionParser
from analyzer.asm.instruction.syntax_tables import SyntaxTables, syntax_tables
from analyzer.errors import InputError, Location
from analyzer.isa.opcodes.catalog import load_catalog
from analyzer.isa.targets import Target, find_target
from analyzer.knowledge.folders import Knowledge

NO_TARGET = "the file does not name its target; give --isa, or add a comment such as `// isa: gfx942`"

# Each starts with plain text, which keeps a search of a large file fast.
_TARGET_CLUES = (
    (re.compile(r'\.amdgcn_target\s+"([^"\n]*)"'), ""),
    (re.compile(r"isa:[ \t]*([\w.]+(?:-\w[\w.]*)*(?<=\w)(?::\w+[-+])*)"), "comment"),
    (re.compile(r"ISA:[ \t]*([\w.]+(?:-\w[\w.]*)*(?<=\w)(?::\w+[-+])*)"), "comment"),
    (re.compile(r"amdhsa\.target:[ \t]*(\S+)"), ""),
)
_WAVE_CLUES = (
    (re.compile(r"\.amdhsa_wavefront_size32[ \t]+([01])\b"), ""),
    (re.compile(r"wave:[ \t]*(32|64)\b"), "comment"),
    (re.compile(r"\.wavefront_size:[ \t]*(32|64)\b"), ""),
)
_WAVE32_CODE = re.compile(r"saveexec_b32|v_dual_|v_(?:cmp|cndmask)\w{1,30}\s[^\n;/]{0,120}\bvcc_lo\b")
_WAVE64_CODE = re.compile(
    r"saveexec_b64|v_cmp_\w{1,30}\s+s\[(\d+):(?!\1\])|v_(?:cmp|cndmask)\w{1,30}\s[^\n;/]{0,120}\bvcc\b"
)
_MATRIX_RESULT = re.compile(r"v_s?wmmac?_[fi]32_16x16\w{1,30}[ \t]+v\[(\d{1,3}):(\d{1,3})\]")


class Dialect(NamedTuple):
    target: Target
    wave: int
    knowledge: Knowledge

    @property
    def tables(self) -> SyntaxTables:
        return syntax_tables(self.target, self.knowledge)

    def predefined(self, name: str) -> int | None:
        """The value of a symbol that the assembler itself defines."""
        return self.tables.names["symbol"].get(name.lower())

    def parser(self, symbols: Symbols, is_source: bool = False) -> InstructionParser:
        return InstructionParser(
            load_catalog(self.target, self.knowledge), self.tables, self.wave, symbols, is_source
        )


def target_of(identifier: str, knowledge: Knowledge) -> Target:
    """The target in a name such as `gfx942` or `amdgcn-amd-amdhsa--gfx942:xnack-`."""
    with suppress(InputError):
        return find_target(identifier[:60], knowledge)
    generic = re.search(r"gfx(\d+)(?:-\d)?-generic", identifier)
    processor = generic or re.search(r"gfx[0-9a-f]+", identifier.lower())
    target = find_target(processor[0] if processor else identifier[:60], knowledge)
    return target.with_features(features_in(identifier), knowledge)


def features_in(identifier: str) -> dict[str, bool]:
    return {name: sign == "+" for name, sign in re.findall(r":(xnack|sramecc)([-+])", identifier)}


def named_target(text: str, name: str, knowledge: Knowledge) -> Target | None:
    """The target that a directive, a comment or the metadata names."""
    for found in (_clue(text, *clue) for clue in _TARGET_CLUES):
        if found and "\\" not in found[1]:
            try:
                return target_of(found[1], knowledge)
            except InputError as error:
                raise error.at(Location(name, text.count("\n", 0, found.start()) + 1)) from None
    return None


def likely_wave(text: str, target: Target) -> int:
    """The wave size that the text declares or, failing that, the one that its lane masks or matrices have."""
    if len(target.waves) == 1:
        return target.default_wave
    for found in (_clue(text, *clue) for clue in _WAVE_CLUES):
        if found:
            return 32 if found[1] in ("1", "32") else 64
    if not _WAVE32_CODE.search(text) and _WAVE64_CODE.search(text):
        return 64
    if (found := _MATRIX_RESULT.search(text)) and int(found[2]) - int(found[1]) + 1 == 16 * 16 // 64:
        return 64
    return target.default_wave


def _clue(text: str, pattern: re.Pattern[str], place: str) -> re.Match[str] | None:
    """The first match that starts its line, or the comment that is all of its line."""
    for found in pattern.finditer(text):
        before = text[max(0, found.start() - 200) : found.start()].rpartition("\n")[2].strip()
        if before in (("//", ";", ";;", "#", "/*") if place == "comment" else ("", "-")):
            return found
    return None
