"""`analyze find`: the instructions that compute an expression."""

from __future__ import annotations

import click

from analyzer.cli import options
from analyzer.expr import parse
from analyzer.expr.nodes import postorder
from analyzer.prove.finder import find
from analyzer.report import tables

_COLUMNS = ("mnemonic", "operands", "result", "changes", "verdict")


# An expression may start with a minus, so there are no short options.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("expression")
@options.source(options.isa, options.semantics, options.rules, options.overlays)
@click.option("--all", "everything", is_flag=True, help="Also list roundabout ways, such as adding 0.")
@options.format()
def command(expression: str, source: options.IsaOptions, everything: bool, format: str) -> None:
    """List the instructions that compute an expression.

    EXPRESSION is written as for equiv, such as '(a << b) + c'. A name is a u32, unless it is typed: x:f32.
    """
    if expression == "-h":
        click.echo(click.get_current_context().get_help())
        return
    isa = source.load()
    rows = find(expression, isa, everything=everything)
    if not rows:
        click.echo(f"no single instruction of {isa.name} computes that{_advice(expression)}", err=True)
    if format != "json":
        rows = [
            {**row, "operands": [*map("=".join, row["sources"].items()), *row["modifiers"].split()]}
            for row in rows
        ]
    click.echo(tables.render(rows, _COLUMNS, format))


def _advice(expression: str) -> str:
    sums = (part for part in postorder(parse(expression)) if part.kind in ("Add", "Subtract"))
    if any(
        each.kind == "Multiply" and each.data_type.kind == "float" for part in sums for each in part.operands
    ):
        return "; it rounds the product and then the sum, where MultiplyAdd(a, b, c) rounds once"
    return ""
