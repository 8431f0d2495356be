"""`analyze check`: the findings in assembly files."""

from __future__ import annotations

import json
from collections.abc import Sequence

import click

from analyzer.check import CheckOptions, check_file
from analyzer.cli import EXIT_BAD_INPUT, EXIT_FINDINGS, options
from analyzer.cli.check_options import check_options
from analyzer.report import findings


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@check_options
@options.format("text", "json", "sarif")
def command(paths: Sequence[str], settings: CheckOptions, format: str) -> None:
    """Find missing waits, hazards and lost masks.

    Each PATH is assembly, disassembly or a code object. The status is 1 if there are errors or warnings, and
    2 if a file could not be checked. A comment such as `// waive: hazard` waives a finding on its line.
    """
    results = []
    for path in dict.fromkeys(paths):
        results.append(result := check_file(path, settings))
        for error in result["errors"]:
            click.echo(f"error: {error['message']}", err=True)
        for warning in result["warnings"]:
            options.warn(warning)
        if format == "text":
            for finding in result["findings"]:
                click.echo(findings.render(finding))
    if format == "sarif":
        from analyzer.report.sarif import as_sarif

        click.echo(json.dumps(as_sarif(results), indent=2))
    elif format == "json":
        click.echo(json.dumps(findings.as_data(results), indent=2))
    elif any(result["instructions"] for result in results):
        click.echo(findings.summary(results))
    if any(result["errors"] for result in results):
        click.get_current_context().exit(EXIT_BAD_INPUT)
    if any(finding["severity"] != "note" for result in results for finding in result["findings"]):
        click.get_current_context().exit(EXIT_FINDINGS)
