"""The command in this process, where instruction sets are already loaded."""

from click.testing import CliRunner

from analyzer.cli import analyze as cli


def analyze(*arguments, stdin=None):
    return CliRunner().invoke(cli, list(map(str, arguments)), input=stdin, catch_exceptions=False)
