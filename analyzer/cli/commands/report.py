"""`analyze report`: an instruction set in figures."""

from __future__ import annotations

import json

import click

from analyzer.cli import options
from analyzer.report import summary, tables

_DIFFERENCE_COLUMNS = ("mnemonic", "aspect", "default", "upstream")


@click.command()
@options.isa_options
@click.option("--differences", is_flag=True, help="List where the default answers and upstream's disagree.")
@options.format()
def command(source: options.IsaOptions, differences: bool, format: str) -> None:
    """Count instructions by property and category."""
    isa = source.load()
    rows = []
    if differences:
        from analyzer.datalog.language.syntax import TOOL_QUERY

        both = source._replace(compat=False).load() if source.compat else isa
        found = both.query("upstream_differs(Inst, Aspect, Default, Upstream)", TOOL_QUERY)
        rows = [dict(zip(_DIFFERENCE_COLUMNS, row.values(), strict=True)) for row in found]
    if format == "json":
        extra = {"differences": rows} if differences else {}
        click.echo(json.dumps({**summary.summarise(isa), **extra}, indent=2))
    elif differences:
        click.echo(tables.render(rows, _DIFFERENCE_COLUMNS, format))
    else:
        click.echo(summary.render(summary.summarise(isa), format))
