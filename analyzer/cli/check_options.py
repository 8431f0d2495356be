"""The options of the commands that check a kernel."""

from __future__ import annotations

from collections.abc import Sequence

import click

from analyzer.asm.reader import parse_definitions
from analyzer.check import CheckOptions
from analyzer.check.findings import SEVERITIES
from analyzer.cli import options


def _names(_context: object, _parameter: object, given: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for names in given for name in names.replace(",", " ").split())


fail_on = click.option(
    "--fail-on",
    type=click.Choice(SEVERITIES, case_sensitive=False),
    default="warning",
    help="The least severity that gives status 1; warning by default. With note, notes are shown too.",
)

check_options = options.gathered(
    "settings",
    CheckOptions,
    click.option("--isa", metavar="NAME", help="The instruction set, if not the one that the file names."),
    options.rules,
    options.overlays,
    click.option(
        "--select", multiple=True, metavar="RULE,...", callback=_names, help="Run only these rules."
    ),
    click.option(
        "--ignore", multiple=True, metavar="RULE,...", callback=_names, help="Leave these rules out."
    ),
    click.option(
        "--notes", is_flag=True, help="Also show notes, such as redundant waits and unreachable code."
    ),
    options.include,
    click.option(
        "-D",
        "--define",
        multiple=True,
        metavar="NAME=VALUE",
        callback=lambda _context, _parameter, given: parse_definitions(given),
        help="Define an assembler symbol.",
    ),
    options.wave,
    options.semantics,
    options.engine,
)
