"""Each corrected kernel of the reference cases computes the values that its launch.json gives."""

import json
import runpy

import analyzer
from tests.helpers.project import shared


def test_every_corrected_kernel_gives_its_values():
    reader, outcomes = runpy.run_path(str(shared("launch.py"))), {}
    for path in sorted(shared("cases").glob("*/launch.json")):
        launch = json.loads(path.read_text())
        keywords = reader["keywords"](launch)
        analyzer.load_kernel(path.with_name("good.s")).launch(**keywords)
        outcomes[path.parent.name] = reader["is_right"](launch, keywords["args"])
    assert outcomes["d16-load-under-ecc"]
    assert [name for name, is_right in outcomes.items() if not is_right] == []
