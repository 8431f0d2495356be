"""Runs the examples of the manual, README and CONTRIBUTING, each page in a folder with a copy of examples/.

A `console` block is commands after `$ `, each with its output, in which `...` matches anything. A `python`
block is run, as a doctest if it has prompts. A block marked `file=NAME` is saved. `sh` blocks install the
tool, and test_package.py runs those.
"""

import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.helpers.pages import BLOCK, COMMAND, environment, save, shell
from tests.helpers.project import ROOT, sampled

MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *MANUAL]
MAX_GUIDE_WORDS = 10_000


def name_of(page):
    return page.relative_to(ROOT).as_posix()


every_page = pytest.mark.parametrize("page", PAGES, ids=name_of)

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


@pytest.mark.parametrize("page", sampled(PAGES, 4), ids=name_of)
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
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the project."""
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in links(page):
        assert target.exists(), target
        assert not anchor or anchor in anchors(target), f"{target}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert {page.resolve() for page in MANUAL} <= {target for target, _ in links(ROOT / "README.md")}


@every_page
def test_the_files_that_a_page_names_exist(page):
    paths = re.findall(r"`((?:analyzer|benchmarks|docs|facts|rules|tests)/[\w/.*-]*)`", page.read_text())
    assert not [path for path in paths if "NAME" not in path and not any(ROOT.glob(path))]


def test_the_pages_that_the_source_names_exist():
    for folder in ("analyzer", "benchmarks", "examples", "facts", "rules", "tests"):
        for file in (ROOT / folder).rglob("*"):
            if file.suffix in (".py", ".dl", ".tsv", ".pseudo", ".yaml", ".yml", ".md"):
                for path in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text()):
                    assert (ROOT / path).exists(), file


def test_the_guide_is_short():
    words = sum(len(page.read_text().split()) for page in ROOT.glob("docs/guide/**/*.md"))
    assert 0 < words <= MAX_GUIDE_WORDS


def test_the_architecture_has_the_layers_of_the_import_contract():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    section = (ROOT / "docs/internals/architecture.md").read_text().split("## The packages")[1].split("##")[0]
    rows = re.findall(r"^\| (`.*?`) \|", section, re.MULTILINE)
    assert [row.replace("`", "").replace(", ", " | ") for row in rows] == contracts[0]["layers"]


def test_a_wrong_output_does_not_match():
    assert matches("a\n...\nd", "a\nb\nc\nd\n")
    assert not matches("a\n...\nd", "a\nb\nc\n")
    assert not matches("a", "a\nb")
