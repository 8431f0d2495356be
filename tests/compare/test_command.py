import json

import numpy as np
import pytest

from tests.compare.support import FIRST_LINE, text_of
from tests.helpers.commands import analyze

LAUNCH = ("--isa", "cdna4", "--grid", 1, "--block", 64)
BUFFERS = ("--arg", "x.npy", "--arg", "bf16[128]", "--arg", "out.npy=f32[8,8]")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", np.zeros(64, np.float32))
    (tmp_path / "a.s").write_text(text_of("v_mov_b32 v3, v1"))
    (tmp_path / "b.s").write_text(text_of("v_max_f32 v3, v1, v2"))


def test_a_proof_changes_no_file(tmp_path):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = analyze("compare", "a.s", "a.s", *LAUNCH, *BUFFERS, "--format", "json")
    data = json.loads(result.stdout)
    assert (result.exit_code, data["verdict"], data["witness"]) == (0, "proved", None)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_run_replays_the_witness():
    result = analyze("compare", "a.s", "b.s", *LAUNCH, *BUFFERS, "-o", "found", "--format", "json")
    witness = json.loads(result.stdout)["witness"]
    assert (result.exit_code, witness["argument"], witness["lines"][1]) == (1, 2, FIRST_LINE)
    for file, value in zip(("a.s", "b.s"), witness["values"], strict=True):
        args = [word for each in witness["args"] for word in ("--arg", each)]
        assert analyze("run", file, *LAUNCH, *args, "-o", "after").exit_code == 0
        assert np.load("after/arg2.npy")[tuple(witness["element"])] == value


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        (["--keep", "7"], "no buffer"),
        (["--tolerance", "nan"], "tolerance"),
        (["--fast-matrices"], "cannot compare"),
        (["--kernel", "absent"], "absent"),
        (["-o", "a.s"], "is a file"),
    ],
)
def test_bad_input(more, cause):
    result = analyze("compare", "a.s", "b.s", *LAUNCH, *BUFFERS, *more)
    assert result.exit_code == 2
    assert cause in result.stderr
