"""The options of the commands that give findings. A plain `run` has them too, and so they load no check."""

from __future__ import annotations

from collections.abc import Sequence

import click

from analyzer.cli import options
from analyzer.support.defaults import SEVERITIES


def _names(_context: object, _parameter: object, given: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for names in given for name in names.replace(",", " ").split())


fail_on = click.option(
    "--fail-on",
    type=click.Choice(SEVERITIES, case_sensitive=False),
    default="warning",
    help="The least severity that gives status 1; warning by default. With note, notes are shown too.",
)
select = click.option(
    "--select", multiple=True, metavar="RULE,...", callback=_names, help="Run only these rules."
)
ignore = click.option(
    "--ignore", multiple=True, metavar="RULE,...", callback=_names, help="Leave these rules out."
)
group = click.option("--group/--no-group", default=True, help="Show findings that repeat one cause as one.")
baseline = options.together(
    click.option(
        "--baseline", "baseline_path", metavar="FILE", help="Fail only on findings that are not in it."
    ),
    click.option("--update-baseline", is_flag=True, help="Accept today's findings into the baseline."),
)
