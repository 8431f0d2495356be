"""docs/reference/limits.md states what the code does, and each refusal needs little memory and time."""

import re
from importlib import import_module

import pytest

from tests.fuzz.harnesses import HARNESSES
from tests.helpers.project import ROOT
from tests.limits.capped import MEMORY, capped
from tests.limits.cases import CASES
from tests.limits.shapes import SHAPES

UNITS = {"": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
PAGE = (ROOT / "docs/reference/limits.md").read_text()
ROWS = re.findall(r"^\|.*\| ([\d,]+) ?(\w*) <!-- (\S+) --> \|$", PAGE, re.M)
STATED = {name: int(number.replace(",", "")) * UNITS[unit] for number, unit, name in ROWS}


@pytest.fixture(scope="module", autouse=True)
def warm(tmp_path_factory):
    """What the parent has loaded, no child has to."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("warm"))
        for name in SHAPES:
            HARNESSES[name].feed(HARNESSES[name].samples()[0])


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("analyzer.support.cache.write_atomically", lambda *_: None)


def test_every_row_of_the_page_is_tried():
    assert STATED.keys() == CASES.keys()
    assert len(ROWS) == len(re.findall(r"^\|(?! What |---)", PAGE, re.M))


@pytest.mark.parametrize("name", STATED)
def test_a_limit_is_as_stated(name):
    module, _, constant = name.rpartition(".")
    limit, case = STATED[name], CASES[name]
    assert getattr(import_module(f"analyzer.{module}"), constant) == limit
    past = capped(case.attempt, limit + 1)
    assert past.kind == "error" and case.words in past.text, past
    if case.is_cheap:
        assert capped(case.attempt, limit) == ("result", "")


@pytest.mark.parametrize(("kind", "shape"), [(kind, shape) for kind in SHAPES for shape in SHAPES[kind]])
def test_an_awkward_shape_comes_to_an_end(kind, shape):
    ending = capped(HARNESSES[kind].feed, SHAPES[kind][shape].encode())
    assert ending.kind in ("result", "error"), ending.text


def test_the_caps_bite():
    assert "MemoryError" in capped(bytearray, 2 * MEMORY).text
    assert capped(sum, iter(int, 1), seconds=1) == ("killed", "SIGXCPU")
