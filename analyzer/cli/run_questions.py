"""Answers `--query` and `--why` about a run."""

from __future__ import annotations

import json
from typing import Any

import click

from analyzer.check.checker import Analysis
from analyzer.check.places import Places
from analyzer.cli import EXIT_FINDINGS
from analyzer.datalog import Value
from analyzer.isa.instruction_set import Isa
from analyzer.report import proofs, tables


def answer(analysis: Analysis, isa: Isa, settings: dict[str, Any], format: str) -> None:
    if settings["query"]:
        rows = analysis.database.query(settings["query"])
        click.echo(tables.render(rows, rows.columns, format))
        return

    def describe(type: str, value: Value) -> str | None:
        return places.describe(type, value) or isa.describe(type, value)

    proof, places = analysis.database.why(settings["why"]), Places(analysis.facts)
    is_json = format == "json"
    click.echo(
        json.dumps(proofs.as_data(proof, describe), indent=2) if is_json else proofs.render(proof, describe)
    )
    if not proof.holds:
        click.get_current_context().exit(EXIT_FINDINGS)
