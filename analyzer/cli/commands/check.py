"""`analyze check`: the findings in files and folders."""

from __future__ import annotations

import contextlib
import itertools
import json
from collections.abc import Sequence

import click

from analyzer.batch.baseline import Baseline
from analyzer.batch.repeats import Repeats
from analyzer.batch.run import check_files
from analyzer.batch.task import Result, failed_result
from analyzer.batch.walk import Walk
from analyzer.check import CheckOptions
from analyzer.cli import finding_options, finding_output, options
from analyzer.cli.check_options import check_options, time_limit_option
from analyzer.cli.check_progress import Progress
from analyzer.errors import counted
from analyzer.report import batch_summary, findings
from analyzer.support.cores import usable_cores

MAX_JOBS = 1024

_UNSUPPORTED = "for a processor that is not supported"


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@check_options
@options.format("text", "json", "sarif")
@finding_options.fail_on
@finding_options.group
@click.option("--skip-host", is_flag=True, help="Pass over named files that are a CPU's assembly.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Pass over matching files and folders.")
@finding_options.baseline
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, MAX_JOBS),
    metavar="N",
    help="Processes to use; one a core by default.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")
@time_limit_option
@click.option("--recheck", is_flag=True, help="Do not take results from the cache.")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress, nor what was passed over.")
def command(
    paths: Sequence[str],
    settings: CheckOptions,
    format: str,
    fail_on: str,
    group: bool,
    skip_host: bool,
    exclude: Sequence[str],
    baseline_path: str | None,
    update_baseline: bool,
    jobs: int | None,
    scheduler: str | None,
    time_limit: float,
    recheck: bool,
    quiet: bool,
) -> None:
    """Find missing waits, hazards and lost masks.

    Each PATH is assembly, disassembly, a code object, a binary that holds some, or a folder. The status is
    1 if there are errors or warnings, or as --fail-on says, and 2 if a file could not be checked.
    A comment such as `// waive: hazard` waives a finding on its line.
    """
    settings = settings._replace(notes=settings.notes or fail_on == "note")
    baseline = finding_output.open_baseline(baseline_path, settings, update_baseline)
    walk = Walk(paths, exclude, skip_host)
    repeats = Repeats(walk.compiled)
    for line in [] if quiet else batch_summary.passed_over(walk.passed_over):
        click.echo(line, err=True)
    progress = Progress(len(walk.files), quiet)
    checked = check_files(
        walk.files,
        settings,
        jobs=jobs or usable_cores(),
        seconds=time_limit,
        scheduler=scheduler,
        reuse=not recheck,
        on_done=progress.advance,
    )
    results: list[Result] = []
    unsupported: list[Result] = []
    with contextlib.closing(checked):
        try:
            for result in itertools.chain(itertools.starmap(failed_result, walk.unreadable.items()), checked):
                if result["file"] not in paths and any("unsupported" in each for each in result["errors"]):
                    unsupported.append(result)
                    continue
                if baseline:
                    baseline.compare(result)
                repeats.drop(result)
                with progress.aside():
                    results.append(finding_output.announce(result, format, group))
        finally:
            progress.close(always_log=walk.has_folders)
    if results:
        for result in unsupported:
            walk.passed_over[result["file"]] = _UNSUPPORTED
            options.warn(f"not checked: {result['errors'][0]['message']}")
    else:
        results = [finding_output.announce(result, format, group) for result in unsupported]
    if baseline and update_baseline:
        click.echo(f"findings in {baseline.path}: {baseline.write():,}", err=True)
    _conclude(results, walk, baseline, format, settings, repeats.dropped)
    finding_output.leave(results, fail_on)


def _conclude(
    results: list[Result],
    walk: Walk,
    baseline: Baseline | None,
    format: str,
    settings: CheckOptions,
    repeated: int,
) -> None:
    if format == "sarif":
        finding_output.print_sarif(results, settings)
    elif format == "json":
        data = finding_output.as_data(results, baseline)
        data["passed_over"] = [{"file": path, "reason": why} for path, why in walk.passed_over.items()]
        data["repeated"] = repeated
        click.echo(json.dumps(data, indent=2))
    elif any(result["instructions"] for result in results):
        summary = batch_summary.summarise(results)
        if summary["by_rule"] and (walk.has_folders or len(summary["by_kernel"]) > 1):
            click.echo(batch_summary.render(summary))
        line = findings.summary(results)
        line += f"; {repeated:,} more in copies of the same kernels" * bool(repeated)
        if count := list(walk.passed_over.values()).count(_UNSUPPORTED):
            line += f"; {counted(count, 'file')} not checked, for processors that are not supported"
        click.echo(finding_output.with_baseline(line, baseline))
