"""`analyze cfg`: a drawing of the control-flow graph, with the findings marked."""

from __future__ import annotations

from pathlib import Path

import click

from analyzer.asm.code import Code
from analyzer.asm.reader import read_module
from analyzer.check import CheckOptions
from analyzer.check.run import examine
from analyzer.cli import streams
from analyzer.cli.check_options import check_options
from analyzer.errors import InputError, Location
from analyzer.report.graph import as_dot, picture_of
from analyzer.report.graph_svg import as_svg

_SUFFIXES = {".svg": "svg", ".dot": "dot", ".gv": "dot"}


@click.command()
@click.argument("file")
@click.option("-o", "--output", metavar="FILE", help="Write here, not to standard output.")
@click.option(
    "--format",
    type=click.Choice(("svg", "dot"), case_sensitive=False),
    help="By default the output's suffix decides, and standard output gets DOT.",
)
@click.option("--kernel", "name", metavar="NAME", help="Draw only this kernel, and what it calls.")
@click.option("--full", is_flag=True, help="Show every instruction of a long block.")
@check_options
def command(
    file: str, output: str | None, format: str | None, name: str | None, full: bool, settings: CheckOptions
) -> None:
    """Draw the control-flow graph, with the findings marked."""
    format = format or (_SUFFIXES.get(Path(output).suffix.lower()) if output else "dot")
    if format is None:
        raise InputError("name the output .svg or .dot, or give --format", Location(str(output)))
    if output and Path(output).exists() and Path(file).exists() and Path(output).samefile(file):
        raise InputError("the drawing would overwrite the input", Location(output))
    reading = settings.reading()
    kernel = Code(settings.with_inputs(read_module(file, reading, name)), reading.knowledge, name)
    outcome = examine(kernel, settings)
    flow = outcome.analysis.facts.flow
    blocks = range(len(flow.blocks)) if name is None else sorted(flow.run_by(kernel.entry.entry))
    text = (as_svg if format == "svg" else as_dot)(picture_of(flow, outcome.findings, blocks, full))
    streams.write(output, text)
