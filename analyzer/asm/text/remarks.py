"""What a file's comments say of its code: where inline assembly stands, and which registers are inputs."""

from __future__ import annotations

import re
from collections.abc import Iterator

from analyzer.asm.model import Register
from analyzer.errors import InputError, Location

_INLINE_MARK = re.compile(r"[ \t]*(?:;|//)+[ \t]*#?ASM(START|END)\b")
_INPUTS = re.compile(r"[ \t]*(?:;|//)+[ \t]*inputs:[ \t]*((?:[vas][\[\d]|m0|vcc).*)", re.IGNORECASE)
_REGISTERS = re.compile(r"([vas])(?:(\d{1,3})|\[(\d{1,3})(?::(\d{1,3}))?\])|(m0|vcc)")


def inline_statements(text: str) -> tuple[tuple[int, int], ...]:
    """The lines of each pair of marks that LLVM puts around inline assembly."""
    statements, start = [], 0
    for number, mark in _matches(text, "asm", _INLINE_MARK):
        if mark[1] == "END" and start:
            statements.append((start, number))
        start = number if mark[1] == "START" else 0
    return tuple(statements)


def named_inputs(text: str, name: str) -> tuple[Register, ...]:
    """Those of comments such as `// inputs: v[0:3] s4`. Prose that starts the same way names none."""
    registers: list[Register] = []
    for number, comment in _matches(text, "inputs:", _INPUTS):
        words = re.findall(r"[^\s,]+", comment[1].lower())
        if all(_REGISTERS.fullmatch(word) for word in words):
            try:
                registers += map(parse_registers, words)
            except InputError as error:
                raise error.at(Location(name, number)) from None
    return tuple(registers)


def parse_registers(word: str) -> Register:
    found = _REGISTERS.fullmatch(word.strip().lower())
    if found and found[5]:
        return Register(found[5], 0, 2 if found[5] == "vcc" else 1)
    first = int(found[2] or found[3]) if found else 0
    if not found or int(found[4] or first) < first:
        raise InputError(f"expected input registers such as s4 or v[0:3], found {word[:40]}")
    return Register(found[1], first, int(found[4] or first) - first + 1)


def _matches(text: str, sign: str, pattern: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str]]]:
    lines = enumerate(text.split("\n") if sign in text.lower() else (), start=1)
    return ((number, found) for number, line in lines if (found := pattern.match(line)))
