import tomllib
from importlib import metadata

from tests.helpers.commands import analyze
from tests.helpers.project import ROOT


def test_the_version_is_that_of_the_installed_package():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert analyze("--version").output == f"analyze, version {version}\n"


def test_a_checkout_that_is_not_installed_says_so(monkeypatch):
    monkeypatch.setattr(metadata.Distribution, "discover", lambda **_: iter(()))
    result = analyze("--version")
    assert result.exit_code == 0 and "not installed" in result.output
