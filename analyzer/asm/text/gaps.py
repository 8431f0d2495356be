"""What lies between a section's written instructions: padding that is run, and code written as numbers."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from typing import NamedTuple

from analyzer.asm.abi.address_space import NOP_WORD
from analyzer.asm.binary.decoded import Decoder, code_only
from analyzer.asm.instruction.dialect import Dialect
from analyzer.asm.model import Instruction
from analyzer.asm.problems import Problems
from analyzer.asm.text.data import Words
from analyzer.asm.text.layout import Draft
from analyzer.errors import InputError, LimitError

MAX_WORD_BYTES = 4 * 2**20


class _Run(NamedTuple):
    start: int
    end: int


def fill_gaps(
    section: Draft, words: Sequence[Words], entries: Collection[int], dialect: Dialect, problems: Problems
) -> list[Instruction]:
    """All of the section's instructions, in order. Numbers are code only where code leads to them."""
    written = section.instructions
    words = [item for item in words if item.section is section]
    starts = [section.address + item.offset for item in words]
    runs = _runs(starts, words)
    reached = _reached(section, runs, entries, dialect) if runs else set()
    if not reached:
        return written
    decoder = Decoder(dialect)
    found: list[Instruction] = []
    for run, rows in _decode(section, runs, sorted(reached), dialect, dict(zip(starts, words, strict=True))):
        for address, size, text in rows:
            location, comment, expansion = words[bisect_right(starts, address) - 1].origin
            operation = decoder.operation(address, size, text if address + size <= run.end else "")
            found.append(Instruction(address, size, operation, location, text, comment, expansion))
    found = list(code_only(found, reached | decoder.targets, dialect))
    for instruction in found:
        if instruction.operation is None:
            problems.add(InputError(decoder.causes[instruction.address], instruction.location))
    return sorted([*written, *found], key=lambda instruction: instruction.address)


def _runs(starts: Sequence[int], words: Sequence[Words]) -> list[_Run]:
    runs: list[_Run] = []
    for start, item in zip(starts, words, strict=True):
        if runs and runs[-1].end == start:
            runs[-1] = _Run(runs[-1].start, start + item.size)
        else:
            runs.append(_Run(start, start + item.size))
    return runs


def _reached(section: Draft, runs: Sequence[_Run], entries: Collection[int], dialect: Dialect) -> set[int]:
    """The addresses within runs that are entries or branch targets, or that written code runs into."""
    written = section.instructions
    places = {*entries} if entries or written else {runs[0].start}
    for run in runs:
        index = bisect_left(written, run.start, key=lambda instruction: instruction.address)
        before = written[index - 1] if index else None
        if before is None and not entries and run.start == section.address:
            places.add(run.start)
        if (
            before
            and before.address + before.size == run.start
            and before.mnemonic not in dialect.tables.boundaries
        ):
            places.add(run.start)
    places.update(label.address for label in section.branch_targets)
    return {
        place
        for place in places
        if (index := bisect_right(runs, (place, 2**64))) and place < runs[index - 1].end
    }


def _decode(
    section: Draft, runs: Sequence[_Run], reached: Sequence[int], dialect: Dialect, words: dict[int, Words]
) -> list[tuple[_Run, list[tuple[int, int, str]]]]:
    data = section.contents()
    pieces = {run: data[run.start - section.address : run.end - section.address] for run in runs}
    wanted = [run for run in runs if bisect_left(reached, run.start) < bisect_left(reached, run.end)]
    if sum(len(pieces[run]) for run in wanted) > MAX_WORD_BYTES:
        cause = f"more than {MAX_WORD_BYTES:,} bytes of code are written as numbers or as padding"
        raise words[wanted[0].start].origin.error(LimitError(cause))
    needy = [run for run in wanted if pieces[run].replace(NOP_WORD, b"")]
    if not needy:
        return [(run, [(address, 4, "s_nop 0") for address in range(*run, 4)]) for run in wanted]

    from analyzer.asm.binary.disassembler import SEPARATOR, disassemble

    try:
        rows = disassemble(SEPARATOR.join(pieces.values()), dialect.target.processor, dialect.wave)
    except InputError as error:
        cause = f"this code is written as numbers, and {error.cause}"
        raise words[needy[0].start].origin.error(type(error)(cause)) from None
    decoded = []
    base = 0
    for run in runs:
        first, last = bisect_left(rows, (base,)), bisect_left(rows, (base + run.end - run.start,))
        decoded.append(
            (run, [(offset - base + run.start, size, text) for offset, size, text in rows[first:last]])
        )
        base += run.end - run.start + len(SEPARATOR)
    return decoded
