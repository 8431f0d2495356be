"""`analyze why`: the proof of an atom, or where each rule for it fails."""

from __future__ import annotations

import json

import click

from analyzer.cli import EXIT_FINDINGS, options
from analyzer.report import origins, proofs


@click.command()
@click.argument("atom")
@options.isa_options
@options.kernel
@click.option("--full", is_flag=True, help="Show every step, with nothing folded.")
@options.format("table", "json")
def command(atom: str, source: options.IsaOptions, kernel: str | None, full: bool, format: str) -> None:
    """Prove an atom, down to the pseudocode.

    ATOM is one condition, such as 'writes_scc("s_add_u32")'. If it is false, the status is 1 and the output
    says where each rule fails.
    """
    from analyzer.isa.instruction_set import Isa

    isa = source.answering(atom, kernel)
    answer = isa.why(atom)
    options.warn(*isa.doubts(atom, is_empty=not answer.holds))
    data = proofs.as_data(answer, isa.describe)
    sources = origins.origins_in(isa, data["steps"]) if isinstance(isa, Isa) else []
    if format == "json":
        click.echo(json.dumps({**data, "pseudocode": sources}, indent=2))
    else:
        click.echo(proofs.render(answer, isa.describe, full))
        for each in sources:
            place = f" on {each['isa']}" if "isa" in each else ""
            click.echo(f"pseudocode of {each['mnemonic']}{place}: {origins.phrase(each)}")
    if not answer.holds:
        click.get_current_context().exit(EXIT_FINDINGS)
