"""The options of the commands that check a kernel."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import click

from analyzer.asm.reader import parse_definitions
from analyzer.check import CheckOptions
from analyzer.cli import options


def _names(_context: object, _parameter: object, given: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for names in given for name in names.replace(",", " ").split())


_OPTIONS = (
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
    click.option("-I", "--include", multiple=True, metavar="DIR", help="Look here for .include files."),
    click.option(
        "-D",
        "--define",
        multiple=True,
        metavar="NAME=VALUE",
        callback=lambda _context, _parameter, given: parse_definitions(given),
        help="Define an assembler symbol.",
    ),
    click.option("--wave", type=click.Choice((32, 64)), help="The wave size of code that does not state it."),
    options.semantics,
    options.engine,
)


def check_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add them all. The command gets them as `settings: CheckOptions`."""

    @functools.wraps(function)
    def gathered(*arguments: Any, **named: Any) -> None:
        settings = CheckOptions(**{name: named.pop(name) for name in CheckOptions._fields})
        function(*arguments, settings=settings, **named)

    command: Callable[..., None] = gathered
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
