"""Accidents: odd streams, locales and folders for the command, and wrong arguments from Python."""

import os
import signal
import subprocess
import sys

import pytest

import analyzer
from analyzer import codegen, expr
from tests.helpers.project import ROOT

KERNEL = ROOT / "examples/kernels/gfx950/saxpy.s"
COMMAND = f'"{sys.executable}" -m analyzer'


def shell(line, folder, **variables):
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **variables}
    done = subprocess.run(line, shell=True, cwd=folder, env=environment, capture_output=True)
    assert b"Traceback" not in done.stderr and b"Exception ignored" not in done.stderr, done.stderr
    return done


@pytest.mark.parametrize(("encoding", "branch"), [("cp1252", "`- "), ("ascii", "└─ ")])
def test_a_proof_is_drawn_in_any_encoding(encoding, branch, tmp_path):
    done = shell(f"{COMMAND} why 'writes_scc(\"s_add_u32\")'", tmp_path, PYTHONIOENCODING=encoding)
    assert done.returncode == 0 and branch.encode() in done.stdout


@pytest.mark.parametrize(
    ("rest", "status", "said"),
    [
        ("equiv a a >/dev/full", 2, b"No space left"),
        ("equiv a a >&-", 0, b""),
        ("equiv a + 2>&-", 2, b""),
        ("gen - <&-", 2, b"no statements"),
        ("gen - </dev/zero", 2, b"larger than the limit"),
    ],
)
def test_streams_that_are_closed_full_or_endless(rest, status, said, tmp_path):
    done = shell(f"{COMMAND} {rest}", tmp_path)
    assert done.returncode == status and said in done.stderr


def test_a_name_that_is_not_text_can_be_shown(tmp_path):
    name = b"caf\xe9 {0} %s.s"
    faulty = (ROOT / "examples/cases/scalar-loads-out-of-order/bad.s").read_bytes()
    (tmp_path / os.fsdecode(name)).write_bytes(faulty)
    done = shell(f"{COMMAND} check caf*", tmp_path, PYTHONIOENCODING="utf-8:strict")
    assert done.returncode == 1 and b"{0} %s.s:8: error" in done.stdout


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    done = shell(f"{COMMAND} equiv a+b b+a", tmp_path, ISA_ANALYZER_CACHE=str(tmp_path / "file/cache"))
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_link_that_leads_to_itself_is_named(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    done = shell(f"{COMMAND} facts export loop --relation instruction", tmp_path)
    assert done.returncode == 2 and b"loop: cannot" in done.stderr


def test_ctrl_c_is_quiet(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    command = [sys.executable, "-m", "analyzer", "gen", tmp_path / "pipe"]
    restore = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with (
        subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, preexec_fn=restore) as process,
        (tmp_path / "pipe").open("w"),  # Returns once the command is reading.
    ):
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"interrupted\n")


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda: analyzer.load_isa(950), "name to be str"),
        (lambda: analyzer.load_isa("cdna4", rules=None), "rules to be"),
        (lambda: analyzer.load_isa("cdna4", overlay="x"), "unexpected keyword"),
        (lambda: analyzer.load_isa("cdna4", overlays="a\0"), "not valid"),
        (lambda: analyzer.load_isa("cdna4").query(b"instruction(I)"), "body to be str"),
        (lambda: analyzer.load_kernel(KERNEL, analyzer.load_isa("cdna4")), "isa to be str"),
        (lambda: analyzer.load_kernel(KERNEL, define=["N=4"]), "define to be Mapping"),
        (lambda: list(analyzer.load_kernels(None)), "path to be"),
        (lambda: analyzer.load_kernel(KERNEL).check(rules=[None]), "rules to be"),
        (lambda: analyzer.diff_isas("cdna4", "rdna4"), "left to be Isa"),
        (lambda: codegen.generate(KERNEL), "program to be"),
        (lambda: expr.parse(None), "text to be str"),
        (lambda: expr.compare(expr.parse("a"), expr.parse("a"), rules="absent.dl"), "absent.dl: cannot read"),
    ],
)
def test_a_wrong_argument_is_named(call, said):
    with pytest.raises(analyzer.AnalyzerError, match=said):
        call()


def test_one_folder_needs_no_list(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/a.inc").write_text("s_nop 0")
    (tmp_path / "k.s").write_text('.include "a.inc"\ns_endpgm')
    kernel = analyzer.load_kernel(tmp_path / "k.s", "cdna4", include=str(tmp_path / "parts"))
    assert len(kernel.module.instructions) == 2
