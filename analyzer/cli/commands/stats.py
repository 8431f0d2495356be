"""`analyze stats`: the registers, occupancy and loops of kernels."""

from __future__ import annotations

import contextlib
import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from analyzer.batch.run import check_files
from analyzer.batch.task import Result, failed_result
from analyzer.batch.walk import Walk
from analyzer.check import CheckOptions
from analyzer.cli import EXIT_BAD_INPUT, EXIT_FINDINGS, check_options, launch_options, options
from analyzer.cli.check_progress import Progress
from analyzer.cli.commands.check import MAX_JOBS
from analyzer.errors import InputError, counted, printable
from analyzer.report import stats
from analyzer.support.cores import usable_cores
from analyzer.tuning import thresholds
from analyzer.tuning.files import Wishes
from analyzer.tuning.lines import Data

_MOST_IN_DETAIL = 8  # More kernels than this get a row each.
_MOST_WARNINGS = 5  # For each kernel.


def _line(_context: click.Context, _parameter: object, text: str | None) -> int | None:
    if text is None:
        return None
    spans = launch_options.parse_spans(text)
    if len(spans) > 1 or len(spans[0]) > 1:
        raise click.BadParameter("expected one line or address")
    return spans[0].start


def _limit(name: str, help: str) -> options.Decorator:
    kind = click.FloatRange(0, 2**16) if name.startswith("--min") else click.IntRange(0)
    return click.option(name, type=kind, metavar="N", help=f"Fail {help}.")


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@options.gathered(
    "wishes",
    Wishes,
    click.option("--kernel", metavar="NAME", help="Only this kernel."),
    click.option(
        "--lds", type=click.IntRange(0), default=0, metavar="BYTES", help="The LDS that a launch adds."
    ),
    click.option(
        "--block", metavar="X[,Y,Z]", callback=launch_options.extent, help="Work-items in a workgroup."
    ),
    click.option("--free-at", metavar="LINE", callback=_line, help="List the registers that are free there."),
    click.option("--by-line", is_flag=True, help="Also give the registers that are live at each line."),
)
@click.option("--html", metavar="FILE", help="Also write a page with the source, findings and timelines.")
@_limit("--max-vgprs", "above this many VGPRs and AGPRs")
@_limit("--max-sgprs", "above this many SGPRs")
@_limit("--max-spills", "above this many scratch loads and stores")
@_limit("--min-occupancy", "below this many waves a SIMD")
@_limit("--max-cycles", "if a loop needs more cycles a trip")
@_limit("--max-conflicts", "if one LDS access loses more cycles to banks")
@click.option("--fail-if-worse", is_flag=True, help="Of two paths, fail if the second has a worse kernel.")
@options.gathered(
    "settings",
    CheckOptions,
    options.one_isa("The chip or instruction set, if not the one that the file names."),
    options.rules,
    options.overlays,
    options.include,
    check_options.define,
    options.wave,
    options.semantics,
)
@options.format("text", "json", "table", "csv", "md")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Pass over matching files and folders.")
@click.option("-j", "--jobs", type=click.IntRange(1, MAX_JOBS), metavar="N", help="Processes to use.")
@check_options.time_limit_option
@click.option("--recheck", is_flag=True, help="Do not take results from the cache.")
def command(
    paths: Sequence[str],
    wishes: Wishes,
    settings: CheckOptions,
    html: str | None,
    fail_if_worse: bool,
    format: str,
    exclude: Sequence[str],
    jobs: int | None,
    time_limit: float,
    recheck: bool,
    **limits: Any,
) -> None:
    """Report registers, occupancy, LDS conflicts and a lower bound on each loop's cycles.

    Each PATH is as for `check`. Two are shown side by side. The status is 1 if a threshold is passed or
    some code could not be counted, and 2 if a file could not be read.
    """
    limits = {name: limit for name, limit in limits.items() if limit is not None}
    if fail_if_worse and len(paths) != 2:
        raise click.UsageError("--fail-if-worse needs two paths: before and after")
    if math.isnan(limits.get("min_occupancy", 0)):
        raise click.UsageError("--min-occupancy needs a number")
    walks = [Walk(each, exclude) for each in ([[path] for path in paths] if len(paths) == 2 else [paths])]
    files = list(dict.fromkeys(file for walk in walks for file in _files(walk)))
    if len(files) > 1 and (html or wishes.free_at is not None):
        raise click.UsageError(f"{'--html' if html else '--free-at'} is for one file, not {len(files):,}")
    progress = Progress(len(files), False)
    running = check_files(
        files,
        settings,
        jobs=jobs or usable_cores(),
        seconds=time_limit,
        reuse=not recheck,
        on_done=progress.advance,
        wishes=wishes._asdict(),
    )
    with contextlib.closing(running):
        try:
            results = {result["file"]: result for result in running}
        finally:
            progress.close(always_log=False)
    sides = [_kernels(walk, results) for walk in walks]
    kernels = [kernel for side in sides for kernel in side]
    unreadable = [failed_result(*each) for walk in walks for each in walk.unreadable.items()]
    errors = _announce([*unreadable, *results.values()], kernels, paths)
    if not kernels and not errors:
        raise InputError(f"there is no kernel {wishes.kernel or 'to report on'}")
    pairs = thresholds.paired(sides[0], sides[1], paths) if len(sides) == 2 else []
    if fail_if_worse and not pairs and not errors:
        raise InputError("the two paths have no kernel in common, so nothing was compared")
    failures = [each for kernel in kernels for each in thresholds.past_limits(kernel, limits)]
    failures += [each for pair in pairs if fail_if_worse for each in thresholds.worsened(*pair)]
    if html and not errors:
        from analyzer.cli.tuning_page import write_stats_page

        write_stats_page(html, files[0], settings, wishes)
    if format == "json":
        changes = [
            {"before": _named(old), "after": _named(new), "figures": stats.changes(old, new)}
            for old, new in pairs
        ]
        data = {"kernels": kernels, "changes": changes, "failures": failures, "errors": errors}
        click.echo(json.dumps(data, indent=2))
    elif kernels:
        click.echo(_text(kernels, pairs, format, wishes))
    for failure in failures:
        click.echo(printable(f"{failure['file']}: {failure['kernel']}: {failure['message']}"), err=True)
    if errors or failures or any(kernel["not_counted"] for kernel in kernels):
        click.get_current_context().exit(EXIT_BAD_INPUT if errors else EXIT_FINDINGS)


def _files(walk: Walk) -> list[str]:
    """Triton keeps each kernel twice."""
    found = set(walk.files)
    return [
        file
        for file in walk.files
        if not (
            file in walk.compiled
            and file.endswith(".hsaco")
            and str(Path(file).with_suffix(".amdgcn")) in found
        )
    ]


def _kernels(walk: Walk, results: dict[str, Result]) -> list[Data]:
    """In a compiler's folder, machine code repeats the kernels that came before it."""
    kernels, seen = [], set()
    for file in _files(walk):
        for kernel in results[file].get("figures", ()):
            key = (Path(file).parent, kernel["name"], kernel["target"])
            if not (file in walk.compiled and kernel["is_disassembled"] and key in seen):
                kernels.append(kernel)
            seen.add(key)
    return kernels


def _announce(results: Sequence[Result], kernels: Sequence[Data], paths: Sequence[str]) -> list[Data]:
    """Prints warnings and errors, and gives the latter. A folder may hold code for other processors."""
    errors = []
    for result in results:
        options.warn(*result["warnings"])
        for error in result["errors"]:
            if "unsupported" in error and result["file"] not in paths and kernels:
                options.warn(f"not read: {error['message']}")
            else:
                click.echo(f"error: {error['message']}", err=True)
                errors.append(error)
    for kernel in kernels:
        gaps = [f"{stats.where(each)} is not counted: {each['cause']}" for each in kernel["not_counted"]]
        if more := gaps[_MOST_WARNINGS:]:
            gaps[_MOST_WARNINGS:] = [f"and {counted(len(more), 'more line')}"]
        options.warn(*(printable(f"{kernel['file']}: {gap}") for gap in gaps))
    return errors


def _named(kernel: Data) -> Data:
    return {"file": kernel["file"], "name": kernel["name"]}


def _text(kernels: list[Data], pairs: list[thresholds.Pair], format: str, wishes: Wishes) -> str:
    if format == "csv":
        return stats.overview(kernels, format)
    table = "md" if format == "md" else "table"
    is_asked = format == "text" and (wishes.by_line or wishes.free_at is not None)
    parts = [stats.side_by_side(*pair, table) for pair in pairs]
    taken = set() if is_asked else {id(kernel) for pair in pairs for kernel in pair}
    others = [kernel for kernel in kernels if id(kernel) not in taken]
    if is_asked or (format == "text" and len(others) <= _MOST_IN_DETAIL):
        parts += map(stats.details, others)
    elif others:
        parts.append(stats.overview(others, table))
    return "\n\n".join(parts + [stats.BOUND] * any(kernel["loops"] for kernel in kernels))
