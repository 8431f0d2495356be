"""`analyze repl`: queries, rules and proofs at a prompt."""

from __future__ import annotations

import sys
from collections.abc import Iterator

import click

from analyzer.cli import EXIT_BAD_INPUT, options
from analyzer.errors import AnalyzerError
from analyzer.support.files import decode


@click.command()
@options.isa_options
@options.kernel
@options.format()
def command(source: options.IsaOptions, kernel: str | None, format: str) -> None:
    """Ask queries and try out rules at a prompt.

    Type `help` there for its commands. Input that is piped in is run as a script, with status 2 if any
    of it was refused.
    """
    from analyzer.cli.repl.commands import Shell
    from analyzer.cli.repl.session import Session

    is_interactive = sys.stdin.isatty()
    shell = Shell(Session(source, kernel), format, is_interactive)
    if is_interactive:
        from analyzer.cli.repl.prompt import inputs

        click.echo("Type a query, a rule, or help.", err=True)
    has_failed = False
    for text in inputs(shell.session) if is_interactive else _script():
        try:
            shell.run(text)
        except AnalyzerError as error:
            click.echo(f"error: {error}", err=True)
            has_failed = True
        except KeyboardInterrupt:
            if not is_interactive:
                raise
            click.echo("interrupted", err=True)
        if shell.is_over:
            break
    if has_failed and not is_interactive:
        click.get_current_context().exit(EXIT_BAD_INPUT)


def _script() -> Iterator[str]:
    from analyzer.cli.repl.commands import is_complete

    lines: list[str] = []
    for line in sys.stdin.buffer:
        lines.append(decode(line, "<stdin>", "replace").removesuffix("\n"))
        if is_complete(text := "\n".join(lines)):
            lines.clear()
            yield text
    yield "\n".join(lines)
