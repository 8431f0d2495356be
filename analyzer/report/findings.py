"""The results of `analyzer.check.check_file`, as a compiler would print them or as JSON."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import click

from analyzer.errors import Location, counted, first_few, printable
from analyzer.report import triage

Data = Mapping[str, Any]

MAX_SHOWN_STEPS = 8
MAX_SHOWN_REPEATS = 12
# A group with fewer findings is shown whole.
LEAST_FOLDED = 3

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}


def location_of(data: Data) -> Location:
    return Location(data["file"], data["line"], 0, data.get("symbol", ""), data.get("offset", 0))


def as_data(results: Sequence[Data]) -> dict[str, Any]:
    findings = [finding for result in results for finding in result["findings"]]
    return {
        "version": 1,
        "instructions": sum(result["instructions"] for result in results),
        "findings": findings,
        "groups": triage.groups(findings),
        "waived": sum(result["waived"] for result in results),
        "unread": sum(result["unread"] for result in results),
        "unreached": sum(result["unreached"] for result in results),
        "warnings": [warning for result in results for warning in result["warnings"]],
        "errors": [error for result in results for error in result["errors"]],
    }


def render_all(findings: Sequence[Data], fold: bool = True) -> str:
    """The riskiest first. With `fold`, the riskiest of many that have one cause stands for the others."""
    groups = triage.groups(findings)
    shown = [group for group in groups if fold and len(group) >= LEAST_FOLDED]
    shown += [[number] for group in groups if not fold or len(group) < LEAST_FOLDED for number in group]
    lines = []
    for first, *others in sorted(shown, key=lambda group: (triage.risk(findings[group[0]]), group[0])):
        lines.append(render(findings[first]))
        if others:
            places = dict.fromkeys(_margin(findings[number], findings[first]) for number in others)
            listed = first_few(list(places), MAX_SHOWN_REPEATS)
            lines.append(f"  and {len(others):,} more like it, at {listed} (--no-group shows each)")
    return "\n".join(lines)


def render(finding: Data) -> str:
    """With colours, which `click.echo` drops where they are not wanted."""
    severity = finding["severity"]
    title = click.style(f"{severity}:", fg=_COLOURS[severity], bold=True)
    heading = printable(f"{finding['message']} [{finding['rule']}]")
    lines = [f"{printable(location_of(finding))}: {title} {heading}"]
    related, path = list(finding["related"]), list(finding["path"])
    if len(path) > MAX_SHOWN_STEPS:
        half = MAX_SHOWN_STEPS // 2
        path[half:-half] = [{"instruction": "...", "message": f"{len(path) - 2 * half} more branches"}]
    if related and path and path[0].get("line") == related[0]["line"] != 0:
        related[0] = {**related[0], "message": f"{related[0]['message']}; {path.pop(0)['message']}"}
    steps = [*related[::-1], *path, {**finding, "message": "here" if related or path else ""}]
    if not path or _runs_forward([*related[:1], *path, finding]):
        steps = _in_order(steps)
    rows = [
        (_margin(step, finding), " ".join(printable(step["instruction"]).split()), step["message"])
        for step in steps
    ]
    margin = max(len(place) for place, _, _ in rows)
    width = min(60, max(len(text) for _, text, _ in rows))
    for place, text, message in rows:
        remark = click.style(f"  <- {printable(message)}", fg="blue") if message else ""
        lines.append(f"  {place:>{margin}} | {text:<{width if message else 0}}{remark}")
    lines += [f"  in a macro, at {printable(location_of(place))}" for place in finding["expansion"]]
    if finding["fix"]:
        lines.append(f"  {click.style('fix:', fg='green', bold=True)} {printable(finding['fix'])}")
    return "\n".join(lines)


def summary(results: Sequence[Data]) -> str:
    found = Counter(finding["severity"] for result in results for finding in result["findings"])
    parts = [counted(found[severity], severity) for severity in _COLOURS if found[severity]]
    text = ", ".join(parts) or "no findings"
    text += f" in {counted(sum(result['instructions'] for result in results), 'instruction')}"
    if len(results) > 1:
        text += f" of {len(results):,} files"
    if waived := sum(result["waived"] for result in results):
        text += f"; {waived:,} waived"
    if unread := sum(result["unread"] for result in results):
        text += f"; {counted(unread, 'line')} not read"
    if unreached := sum(result["unreached"] for result in results):
        text += f"; {counted(unreached, 'instruction')} not reached, and so not checked (--notes shows where)"
    if failed := sum(bool(result["errors"]) for result in results):
        text += f"; {counted(failed, 'file')} could not be checked"
    return text


def _order(step: Data) -> tuple[int, int]:
    return step.get("line", 0), step.get("offset", 0)


def _runs_forward(steps: Sequence[Data]) -> bool:
    return all(_order(earlier) <= _order(later) for earlier, later in pairwise(steps))


def _in_order(steps: list[Data]) -> list[Data]:
    """As the file has them, if they are all in one."""
    places = {(step.get("file"), step.get("symbol")) for step in steps}
    return sorted(steps, key=_order) if len(places) == 1 else steps


def _margin(step: Data, finding: Data) -> str:
    if "file" not in step:
        return ""
    if "symbol" in step:
        symbol = printable(step["symbol"]) if step["symbol"] != finding.get("symbol") else ""
        return f"{symbol}+{step['offset']:#x}"
    return str(step["line"]) if step["file"] == finding["file"] else printable(location_of(step))
