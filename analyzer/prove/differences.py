"""Runs both sides of a changed instruction from the same states, and describes where they end apart.

All lanes of a wave hold the same values, so that a case can be written down whole.
"""

from __future__ import annotations

import contextlib
import dataclasses
import math
import random
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np

from analyzer.asm.model import Constant, Module, Operation, Register, Value
from analyzer.asm.reader import read_assembly
from analyzer.errors import AnalyzerError
from analyzer.flow.operations import word_names
from analyzer.isa.behaviours.flattening import Flattener, register_file
from analyzer.isa.instruction_set import Isa
from analyzer.isa.opcodes.variants import Operand, Variant
from analyzer.machine.helpers.mode import DEFAULT_MODE, mode_register
from analyzer.machine.launching.waves import run_waves
from analyzer.machine.runtime.cohort import is_vector_register
from analyzer.terms.floats import ARITHMETIC, FloatFormat
from analyzer.terms.term import ones

_WAVES, _MEMORY_RUNS, _FEW = 400, 48, 16
_MEMORY_BYTES = 4096
_ADDRESSES = ("addr", "saddr", "soffset")
_DESCRIPTORS = ("rsrc", "sbase")
_SETTINGS = (
    ("idxen", 1),
    ("clamp", 1),
    ("omod", 1),
    ("op_sel", 0b1001),
    ("neg", 1),
    ("abs", 1),
    ("offset", 8),
)
_OTHER_MODE = mode_register({"float_round_mode_32": 2, "float_round_mode_16_64": 2})
_FLAGS = {"vcc": ("vcc_lo", "vcc_hi"), "exec": ("exec_lo", "exec_hi"), "scc": ("scc",), "m0": ("m0",)}

State = dict[str, int]  # By role; and "vcc", "scc", "m0", "memory" for each dword of it, and "mode".
Ending = dict[str, list[int]]  # Each wave's value of each place.


class Side:
    """One instruction set's way to run a variant alone."""

    def __init__(self, isa: Isa) -> None:
        self._isa, self._flattener = isa, Flattener(isa.semantics, {})
        self._frames: dict[int, Module] = {}
        self.drawn: dict[Hashable, list[State]] = {}

    def names_in(self, variant: Variant) -> set[str]:
        return {node.value for node in self._isa.semantics.bound(variant).body.walk()}

    def module(self, variant: Variant, operands: Mapping[str, Value], written: Mapping[str, int]) -> Module:
        if variant.wave not in self._frames:
            isa = self._isa
            frame = read_assembly("s_nop 0", isa=isa.target.id, knowledge=isa.knowledge, wave=variant.wave)
            self._frames[variant.wave] = dataclasses.replace(frame, sections=())
        frame = self._frames[variant.wave]
        defaults = {name: self._flattener.default(name, variant.mnemonic) for name in variant.modifiers}
        operation = Operation(variant, operands, {**defaults, **written})
        return dataclasses.replace(frame, instructions=[frame.instructions[0]._replace(operation=operation)])

    def run(
        self, module: Module, registers: Mapping[str, Any], waves: int, fill: int | None
    ) -> tuple[Any, Any]:
        """The waves at the end, and all of memory as dwords."""
        data = np.full(1 if fill is None else _MEMORY_BYTES // 8, fill or 0, np.uint64).view(np.uint32)
        lds = data.view(np.uint8).copy()
        memories: dict[str, Any] = {"buffers": {0: data}, "lds": lds, "scratch": 8 if fill is None else 1024}
        end = run_waves(module, registers, waves=waves, semantics=self._isa.semantics, **memories)
        return end, {
            "global": data,
            "LDS": end.lds[0].view(np.uint32),
            "scratch": end.scratch[0, 0].view(np.uint32),
        }


class Trial:
    def __init__(self, sides: Sequence[Side], variants: Sequence[Variant], ignored: Sequence[str]) -> None:
        """`ignored` are the modifiers that the diff sets aside."""
        self._sides, self._variants = sides, variants
        self._operands: dict[str, Operand] = {}
        for operand in sorted(
            (each for variant in variants for each in variant.operands), key=lambda each: each.bits
        ):
            self._operands[operand.name] = operand  # The wider of the two.
        self._numbers = {role: number for number, role in enumerate(sorted(self._operands))}
        self._shared = (variants[0].modifiers & variants[1].modifiers).difference(ignored)
        self._uses_memory = variants[0].encoding[0] not in "sv" or "sbase" in self._operands
        names = {name for side, each in zip(sides, variants, strict=True) for name in side.names_in(each)}
        self._named = sorted(names & {"VCC", "SCC", "M0"})
        self._drawn = sides[0].drawn
        self._chooser = random.Random(0)

    def cases(self, only_one: bool) -> list[dict[str, Any]]:
        """One for each set of traits, under the first setting that shows any. The plainest come first.

        `only_one` stops at the first case that has no NaN in it, which could be another cause.
        """
        is_wide = any(each.bits > 64 for each in self._operands.values())
        count = _FEW if only_one or is_wide else _MEMORY_RUNS if self._uses_memory else _WAVES
        states = self._states(count)
        settings = [({name: value}, DEFAULT_MODE) for name, value in _SETTINGS if name in self._shared]
        if any(map(self._format, self._operands.values())):
            settings.append(({}, _OTHER_MODE))
        found: dict[tuple[str, ...], dict[str, Any]] = {}
        for modifiers, mode in (({}, DEFAULT_MODE), *settings):
            for case in self._apart(states, modifiers, mode):
                if not only_one:
                    found.setdefault(tuple(case["traits"]), case)
                elif not any("nan" in each for each in case["traits"]):
                    return [case]
            if found:
                break
        return list(found.values())

    def _states(self, count: int) -> list[State]:
        """Instructions with the same operands draw the same, and so share them."""
        operands = self._operands.values()
        key = (count, self._uses_memory, *operands, *map(self._format, operands), *self._named)
        if key not in self._drawn:
            self._drawn[key] = [self._state(number) for number in range(count)]
        return self._drawn[key]

    def _state(self, number: int) -> State:
        draw = self._chooser.choice
        state = {
            "vcc": draw((0, ones(64))) * ("VCC" in self._named),
            "scc": draw((0, 1)) * ("SCC" in self._named),
            "m0": draw((0, 16)) * ("M0" in self._named),
        }
        for role, operand in self._operands.items():
            if role in _ADDRESSES:
                state[role] = draw((0, 16)) if role != "saddr" else 0
            elif role in _DESCRIPTORS and operand.bits > 64:  # At 0, with some stride, size and flags.
                flags = self._chooser.getrandbits(32) & self._chooser.getrandbits(32)
                state[role] = draw((0, 16)) << 48 | draw((4, 1024, 1024)) << 64 | flags << 96
            elif operand.format == "mask":
                state[role] = draw((0, ones(operand.bits))) * (operand.direction == "in")
            else:
                is_result = operand.direction != "in" and role == "dst" and operand.bits <= 16
                word = 0x12345678 if is_result or operand.direction == "out" else self._word(operand, number)
                state[role] = 0 if role in _DESCRIPTORS else _repeated(word, operand.bits)
        if self._uses_memory:
            state["memory"] = _repeated(
                self._word(self._operands.get("data"), number) or 0x40302010 * (number < 4), 64
            )
        return state

    def _word(self, operand: Operand | None, number: int) -> int:
        """Plain values first, which are easy to read. Later also special and random ones."""
        format = self._format(operand)
        if not operand or not format:
            return self._chooser.choice(
                [1, 2, 3, 0, 0x7FFF, ones(32), 1 << 31, *[self._chooser.getrandbits(32)] * 7][
                    : 3 + 2 * number
                ]
            )
        sign = 1 << format.bits - 1
        special = [0, sign, format.nan, format.infinity | 1, 1, format.infinity, format.infinity - 1]

        def element() -> int:
            kinds: tuple[Sequence[float], ...] = (
                (1.0, 2.0, 3.0, -1.0),
                [self._chooser.uniform(-4, 4)],
                special,
            )
            chosen = self._chooser.choice(
                kinds[0] if number < 4 else self._chooser.choices(kinds, (1, 2, 3))[0]
            )
            return chosen if isinstance(chosen, int) else format.encode(chosen)

        return sum(element() << low for low in range(0, max(min(operand.bits, 32), format.bits), format.bits))

    def _format(self, operand: Operand | None) -> FloatFormat | None:
        """An atomic's data is plain bits, and only its name has the type."""
        if not operand:
            return None
        is_untyped = self._uses_memory and operand.name in ("data", "dst")
        return ARITHMETIC.get(
            (self._variants[0].mnemonic if is_untyped else operand.format).rpartition("_")[2]
        )

    def _register(self, operand: Operand) -> Register | None:
        number, file = self._numbers[operand.name], register_file(operand)
        if operand.fixed or file == "immediate":
            return Register(operand.fixed, 0, operand.registers) if operand.fixed else None
        return Register(file[0], number * (8 if file == "sgpr" else 32), operand.registers)

    def _apart(self, states: list[State], modifiers: dict[str, int], mode: int) -> Iterator[dict[str, Any]]:
        has_immediate = any(self._register(each) is None for each in self._operands.values())
        size = 1 if self._uses_memory or has_immediate else max(len(states), 1)
        for start in range(0, min(len(states), size * _MEMORY_RUNS), size):
            batch = states[start : start + size]
            with contextlib.suppress(AnalyzerError):  # Such as a descriptor that points nowhere.
                registers = self._registers(batch, mode)
                left, right = (
                    self._ending(*pair, batch, modifiers, registers)
                    for pair in zip(self._sides, self._variants, strict=True)
                )
                for number, state in enumerate(batch if left != right else ()):
                    for place in [place for place in left if left[place][number] != right[place][number]][:1]:
                        values = left[place][number], right[place][number]
                        yield self._case(state, modifiers, mode, place, values)

    @cached_property
    def _places(self) -> dict[str, Sequence[str]]:
        """The words of each."""
        registers = {role: self._register(each) for role, each in self._operands.items() if not each.fixed}
        return {**{role: word_names(each) for role, each in registers.items() if each}, **_FLAGS}

    def _registers(self, states: list[State], mode: int) -> dict[str, Any]:
        registers: dict[str, Any] = {"mode": mode, **({"exec": 1} if self._uses_memory else {})}
        for role, words in self._places.items():
            for at, word in enumerate(words if role != "exec" else ()):
                column = np.array([state[role] >> 32 * at & 0xFFFF_FFFF for state in states], np.uint32)
                registers[word] = column[:, None] if is_vector_register(word) else column
        return registers

    def _ending(
        self,
        side: Side,
        variant: Variant,
        states: list[State],
        modifiers: dict[str, int],
        registers: Mapping[str, Any],
    ) -> Ending:
        operands: dict[str, Value] = {
            each.name: self._register(each) or Constant(states[0][each.name] & ones(each.bits), "immediate")
            for each in variant.operands
        }
        end, memories = side.run(
            side.module(variant, operands, modifiers), registers, len(states), states[0].get("memory")
        )
        ending = {}
        for role, words in self._places.items():
            ending[role] = values = [0] * len(states)
            for at, value in enumerate(map(end.registers.__getitem__, words)):
                lanes = value[:, 0].tolist() if value.ndim else [int(value)]
                for wave, word in enumerate(lanes * (len(states) // len(lanes))):
                    values[wave] |= word << 32 * at
        for space, data in memories.items() if self._uses_memory else ():
            ending.update(zip(_memory_places(space), data.view(np.uint64)[:16, None].tolist(), strict=False))
        return ending

    def _case(
        self, state: State, modifiers: dict[str, int], mode: int, place: str, values: tuple[int, int]
    ) -> dict[str, Any]:
        operands = self._operands
        read = [
            role
            for role, each in operands.items()
            if not each.fixed
            and (each.direction != "out" or (role == place and _shows_through(state[role], values)))
        ]
        inputs = {name: state[name] for name in (*read, "memory") if name in state}
        inputs |= {name: state[name] for name in ("m0", "scc", "vcc") if state[name]}
        traits = {*_halves(state.get(place, 0), values), *["other mode"] * (mode != DEFAULT_MODE)}
        sources = [
            (self._format(operands[role]), state[role], operands[role].bits) for role in read if role != "dst"
        ]
        result = (
            operands.get(place) or operands.get("data") if place in operands or "memory" in place else None
        )
        format = self._format(result)
        sources += [(format, state["memory"], 64)] if "memory" in state else []
        for each, bits, size in sources:
            traits.update(f"{kind} input" for kind in _kinds(each, bits, size) & {"nan", "denormal"})
        if format and result:
            traits.update(_float_traits(format, values, result.bits if place in operands else 64))
        return {
            "traits": sorted(traits),
            "witness": {
                "inputs": {name: hex(value) for name, value in inputs.items()}
                | ({"mode": hex(mode)} if mode != DEFAULT_MODE else {}),
                "modifiers": modifiers,
                "place": place,
                "left": hex(values[0]),
                "right": hex(values[1]),
            },
        }


@cache
def _memory_places(space: str) -> list[str]:
    return [f"{space} memory at {8 * at}" for at in range(16)]


def _repeated(word: int, bits: int) -> int:
    """A wide operand holds one dword, or one double, again and again."""
    step = 64 if word >> 32 else 32
    return sum(word << low for low in range(0, bits, step)) & ones(max(bits, 32))


def _elements(format: FloatFormat, bits: int, size: int) -> list[int]:
    return [bits >> low & ones(format.bits) for low in range(0, size, format.bits)]


@lru_cache(maxsize=4096)
def _kinds(format: FloatFormat | None, bits: int, size: int) -> frozenset[str]:
    kinds = set()
    for element in _elements(format, bits, size) if format else ():
        assert format
        size = element & ones(format.bits - 1)
        if size >= format.infinity:
            kinds.add("nan" if size > format.infinity else "infinity")
        elif size and not size & format.infinity:
            kinds.add("denormal")
    return frozenset(kinds)


def _shows_through(old: int, values: tuple[int, int]) -> bool:
    """Whether a result still has some half of a dword of its old value."""
    return any(
        (old ^ value) >> low & 0xFFFF == 0 for value in values for low in range(0, old.bit_length(), 16)
    )


def _halves(old: int, values: tuple[int, int]) -> Iterator[str]:
    if max(values) >> 32 == 0 and (values[0] ^ values[1]) & 0xFFFF == 0:
        for side, value in zip(("left", "right"), values, strict=True):
            yield from [f"{side} clears half"] * (value >> 16 == 0)
            yield from [f"{side} keeps half"] * (value >> 16 == old >> 16)


def _float_traits(format: FloatFormat, values: tuple[int, int], size: int) -> Iterator[str]:
    pairs = [
        pair
        for pair in zip(*(_elements(format, each, size) for each in values), strict=True)
        if pair[0] != pair[1]
    ]
    for pair in pairs[:1]:
        kinds = _kinds(format, pair[0], format.bits) | _kinds(format, pair[1], format.bits)
        yield from (kind if kind == "infinity" else f"{kind} result" for kind in kinds)
        ours, theirs = map(format.decode, pair)
        if ours == theirs:
            yield "zeros"
        elif math.isclose(ours, theirs, rel_tol=2.0 ** -((format.bits - format.exponent_bits) // 2)):
            yield "close"
