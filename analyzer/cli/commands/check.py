"""`analyze check`: the findings in files and folders."""

from __future__ import annotations

import contextlib
import itertools
import json
from collections.abc import Sequence

import click

from analyzer.batch.baseline import Baseline
from analyzer.batch.pool import usable_cores
from analyzer.batch.repeats import Repeats
from analyzer.batch.run import check_files
from analyzer.batch.task import Result, failed_result
from analyzer.batch.walk import Walk
from analyzer.check import CheckOptions
from analyzer.check.findings import reaches
from analyzer.cli import EXIT_BAD_INPUT, EXIT_FINDINGS, options
from analyzer.cli.check_options import check_options, fail_on
from analyzer.cli.check_progress import Progress
from analyzer.report import batch_summary, findings

MAX_JOBS = 1024
MAX_SECONDS = 10**6


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@check_options
@options.format("text", "json", "sarif")
@fail_on
@click.option("--group/--no-group", default=True, help="Show findings that repeat one cause as one.")
@click.option("--skip-host", is_flag=True, help="Pass over named files that are a CPU's assembly.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Pass over matching files and folders.")
@click.option("--baseline", "baseline_path", metavar="FILE", help="Fail only on findings that are not in it.")
@click.option("--update-baseline", is_flag=True, help="Accept today's findings into the baseline.")
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, MAX_JOBS),
    metavar="N",
    help="Processes to use; one a core by default.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")
@click.option(
    "--time-limit",
    type=click.FloatRange(0, MAX_SECONDS),
    default=600,
    metavar="SECONDS",
    help="For each text file or code object; 600 by default, and 0 for none.",
)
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
    if update_baseline and not baseline_path:
        raise click.UsageError("--update-baseline needs --baseline FILE")
    if not time_limit >= 0:
        raise click.UsageError("--time-limit needs a number")
    settings = settings._replace(notes=settings.notes or fail_on == "note")
    baseline = Baseline(baseline_path, settings, update_baseline) if baseline_path else None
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
    results = []
    with contextlib.closing(checked):
        try:
            for result in itertools.chain(itertools.starmap(failed_result, walk.unreadable.items()), checked):
                if baseline:
                    baseline.compare(result)
                repeats.drop(result)
                with progress.aside():
                    results.append(_announce(result, format, group))
        finally:
            progress.close(always_log=walk.has_folders)
    if baseline and update_baseline:
        click.echo(f"findings in {baseline.path}: {baseline.write():,}", err=True)
    _conclude(results, walk, baseline, format, settings, repeats.dropped)
    if any(result["errors"] for result in results):
        click.get_current_context().exit(EXIT_BAD_INPUT)
    if any(reaches(finding["severity"], fail_on) for result in results for finding in _new(result)):
        click.get_current_context().exit(EXIT_FINDINGS)


def _new(result: Result) -> list[Result]:
    return [finding for finding in result["findings"] if finding.get("baseline") != "unchanged"]


def _announce(result: Result, format: str, group: bool) -> Result:
    """Print what need not wait for the end, and give what is still needed then."""
    for error in result["errors"]:
        click.echo(f"error: {error['message']}", err=True)
    options.warn(*result["warnings"])
    if format != "text":
        return result
    if new := _new(result):
        click.echo(findings.render_all(new, group))
    return result | {"findings": [{key: each[key] for key in ("rule", "severity", "kernel")} for each in new]}


def _conclude(
    results: list[Result],
    walk: Walk,
    baseline: Baseline | None,
    format: str,
    settings: CheckOptions,
    repeated: int,
) -> None:
    if format == "sarif":
        from analyzer.check.help_pages import help_pages
        from analyzer.report.sarif import as_sarif

        ids = {id for result in results for id in result["rules"]}
        pages = help_pages(ids, settings.reading().knowledge, settings.rules)
        click.echo(json.dumps(as_sarif(results, pages), indent=2))
    elif format == "json":
        data = findings.as_data(results) | {"summary": batch_summary.summarise(results)}
        data["passed_over"] = [{"file": path, "reason": why} for path, why in walk.passed_over.items()]
        data["repeated"] = repeated
        if baseline:
            data["baseline"] = {"unchanged": baseline.known, "gone": baseline.gone}
        click.echo(json.dumps(data, indent=2))
    elif any(result["instructions"] for result in results):
        summary = batch_summary.summarise(results)
        if summary["by_rule"] and (walk.has_folders or len(summary["by_kernel"]) > 1):
            click.echo(batch_summary.render(summary))
        line = findings.summary(results)
        line += f"; {repeated:,} more in copies of the same kernels" * bool(repeated)
        if baseline:
            line = line.replace("no findings", "no new findings")
            line += f"; {baseline.known:,} known from the baseline"
            line += f", and {baseline.gone:,} gone (--update-baseline drops them)" * bool(baseline.gone)
        click.echo(line)
