"""`analyze show`: all that is known of one instruction."""

from __future__ import annotations

import json

import click

from analyzer.cli import options
from analyzer.errors import InputError
from analyzer.report import instruction


@click.command()
@click.argument("mnemonic")
@options.isa_options
@click.option(
    "--variant", metavar="NAME", help="Show the tree as bound to a variant, such as e64 or e32.dpp."
)
@options.format()
def command(mnemonic: str, source: options.IsaOptions, variant: str | None, format: str) -> None:
    """Show an instruction's pseudocode, tree, forms and properties.

    Without --isa, it is shown for the first target that has it.
    """
    search = source.search()
    if not (found := search.find(mnemonic)):
        raise InputError(search.complaint(mnemonic))
    isa, mnemonic = found
    data = instruction.describe(isa.about([mnemonic]), mnemonic, variant)
    click.echo(json.dumps(data, indent=2) if format == "json" else instruction.render(data, format))
