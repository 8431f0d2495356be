"""`analyze diff`: what became of each instruction between two instruction sets."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from analyzer.cli import EXIT_FINDINGS, options
from analyzer.diff.isa_diff import VERDICTS, Diff, Entry, diff_isas
from analyzer.errors import did_you_mean
from analyzer.report import proofs, tables

_DETAIL_WIDTH = 100


def _verdicts(_context: click.Context, _parameter: click.Parameter, given: Sequence[str]) -> list[str]:
    names = [name.strip().lower() for each in given for name in each.split(",")]
    for name in names:
        if name not in VERDICTS:
            hint = did_you_mean(name, VERDICTS) or f"; the verdicts are {', '.join(VERDICTS)}"
            raise click.BadParameter(f"unknown verdict {name!r}{hint}")
    return names


@click.command()
@click.argument("left")
@click.argument("right")
@click.argument("mnemonics", nargs=-1, metavar="[MNEMONIC]...")
@click.option("--only", multiple=True, metavar="VERDICT,...", callback=_verdicts, help="List only these.")
@click.option("--query", metavar="BODY", help="List what satisfies a query, such as 'renamed(Old, New)'.")
@click.option("--why", metavar="ATOM", help="Prove an atom, or say where each rule for it fails.")
@click.option(
    "--semantics",
    multiple=True,
    metavar="FILE",
    help="Take RIGHT's instructions from this semantics XML. Given twice: LEFT's, then RIGHT's.",
)
@options.overlays
@click.option("--right-overlay", multiple=True, metavar="DIR", help="An overlay for RIGHT alone.")
@options.rules
@options.engine
@options.format()
def command(
    left: str,
    right: str,
    mnemonics: Sequence[str],
    only: Sequence[str],
    query: str | None,
    why: str | None,
    semantics: Sequence[str],
    overlays: Sequence[str],
    right_overlay: Sequence[str],
    rules: Sequence[str],
    engine: str,
    format: str,
) -> None:
    """Compare two instruction sets by behaviour.

    LEFT and RIGHT are targets, or semantics XML files. Each instruction is same, renamed, changed, removed,
    added or unknown. Name instructions to see their differences in full.
    """
    if sum(map(bool, (mnemonics or only, query is not None, why is not None))) > 1:
        raise click.UsageError("--query and --why go without each other, --only and mnemonics")
    old, new = _sources(left, right, semantics)
    diff = diff_isas(
        old._replace(overlays=overlays).load(),
        new._replace(overlays=(*overlays, *right_overlay)).load(),
        rules,
        engine,
    )
    if query is not None:
        rows = diff.query(query)
        click.echo(tables.render(rows, rows.columns, format))
    elif why is not None:
        answer = diff.why(why)
        click.echo(
            json.dumps(proofs.as_data(answer), indent=2) if format == "json" else proofs.render(answer)
        )
        if not answer.holds:
            click.get_current_context().exit(EXIT_FINDINGS)
    else:
        click.echo(_listing(diff, mnemonics, only, format))


def _sources(left: str, right: str, semantics: Sequence[str]) -> list[options.IsaOptions]:
    """A file that stands against a target takes that target's forms."""
    if len(semantics) > 2:
        raise click.UsageError("--semantics can be given once for each side")
    files = [name if Path(name).suffix.lower() == ".xml" else None for name in (left, right)]
    if semantics and any(files):
        raise click.UsageError("with --semantics, LEFT and RIGHT name the targets that lend their forms")
    if semantics:
        files = [None, *semantics][-2:]
        return [
            options.IsaOptions(name, semantics=file) for name, file in zip((left, right), files, strict=True)
        ]
    targets = [None if file else name for name, file in zip((left, right), files, strict=True)]
    return [
        options.IsaOptions(own or other, semantics=file)
        for own, other, file in zip(targets, targets[::-1], files, strict=True)
    ]


def _listing(diff: Diff, mnemonics: Sequence[str], only: Sequence[str], format: str) -> str:
    named = list(dict.fromkeys(entry for name in mnemonics for entry in diff.find(name)))
    hidden = "same" if format == "table" and not (mnemonics or only) else None
    entries = [each for each in named or diff.entries if each.verdict in (only or VERDICTS)]
    if mnemonics and format == "table":
        return "\n".join(_in_full(diff, entry) for entry in entries)
    rows = [_row(diff, entry, format) for entry in entries if entry.verdict != hidden]
    table = tables.render(rows, ["left", "right", "verdict", "detail"], format)
    if format != "table":
        return table
    counts = Counter(entry.verdict for entry in diff.entries)
    totals = ", ".join(f"{counts[each]} {each}" + " (not listed)" * (each == hidden) for each in VERDICTS)
    return f"{table}\n\n{totals}" if rows else totals


def _row(diff: Diff, entry: Entry, format: str) -> dict[str, Any]:
    changes = diff.changes(entry)
    detail = diff.note(entry) or "; ".join(map(str, changes))
    if format == "table" and len(detail) > _DETAIL_WIDTH:
        detail = detail[: _DETAIL_WIDTH - 3] + "..."
    return {**entry._asdict(), "detail": detail, "changes": [change._asdict() for change in changes]}


def _in_full(diff: Diff, entry: Entry) -> str:
    lines = [" -> ".join(dict.fromkeys(filter(None, entry[:2]))) + f": {entry.verdict}"]
    if note := diff.note(entry):
        lines.append(f"  {note}")
    for change in diff.changes(entry):
        lines.append(f"  {change.place}, in {change.variant}")
        lines += [f"    left   {change.left or 'nothing'}", f"    right  {change.right or 'nothing'}"]
    return "\n".join(lines)
