"""The options of the commands that check a kernel."""

from __future__ import annotations

import math

import click

from analyzer.asm.reader import parse_definitions
from analyzer.asm.text.remarks import parse_registers
from analyzer.check import CheckOptions
from analyzer.cli import finding_options, options
from analyzer.knowledge.overlays import project_settings

MAX_SECONDS = 10**6


def _inputs(_context: click.Context, _parameter: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [str(parse_registers(word)) for word in " ".join(given).replace(",", " ").split()]


define = click.option(
    "-D",
    "--define",
    multiple=True,
    metavar="NAME=VALUE",
    callback=lambda _context, _parameter, given: parse_definitions(given),
    help="Define an assembler symbol.",
)
check_options = options.gathered(
    "settings",
    CheckOptions,
    options.one_isa("The instruction set, if not the one that the file names."),
    options.rules,
    options.overlays,
    finding_options.select,
    finding_options.ignore,
    click.option(
        "--notes", is_flag=True, help="Also show notes, such as redundant waits and unreachable code."
    ),
    click.option(
        "--strict/--no-strict",
        default=lambda: project_settings().strict,
        help="Ask for every wait and nop that LLVM puts, also where AMD's own code goes without.",
    ),
    options.include,
    define,
    options.wave,
    click.option(
        "--inputs",
        multiple=True,
        metavar="REGISTERS",
        callback=_inputs,
        help="The registers that hold values when a shader starts, such as 'v[0:3],s4'.",
    ),
    options.semantics,
    options.engine,
)


def _seconds(_context: click.Context, _option: click.Parameter, seconds: float) -> float:
    if math.isnan(seconds):
        raise click.UsageError("--time-limit needs a number")
    return seconds


time_limit_option = click.option(
    "--time-limit",
    type=click.FloatRange(0, MAX_SECONDS),
    default=600,
    callback=_seconds,
    metavar="SECONDS",
    help="For each text file or code object; 600 by default, and 0 for none.",
)
