"""CDNA5's tensor and asynchronous copies, as Triton's Gluon compiles them (triton/build_copies.py)."""

import re
from pathlib import Path

import numpy as np
import pytest

from analyzer import Kernel
from analyzer.asm.reader import read_assembly

FOLDER = Path(__file__).with_name("triton") / "copies"
X = np.arange(1, 20 * 36 + 1, dtype=np.float32).reshape(20, 36)
# Each kernel with the part of X that it takes for its tensor, and the rows of that in its tile of 16 by 32.
CASES = {
    "padded": (X[:11, :20], np.s_[:]),
    "announced": (X, np.s_[:16]),
    "gathered": (X, np.s_[::2]),
    "by_lanes": (X, np.s_[:16]),
}


def launched(name, text):
    x, out = CASES[name][0].copy(), np.full((16, 32), -1, np.float32)
    arguments = [x, out, *np.int32(x.shape), np.zeros(1), np.zeros(1)]
    kernel = Kernel(read_assembly(text))
    return kernel, out, kernel.launch(1, 64, arguments, lds=4096, sanitize=True).findings


@pytest.mark.parametrize("name", CASES)
def test_a_copy_is_right_and_clean(name):
    kernel, out, findings = launched(name, (FOLDER / f"{name}.s").read_text())
    part = CASES[name][0][CASES[name][1], :32]
    assert np.array_equal(out, np.pad(part, [(0, 16 - len(part)), (0, 32 - part.shape[1])]))
    assert findings == kernel.check() == []


@pytest.mark.parametrize(
    ("name", "dropped", "is_seen_by_check"),
    [
        ("padded", "s_wait_tensorcnt", True),
        ("announced", r"s_cbranch_\w+", False),
        ("by_lanes", r"s_cbranch_\w+", False),
    ],
)
def test_a_copy_that_is_not_awaited_races(name, dropped, is_seen_by_check):
    before, copy, after = re.split(r"(\w+_to_lds)", (FOLDER / f"{name}.s").read_text(), maxsplit=1)
    kernel, _, findings = launched(name, before + copy + re.sub(rf"\t{dropped} .*", "", after))
    assert {each.rule for each in findings} & {"lds-race", "wait-missing"}
    assert "wait-missing" in {each.rule for each in kernel.check()} or not is_seen_by_check
