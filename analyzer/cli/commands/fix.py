"""`analyze fix`: a file with the waits, nops and counts of registers that it needs."""

from __future__ import annotations

import json
from contextlib import ExitStack

import click

from analyzer.check import CheckOptions
from analyzer.cli import finding_options, finding_output, options, streams
from analyzer.cli.check_options import check_options
from analyzer.repair import Fixed, fix_file
from analyzer.report import repairs
from analyzer.support.files import draft_of


@click.command()
@click.argument("file")
@click.option("-o", "--output", metavar="FILE", help="Write the mended text here.")
@click.option("--in-place", is_flag=True, help="Change the file itself, and those that it includes.")
@click.option("--diff", is_flag=True, help="Write nothing, and print the edits as a patch.")
@click.option("--tighten", is_flag=True, help="Also weaken and remove waits and nops that are not needed.")
@check_options
@finding_options.fail_on
@finding_options.group
@options.format("text", "json")
def command(
    file: str,
    output: str | None,
    in_place: bool,
    diff: bool,
    tighten: bool,
    settings: CheckOptions,
    fail_on: str,
    group: bool,
    format: str,
) -> None:
    """Mend the waits, nops and register counts of assembly source, and touch nothing else.

    With none of -o, --in-place and --diff, the mended text goes to standard output. Disputed hazards are
    always mended, as under --strict. The status is 1 if findings are left.
    """
    if (output is not None) + in_place + diff > 1:
        raise click.UsageError("give only one of -o, --in-place and --diff")
    if output == "":
        raise click.UsageError("-o needs the name of a file")
    settings = settings._replace(notes=settings.notes or fail_on == "note")
    fixed = fix_file(file, settings, tighten=tighten, edit_includes=in_place or diff)
    if in_place:
        _write_together(fixed)
    elif output:
        streams.write(output, fixed.data)
    printed = repairs.patch(fixed) if diff else None if in_place or output else fixed.data
    result = repairs.renamed(fixed.result, file, output or file)
    options.warn(*result["warnings"])
    if format == "json":
        data = finding_output.as_data([result], None) | {"changes": repairs.changes_as_data(fixed)}
        if printed is not None:
            data["diff" if diff else "text"] = printed.decode(errors="replace")
        click.echo(json.dumps(data, indent=2))
    else:
        streams.write(None, printed or b"")
        # While standard output holds the text, it must hold nothing else.
        click.echo(repairs.render(fixed, result, group), err=printed is not None)
    finding_output.leave([result], fail_on)


def _write_together(fixed: Fixed) -> None:
    """No file is replaced until all are written, and one that needs no change keeps its date."""
    with ExitStack() as drafts:
        for name, data in fixed.files.items():
            if data != fixed.originals[name]:
                drafts.enter_context(draft_of(name)).write_bytes(data)
