"""Runs two sequences on the interpreter from one state, and finds where they end up apart."""

from __future__ import annotations

import contextlib
import dataclasses
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from analyzer.asm.model import Module
from analyzer.isa.semantics import Semantics
from analyzer.machine.faults import RunError
from analyzer.machine.launching.waves import Waves, run_waves
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import is_vector_register
from analyzer.terms import term as t
from analyzer.terms.term import Term

MEMORY = "memory"
# Global memory starts at address 0. In it and in LDS, each dword starts as this plus its address.
FILL = 0x3F800000
_BYTES = 65536

_INTEGERS = (0, 1, 2, 3, 5, 31, 32, 100, 0x80000000, 0x7FFFFFFF, 0xFFFFFFFF, 0xFFFF, 0x12345678)
# No half of these is a NaN, since proofs take all NaNs that arithmetic makes to be alike.
_FLOATS = (
    0,
    0x3F800000,
    0x40000000,
    0x40403C00,
    0xBF804000,
    0x3DCCCCCD,
    1,
    0x80000000,
    0x4B800001,
    0x7149B266,
)

State = Mapping[str, int | list[int]]
Seen = Callable[[str, Callable[[str], Term]], Term]


class Mismatch(NamedTuple):
    """`where` is the lane or the address, if the place has several."""

    where: str
    left: int
    right: int


class Replayer:
    """`seen` gives a register as it is compared, from the values of all."""

    def __init__(
        self, modules: Sequence[Module], semantics: Semantics, uses_memory: bool, mode: int, seen: Seen
    ) -> None:
        self._mode, self._seen = mode, seen
        # The code's own section would lie in the way of the buffer.
        self._modules = [dataclasses.replace(module, sections=()) for module in modules]
        self._semantics = semantics
        self._fill = np.arange(0, _BYTES if uses_memory else 4, 4, dtype=np.uint32) + np.uint32(FILL)

    def mismatches(self, state: State) -> dict[str, Mismatch]:
        """By register, and for `MEMORY`. Raises `RunError` if either side cannot run from this state."""
        registers = {
            name: np.asarray(value, np.uint32) for name, value in {**state, "mode": self._mode}.items()
        }
        ends, memories = [], []
        for module in self._modules:
            data = self._fill.copy()
            end = run_waves(
                module, registers, buffers={0: data}, lds=self._fill.view(np.uint8), semantics=self._semantics
            )
            ends.append(end)
            memories.append({"global": data, "LDS": end.lds, "scratch": end.scratch})
        found = {}
        for name in {*ends[0].registers, *ends[1].registers}:
            lanes = map(int, np.flatnonzero(ends[0][name] != ends[1][name]))
            for lane in lanes:
                ours, theirs = (self._seen(name, partial(_value, end, lane)) for end in ends)
                if ours is not theirs:
                    where = f"lane {lane}" if is_vector_register(name) else ""
                    found[name] = Mismatch(where, *(int(end[name].flat[lane]) for end in ends))
                    break
        for space in memories[0]:
            if apart := _first_apart(*(each[space].reshape(-1).view(np.uint32) for each in memories)):
                address = 4 * apart[0] % memories[0][space].shape[-1] if space == "scratch" else 4 * apart[0]
                found.setdefault(MEMORY, Mismatch(f"{space} address {address:#x}", *apart[1:]))
        return found

    def simplest(self, state: State, place: str, admits: Callable[[State], bool]) -> tuple[State, Mismatch]:
        """A state from which `place` still differs, naming as few registers and lanes as come easily.

        A register that is left out starts at 0, or full if it is EXEC.
        """
        mismatch = self.mismatches(state)[place]
        for word in list(state):
            value = state[word]
            options = [{name: each for name, each in state.items() if name != word}]
            if isinstance(value, list):
                lane = int(mismatch.where[5:]) if mismatch.where.startswith("lane ") else 0
                alone = [each * (number == lane) for number, each in enumerate(value)]
                options += [{**state, word: each} for each in (value[lane], alone, list(range(len(value))))]
            for simpler in options:
                with contextlib.suppress(RunError):
                    if admits(simpler) and (found := self.mismatches(simpler).get(place)):
                        state, mismatch = simpler, found
                        break
        return state, mismatch


def _value(end: Waves, lane: int, word: str) -> Term:
    return t.constant(int(end[word].flat[lane]), 32)


def _first_apart(left: Value, right: Value) -> tuple[int, int, int] | None:
    for position in np.flatnonzero(left != right)[:1]:
        return int(position), int(left.flat[position]), int(right.flat[position])
    return None


def trials(words: Sequence[str], wave: int, uses_memory: bool, uses_floats: bool) -> Iterator[State]:
    """Starting states, the easiest to read first."""
    chooser = random.Random(0)
    pool = _FLOATS if uses_floats else _INTEGERS

    def value(word: str, round: int) -> int | list[int]:
        if word.startswith("exec_") and round < 24:
            return 0xFFFFFFFF
        if word == "scc":
            return chooser.getrandbits(1)
        if uses_memory:  # Small and often 0, so that the two halves of an address may land in the buffer.
            step = chooser.choice((0, 0, 4, 16))
            return [step * lane for lane in range(wave)] if step and is_vector_register(word) else step
        if is_vector_register(word) and round >= 16:
            return chooser.choices(pool, k=wave)
        return chooser.choice(pool[: 3 + round])

    for round in range(64 if uses_memory else 32):
        yield {word: value(word, round) for word in words}
