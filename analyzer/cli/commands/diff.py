"""`analyze diff`: what became of each instruction between two instruction sets."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from analyzer.cli import EXIT_FINDINGS, options
from analyzer.diff.isa_diff import VERDICTS, Diff, Entry, diff_isas
from analyzer.errors import did_you_mean
from analyzer.prove.causes import Causes
from analyzer.report import isa_diff, proofs, tables
from analyzer.report.port import Use, uses_in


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
@click.option("--asm", "kernel", metavar="FILE", help="List only what bears on this code for LEFT.")
@click.option("--full", is_flag=True, help="Write each difference out, with nothing left out.")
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
    kernel: str | None,
    full: bool,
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
    added or unknown. Changes are grouped by cause; name instructions to see their pseudocode too.
    """
    if sum(map(bool, (mnemonics or only or kernel, query is not None, why is not None))) > 1:
        raise click.UsageError("--query and --why go without each other, --only, --asm and mnemonics")
    old, new = _sources(left, right, semantics)
    diff = diff_isas(
        old._replace(overlays=overlays).load(),
        new._replace(overlays=(*overlays, *right_overlay)).load(),
        rules,
        engine,
    )
    if query is not None:
        rows = Causes(diff).database.query(query)
        click.echo(tables.render(rows, rows.columns, format))
    elif why is not None:
        answer = Causes(diff).database.why(why)
        click.echo(
            json.dumps(proofs.as_data(answer), indent=2) if format == "json" else proofs.render(answer)
        )
        if not answer.holds:
            click.get_current_context().exit(EXIT_FINDINGS)
    else:
        click.echo(_listing(diff, mnemonics, only, kernel, full, format))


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


def _listing(
    diff: Diff, mnemonics: Sequence[str], only: Sequence[str], kernel: str | None, full: bool, format: str
) -> str:
    named = list(dict.fromkeys(entry for name in mnemonics for entry in diff.find(name)))
    uses = None if kernel is None else _uses(kernel, diff)
    relevant = [each for each in diff.entries if uses is None or each in uses]
    hidden = "same" if format == "table" and not (mnemonics or only or kernel) else None
    entries = [
        each for each in named or relevant if each.verdict in (only or VERDICTS) and each.verdict != hidden
    ]
    entries = [each for each in entries if uses is None or each in uses]
    rows = isa_diff.rows_of(diff, entries, uses, full, format == "table" and not (mnemonics or full))
    if format == "json":
        return json.dumps(rows, indent=2)
    if format != "table":
        flat = [{**row, "cause": "; ".join(each["cause"] for each in row["causes"])} for row in rows]
        return tables.render(
            flat, ["left", "right", "verdict", "detail", "cause", *["lines"] * bool(kernel)], format
        )
    if mnemonics:
        return isa_diff.in_full(rows) or "nothing to list"
    counts = Counter(entry.verdict for entry in relevant)
    shown = [each for each in VERDICTS if counts[each] or not kernel]
    totals = ", ".join(f"{counts[each]} {each}" + " (not listed)" * (each == hidden) for each in shown)
    text = (isa_diff.in_full if full else isa_diff.grouped)(rows)
    return "\n\n".join(filter(None, [text, totals or "each instruction of the kernel is the same"]))


def _uses(path: str, diff: Diff) -> dict[Entry, Use]:
    from analyzer.asm.reader import Reading, read_module

    if not diff.left.has_forms:
        raise click.UsageError("--asm needs a target on one side, to read the kernel for")
    return uses_in(read_module(path, Reading(diff.left.target.id, knowledge=diff.left.knowledge)), diff)
