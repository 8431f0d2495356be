"""The text that `llvm-objdump -d` prints. It may have been edited: lines can be added and taken out."""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import NamedTuple

from analyzer.asm.abi.address_space import SECTION_ALIGNMENT
from analyzer.asm.abi.entries import make_kernels, undeclared_entries
from analyzer.asm.binary.decoded import code_only, with_literal, with_operand
from analyzer.asm.expressions import Deferred, Symbols, first_symbol
from analyzer.asm.instruction.dialect import Dialect
from analyzer.asm.instruction.matching import Pending
from analyzer.asm.model import Instruction, Label, Line, Module, Operation, Unread
from analyzer.asm.problems import Problems
from analyzer.asm.text.preprocessor import Origin, source_lines
from analyzer.errors import InputError, Location

_MARK = re.compile(r"^(?:[0-9a-f]{8,16} )?<[^\n]+>:[ \t]*$|^Disassembly of section \S+:[ \t]*$", re.MULTILINE)
_HEADER = re.compile(r"(?:[0-9a-f]{8,16} )?<(.+)>:|([\w.$]+):")
_ENCODING = re.compile(r"([0-9A-Fa-f]{12,16}):((?: [0-9A-Fa-f]{8}\b)*)(?: <\S*>)?[\s;/]*")
_SKIPPED = re.compile(r"\.\.\.$|[0-9a-f]+:\s+R_AMDGPU|.*:\s+file format ")
_UNDECODED = "the disassembler could not decode this word; give the object file in place of its listing"
_SECTION = "Disassembly of section "
# `llvm-objdump -D` prints these as if they were code.
_DATA_SECTION = re.compile(
    r"\.(?:rodata|t?data|t?bss|note|dyn|hash|gnu|comment|symtab|(?:sh)?strtab|debug|rela?\b|relro|got|eh_frame"
    r"|AMDGPU|llvm|(?:init|fini)_array|group|stack_sizes)"
)
_DATA = (".long", ".byte", ".short", ".quad", ".end_amdhsa_kernel", "...", "<")


class _Part(NamedTuple):
    """One section's code: its printed addresses, and the position of the instruction at each."""

    printed: list[int]
    positions: list[int]


class _Branch(NamedTuple):
    position: int
    pending: Pending
    part: _Part
    following: int | None  # The printed address after the branch.
    word: int | None


def is_listing(text: str) -> bool:
    return (">:" in text or _SECTION in text) and bool(_MARK.search(text))


def read_listing(text: str, name: str, dialect: Dialect, tolerant: bool) -> Module:
    listing = _Listing(dialect, Problems(tolerant))
    is_code = True
    code_sections = _code_sections(text, dialect)
    for line, comment, location in source_lines(text, name):
        line = line.strip()
        if line[-1] == ":" and line.startswith(_SECTION):
            is_code = line.removeprefix(_SECTION)[:-1] in code_sections
            listing.start_part()
        elif line.startswith(".amdhsa_"):
            listing.descriptor_line(line)
        elif is_code and line[-1] == ":" and (found := _HEADER.fullmatch(line)):
            listing.label(found[1] or found[2], location)
        elif is_code and (comment or not _SKIPPED.match(line)):
            listing.instruction(line, comment, location)
    return listing.finish(name)


def _code_sections(text: str, dialect: Dialect) -> set[str]:
    """A listing that has data sections is of all sections. In that, code is what ends as code does."""
    parts = [part.partition(":")[::2] for part in text.split(_SECTION)[1:]]
    has_data = any(_DATA_SECTION.match(name) for name, _ in parts)
    ends = [mnemonic for mnemonic, kind in dialect.tables.boundaries.items() if kind in ("end", "return")]
    return {
        name
        for name, body in parts
        if name.startswith(".text")
        or not has_data
        or (not _DATA_SECTION.match(name) and any(end in body for end in ends))
    }


class _Listing:
    def __init__(self, dialect: Dialect, problems: Problems) -> None:
        self._dialect = dialect
        self._problems = problems
        self._boundaries = dialect.tables.boundaries
        self._parser = dialect.parser(Symbols(dialect.predefined))
        self._instructions: list[Instruction] = []
        self._labels: dict[str, list[tuple[int, Location]]] = {}
        self._branches: list[_Branch] = []
        self._descriptors: dict[str, dict[str, int]] = {}
        self._fields: dict[str, int] = {}
        self._part = _Part([], [])
        self._end = 0
        self._shift = 0  # From a printed address to ours.
        self._runs_on = False
        self._unread: list[Unread] = []

    def start_part(self) -> None:
        self._part, self._runs_on = _Part([], []), False

    def label(self, name: str, location: Location) -> None:
        self._labels.setdefault(name, []).append((len(self._instructions), location))

    def descriptor_line(self, line: str) -> None:
        """`llvm-objdump -D` prints descriptors too."""
        field, _, value = line.removeprefix(".amdhsa_").partition(" ")
        if field == "kernel":
            self._fields = self._descriptors[value.strip()] = {}
        elif value.isdecimal() and len(value) < 20:
            self._fields[field] = int(value)

    def instruction(self, text: str, comment: str, location: Location) -> None:
        found = _ENCODING.match(comment)
        printed, size = (int(found[1], 16), len(found[2]) // 9 * 4) if found else (None, 0)
        operation: Operation | None
        if text[0] == "." and not found and not text.startswith(_DATA):
            if not self._dialect.tables.is_harmless(text.split()[0].lower()):
                self._unread.append(Unread("directive", Line(text, comment, location), self._end))
            return
        try:
            if text[0] in ".<":
                if not (self._runs_on and (found or text.startswith(".long"))):
                    return
                raise InputError(_UNDECODED)
            operation, parsed_size, pending = self._parser.parse(text)
        except InputError as error:
            self._problems.add(Origin(location, "", ()).error(error, text))
            operation, parsed_size, pending = None, 4, ()
        if operation and size > parsed_size:
            operation = with_literal(operation)
        size = max(size, parsed_size)
        position = len(self._instructions)
        if pending:
            word = int(found[2][:9], 16) if found and found[2] else None
            following = None if printed is None else printed + size
            self._branches.append(_Branch(position, pending[0], self._part, following, word))
        address = self._end if printed is None else self._place(printed, position)
        comment = comment[found.end() :] if found else comment
        self._instructions.append(Instruction(address, size, operation, location, text, comment))
        self._end = address + size
        self._runs_on = operation is None or operation.variant.mnemonic not in self._boundaries

    def _place(self, printed: int, position: int) -> int:
        """The printed address, unless lines were added or removed, or an earlier section has it."""
        part = self._part
        if not part.printed and not self._runs_on:
            overlap = max(0, self._end - printed)
            self._shift = overlap + -overlap % SECTION_ALIGNMENT
        elif self._runs_on or printed + self._shift < self._end:
            self._shift = self._end - printed
        if not part.printed or printed > part.printed[-1]:
            part.printed.append(printed)
            part.positions.append(position)
        return printed + self._shift

    def finish(self, name: str) -> Module:
        instructions = self._instructions
        reached = {item.address for item in instructions if item.operation is None or item is instructions[0]}
        for branch in self._branches:
            instruction = instructions[branch.position]
            assert instruction.operation
            try:
                label = self._target(branch)
                operation = with_operand(instruction.operation, branch.pending.role, label)
                reached.add(label.address)
            except InputError as error:
                self._problems.add(Origin(instruction.location, "", ()).error(error, instruction.text))
                operation = None
                reached.add(instruction.address)
            instructions[branch.position] = instruction._replace(operation=operation)
        problems = self._problems.finish()
        if not instructions:
            raise InputError("the file holds no instructions", Location(name))
        symbols = {label: self._address(places[0][0]) for label, places in self._labels.items()}
        left_out: list[Instruction] = []
        instructions = list(code_only(instructions, {*reached, *symbols.values()}, self._dialect, left_out))
        declared = self._descriptors.keys() & symbols.keys()
        entries, functions = undeclared_entries(instructions, symbols, declared, self._dialect)

        def place_of(kernel: str) -> Location:
            return self._labels[kernel][0][1] if kernel in self._labels else instructions[0].location

        kernels = make_kernels(entries, place_of, self._descriptors, {}, self._dialect)
        target, wave, _ = self._dialect
        return Module(
            name,
            target,
            wave,
            instructions,
            symbols,
            frozenset(functions),
            (),
            kernels,
            problems,
            features=target.features,
            unread=tuple(self._unread),
            left_out=len(left_out),
            is_bare=not symbols,
            is_disassembled=True,
        )

    def _address(self, position: int) -> int:
        return self._instructions[position].address if position < len(self._instructions) else self._end

    def _target(self, branch: _Branch) -> Label:
        instruction = self._instructions[branch.position]
        following = instruction.address + instruction.size
        written, name = branch.pending.value, ""
        if isinstance(written, Deferred):
            name = first_symbol(written)
            places = self._labels.get(name, [])
            is_branch = instruction.operation and isinstance(
                instruction.operation.operands[branch.pending.role], Label
            )
            if len(places) == 1 and is_branch:
                address = self._address(places[0][0])
                return Label(address, (address - following) // 4, name)
            # Of several names for one place only one is a header, and each function can have its own L0.
            if not is_branch or branch.word is None:
                raise InputError(f"undefined label or symbol {name[:200]}")
            written = branch.word & 0xFFFF
        words = (written ^ 0x8000) - 0x8000
        address = following + 4 * words
        if branch.following is not None:
            printed, wanted = branch.part.printed, branch.following + 4 * words
            index = bisect_left(printed, wanted)
            if printed[0] <= wanted and index < len(printed):
                before = self._instructions[branch.part.positions[index - 1]]
                is_inside = index > 0 and wanted < printed[index - 1] + before.size
                address = address if is_inside else self._address(branch.part.positions[index])
        return Label(address, (address - following) // 4, name)
