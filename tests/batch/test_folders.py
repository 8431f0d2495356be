"""Walking a tree, the order of the output, and what is taken from the cache."""

import json
import os
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from analyzer.asm.binary.file_kinds import BUNDLE
from analyzer.batch import run
from analyzer.batch.walk import Walk
from analyzer.check import CheckOptions
from tests.asm.support import run as run_tool
from tests.batch.support import FAULT, RULE, check, code_object, kernel, report, write


def host_library(path, code=None):
    source = ".text\n.byte 0\n"
    if code:
        name = b"hipv4-amdgcn-amd-amdhsa--gfx950"
        header = BUNDLE + struct.pack("<QQQQ", 1, 256, len(code), len(name)) + name
        data = header.ljust(256, b"\0") + code
        source += f'.section .hip_fatbin,"a",@progbits\n.byte {",".join(map(str, data))}\n'
    run_tool("llvm-mc-22", "-triple=x86_64-linux", "-filetype=obj", "-o", path, stdin=source)


def test_a_mixed_tree_gives_one_output_however_it_runs(here, monkeypatch):
    write(here / "lib/a/two.S", kernel(FAULT * 2, "twice"))
    write(here / "lib/clean.s", kernel())
    code = code_object(here / "lib/b.co", FAULT, "binary").read_bytes()
    (here / "lib/cut.co").write_bytes(code[:200])
    (here / "lib/old.hsaco").write_bytes(code[:48] + b"\x2f" + code[49:])
    write(here / "lib/pointer.co", "version https://git-lfs.github.com/spec/v1\n")
    host_library(here / "lib/libgpu.so.1", code)
    host_library(here / "lib/libplain.so")
    (here / "lib/libgpu.so.1.2").symlink_to("libgpu.so.1")
    write(here / "lib/README", "text")

    first = check("lib", "--jobs", 2, "--format", "json")
    data = json.loads(first.stdout)

    assert first.exit_code == 2
    files = ["lib/a/two.S", "lib/a/two.S", "lib/b.co", "lib/libgpu.so.1(gfx950)"]
    assert [each["file"] for each in data["findings"]] == files
    causes = {"lib/cut.co": "cut off", "lib/pointer.co": "Git LFS"}
    assert [each["file"] for each in data["errors"]] == list(causes)
    assert all(causes[each["file"]] in each["message"] in first.stderr for each in data["errors"])
    assert {each["file"]: each["reason"] for each in data["passed_over"]} == {
        "lib/README": "not GPU code",
        "lib/libgpu.so.1.2": "already reached by another path",
        "lib/libplain.so": "host code with no GPU code",
        "lib/old.hsaco": "for a processor that is not supported",
    }
    assert data["summary"]["by_rule"] == [{"rule": "hazard", "findings": 4, "kernels": 3}]
    assert [each["kernel"] for each in data["summary"]["by_kernel"]] == ["twice", "binary", "binary"]
    assert "7 of 7 files done, 0 from the cache" in first.stderr

    again = check("lib", "--jobs", 1, "--format", "json")
    assert again.stdout == first.stdout
    assert "7 of 7 files done, 4 from the cache" in again.stderr

    # Now every file counts as large, and each result is awaited before the next file begins.
    monkeypatch.setattr(run, "MAX_SENT_BYTES", 0)
    monkeypatch.setattr(run, "LOOKAHEAD", 0)
    assert check("lib", "--jobs", 1, "--recheck", "--format", "json").stdout == first.stdout


def test_the_walk_survives_loops_pipes_and_broken_links(here):
    for name in ("t/a.s", "t/.git/b.s", "t/build/c.s", "t/sub/x_test.s", "t/sub/d.ASM"):
        write(here / name, "")
    (here / "t/sub/loop").symlink_to("..")
    (here / "t/lost.co").symlink_to("nowhere")
    (here / "t/lost.txt").symlink_to("nowhere")
    os.mkfifo(here / "t/pipe.s")

    walk = Walk(["t/", "./t/a.s"], exclude=["build/", "*_test.s"])

    assert walk.files == ["t/a.s", "t/lost.co", "t/sub/d.ASM"]
    assert walk.passed_over == {
        "t/.git": "hidden",
        "t/build": "excluded",
        "t/lost.txt": "a broken link",
        "t/pipe.s": "not a regular file",
        "t/sub/loop": "already reached by another path",
        "t/sub/x_test.s": "excluded",
    }


def test_a_folder_with_no_code_is_no_pass(here):
    write(here / "docs/notes.txt", "text")
    result = check("docs")
    assert result.exit_code == 2
    assert "docs: the folder has no assembly" in result.stderr


def test_one_small_file_starts_no_process(here, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    assert check(write(here / "k.s", kernel(FAULT))).exit_code == 1


def outcome(**options):
    """Whether k.s came from the cache, and the rules that it breaks."""
    cached = []
    (result,) = run.check_files(["k.s"], CheckOptions(**options), jobs=1, seconds=0, on_done=cached.append)
    return cached[0], [finding["rule"] for finding in result["findings"]]


def test_the_cache_follows_content_and_includes(here):
    write(here / "k.s", kernel('.include "outer.inc"\n'))
    write(here / "inc/outer.inc", '.include "inner.inc"\n')
    write(here / "inc/inner.inc", FAULT)
    assert outcome(include=["inc"]) == (False, ["hazard"])
    (here / "k.s").touch()
    assert outcome(include=["inc"]) == (True, ["hazard"])
    write(here / "inc/inner.inc", "s_nop 0\n")
    assert outcome(include=["inc"]) == (False, [])
    write(here / "outer.inc", FAULT * 2)  # It hides the other.
    assert outcome(include=["inc"]) == (False, ["hazard", "hazard"])
    write(here / "k.s", kernel())
    assert outcome(include=["inc"]) == (False, [])


def test_the_cache_follows_options_rules_overlays_and_the_tool(here, monkeypatch):
    write(here / "k.s", kernel(f".ifndef SAFE\n{FAULT}.endif\n"))
    assert outcome() == (False, ["hazard"])
    assert outcome(ignore=["hazard"]) == (False, [])
    assert outcome(define={"SAFE": 1}) == (False, [])
    for name, options in {"my.dl": {"rules": ["my.dl"]}, "o/rules/checks/my.dl": {"overlays": ["o"]}}.items():
        for rule in ("one", "two"):
            write(here / name, RULE.format(rule, "s_endpgm"))
            assert outcome(**options) == (False, ["hazard", rule])
        assert outcome(**options) == (True, ["hazard", "two"])
    assert outcome() == (True, ["hazard"])
    monkeypatch.setattr("analyzer.batch.settings.tool_digest", lambda: "the next release")
    assert outcome() == (False, ["hazard"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--isa", "gfx9999"], "gfx9999"),
        (["--select", "hazrd"], "did you mean hazard"),
        (["--rules", "absent.dl"], "absent.dl: cannot read"),
        (["--time-limit", "nan"], "needs a number"),
        (["--update-baseline"], "needs --baseline"),
    ],
)
def test_a_faulty_option_is_reported_once(here, options, cause):
    write(here / "t/a.s", kernel())
    write(here / "t/b.s", kernel())
    result = check("t", "-j", 1, *options)
    assert (result.exit_code, result.stdout, result.stderr.count(cause)) == (2, "", 1)


def test_odd_names_reach_a_worker_and_come_back(here):
    names = ["t/-a b.s", os.fsdecode(b"t/\xff.s")]
    shutil.copy(write(Path(names[0]), kernel(FAULT)), names[1])
    write(here / "msgpack.py", "raise SystemExit('the checked folder must not be imported from')")
    status, data = report("t", "-j", 1)
    assert (status, [each["file"] for each in data["findings"]]) == (1, names)
