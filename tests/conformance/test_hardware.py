"""The interpreter against results that AMD recorded on its GPUs."""

import csv
from collections import Counter, defaultdict

import numpy as np
import pytest

from analyzer.asm.reader import read_assembly
from analyzer.machine.launching.waves import run_waves
from tests.helpers.project import SHARED
from tests.machine.test_matrices import Product

FOLDER = SHARED / "oracles" / "hardware"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="needs ../shared/oracles/hardware")


def rows(name):
    with (FOLDER / name).open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def lane_results(kind):
    """(row, our result, the hardware's)"""
    batches = defaultdict(list)
    for row in rows("lanes.tsv"):
        if row["kind"] == kind:
            batches[row["target"], row["mode"], row["asm"]].append(row)
    for (target, mode, text), batch in batches.items():
        start = {name: [[int(row[name], 16)] for row in batch] for name in ("v0", "v1", "v2")}
        module = read_assembly(text, "test.s", target)
        after = run_waves(module, {**start, "mode": int(mode, 16)}, waves=len(batch), lds=0, scratch=0)
        for row, got in zip(batch, after["v6"][:, 0].tolist(), strict=True):
            yield row, got % 2 ** int(row["bits"]), int(row["v6"], 16)


@pytest.mark.parametrize(("kind", "count"), [("dot", 134), ("mode", 72)])
def test_lanes_are_exact(kind, count):
    results = list(lane_results(kind))
    assert len(results) == count
    assert [(row, hex(got)) for row, got, wanted in results if got != wanted] == []


def test_transcendentals_are_as_close_as_the_manual_says():
    exact, furthest = Counter(), Counter()
    for row, got, wanted in lane_results("transcendental"):
        name = row["asm"].split("_")[1]
        exact[name] += got == wanted
        furthest[name] = max(furthest[name], abs(got - wanted))
    assert exact == {"sin": 30, "cos": 30, "exp": 11, "log": 22, "rcp": 11, "rsq": 24, "sqrt": 23}
    assert furthest == {"sin": 2, "cos": 6, "exp": 1, "log": 1, "rcp": 1, "rsq": 1, "sqrt": 1}


def floats(text):
    return np.array([int(word, 16) for word in text.split()], np.uint32).view(np.float32)


def test_matrix_products_are_exact():
    recorded = rows("matrix.tsv")
    assert len(recorded) == 40
    for row in recorded:
        product = Product("cdna3", row["mnemonic"])
        product.a[:], product.b[:], product.c[:] = floats(row["a"]), floats(row["b"]), floats(row["c"])
        assert {*product.run().astype(np.float32).view(np.uint32).flat} == {int(row["d"], 16)}, row
