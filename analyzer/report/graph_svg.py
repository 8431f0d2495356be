"""A control-flow graph as SVG: blocks in address order, jumps ahead on the right and back on the left."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from html import escape

from analyzer.report.graph import COLOURS, EDGE_COLOURS, Arrow, Box, Picture

_LINE, _CHARACTER, _PAD, _GAP, _LANE, _MARGIN = 15, 7.3, 8, 26, 12, 20
_FILLS = {"error": "#ffebee", "warning": "#fff8e1", "note": "#e3f2fd", "cause": "#f3e5f5"}


def as_svg(picture: Picture) -> str:
    texts = [picture.title, *(text for box in picture.boxes.values() for text in _texts(box))]
    width = round(max(map(len, texts)) * _CHARACTER) + 2 * _PAD
    spans, bottom = {}, 2 * _MARGIN
    for block, box in picture.boxes.items():
        spans[block] = (bottom, bottom + (len(box.lines) + 1) * _LINE + 2 * _PAD)
        bottom = spans[block][1] + _GAP
    straight = [each for each in picture.arrows if each.kind in ("next", "after_call")]
    jumps = [each for each in picture.arrows if each.kind not in ("next", "after_call")]
    back = _lanes([each for each in jumps if each.target <= each.source])
    ahead = _lanes([each for each in jumps if each.target > each.source])
    left = _MARGIN + _LANE * (max(back.values(), default=0) + 1)
    total = left + width + _LANE * (max(ahead.values(), default=0) + 1) + _MARGIN

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{total}" height="{bottom}"'
        f' viewBox="0 0 {total} {bottom}" font-family="monospace" font-size="12" xml:space="preserve">',
        "<style>text { white-space: pre }</style>",
        f"<title>{escape(picture.title)}</title>",
        *(
            f'<marker id="tip{colour[1:]}" viewBox="0 0 8 8" refX="8" refY="4" orient="auto"'
            ' markerWidth="8" markerHeight="8" markerUnits="userSpaceOnUse">'
            f'<path d="M0 0L8 4L0 8z" fill="{colour}"/></marker>'
            for colour in sorted({COLOURS["error"], *EDGE_COLOURS.values()})
        ),
        f'<rect width="{total}" height="{bottom}" fill="white"/>',
        f'<text x="{left}" y="{_MARGIN + 5}" font-weight="bold">{escape(picture.title)}</text>',
    ]
    for block, box in picture.boxes.items():
        parts += _box(block, box, left, width, *spans[block])
    for arrow in straight:
        parts.append(_arrow(arrow, f"M{left + width // 2} {spans[arrow.source][1]}V{spans[arrow.target][0]}"))
    for lanes, edge, outward in ((back, left, -1), (ahead, left + width, 1)):
        for arrow, lane in lanes.items():
            start, end = spans[arrow.source][1] - _LINE, spans[arrow.target][0] + _LINE
            parts.append(_arrow(arrow, f"M{edge} {start}H{edge + outward * _LANE * (lane + 1)}V{end}H{edge}"))
    return "\n".join([*parts, "</svg>\n"])


def _texts(box: Box) -> list[str]:
    return [box.title, *(line.text for line in box.lines)]


def _lanes(arrows: Sequence[Arrow]) -> dict[Arrow, int]:
    """Short jumps run nearest the blocks, and jumps to one block share a lane."""
    spans: dict[tuple[int, str], tuple[int, int]] = {}
    for source, target, kind, _ in arrows:
        low, high = spans.get((target, kind), (target, target))
        spans[target, kind] = min(low, source), max(high, source)
    taken: list[int] = []  # For each lane, a bit for each gap between blocks, or block, that it passes.
    lanes = {}
    for key, (low, high) in sorted(spans.items(), key=lambda each: each[1][1] - each[1][0]):
        mask = (2 << high - low) - 1 << low
        lane = next((number for number, used in enumerate(taken) if not used & mask), len(taken))
        taken[lane : lane + 1] = [mask | sum(taken[lane : lane + 1])]
        lanes[key] = lane + 1
    # A finding's path is drawn last, on top.
    return {
        arrow: lanes[arrow.target, arrow.kind] for arrow in sorted(arrows, key=lambda each: each.is_on_path)
    }


def _box(block: int, box: Box, left: int, width: int, top: int, bottom: int) -> Iterator[str]:
    dashes = "" if box.is_reached else ' stroke-dasharray="4 3"'
    yield f'<g id="block{block}" class="{f"block {box.mark}".strip()}">'
    yield (
        f'<rect x="{left}" y="{top}" width="{width}" height="{bottom - top}" rx="4" fill="#fafafa"'
        f' stroke="{COLOURS[box.mark]}" stroke-width="{2 if box.mark else 1}"{dashes}/>'
    )
    y = top + _PAD + _LINE - 4
    yield f'<text x="{left + _PAD}" y="{y}" font-weight="bold">{escape(box.title)}</text>'
    for line in box.lines:
        y += _LINE
        if line.mark:
            band = f'x="{left + 2}" y="{y - _LINE + 4}" width="{width - 4}" height="{_LINE}"'
            yield f'<rect {band} fill="{_FILLS[line.mark]}"/>'
        yield f'<text x="{left + _PAD}" y="{y}" fill="{COLOURS[line.mark]}">{escape(line.text)}</text>'
    yield "</g>"


def _arrow(arrow: Arrow, path: str) -> str:
    colour = COLOURS["error"] if arrow.is_on_path else EDGE_COLOURS[arrow.kind]
    dashes = ' stroke-dasharray="5 3"' if arrow.kind == "call" else ""
    return (
        f'<path class="edge {arrow.kind}" d="{path}" fill="none" stroke="{colour}"'
        f' stroke-width="{2.5 if arrow.is_on_path else 1.2}"{dashes} marker-end="url(#tip{colour[1:]})"/>'
    )
