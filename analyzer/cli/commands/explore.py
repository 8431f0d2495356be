"""`analyze explore`: one offline page on which to browse the instruction sets."""

from __future__ import annotations

from pathlib import Path

import click

from analyzer.cli import options
from analyzer.errors import InputError, Location
from analyzer.knowledge.folders import open_knowledge
from analyzer.support.files import write_atomically


@click.command()
@click.option("-o", "--output", required=True, metavar="FILE.html", help="Where to write the page.")
@click.option("--isa", "names", multiple=True, metavar="NAME", help="Only this target; may be repeated.")
@options.source(options.semantics, options.isa_xml, options.rules, options.compat, options.overlays)
def command(output: str, names: tuple[str, ...], source: options.IsaOptions) -> None:
    """Write a page for browsing instructions, their proofs and their counterparts."""
    from tqdm import tqdm

    from analyzer.isa.targets import all_targets
    from analyzer.report import explorer

    # The page takes a while, so a wrong path is refused first.
    if Path(output).is_dir() or not Path(output).parent.is_dir():
        raise InputError("cannot write the file: it must be in a folder that exists", Location(output))
    if not (names or source.semantics or source.isa_xml):
        names = tuple(target.name for target in all_targets(open_knowledge(source.overlays)))
    loaded = [source._replace(isa=name).load() for name in names] or [source.load()]
    isas = list({isa.name: isa for isa in loaded}.values())
    with tqdm(total=explorer.steps_in(isas), disable=None, leave=False, unit="") as bar:
        text = explorer.page(isas, bar.update)
    write_atomically(output, text)
    click.echo(f"wrote {output} ({len(text) / 1e6:.1f} MB)", err=True)
