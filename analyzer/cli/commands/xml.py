"""`analyze xml`: raw trees as semantics XML."""

from __future__ import annotations

from collections.abc import Sequence

import click

from analyzer.cli import options
from analyzer.support.files import write_atomically
from analyzer.trees.nodes import Block, sequence
from analyzer.trees.xml_writer import semantics_to_xml


@click.command()
@click.argument("mnemonics", nargs=-1)
@options.source(options.isa, options.semantics, options.overlays)
@click.option(
    "-o", "--output", default="-", metavar="FILE", help="Write to this file, not to standard output."
)
def command(mnemonics: Sequence[str], source: options.IsaOptions, output: str) -> None:
    """Write raw trees as semantics XML.

    With no MNEMONICS, every instruction is written. One that has no tree becomes a stub.
    """
    # Upstream's view has the raw trees alone, so nothing is bound.
    loaded = source._replace(compat=True).load()
    names = dict.fromkeys(map(loaded.mnemonic, mnemonics)) or loaded.mnemonics
    from analyzer.datalog.language.syntax import TOOL_QUERY

    found = {row["I"]: row for row in loaded.query("tree(I, Root), model(I, Model)", TOOL_QUERY)}
    blocks = []
    for name in names:
        body = loaded.node(int(found[name]["Root"])) if name in found else None
        blocks.append(
            Block(name, str(found[name]["Model"]), body) if body else Block(name, "unknown", sequence())
        )
    if output == "-":
        click.echo(semantics_to_xml(blocks), nl=False)
    else:
        write_atomically(output, semantics_to_xml(blocks))
