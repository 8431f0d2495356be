import json
from pathlib import Path

import pytest

from tests.helpers.commands import analyze
from tests.repair.test_edits import END, LOAD, USE, WAIT

FAULTY, MENDED = LOAD + USE + END, LOAD + WAIT + USE + END


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.s").write_text(FAULTY)
    return Path("k.s")


def fix(*arguments):
    return analyze("fix", "k.s", "--isa", "cdna4", *arguments)


def test_where_the_text_goes(source):
    assert fix().stdout == MENDED
    assert fix("--diff").stdout == f"--- k.s\n+++ k.s\n@@ -1,3 +1,4 @@\n {LOAD}+{WAIT} {USE} {END}"
    changes = json.loads(fix("-o", "new.s", "--format", "json").stdout)["changes"]
    assert changes == [{"file": "k.s", "line": 2, "old": "", "new": WAIT.strip()}]
    assert (source.read_text(), Path("new.s").read_text()) == (FAULTY, MENDED)


def test_in_place_keeps_links_and_permissions(source):
    source.rename("real.s").chmod(0o640)
    source.symlink_to("real.s")
    assert fix("--in-place").exit_code == 0
    assert (source.is_symlink(), source.stat().st_mode & 0o777, source.read_text()) == (True, 0o640, MENDED)
    before = source.stat()
    assert "nothing changed" in fix("--in-place").stdout
    assert source.stat().st_ino == before.st_ino


def test_what_is_left_has_its_line_in_the_new_file(source):
    source.write_text(f"{LOAD}{USE}    s_cselect_b32 s2, 0, 1\n{END}")
    result = fix("-o", "new.s")
    assert result.exit_code == 1
    assert "new.s:4: error" in result.stdout


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        (f"    s_cbranch_scc0 3\n{LOAD}{USE}{USE}{END}", ["--in-place"]),
        (FAULTY, ["--in-place", "--diff"]),
        (FAULTY, ["-o", "."]),
    ],
)
def test_an_error_changes_nothing(source, text, arguments):
    source.write_text(text)
    assert fix(*arguments).exit_code == 2
    assert (source.read_text(), list(Path().iterdir())) == (text, [source])
