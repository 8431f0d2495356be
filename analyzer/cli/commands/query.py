"""`analyze query`: the rows for which a rule body holds."""

from __future__ import annotations

import click

from analyzer.cli import options
from analyzer.report import tables


@click.command()
@click.argument("body")
@options.isa_options
@options.kernel
@options.format()
def command(body: str, source: options.IsaOptions, kernel: str | None, format: str) -> None:
    """List what satisfies a query.

    BODY is the body of a rule, such as 'writes_scc(I), !reads_scc(I)'.
    """
    isa = source.answering(body, kernel)
    rows = isa.query(body)
    options.warn(*isa.doubts(body, is_empty=not rows))
    click.echo(tables.render(rows, rows.columns, format))
