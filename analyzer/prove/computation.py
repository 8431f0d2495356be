"""Straight-line code as a function from the registers that it reads to one result."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from analyzer.asm.model import Module, Operation, Register
from analyzer.flow.operations import word_names
from analyzer.isa.opcodes.variants import Variant
from analyzer.isa.semantics import Semantics
from analyzer.machine.launching.waves import run_waves
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import is_vector_register
from analyzer.prove.composition import Composition, initial, lane_is_on
from analyzer.terms import term as t
from analyzer.terms.operators import FlattenError
from analyzer.terms.term import Term


class Slot(NamedTuple):
    """Registers that hold one value. A flag is SCC, or a mask with a bit for each lane."""

    role: str
    register: str
    words: tuple[str, ...]
    is_flag: bool = False

    @property
    def is_mask(self) -> bool:
        return self.is_flag and self.words != ("scc",)

    @property
    def is_per_lane(self) -> bool:
        return self.is_mask or is_vector_register(self.words[0])

    def term(self, words: Iterator[Term]) -> Term:
        """A lane's value, given the terms of the words."""
        whole = t.concat(words)
        return t.lane_bit(whole) if self.is_mask else t.extract(whole, 0, 1) if self.is_flag else whole


SCC = Slot("scc", "scc", ("scc",), True)


def sample_text(variant: Variant, negated: frozenset[str] = frozenset(), modifiers: str = "") -> str | None:
    """The variant with registers of its own for each operand. None if some operand can be no register."""
    operands = []
    for number, operand in enumerate(variant.operands):
        file = next((kind[0] for kind in ("vgpr", "sgpr") if kind in operand.kinds), None)
        if file is None or operand.bits > 64:
            return None
        text = str(Register(operand.fixed or file, 0 if operand.fixed else 4 * number, operand.registers))
        operands.append("-" * (operand.name in negated) + text)
    suffix = "" if variant.form == "plain" else f"_{variant.form}"
    return f"{variant.mnemonic}{suffix} {', '.join(operands)} {modifiers}".strip()


class Computation:
    """`results` are those of the last instruction, its main one first."""

    def __init__(self, module: Module, semantics: Semantics) -> None:
        self._module = dataclasses.replace(module, sections=())
        self._semantics = semantics
        self.wave = module.wave
        self.composition = Composition(module, semantics)
        self._vcc = Slot("vcc", "vcc", ("vcc_lo", "vcc_hi")[: self.wave // 32], True)
        operations = [each.operation for each in module.instructions if each.operation]
        self.operands = [slot for each in operations for slot in _slots(each, "in", "inout")]
        written = [slot for each in operations[-1:] for slot in _slots(each, "out", "inout")]
        self.results = [*written, *[SCC] * ("scc" in self.composition.words)]

    def active(self, result: Slot) -> Term:
        """Where the result counts."""
        return lane_is_on(initial, self.wave) if result.is_per_lane else t.TRUE

    def term(self, result: Slot, bits: int) -> Term:
        """The low bits of a result, in an active lane."""
        whole = result.term(map(self.composition.__getitem__, result.words))
        return t.extract(self.composition.assuming(self.active(result), whole), 0, bits)

    def sources(self, result: Slot, bits: int) -> list[Slot]:
        """What those bits may depend on, in written order."""
        leaves = {each.value for each in t.in_order([self.term(result, bits)]) if each.op is t.Op.OPERAND}
        found = []
        for slot in [*sorted(self.operands, key=lambda each: each.role == "dst"), SCC, self._vcc]:
            if not leaves.isdisjoint(slot.words):
                leaves.difference_update(slot.words)
                found.append(slot)
        return found

    def changes(self, result: Slot) -> list[Slot | str]:
        """All else that is written: the other results, and then other registers by name."""
        named = {word for slot in self.results for word in slot.words}
        others = (
            word.removesuffix("_lo").removesuffix("_hi")
            for word in self.composition.words
            if word not in named
        )
        return [*(each for each in self.results if each != result), *dict.fromkeys(others)]

    def run(self, result: Slot, inputs: Mapping[Slot, Value], count: int) -> Value:
        """The result of each of `count` cases. They share waves if they can, and else have one each."""
        by_lane = all(slot.is_per_lane for slot in (result, *inputs))
        waves = -(-count // self.wave) if by_lane else count
        lanes = np.arange(self.wave, dtype=np.uint64)
        registers = {}
        for slot, given in inputs.items():
            values = np.resize(given, (waves, self.wave if by_lane else 1))
            if slot.is_flag:
                values = values & 1
            if slot.is_mask:
                values = np.bitwise_or.reduce(values << lanes, axis=1, keepdims=True)
            for number, word in enumerate(slot.words):
                part = (values >> np.uint64(32 * number)).astype(np.uint32)
                registers[word] = part if is_vector_register(word) else part[:, 0]
        end = run_waves(self._module, registers, waves=waves, lds=0, scratch=0, semantics=self._semantics)
        parts = (end[word].astype(np.uint64) << np.uint64(32 * n) for n, word in enumerate(result.words))
        found = np.bitwise_or.reduce(list(parts)).reshape(waves, -1)
        if result.is_mask:
            found = found >> lanes & 1
        return np.asarray(found.reshape(-1)[:count] if by_lane else found[:, 0])


def _slots(operation: Operation, *directions: str) -> Iterator[Slot]:
    for operand in operation.variant.operands:
        value = operation.operands[operand.name]
        if operand.direction in directions and isinstance(value, Register):
            with contextlib.suppress(FlattenError):  # The composition has its doubt.
                words = tuple(word_names(value))
                yield Slot(operand.name, str(value), words, operand.format == "mask" or words == ("scc",))
