"""Prints the results of `check` and of `run --sanitize`, and gives their status."""

from __future__ import annotations

import json
from typing import Any

import click

from analyzer.batch.baseline import Baseline
from analyzer.batch.task import Result
from analyzer.check import CheckOptions
from analyzer.check.findings import reaches
from analyzer.cli import EXIT_BAD_INPUT, EXIT_FINDINGS, options
from analyzer.report import batch_summary, findings


def open_baseline(path: str | None, settings: CheckOptions, is_updating: bool) -> Baseline | None:
    if is_updating and not path:
        raise click.UsageError("--update-baseline needs --baseline FILE")
    return Baseline(path, settings, is_updating) if path else None


def _new(result: Result) -> list[Result]:
    return [finding for finding in result["findings"] if finding.get("baseline") != "unchanged"]


def announce(result: Result, format: str, group: bool) -> Result:
    """Print what need not wait for the end, and give what is still needed then."""
    for error in result["errors"]:
        click.echo(f"error: {error['message']}", err=True)
    options.warn(*result["warnings"])
    if format != "text":
        return result
    if new := _new(result):
        click.echo(findings.render_all(new, group))
    return result | {"findings": [{key: each[key] for key in ("rule", "severity", "kernel")} for each in new]}


def print_sarif(results: list[Result], settings: CheckOptions, for_runs: bool = False) -> None:
    from analyzer.check.help_pages import help_pages
    from analyzer.report.sarif import as_sarif

    ids = {id for result in results for id in result["rules"]}
    pages = help_pages(ids, settings.reading().knowledge, settings.rules, for_runs)
    click.echo(json.dumps(as_sarif(results, pages), indent=2))


def as_data(results: list[Result], baseline: Baseline | None) -> dict[str, Any]:
    data = findings.as_data(results) | {"summary": batch_summary.summarise(results)}
    return data | ({"baseline": {"unchanged": baseline.known, "gone": baseline.gone}} if baseline else {})


def with_baseline(line: str, baseline: Baseline | None) -> str:
    if not baseline:
        return line
    line = line.replace("no findings", "no new findings") + f"; {baseline.known:,} known from the baseline"
    return line + f", and {baseline.gone:,} gone (--update-baseline drops them)" * bool(baseline.gone)


def leave(results: list[Result], fail_on: str) -> None:
    if any(result["errors"] for result in results):
        click.get_current_context().exit(EXIT_BAD_INPUT)
    if any(reaches(finding["severity"], fail_on) for result in results for finding in _new(result)):
        click.get_current_context().exit(EXIT_FINDINGS)
