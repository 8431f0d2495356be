"""A sanitized run finds each reference case that a run can show, and passes each corrected twin."""

import json
import re
import runpy

import analyzer
from tests.helpers.project import ROOT, shared

RULES = {path.name for path in (ROOT / "rules/sanitizer").iterdir()}


def test_every_case_with_a_launch():
    reader, wrong, found = runpy.run_path(str(shared("launch.py"))), [], set()

    def findings(path):
        launch = json.loads(path.with_name("launch.json").read_text())
        return analyzer.load_kernel(path).launch(**reader["keywords"](launch), sanitize=True).findings

    for folder in sorted(path.parent for path in shared("cases").glob("*/launch.json")):
        wrong += findings(folder / "good.s")
        text = (folder / "bad.s").read_text() if (folder / "bad.s").exists() else ""
        for rule in RULES.intersection(re.findall(r"expect: ([\w-]+)", text)):
            marked = {n for n, line in enumerate(text.splitlines(), 1) if f"expect: {rule}" in line}
            places = [each for each in findings(folder / "bad.s") if each.rule == rule]
            lines = {place.line for each in places for place in (each, *each.related[:1])}
            if rule == "offset-overflow" and lines:  # Any step from the product to the access will do.
                lines = set(range(min(lines), max(lines) + 1))
            wrong += [folder.name] * lines.isdisjoint(marked)
            found.add(rule)
    assert wrong == []
    assert found >= {"lds-race", "global-race", "wait-missing", "uninitialized-read", "offset-overflow"}
