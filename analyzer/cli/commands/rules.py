"""`analyze rules`: check, test, run, list and document rule files."""

from __future__ import annotations

import json
import textwrap
from typing import TYPE_CHECKING, Any

import click

from analyzer.cli import EXIT_FINDINGS, options, streams
from analyzer.errors import InputError, counted
from analyzer.report import proofs, tables

if TYPE_CHECKING:
    from analyzer.authoring.workspace import Workspace

_PROFILED_RULES = 25

_everything = click.option("--all", "everything", is_flag=True, help="Include helper relations.")
_shipped = click.option("--shipped", is_flag=True, help="Include the shipped files beside yours.")
_profile = click.option("--profile", is_flag=True, help="Also give the time and tuples of each rule.")
_files = options.together(
    click.argument("files", nargs=-1, metavar="[FILE]..."), options.rules, options.overlays
)
_trial = options.together(
    _files, options.isa, options.engine, _shipped, _profile, options.format("table", "json")
)


def _workspace(files: tuple[str, ...], rules: tuple[str, ...], **named: Any) -> Workspace:
    from analyzer.authoring.workspace import Workspace

    return Workspace((*files, *rules), **named)


@click.group()
def command() -> None:
    """Check, test, run, list and document rules.

    Each FILE is a rule file, an assembly file, or a folder such as an overlay. With none, the overlays in
    use are meant, or else the shipped rules.
    """


@command.command()
@_trial
def check(profile: bool, format: str, **chosen: Any) -> None:
    """Report every mistake, and warn of likely slips.

    The status is 2 for mistakes, and 1 for warnings alone.
    """
    from analyzer.authoring import lint

    workspace = _workspace(**chosen)
    count = sum(len(each.own_files) for each in workspace.rule_sets)
    lint.read_everything(workspace)
    warnings = lint.warnings(workspace)
    data = {
        "files": count,
        "warnings": [{**proofs.place_data(each.location), "message": each.cause} for each in warnings],
    }
    lines = [f"warning: {each}" for each in warnings]
    lines.append(f"{counted(count, 'rule file')}: no errors, {counted(len(warnings), 'warning')}")
    _finish(workspace, data, lines, format, profile, bool(warnings))


@command.command()
@_trial
def test(profile: bool, format: str, **chosen: Any) -> None:
    """Run the @holds and @fails examples, and the assembly files marked `// expect: RULE`.

    The status is 1 if one fails, or if there are none.
    """
    from analyzer.authoring.examples import lacking_examples, run_examples
    from analyzer.authoring.expectations import lacking_expectations, run_expectations

    workspace = _workspace(**chosen)
    outcomes = [*run_examples(workspace), *run_expectations(workspace)]
    lacking = [*lacking_examples(workspace), *lacking_expectations(workspace)]
    failures, lines = [], []
    for each in (each for each in outcomes if each.failure):
        why = proofs.render(each.why, each.describe) if each.why else ""
        failures.append(
            {**proofs.place_data(each.location), "example": each.text, "message": each.failure, "why": why}
        )
        lines.append(f"failed: {each.location._replace(column=0)}: {each.text}")
        lines.append(textwrap.indent(f"{each.failure}\n{why}".rstrip(), "    ") + "\n")
    for location, message in lacking:
        options.warn(f"{location._replace(column=0)}: {message}")
    passed = len(outcomes) - len(failures)
    lines.append(
        f"{passed:,} passed, {len(failures):,} failed" if outcomes else "there are no examples to run"
    )
    untested = [{**proofs.place_data(location), "message": message} for location, message in lacking]
    data = {"passed": passed, "failures": failures, "untested": untested}
    _finish(workspace, data, lines, format, profile, bool(failures or not outcomes))


@command.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@options.isa_options
@options.kernel
@options.format("table", "json", "md")
def run(files: tuple[str, ...], source: options.IsaOptions, kernel: str | None, format: str) -> None:
    """Print each relation of these rule files that has an .output.

    Files that use none of the shipped relations need only --facts, and no target is loaded for them.
    """
    from analyzer.datalog import QueryResult
    from analyzer.datalog.language.syntax import as_written

    loaded = source._replace(rules=(*files, *source.rules)).answering(None, kernel)
    program = loaded.database.program
    chosen = [
        each for each in program.relations.values() if each.is_output and not program.shipped(each.name)
    ]
    if not chosen:
        raise InputError("no relation of these files has an .output")
    loaded.require(*(each.name for each in chosen))
    results = {
        as_written(each.name): QueryResult(
            [column.name for column in each.columns], loaded.database.rows(each.name)
        )
        for each in chosen
    }
    if format == "json":
        click.echo(json.dumps(results, indent=2))
        return
    parts = (
        f"{name}: {counted(len(rows), 'row')}\n\n{tables.render(rows, rows.columns, format)}"
        for name, rows in results.items()
    )
    click.echo("\n\n".join(parts))


@command.command("list")
@_files
@_everything
@options.format()
def list_relations(everything: bool, format: str, **chosen: Any) -> None:
    """List the public relations, or those that some files declare."""
    from analyzer.authoring import reference
    from analyzer.datalog.language.syntax import as_written

    workspace = _workspace(**chosen, shipped=not chosen["files"])
    rows = [
        {
            "relation": as_written(each.name),
            "columns": [f"{column.name}:{as_written(column.type)}" for column in each.columns],
            **proofs.place_data(each.location),
            "meaning": reference.summary(each),
            "declaration": reference.signature(each),
        }
        for rule_set in workspace.rule_sets
        for each in rule_set.declarations()
        if (everything or reference.is_listed(each)) and (chosen["files"] or rule_set.kind != "compat")
    ]
    columns = (
        ("declaration", "meaning")
        if format == "table"
        else ("relation", "columns", "file", "line", "meaning")
    )
    click.echo(tables.render(rows, columns, format))


@command.command()
@_files
@_everything
@click.option(
    "--only", type=click.Choice(["relations", "checks", "sanitizer"]), help="Give just one of the parts."
)
@click.option("-o", "--output", metavar="FILE", help="Write it there, and not to standard output.")
def doc(everything: bool, only: str | None, output: str | None, **chosen: Any) -> None:
    """Build the reference, in Markdown: relations from doc comments, and checks from their help pages."""
    from analyzer.authoring import reference

    workspace = _workspace(**chosen, shipped=not chosen["files"])
    parts = {
        "relations": reference.markdown(workspace.rule_sets, everything),
        "checks": reference.checks_markdown(workspace),
        "sanitizer": reference.checks_markdown(workspace, "sanitizer"),
    }
    text = "\n\n".join(part for name, part in parts.items() if part and only in (None, name))
    streams.write(output, f"{text}\n")


def _finish(
    workspace: Workspace,
    data: dict[str, Any],
    lines: list[str],
    format: str,
    profiled: bool,
    has_failed: bool,
) -> None:
    if profiled:
        from analyzer.authoring.profile import COLUMNS, profile

        data["profile"] = costs = profile(workspace)
        lines += ["", tables.render(costs[:_PROFILED_RULES], COLUMNS, "table")]
        if len(costs) > _PROFILED_RULES:
            lines.append(f"and {len(costs) - _PROFILED_RULES:,} faster rules, which --format json lists")
    click.echo(json.dumps(data, indent=2) if format == "json" else "\n".join(lines))
    if has_failed:
        click.get_current_context().exit(EXIT_FINDINGS)
