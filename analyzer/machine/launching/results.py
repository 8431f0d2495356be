"""What an instruction left in its registers, read as the type of its result."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from analyzer.asm.model import Operation, Register
from analyzer.flow.operations import word_names
from analyzer.machine.helpers.formats import FORMATS
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import is_vector_register

# An operand's format, such as pk2_f16. Floats of 8 bits differ between targets, so they stay bits.
_NUMBERS = re.compile(r"(?:pk[0-9]+_)?((?:f|bf)16|f32|f64|[iu](?:8|16|32|64))")
_WHOLE_RESULT = 6  # SDWA's dst_sel for a dword.


@dataclass(frozen=True)
class Result:
    """The `register`, such as `v[2:3]`, and the `type` of its elements: `f32`, `i16`, or `b32` for bits.

    `values` has the elements, the lowest first, by lane; the lane is None for a scalar register.
    """

    register: str
    type: str
    values: dict[int | None, tuple[Any, ...]]


@dataclass(frozen=True)
class Place:
    """Registers that hold one result."""

    name: str
    words: tuple[str, ...]
    type: str = "b32"

    @property
    def is_vector(self) -> bool:
        return is_vector_register(self.words[0])

    def read(self, words: Mapping[str, Value], lanes: list[int]) -> Result:
        """`words` has each register's value in every lane."""
        format = FORMATS.get(self.type)
        dtype = format.dtype if format else f"{self.type[0].replace('b', 'u')}{int(self.type[1:]) // 8}"
        rows = np.stack([words[name] for name in self.words], axis=1).view(dtype)
        rows = rows.astype(np.float64) if format else rows
        if not self.is_vector:
            return Result(self.name, self.type, {None: tuple(rows[0].tolist())})
        return Result(self.name, self.type, {lane: tuple(rows[lane].tolist()) for lane in lanes})


def result_places(operation: Operation | None) -> Iterator[Place]:
    """Those that the instruction names, or that its encoding implies."""
    for part in filter(None, (operation, operation and operation.partner)):
        for operand in part.variant.operands:
            register = part.operands[operand.name]
            if operand.direction == "in" or not isinstance(register, Register) or register.file == "null":
                continue
            found = _NUMBERS.fullmatch(operand.format)
            is_whole = part.modifiers.get("dst_sel", _WHOLE_RESULT) == _WHOLE_RESULT
            bits = "b64" if operand.format == "mask" and register.size == 2 else "b32"
            type = found[1] if found and is_whole else bits
            if register.size % 2 and type.endswith("64"):
                type = "b32"
            yield Place(str(register._replace(half="")), tuple(word_names(register)), type)
