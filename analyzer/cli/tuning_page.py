"""Writes the page of `stats --html` and of `run --profile --html`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import click

from analyzer.check import CheckOptions, Finding
from analyzer.check.run import examine
from analyzer.errors import InputError, Location
from analyzer.report.picture import page, sheets
from analyzer.support.files import real_path, write_atomically
from analyzer.tuning.facts import Tuning
from analyzer.tuning.files import Wishes, kernels_in, tuning_for
from analyzer.tuning.lines import Data


def refuse_unwritable(path: str, source: str) -> None:
    if Path(path).is_dir() or not Path(path).parent.is_dir():
        raise InputError("cannot write the file: it must be in a folder that exists", Location(path))
    if real_path(path) == real_path(source):
        raise InputError("the page would take the place of the kernel's own file", Location(path))


def write_stats_page(path: str, file: str, options: CheckOptions, wishes: Wishes) -> None:
    refuse_unwritable(path, file)
    kernels = kernels_in(file, options, wishes.kernel)
    _write(path, [sheet for each in kernels for sheet in _sheets(tuning_for(each, options, wishes), options)])


def write_profile_page(
    path: str, tuning: Tuning, options: CheckOptions, profile: Sequence[Data], more: Sequence[Finding]
) -> None:
    """`more` are the sanitizer's findings."""
    _write(path, _sheets(tuning, options, profile, more))


def _sheets(
    tuning: Tuning, options: CheckOptions, profile: Sequence[Data] = (), more: Sequence[Finding] = ()
) -> list[Data]:
    # The user's rule files are for the figures, and the checks could not load them.
    findings = examine(tuning.kernel, options._replace(rules=())).findings
    return sheets(tuning, [*findings, *more], profile)


def _write(path: str, kernels: Sequence[Data]) -> None:
    write_atomically(path, page(kernels))
    click.echo(f"wrote {path}", err=True)
