"""Runs the examples of the README and the manual, each page in a folder of its own with a copy of examples/.

A `console` block is commands after `$ `, each with its output, in which `...` matches anything. A `python`
block is run, as a doctest if it has prompts. A block marked `file=NAME` is saved. `sh` blocks install the
tool, and test_package.py runs those.
"""

import re
import shutil
import subprocess
import sys

import pytest

from tests.helpers.pages import BLOCK, COMMAND, environment, save, shell
from tests.helpers.project import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# A page's Python blocks share their names, so they run in one process. Each is announced by a file's name.
PYTHON_DRIVER = """
import contextlib, doctest, io, sys, traceback
names = {"__name__": "__main__"}
for line in sys.stdin:
    text, report = open(line.strip()).read(), io.StringIO()
    try:
        if ">>>" in text:
            test = doctest.DocTestParser().get_doctest(text, names, "example", None, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            runner.run(test, out=report.write, clear_globs=False)
            names = test.globs
        else:
            with contextlib.redirect_stdout(io.StringIO()):
                exec(text, names)
    except BaseException:
        report.write(traceback.format_exc())
    print(repr(report.getvalue()), flush=True)
"""


def matches(expected, output):
    def tidy(text):
        return "\n".join(line.rstrip() for line in text.strip().splitlines())

    pieces = re.split(r"\n?\.\.\.\n?", tidy(expected))
    return re.fullmatch(".*".join(map(re.escape, pieces)), tidy(output), re.DOTALL)


def run_console(text, **where):
    commands = COMMAND.findall(text)
    assert commands, f"a console block has no command:\n{text}"
    for command, expected in commands:
        done = shell(command, **where)
        # A wildcard must not hide a command that was refused.
        assert done.returncode < 2 or "error" in expected, f"$ {command}\n{done.stdout}"
        assert matches(expected, done.stdout), f"$ {command}\n{done.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path):
    folder = tmp_path / "page"
    shutil.copytree(ROOT / "examples", folder / "examples")
    where = {"cwd": folder, "env": environment(tmp_path / "bin")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PYTHON_DRIVER], **pipes, **where) as python:
        for language, name, text in BLOCK.findall(page.read_text()):
            if name:
                save(folder / name, text)
            elif language == "console":
                run_console(text, **where)
            elif language == "python":
                (tmp_path / "block").write_text(text)
                print(tmp_path / "block", file=python.stdin, flush=True)
                assert python.stdout.readline().strip() == "''", text
            else:
                assert language == "text" or (language, page.name) == ("sh", "README.md"), f"not run:\n{text}"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_a_wrong_output_does_not_match():
    assert matches("a\n...\nd", "a\nb\nc\nd\n")
    assert not matches("a\n...\nd", "a\nb\nc\n")
    assert not matches("a", "a\nb")
