"""What lies between a section's written instructions: padding that is run, and code written as numbers."""

from __future__ import annotations

from collections.abc import Collection

from analyzer.asm.data import DataDirectives
from analyzer.asm.dialect import Dialect
from analyzer.asm.expressions import Symbols
from analyzer.asm.layout import Draft
from analyzer.asm.model import Instruction
from analyzer.asm.problems import Problems
from analyzer.errors import InputError


def fill_gaps(
    section: Draft, data: DataDirectives, entries: Collection[int], dialect: Dialect, problems: Problems
) -> list[Instruction]:
    """All of the section's instructions, in order."""
    boundaries = dialect.tables.boundaries
    ends = {i.address + i.size for i in section.instructions if i.mnemonic not in boundaries} | {0, *entries}
    added = []
    nop = dialect.parser(Symbols(lambda name: None)).parse("s_nop 0").operation
    for owner, offset, size, origin in data.padding:
        start = section.address + offset
        if owner is section and start in ends and offset + size < section.size:
            added += [
                Instruction(at, 4, nop, origin.location, "s_nop 0") for at in range(start, start + size, 4)
            ]
    for words in data.words:
        if words.section is section and section.address + words.offset in ends:
            raise words.origin.error(InputError("this code is written as numbers, not as instructions"))
    return sorted([*section.instructions, *added], key=lambda instruction: instruction.address)
