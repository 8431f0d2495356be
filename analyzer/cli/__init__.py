"""The `analyze` command. Each module of `commands/` is one subcommand, loaded only when it is used."""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import sys
from pathlib import Path
from typing import Any

import click

from analyzer.cli import streams
from analyzer.errors import AnalyzerError, did_you_mean
from analyzer.support.collector import collector_paused

EXIT_FINDINGS = 1
EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130
EXIT_CLOSED_PIPE = 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(path.stem for path in (Path(__file__).parent / "commands").glob("[a-z]*.py"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            raise click.UsageError(f"no such command: {cmd_name}{did_you_mean(cmd_name, names)}", ctx)
        with collector_paused():
            command: click.Command = importlib.import_module(f"analyzer.cli.commands.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except AnalyzerError as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(EXIT_BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            ctx.exit(EXIT_INTERRUPTED)
        except BrokenPipeError:
            streams.discard_output()
            ctx.exit(EXIT_CLOSED_PIPE)
        except (OSError, MemoryError) as error:  # Such as a full disk under standard output.
            streams.discard_output()
            click.echo(f"error: {error if isinstance(error, OSError) else 'out of memory'}", err=True)
            ctx.exit(EXIT_BAD_INPUT)


def _show_version(context: click.Context, _option: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        from importlib import metadata

        installed = (each.version for each in metadata.distributions(name="isa-analyzer"))
        click.echo(f"analyze, version {next(installed, 'unknown (the package is not installed)')}")
        context.exit()


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--version", is_flag=True, expose_value=False, callback=_show_version, help="Show the version.")
def analyze() -> None:
    """Ask what AMD GPU instructions do, and why."""


def main() -> None:
    streams.prepare()
    # NumPy's idle threads then sleep after 2**20 cycles. Each would spin for a tenth of a second.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    with contextlib.ExitStack() as stack:
        stack.callback(gc.freeze)  # Python would search all that is left for cycles as it exits.
        if sys.stderr.isatty():
            from analyzer.cli.heartbeat import Heartbeat

            stack.callback(Heartbeat().end)
        analyze(prog_name="analyze")
