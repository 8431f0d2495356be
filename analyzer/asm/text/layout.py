"""Sections, labels and addresses, and the values that wait for them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from analyzer.asm.abi.address_space import EXTERNAL_ADDRESS, SECTION_ALIGNMENT
from analyzer.asm.expressions import Deferred, Number, Symbols, apply, first_symbol, symbol_nodes, whole
from analyzer.asm.instruction.constants import widen_literal
from analyzer.asm.instruction.matching import Pending, literal_words
from analyzer.asm.model import Constant, Instruction, Label, Operation, record
from analyzer.errors import InputError, LimitError, did_you_mean

MAX_DATA_BYTES = 64 * 2**20

_PROVISIONAL_SPACING = 2**40


class Piece(NamedTuple):
    offset: int
    data: bytes


@dataclass(eq=False)
class Draft:
    """A section while it is filled. Until `place`, addresses in `instructions` count from its start."""

    name: str
    is_code: bool
    is_loaded: bool
    is_writable: bool
    address: int
    size: int = 0
    instructions: list[Instruction] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    branch_targets: list[Label] = field(default_factory=list)

    def contents(self) -> bytes:
        data = bytearray(self.size)
        for offset, piece in self.pieces:
            data[offset : offset + len(piece)] = piece
        return bytes(data)


class Layout:
    def __init__(self, symbols: Symbols) -> None:
        self.sections: dict[str, Draft] = {}
        self.labels: dict[str, tuple[Draft, int]] = {}
        self.got: dict[str, int] = {}  # The slot of each symbol that is reached through the offset table.
        self.declared: set[str] = set()  # Symbols that may be defined in another file.
        self._symbols = symbols
        self._data_left = MAX_DATA_BYTES
        self.section(".text")

    def section(self, name: str, flags: str | None = None) -> Draft:
        if name not in self.sections:
            if flags is None:
                kind = name.split(".")[1] if name.startswith(".") else ""
                flags = {"text": "ax", "rodata": "a", "data": "aw", "bss": "aw", "got": "a"}.get(kind, "")
            # Until `place`, sections lie far apart, so that distances within one are already right.
            address = len(self.sections) * _PROVISIONAL_SPACING
            self.sections[name] = Draft(
                name, "x" in flags, "a" in flags or "x" in flags, "w" in flags, address
            )
        return self.sections[name]

    def define(self, name: str, section: Draft) -> None:
        if name in self.labels or name in self._symbols.values:
            raise InputError(f"{name} is already defined")
        self.labels[name] = section, section.size

    def pinned(self, value: Number, section: Draft) -> Number:
        """The expression with `.` fixed at the present place, for a symbol that is used elsewhere."""
        if not isinstance(value, Deferred) or all(node.name != "." for node in symbol_nodes(value)):
            return value
        if value.name == ".":
            name = f".#{len(self.labels)}"
            self.define(name, section)
            return Deferred("symbol", name=name)
        parts = [self.pinned(part, section) for part in value.arguments]
        return replace(value, arguments=tuple(part for part in parts if not isinstance(part, float)))

    def add_data(self, section: Draft, data: bytes, times: int = 1) -> None:
        size = len(data) * times
        self._data_left -= size
        if self._data_left < 0:
            raise LimitError(f"the file holds more than {MAX_DATA_BYTES:,} bytes of data")
        if size and section.is_loaded and any(data):
            section.pieces.append(Piece(section.size, data * times))
        section.size += size

    def reserve_got(self, expression: Deferred) -> None:
        for node in symbol_nodes(expression):
            if node.relocation.startswith("gotpcrel") and node.name not in self.got:
                table = self.section(".got")
                self.got[node.name] = table.size
                self.add_data(table, bytes(8))

    def place(self) -> Iterator[Draft]:
        """Give the sections their addresses: code from 0, as in an object file, then data."""
        end = 0
        for section in self.sections.values():
            if section.instructions:
                section.is_code = section.is_loaded = True
        for section in sorted(self.sections.values(), key=lambda section: not section.is_code):
            if section.is_loaded:
                section.address = end + -end % SECTION_ALIGNMENT
                end = section.address + section.size
                if section.address:
                    section.instructions = [
                        item._replace(address=item.address + section.address) for item in section.instructions
                    ]
                yield section

    def address(self, label: str) -> int:
        section, offset = self.labels[label]
        return section.address + offset

    def evaluate(self, value: Number, here: int = 0) -> int:
        """`here` is the value of `.`, and the address that relocations are relative to."""
        if type(value) is int:
            return value
        if isinstance(value, Deferred) and value.operator == "symbol" and value.name in self.labels:
            return self._symbol(value, here, {})
        try:
            return self._evaluate(value, here, {})
        except RecursionError:
            raise LimitError("symbols are defined through too long a chain of other symbols") from None

    def _evaluate(self, value: Number, here: int, known: dict[Deferred, int | None]) -> int:
        if not isinstance(value, Deferred):
            return whole(value)
        if value not in known:
            known[value] = None
            if value.operator == "symbol":
                known[value] = self._symbol(value, here, known)
            else:
                known[value] = apply(
                    value.operator, *[self._evaluate(part, here, known) for part in value.arguments]
                )
        result = known[value]
        if result is None:
            raise InputError(f"{first_symbol(value)} is defined in terms of itself")
        return result

    def _symbol(self, node: Deferred, here: int, known: dict[Deferred, int | None]) -> int:
        if node.name == ".":
            return here
        if node.name in self.labels:
            address = self.address(node.name)
        elif node.name in self._symbols.values:
            address = self._evaluate(self._symbols.values[node.name], here, known)
        elif node.relocation and not node.name.startswith(".L") and "#" not in node.name:
            address = EXTERNAL_ADDRESS
        else:
            hint = did_you_mean(node.name, self.labels) if len(self.labels) < 2000 else ""
            raise InputError(f"undefined label or symbol {node.name.partition('#')[0][:200]}{hint}")
        if node.relocation.startswith("gotpcrel") and node.name in self.got:
            return self.sections[".got"].address + self.got[node.name]
        return address

    def relocated(self, expression: Deferred, here: int, place: int, is_operand: bool) -> int:
        """The value stored at the address `place`, with the expression's relocation applied."""
        nodes = symbol_nodes(expression)
        relocation = next((node.relocation for node in nodes if node.relocation), "")
        kind, _, half = relocation.partition("@")
        if kind not in ("", "abs32", "abs64", "rel32", "rel64", "gotpcrel", "gotpcrel32"):
            raise InputError(f"unknown relocation @{relocation[:40]}")
        if not kind and any(self._is_external(node.name, is_operand) for node in nodes):
            return EXTERNAL_ADDRESS
        value = self.evaluate(expression, here)
        # An operand that is a plain address, and not a distance, is stored relative to itself.
        is_address = (
            is_operand
            and not kind
            and sum(node.name in self.labels or node.name == "." for node in nodes) == 1
        )
        if is_address or "rel" in kind:
            value -= place
        return value >> 32 if half == "hi" else value

    def _is_external(self, name: str, is_operand: bool) -> bool:
        """An operand that is a bare, undeclared name is far more often a slip than another file's symbol."""
        is_local = name in self.labels or name in self._symbols.values or name.startswith(".") or "#" in name
        return not is_local and (name in self.declared or not is_operand)

    def resolved(self, instruction: Instruction, operation: Operation, pending: Pending) -> Operation:
        """The operation with its waiting operand filled in."""
        role, written = pending
        value: Label | Constant
        if isinstance(operation.operands[role], Label):
            value = self._branch_target(instruction, written)
        else:
            assert isinstance(written, Deferred)
            [operand] = [operand for operand in operation.variant.operands if operand.name == role]
            words = literal_words(operation)
            place = instruction.address + instruction.size - 4 * words
            bits = self.relocated(written, instruction.address, place, is_operand=True) % 2 ** (32 * words)
            bits = bits if words == 2 else widen_literal(bits, operand.format, operand.bits)
            value = Constant(bits, "literal", first_symbol(written), words == 2)
        return Operation(operation.variant, {**operation.operands, role: value}, operation.modifiers)

    def _branch_target(self, instruction: Instruction, written: int | Deferred) -> Label:
        following = instruction.address + instruction.size
        if isinstance(written, int):
            words = (written ^ 0x8000) - 0x8000
            return Label(following + 4 * words, words)
        address = self.evaluate(written, instruction.address)
        words, odd = divmod(address - following, 4)
        if odd or not -0x8000 <= words < 0x8000:
            raise InputError(f"the branch target is {'not at a whole word' if odd else 'too far away'}")
        return record(Label, (address, words, written.name))
