"""What `analyze run` adds with --sanitize."""

from __future__ import annotations

import json
from typing import Any

import click

from analyzer.asm.code import Code
from analyzer.check import CheckOptions
from analyzer.cli import finding_output
from analyzer.cli.run_questions import answer
from analyzer.errors import counted
from analyzer.report import findings
from analyzer.sanitize.sanitizer import Sanitizer


class Sanitizing:
    """Whatever is wrong with the options is raised before the run."""

    def __init__(self, kernel: Code, settings: dict[str, Any]) -> None:
        self._settings = settings
        chosen = {name: settings[name] for name in ("rules", "overlays", "select", "ignore", "semantics")}
        self._options = CheckOptions(**chosen, notes=settings["notes"] or settings["fail_on"] == "note")
        self._baseline = finding_output.open_baseline(
            settings["baseline_path"], self._options, settings["update_baseline"]
        )
        self.sanitizer = Sanitizer(kernel, self._options, settings["late_loads"], settings["sanitize"])
        if question := settings["query"] or settings["why"]:
            self.sanitizer.checker.program.query(question, "<query>")

    def report(self, file: str, format: str, data: dict[str, Any], lines: list[str]) -> None:
        """`data` and `lines` are what a plain run would print."""
        settings, baseline = self._settings, self._baseline
        if settings["query"] or settings["why"]:
            answer(self.sanitizer.outcome.analysis, self.sanitizer.checker.isa, settings, format)
            return
        result = self.sanitizer.result(file)
        if baseline:
            baseline.compare(result)
            if settings["update_baseline"]:
                click.echo(f"findings in {baseline.path}: {baseline.write():,}", err=True)
        result = finding_output.announce(result, "text" if format == "table" else format, settings["group"])
        if format == "sarif":
            finding_output.print_sarif([result], self._options, for_runs=True)
        elif format == "json":
            click.echo(json.dumps(finding_output.as_data([result], baseline) | data, indent=2))
        else:
            click.echo("\n".join([*lines, finding_output.with_baseline(self._summary(result), baseline)]))
        finding_output.leave([result], settings["fail_on"])

    def _summary(self, result: dict[str, Any]) -> str:
        ran = len(self.sanitizer.analysis.database.rows("ran"))
        others: str = f"; {counted(result['instructions'] - ran, 'other')} did not run" * (
            ran < result["instructions"]
        )
        return findings.summary([result | {"instructions": ran}]) + others
