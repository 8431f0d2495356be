"""Small inputs that each stand for a kind of fault, or of false alarm. `faults/check.tsv` has their answers.

`expect` is a rule that must give an error or a warning, and after `only:` no other may; `clean`, for
status 0; or `fails`, for status 1 or 2 with a message.
"""

import csv
import json
from pathlib import Path

import pytest

from tests.batch.support import check

FAULTS = Path(__file__).parent / "faults"
ROWS = list(csv.DictReader((FAULTS / "check.tsv").read_text().splitlines(), delimiter="\t"))


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_the_answer(row):
    options = [] if row["options"] == "-" else row["options"].split()
    result = check(FAULTS / "check" / row["file"], *options, "--format", "json")
    data = json.loads(result.stdout)
    rules = {finding["rule"] for finding in data["findings"] if finding["severity"] != "note"}
    if row["expect"] == "clean":
        assert (result.exit_code, rules) == (0, set())
    elif row["expect"] == "fails":
        assert result.exit_code == (2 if data["errors"] else 1)
    elif row["expect"].startswith("only:"):
        assert (result.exit_code, rules) == (1, {row["expect"].removeprefix("only:")})
    else:
        assert result.exit_code == 1
        assert row["expect"] in rules


def test_every_file_has_a_row():
    files = {path.name for path in (FAULTS / "check").iterdir() if path.suffix != ".inc"}
    assert files == {row["file"] for row in ROWS}
