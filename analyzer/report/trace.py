"""A traced wave's steps as text."""

from __future__ import annotations

from itertools import groupby

from analyzer.machine import TraceStep

_INDENT = " " * 8
_LANES_IN_A_ROW = 8


def render(step: TraceStep) -> str:
    """The instruction with its line, then a line for each thing that it changed."""
    place = step.instruction.location
    lines = [f"{place.line or hex(step.instruction.address):>6}  {' '.join(step.instruction.text.split())}"]
    for name, value in step.registers.items():
        if isinstance(value, dict):
            lines += _lanes(name, value)
        else:
            lines.append(f"{_INDENT}{name} = {value if name == 'scc' else f'{value:#010x}'}")
    for space, lane, address, size, word in step.stores:
        who = "" if lane is None else f" (lane {lane})"
        lines.append(f"{_INDENT}{space}[{address:#x}] = {word:#0{2 + 2 * size}x}{who}")
    return "\n".join(lines)


def _lanes(name: str, values: dict[int, int]) -> list[str]:
    lines = []
    for _, adjacent in groupby(enumerate(values), lambda pair: pair[1] - pair[0]):
        run = [lane for _, lane in adjacent]
        is_even = len({values[lane] for lane in run}) == 1
        size = len(run) if is_even else _LANES_IN_A_ROW
        for row in (run[start : start + size] for start in range(0, len(run), size)):
            which = f"lane {row[0]}" if len(row) == 1 else f"lanes {row[0]}-{row[-1]}"
            shown = " ".join(f"{values[lane]:#010x}" for lane in (row[:1] if is_even else row))
            lines.append(f"{_INDENT}{name}, {which} = {shown}")
    return lines
