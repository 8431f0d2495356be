"""`analyze gen`."""

from __future__ import annotations

import json
import sys

import click

from analyzer.cli import options, streams
from analyzer.errors import InputError, Location
from analyzer.support.files import write_atomically


@click.command()
@click.argument("file")
@options.isa
@click.option(
    "--mode",
    default="exec",
    metavar="branch|exec|branch-and-exec",
    help="For the conditionals that no pragma decides; exec is the default.",
)
@click.option("--wave", type=int, metavar="32|64", help="The wave size; by default the target's usual one.")
@click.option(
    "--compat", is_flag=True, help="Emit rocRoller's sequences, with their full waits and lost lanes."
)
@click.option("--verify", is_flag=True, help="Check the kernel, then test and prove it against the program.")
@click.option("--asm", metavar="FILE", help="With --verify: test this assembly, and generate none.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Chooses the inputs of --verify.")
@click.option("-o", "--output", metavar="FILE", help="Write the assembly here.")
@options.format("text", "json")
@options.overlays
def command(
    file: str,
    isa: str | None,
    mode: str,
    wave: int | None,
    compat: bool,
    verify: bool,
    asm: str | None,
    seed: int,
    output: str | None,
    format: str,
    overlays: tuple[str, ...],
) -> None:
    """Generate a kernel from a program of conditionals (`-` reads standard input).

    With --verify, the exit status is 1 if the kernel breaks the program's meaning, and nothing is written.
    """
    from analyzer import codegen
    from analyzer.asm.reader import read_assembly
    from analyzer.kernel import Kernel, load_kernel
    from analyzer.knowledge.folders import open_knowledge
    from analyzer.report import verdicts

    if asm and (not verify or output or compat):
        raise click.UsageError("--asm needs --verify, and goes with neither --output nor --compat")
    program = codegen.parse_program(*streams.read(file))
    text = "" if asm else codegen.generate(program, isa, mode, wave=wave, compat=compat, overlays=overlays)
    verdict = None
    if verify:
        knowledge = open_knowledge(overlays)
        if asm:
            kernel = load_kernel(asm, isa, overlays=overlays, wave=wave)
        else:
            kernel = Kernel(read_assembly(text, "<generated>", knowledge=knowledge), knowledge)
        if wave not in (None, kernel.module.wave):
            raise InputError(
                f"the kernel is for waves of {kernel.module.wave}, not {wave}", Location(str(asm))
            )
        verdict = codegen.verify(program, kernel, mode, seed=seed)
    passed = verdict is None or verdict.passed
    if output and passed:
        write_atomically(output, text)
    if format == "json":
        click.echo(
            json.dumps({"assembly": text or None, **(verdicts.as_data(verdict) if verdict else {})}, indent=2)
        )
    else:
        click.echo(text if passed and not output else "", nl=False)
        if verdict:
            # While standard output holds the assembly, it must hold nothing else.
            click.echo(verdicts.render(verdict), err=passed and bool(text) and not output)
    sys.exit(0 if passed else 1)
