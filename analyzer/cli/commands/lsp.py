"""`analyze lsp`: the language server."""

from __future__ import annotations

from typing import Any

import click

from analyzer.cli import options


@click.command()
@options.one_isa("The instruction set of assembly that names none, and the first to try examples on.")
@options.rules
@options.overlays
@options.include
@click.option("--stdio", is_flag=True, expose_value=False, hidden=True)  # Some editors always pass it.
def command(**chosen: Any) -> None:
    """Serve an editor, by the Language Server Protocol on standard input and output.

    It checks assembly, rule files, pseudocode and tables as you type them.
    """
    from importlib import metadata

    from analyzer.editor.server import Server
    from analyzer.editor.settings import Settings

    version = next((each.version for each in metadata.distributions(name="isa-analyzer")), "unknown")
    # The protocol asks for status 1 from a server that was not told to shut down.
    click.get_current_context().exit(0 if Server(Settings(**chosen), version).serve() else 1)
