"""Says what the numbers in a kernel's relations stand for, in the user's lines."""

from __future__ import annotations

from functools import cached_property

from analyzer.check.kernel_facts import KernelFacts
from analyzer.datalog import Value
from analyzer.datalog.explain.proof import Words


class Places:
    def __init__(self, facts: KernelFacts) -> None:
        self._facts = facts
        self._instructions = facts.module.instructions

    def describe(self, type: str, value: Value) -> str | None:
        if not isinstance(value, int):
            return None
        if type == "Operation":
            return self._operations.get(value)
        if type == "Block":
            return self._block("{}", value)
        if type == "Event":
            return Words(f"event {value}")
        if type == "MaybePosition":
            return self.describe("Position", value) if value >= 0 else Words("none")
        if type not in ("Position", "Point"):
            return None
        if 0 <= value < len(self._instructions):
            return Words(f"{self._line(value)} (`{self._instructions[value].text}`)")
        # Public relations give a block's start as a negative position.
        return self._block("the start of {}", -1 - value if value < 0 else value - len(self._instructions))

    def _block(self, phrase: str, block: int) -> Words | None:
        blocks = self._facts.flow.blocks
        if not 0 <= block < len(blocks):
            return None
        return Words(phrase.format(f"the block at {self._line(blocks[block].first)}"))

    def _line(self, position: int) -> str:
        place = self._instructions[position].location
        return f"{place.symbol}+{place.offset:#x}" if place.symbol else f"line {place.line}"

    @cached_property
    def _operations(self) -> dict[int, str]:
        return {number: self._instructions[position].text for position, number in self._facts.rows_at()}
