"""From the disassembler's text to instructions, leaving out the padding and data that lie among them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from analyzer.asm.expressions import Symbols
from analyzer.asm.instruction.dialect import Dialect
from analyzer.asm.instruction.parser import InstructionParser
from analyzer.asm.model import Constant, Instruction, Label, Operation
from analyzer.errors import InputError

_MOST_REMEMBERED_LINES = 150_000


class Decoder:
    """Reads text that names no symbols, so what it learns from one file holds for the next."""

    def __init__(self, dialect: Dialect) -> None:
        self._target = dialect.target
        self._parser = _shared_parser(dialect)
        if self._parser.remembered > _MOST_REMEMBERED_LINES:
            _shared_parser.cache_clear()
        self.causes: dict[int, str] = {}  # Why the words at an address could not be read.
        self.targets: set[int] = set()

    def operation(self, address: int, size: int, text: str) -> Operation | None:
        try:
            if not text:
                raise InputError(f"this word is no {self._target.name} instruction")
            operation, parsed_size, pending = self._parser.parse(text)
            if pending:
                role, words = pending[0]
                if not isinstance(words, int):
                    raise InputError("an operand has no value")
                words = (words ^ 0x8000) - 0x8000
                self.targets.add(address + size + 4 * words)
                return with_operand(operation, role, Label(address + size + 4 * words, words))
        except InputError as error:
            self.causes[address] = error.cause
            return None
        return operation if parsed_size >= size else with_literal(operation)


def code_only(
    instructions: Sequence[Instruction],
    reached: Collection[int],
    dialect: Dialect,
    left_out: list[Instruction] | None = None,
) -> Iterator[Instruction]:
    """Leaves out what nothing is seen to reach, if it is padding or holds a word that is no instruction.

    Other such code stays, since a computed jump may lead there. `left_out` gets the instructions of each
    stretch that is left out although it ends as code does.
    """
    boundaries = dialect.tables.boundaries
    unreached: list[Instruction] = []
    is_reached = False
    end = 0
    for instruction in instructions:
        address, size, operation = instruction[:3]
        if address != end:
            unreached, is_reached = [], False
        end = address + size
        if not is_reached and address in reached:
            yield from _if_code(unreached)
            unreached, is_reached = [], True
        boundary = operation and boundaries.get(operation.variant.mnemonic)
        if is_reached:
            yield instruction
            is_reached = not boundary
            continue
        if unreached or (operation and instruction.mnemonic != "s_nop" and boundary != "padding"):
            unreached.append(instruction)
        if boundary:
            yield from (kept := _if_code(unreached))
            if left_out is not None and boundary != "padding" and not kept:
                left_out += [each for each in unreached if each.operation]
            unreached = []


def _if_code(stretch: list[Instruction]) -> list[Instruction]:
    return stretch if all(instruction.operation for instruction in stretch) else []


def with_operand(operation: Operation, role: str, value: Label | Constant) -> Operation:
    return Operation(operation.variant, {**operation.operands, role: value}, operation.modifiers)


def with_literal(operation: Operation) -> Operation:
    """The disassembler can print a literal word just as it would the inline constant of that value."""
    for operand in reversed(operation.variant.operands):
        value = operation.operands[operand.name]
        if isinstance(value, Constant) and value.kind == "inline" and "literal" in operand.kinds:
            return (
                operation
                if operation.partner
                else with_operand(operation, operand.name, value._replace(kind="literal"))
            )
    return operation


@lru_cache(maxsize=3)
def _shared_parser(dialect: Dialect) -> InstructionParser:
    return dialect.parser(Symbols(dialect.predefined))
