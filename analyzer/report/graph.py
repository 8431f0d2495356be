"""A control-flow graph with its findings, ready to be drawn, and its text for Graphviz."""

from __future__ import annotations

import html
import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from analyzer.errors import printable

if TYPE_CHECKING:
    from analyzer.check import Finding
    from analyzer.flow.cfg import ControlFlow

# A long block shows this many instructions at each end, and those that a finding points at.
SHOWN_AT_EACH_END = 12
MAX_COLUMNS = 110

COLOURS = {"error": "#c62828", "warning": "#b26a00", "note": "#1565c0", "cause": "#6a1b9a", "": "#212121"}
EDGE_COLOURS = {"next": "#616161", "after_call": "#616161", "taken": "#2e7d32", "call": "#1565c0"}


class Line(NamedTuple):
    text: str
    mark: str = ""  # A key of COLOURS.


class Box(NamedTuple):
    title: str
    lines: list[Line]
    mark: str
    is_reached: bool


class Arrow(NamedTuple):
    source: int
    target: int
    kind: str  # A key of EDGE_COLOURS.
    is_on_path: bool  # Of a finding.


class Picture(NamedTuple):
    title: str
    boxes: dict[int, Box]
    arrows: list[Arrow]


def picture_of(flow: ControlFlow, findings: Sequence[Finding], blocks: Sequence[int], full: bool) -> Picture:
    found: dict[int, list[Finding]] = {}
    for finding in findings:
        found.setdefault(finding.position, []).append(finding)
    causes = {remark.position for finding in findings for remark in finding.related}
    boxes = {}
    for block in blocks:
        lines = list(_lines(flow, block, found, causes, full))
        marks = {line.mark for line in lines}
        mark = next((severity for severity in ("error", "warning", "note") if severity in marks), "")
        boxes[block] = Box(_fitted(_title(flow, block)), lines, mark, block in flow.reached)
    taken = {step for finding in findings for step in pairwise(finding.blocks)}
    edges = [*flow.edges, *((flow.block_of[call], entry, "call") for call, entry in flow.calls)]
    arrows = [Arrow(*edge, edge[:2] in taken) for edge in edges if edge[0] in boxes and edge[1] in boxes]
    return Picture(_fitted(f"{flow.module.name} ({flow.module.target.name})"), boxes, arrows)


def _title(flow: ControlFlow, block: int) -> str:
    parts = [f"block {block}", flow.name(block)]
    if block in flow.entries:
        kind = flow.entries[block].kind
        parts.append("(no known way in)" if kind == "indirect" else f"({kind})")
    if flow.loops.header_of.get(block) == block:
        parts.append("(loop)")
    if block not in flow.reached:
        parts.append("(unreachable)")
    return "  ".join(filter(None, parts))


def _lines(
    flow: ControlFlow, block: int, found: dict[int, list[Finding]], causes: set[int], full: bool
) -> Iterator[Line]:
    first, last = flow.blocks[block]
    reach = last - first + 1 if full or last - first < 3 * SHOWN_AT_EACH_END else SHOWN_AT_EACH_END
    skipped = 0
    for position in range(first, last + 1):
        if first + reach <= position <= last - reach and position not in found and position not in causes:
            skipped += 1
            continue
        if skipped:
            yield Line(f"{'':>6}  ... {skipped:,} more")
            skipped = 0
        instruction = flow.module.instructions[position]
        place = instruction.location.line or f"+{instruction.location.offset:#x}"
        here = found.get(position, [])
        mark = here[0].severity if here else "cause" if position in causes else ""
        yield Line(_fitted(f"{place:>6}  {' '.join(instruction.text.split())}"), mark)
        for finding in here:
            text = f"{finding.severity} [{finding.rule}]: {finding.message}"
            for part in textwrap.wrap(text, MAX_COLUMNS - 10)[:4]:
                yield Line(_fitted(f"{'':>8}^ {part}"), finding.severity)


def _fitted(text: str) -> str:
    text = printable(text[: MAX_COLUMNS + 1])
    return text if len(text) <= MAX_COLUMNS else text[: MAX_COLUMNS - 3] + "..."


def as_dot(picture: Picture) -> str:
    lines = ["digraph cfg {", f"  label=<{_label(picture.title)}>; labelloc=t;"]
    lines.append('  node [shape=box, fontname="monospace", fontsize=10];')
    for block, box in picture.boxes.items():
        rows = [f"<b>{_label(box.title)}</b>"]
        rows += [
            f'<font color="{COLOURS[line.mark]}">{_label(line.text)}</font>'
            if line.mark
            else _label(line.text)
            for line in box.lines
        ]
        label = "".join(f'{row}<br align="left"/>' for row in rows)
        style = "bold" if box.mark else "solid" if box.is_reached else "dashed"
        lines.append(f'  b{block} [label=<{label}>, color="{COLOURS[box.mark]}", style={style}];')
    for arrow in picture.arrows:
        colour = COLOURS["error"] if arrow.is_on_path else EDGE_COLOURS[arrow.kind]
        style = "dashed" if arrow.kind == "call" else "bold" if arrow.is_on_path else "solid"
        lines.append(f'  b{arrow.source} -> b{arrow.target} [color="{colour}", style={style}];')
    return "\n".join([*lines, "}\n"])


def _label(text: str) -> str:
    """Graphviz expands backslash escapes even in HTML labels."""
    return html.escape(text.replace("\\", "\\\\"), quote=False)
