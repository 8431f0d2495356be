"""Fixtures for tests that write files and run commands in a folder of their own."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from analyzer.cli import analyze


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write():
    def write_files(files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text.encode())

    return write_files


@pytest.fixture
def run():
    """The command, in this process, which spares a start-up for each of many small cases."""

    def run_command(*arguments, stdin=None, status=0):
        result = CliRunner().invoke(analyze, arguments, input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run_command
