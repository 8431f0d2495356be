"""Installs the tool as the README says, away from the checkout, and runs it."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.helpers.project import ROOT, tool


def run(*command, **options):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The project's files as they stand, in a repository of their own."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("analyzer", "rules", "facts"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "All")):
        run(tool("git"), *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    run(sys.executable, "-m", "venv", folder)
    return folder / "bin"


def assert_it_works(environment, folder):
    assert "writes_scc" in run(environment / "analyze", "report", cwd=folder)
    place = run(environment / "python", "-c", "import analyzer; print(analyzer.__file__)", cwd=folder)
    assert place.startswith(str(environment.parent))
    shutil.copy(ROOT / "examples" / "programs" / "nested.pseudo", folder)
    assert "Passed" in run(
        environment / "analyze", "gen", "nested.pseudo", "--verify", "-o", "k.s", cwd=folder
    )
    run(environment / "pip", "uninstall", "--yes", "isa-analyzer")


@pytest.mark.sweep
def test_a_wheel(repository, environment, tmp_path):
    run(environment / "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
    run(environment / "pip", "install", "--no-compile", *tmp_path.glob("*.whl"))
    assert_it_works(environment, tmp_path)


def test_a_git_url_as_the_readme_gives_it(repository, environment, tmp_path):
    (command,) = re.findall(r"^pip install .*git\+file.*", (ROOT / "README.md").read_text(), re.MULTILINE)
    run("bash", "-c", f"{environment}/{command}", cwd=repository)
    assert_it_works(environment, tmp_path)
