"""`analyze facts`: relations as files."""

from __future__ import annotations

from pathlib import Path

import click

from analyzer.cli import options
from analyzer.errors import counted


@click.group()
def command() -> None:
    """Export relations as files, which --facts reads back."""


@command.command()
@click.argument("folder", metavar="DIR")
@click.option("--relation", multiple=True, metavar="NAME", help="Only this relation; may be repeated.")
@options.isa_options
@options.format("facts", "csv")
def export(folder: str, relation: tuple[str, ...], source: options.IsaOptions, format: str) -> None:
    """Write each input relation to DIR, and each public derived one to DIR/derived.

    DIR must be new, empty, or an earlier export that has not been edited.
    """
    from analyzer.authoring.fact_folder import export_facts

    isa = source.load()
    names = export_facts(isa, Path(folder), relation, format)
    click.echo(f"wrote {counted(len(names), 'relation')} of {isa.name} to {folder}", err=True)
