"""`analyze compare`: whether two kernels compute the same."""

from __future__ import annotations

import json
import re
import tempfile
from collections.abc import Sequence
from typing import Any

import click

from analyzer.cli import EXIT_FINDINGS, launch_options, options
from analyzer.cli.launch_options import Launch
from analyzer.kernel import COMPARISON_SECONDS, COMPARISON_TESTS, Kernel, load_kernel


def _buffers(_context: click.Context, _parameter: object, texts: Sequence[str]) -> list[int | str]:
    words = [word.strip() for text in texts for word in text.split(",")]
    return [int(word) if re.fullmatch("[0-9]{1,9}", word) else word for word in words]


def _each(_context: click.Context, _parameter: object, given: Sequence[str]) -> tuple[str | None, ...]:
    if len(given) > 2:
        raise click.BadParameter("give it once for both files, or twice")
    return (given[0], given[-1]) if given else (None, None)


@click.command()
@click.argument("files", nargs=2, metavar="A B")
@launch_options.launch
@click.option(
    "--keep",
    multiple=True,
    metavar="ARGUMENT,...",
    callback=_buffers,
    help="Buffers that stay as given, such as indexes; by name, or by number from 0.",
)
@click.option("--regroup", is_flag=True, help="Let sums of floats be added in any order, fused or not.")
@click.option("--tolerance", type=float, metavar="T", help="Let tests pass floats that are this close.")
@click.option(
    "--tests",
    type=click.IntRange(0),
    default=COMPARISON_TESTS,
    metavar="N",
    help=f"Inputs to try if there is no proof; {COMPARISON_TESTS} by default.",
)
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Chooses those inputs.")
@click.option(
    "--timeout",
    type=float,
    default=COMPARISON_SECONDS,
    metavar="SECONDS",
    help=f"Bounds the work of Z3; {COMPARISON_SECONDS:g} by default.",
)
@click.option(
    "--out",
    "-o",
    metavar="DIR",
    type=click.Path(file_okay=False),
    help="Save a witness's inputs here; by default in a new temporary folder.",
)
@click.option(
    "--kernel",
    "names",
    multiple=True,
    metavar="NAME",
    callback=_each,
    help="Which kernel; once for both files, or twice.",
)
@click.option(
    "--isa",
    "targets",
    multiple=True,
    metavar="NAME",
    callback=_each,
    help="The instruction set, if the files name none; once or twice.",
)
@options.include
@click.option("-D", "--define", multiple=True, metavar="NAME[=VALUE]", help="Define a symbol.")
@options.wave
@options.overlays
@options.format("text", "json")
def command(files: Sequence[str], launch: Launch, out: str | None, format: str, **settings: Any) -> None:
    """Say whether two kernels leave the same in their buffers, whatever those held before.

    The launch is given as for `run`, but no file of it is changed. The verdict is `proved`, `tested` if there
    is neither a proof nor a difference, or `different` with status 1.
    """
    from analyzer.report import comparisons

    limits = launch.keywords()
    if limits.pop("fast_matrices"):
        raise click.UsageError("--fast-matrices does not round as the hardware does, so it cannot compare")
    first, second = (
        _load(*each, settings) for each in zip(files, settings["targets"], settings["names"], strict=True)
    )
    licences = {key: settings[key] for key in ("keep", "regroup", "tolerance", "tests", "seed", "timeout")}
    result = first.compare(second, args=launch.arguments(first).values, **limits, **licences)
    saved = result.witness.save(out or tempfile.mkdtemp(prefix="witness-")) if result.witness else {}
    data = comparisons.as_data(result, files, launch.args, saved)
    click.echo(json.dumps(data, indent=2) if format == "json" else comparisons.render(data))
    if result.witness:
        click.get_current_context().exit(EXIT_FINDINGS)


def _load(file: str, isa: str | None, name: str | None, settings: dict[str, Any]) -> Kernel:
    from analyzer.asm.reader import parse_definitions

    keywords = {key: settings[key] for key in ("include", "overlays", "wave")}
    return load_kernel(file, isa, name, define=parse_definitions(settings["define"]), **keywords)
