"""`analyze tables`: the answers of the rules as source code, for another program's build."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import click

from analyzer.cli import EXIT_FINDINGS, options
from analyzer.report.generated import cpp, python, tablegen
from analyzer.report.generated.contents import gather
from analyzer.support.files import read_text, write_atomically

_WRITERS = {"c++": cpp.header, "python": python.module, "tablegen": tablegen.records}
_NAMESPACE = re.compile(r"[A-Za-z]\w*(::[A-Za-z]\w*)*", re.ASCII)


@click.command()
@click.option(
    "--language",
    type=click.Choice(list(_WRITERS), case_sensitive=False),
    default="c++",
    help="What to write.",
)
@click.option("--isa", "names", multiple=True, metavar="NAME", help="Only this target; may be repeated.")
@click.option(
    "--relation", "relations", multiple=True, metavar="NAME", help="Add this relation; may be repeated."
)
@click.option(
    "--namespace", default="isa", show_default=True, help="For C++, and the start of TableGen's names."
)
@options.source(options.semantics, options.facts, options.rules, options.overlays, options.compat)
@click.option(
    "-o", "--output", default="-", metavar="FILE", help="Write to this file, not to standard output."
)
@click.option("--check", is_flag=True, help="Write nothing; the status is 1 if FILE is missing or stale.")
def command(
    language: str,
    names: Sequence[str],
    relations: Sequence[str],
    namespace: str,
    source: options.IsaOptions,
    output: str,
    check: bool,
) -> None:
    """Write properties, classes and categories as source code.

    The public relations of your own rule files are written too. Without --isa, every target is.
    """
    if not _NAMESPACE.fullmatch(namespace):
        raise click.BadParameter("write a name such as isa or gpu::isa", param_hint="--namespace")
    if check and output == "-":
        raise click.UsageError("--check needs the file to compare with: -o FILE")
    loaded = [source._replace(isa=name).load() for name in names] or list(source.search())
    isas = list({isa.name: isa for isa in loaded}.values())
    text = _WRITERS[language](gather(isas, relations), namespace)
    if output == "-":
        click.echo(text, nl=False)
    elif not check:
        write_atomically(output, text.encode(errors="replace"))
    elif not Path(output).is_file() or read_text(output, errors="replace") != text:
        click.echo(f"{output} is missing or stale; write it again without --check", err=True)
        click.get_current_context().exit(EXIT_FINDINGS)
