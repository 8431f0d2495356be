import os
import subprocess
import sys

import pytest

from analyzer.errors import InputError
from analyzer.support import cache
from tests.helpers.project import ROOT

WRITER = """
import sys
from analyzer.support import cache
for number in range(300):
    cache.store(cache.digest(sys.argv[1], str(number)), "x" * 10_000)
    cache.store(cache.digest("shared"), sys.argv[1] * 10_000)
    assert cache.load(cache.digest("shared")) in (None, *(name * 10_000 for name in "abc"))
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ISA_ANALYZER_CACHE", str(tmp_path))
    monkeypatch.setenv("ISA_ANALYZER_CACHE_MB", "1")
    return tmp_path


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_what_went_unused_the_longest_goes_first(folder):
    strangers = [folder / "repl-history", folder / "ab" / "notes.txt"]
    for path in strangers:
        path.parent.mkdir(exist_ok=True)
        path.touch()
        os.utime(path, (0, 0))
    keys = [cache.digest(str(number)) for number in range(150)]
    for key in keys:
        cache.store(key, "x" * 20_000)
        assert cache.load(keys[0])
        assert size(folder) <= 2**20
    assert not any(map(cache.load, keys[1:70]))
    assert all(map(cache.load, keys[-20:]))
    assert all(path.exists() for path in strangers)


def test_several_processes_keep_to_the_bound(folder):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, name], cwd=ROOT) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert 2**19 < size(folder) <= 2**20


def test_a_damaged_entry_is_a_miss(folder):
    cache.store(key := cache.digest("key"), [1, 2])
    (entry,) = folder.glob("??/*")
    entry.write_bytes(entry.read_bytes().replace(b"[1,2]", b"[1,3]"))
    assert cache.load(key) is None


def test_a_bound_that_is_no_number_is_refused(folder, monkeypatch):
    monkeypatch.setenv("ISA_ANALYZER_CACHE_MB", "2G")
    with pytest.raises(InputError, match="whole number of megabytes"):
        cache.store(cache.digest("key"), 1)
