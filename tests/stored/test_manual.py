"""The first release's manual: each page's examples, with what they gave then. Wording is not held.

Edit an answer only to correct a wrong result. The manual's pytest example runs where it lies.
"""

import shutil
from pathlib import Path

import pytest
import yaml
from pyDatalog import pyDatalog

from tests.helpers.pages import environment, save
from tests.stored.replay import outcome, run_python

MANUAL = Path(__file__).parent / "v1" / "manual"


@pytest.mark.parametrize("page", sorted(MANUAL.glob("*.yaml")), ids=lambda page: page.stem)
def test_examples_give_what_they_gave(page, tmp_path, monkeypatch):
    shutil.copytree(MANUAL / "examples", tmp_path / "page" / "examples")
    monkeypatch.chdir(tmp_path / "page")
    variables, names = environment(tmp_path / "bin"), {"__name__": "__main__"}
    pyDatalog.clear()
    for step in yaml.safe_load(page.read_text()):
        if "file" in step:
            save(Path(step["file"]), step["text"])
        elif "python" in step:
            run_python(step["python"], names)
        else:
            command = step.pop("command")
            found = outcome(command, variables)
            assert set(step.pop("keys", ())) <= set(found.get("keys", ())), command
            assert {name: found[name] for name in step} == step, command
