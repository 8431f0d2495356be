"""A traced wave's steps as text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

import numpy as np

from analyzer.asm.model import Instruction
from analyzer.machine import Result, TraceStep
from analyzer.machine.launching.tracing import Touch

_INDENT = " " * 8
_VALUES_IN_A_ROW = 8
_SHORTEST = {"f16": np.float16, "bf16": np.float32, "f32": np.float32, "f64": np.float64}


def render(step: TraceStep) -> str:
    """The instruction with its line, then a line for each thing that it read from memory or wrote."""
    lines = list(_loads(step.loads))
    lines += [f"{_which(run)} out of the buffer's range" for run in _runs(step.out_of_range)]
    lines += [line for result in step.results for line in _result(result)]
    for space, lane, address, size, word in step.stores:
        lines.append(f"{space}[{address:#x}] = {word:#0{2 + 2 * size}x}{_by(lane)}")
    heading = _heading(step.instruction) + ("" if step.active else "    (no traced lane is active)")
    return "\n".join([heading, *[_INDENT + line for line in lines]])


def render_stop(instruction: Instruction, state: Iterable[Result]) -> str:
    lines = [_INDENT + line for result in state for line in _result(result)]
    return "\n".join(["stopped before", _heading(instruction), *lines])


def _heading(instruction: Instruction) -> str:
    return f"{instruction.location.line or hex(instruction.address):>6}  {' '.join(instruction.text.split())}"


def _loads(loads: list[Touch]) -> Iterator[str]:
    """A line for each lane's adjacent words. Their values are among the results."""
    spans: list[Touch] = []
    for space, lane, address, size, _ in sorted(loads, key=lambda load: (load[1] or 0, load[0], load[2])):
        if spans and spans[-1][:2] == (space, lane) and sum(spans[-1][2:4]) == address:
            _, _, address, earlier, _ = spans.pop()
            size += earlier
        spans.append((space, lane, address, size, 0))
    for space, lane, address, size, _ in spans:
        yield f"reads {size} byte{'s' * (size > 1)} at {space}[{address:#x}]{_by(lane)}"


def _result(result: Result) -> Iterator[str]:
    name, type = result.register, result.type
    texts = {lane: _elements(name, type, values) for lane, values in result.values.items()}
    label = "" if _is_bits(type) else f"{type} "
    if None in texts:
        yield f"{name} = {label}{texts[None]}"
        return
    for run in _runs([lane for lane in texts if lane is not None]):
        is_even = len({texts[lane] for lane in run}) == 1
        size = len(run) if is_even else max(_VALUES_IN_A_ROW // len(result.values[run[0]]), 1)
        for row in (run[start : start + size] for start in range(0, len(run), size)):
            shown = " ".join(texts[lane] for lane in (row[:1] if is_even else row))
            yield f"{name}, {_which(row)} = {label}{shown}"


def _elements(name: str, type: str, values: tuple[Any, ...]) -> str:
    if type in _SHORTEST:
        texts = [str(_SHORTEST[type](value)) for value in values]
    elif _is_bits(type) and name != "scc":
        texts = [f"{value:#0{2 + int(type[1:]) // 4}x}" for value in values]
    else:
        # An unsigned integer is as often an address or a mask as a count.
        texts = [
            f"{value}={value:#x}" if type[0] == "u" and value > 0xFFFF else str(value) for value in values
        ]
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"


def _is_bits(type: str) -> bool:
    return type[0] == "b" and type not in _SHORTEST


def _runs(lanes: list[int]) -> Iterator[list[int]]:
    for _, adjacent in groupby(enumerate(lanes), lambda pair: pair[1] - pair[0]):
        yield [lane for _, lane in adjacent]


def _which(run: list[int]) -> str:
    return f"lane {run[0]}" if len(run) == 1 else f"lanes {run[0]}-{run[-1]}"


def _by(lane: int | None) -> str:
    return "" if lane is None else f" (lane {lane})"
