"""`analyze stats`, `analyze run --profile`, and questions about their relations."""

import csv
import json
import shutil
import subprocess

import pytest

from tests.helpers.commands import analyze
from tests.helpers.project import ROOT, SECONDS, tool
from tests.tuning.writing import kernel_text

EXAMPLES = ROOT / "examples/kernels/gfx950"
MATMUL = EXAMPLES / "matmul_tiled.s"
READ = "v_lshlrev_b32 v1, {}, v0\ntop:\nds_read_b32 v2, v1\ns_waitcnt lgkmcnt(0)\ns_cbranch_execz top"
LAUNCH = ("--grid", 2, "--block", 64, "--arg", "null", "--arg", "null")


def data(*arguments, status=0):
    result = analyze(*arguments, "--format", "json")
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def written(path, body, **described):
    path.write_text(kernel_text(body, **{"lds": 8192, "block": 64} | described))
    return path


@pytest.fixture
def good(tmp_path):
    return written(tmp_path / "good.s", READ.format(2))


@pytest.fixture
def bad(tmp_path):
    return written(tmp_path / "bad.s", READ.format(7))


def test_the_figures_in_json():
    (found,) = data("stats", MATMUL, "--lds", 30000)["kernels"]
    wanted = {"name": "matmul_tiled", "vgprs": 44, "agprs": 0, "sgprs": 20, "peak_live_vgprs": 41}
    wanted |= {"occupancy": 4, "llvm_occupancy": 8, "limited_by": "lds"}
    assert wanted.items() <= found.items()
    assert found["mix"] == {"VALU": 40, "Scalar": 23, "LDS": 17, "VMEM": 3}
    assert [(each["line"], each["bound_by"]) for each in found["loops"]] == [(31, "issue")]


@pytest.mark.sweep
def test_machine_code_has_the_figures_of_its_source(tmp_path):
    command = [tool("clang-22"), "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx950", "-c", MATMUL]
    subprocess.run([*command, "-o", tmp_path / "k.o"], check=True, timeout=SECONDS)
    (change,) = data("stats", MATMUL, tmp_path / "k.o", "--fail-if-worse", "-j", 1)["changes"]
    assert [each["figure"] for each in change["figures"] if each["before"] != each["after"]] == [
        "loop 1 line"
    ]
    assert "free       at 0x" in analyze("stats", tmp_path / "k.o", "--free-at", "0x8").stdout


@pytest.mark.sweep
def test_a_folder_gives_a_row_for_each_kernel(good, bad, tmp_path):
    rows = csv.DictReader(analyze("stats", tmp_path, "--format", "csv", "-j", 1).stdout.splitlines())
    assert [(row["file"], row["worst_lds_conflict"]) for row in rows] == [(str(bad), "62"), (str(good), "0")]


@pytest.mark.sweep
def test_two_folders_are_compared_by_workers(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "after")
    saxpy = tmp_path / "after/saxpy.s"
    saxpy.write_text(saxpy.read_text().replace("s_endpgm", "v_mov_b32 v99, 0\ns_endpgm"))
    found = data("stats", EXAMPLES, tmp_path / "after", "--fail-if-worse", "-j", 2, status=1)
    assert len(found["changes"]) == len([*EXAMPLES.glob("*.s")])
    assert [(each["kernel"], each["threshold"]) for each in found["failures"]] == [("saxpy", "min_occupancy")]


def test_two_files_side_by_side(good, bad):
    result = analyze("stats", good, bad, "--fail-if-worse", "-j", 1)
    assert result.exit_code == 1 and "cycles that one LDS access loses: 62, against 0" in result.stderr
    assert [line.split()[-1] for line in result.stdout.splitlines() if "loop 1 cycles" in line] == ["+62"]
    assert analyze("stats", bad, good, "--fail-if-worse", "-j", 1).exit_code == 0


@pytest.mark.parametrize(
    ("option", "met", "passed"),
    [("--max-vgprs", 3, 2), ("--max-sgprs", 6, 5), ("--min-occupancy", 2, 2.5), ("--max-conflicts", 62, 61)],
)
def test_thresholds(bad, option, met, passed):
    assert data("stats", bad, option, met)["failures"] == []
    (failure,) = data("stats", bad, option, passed, status=1)["failures"]
    assert (failure["value"], failure["limit"]) == (met, passed)


def test_what_is_not_known_is_no_pass(tmp_path):
    loaded = written(tmp_path / "a.s", "global_load_dword v1, v0, s[0:1]\ns_waitcnt 0\nds_read_b32 v2, v1")
    assert analyze("stats", loaded).exit_code == 0
    assert "not known" in data("stats", loaded, "--max-conflicts", 99, status=1)["failures"][0]["message"]
    result = analyze("stats", written(tmp_path / "b.s", "v_no_such_thing v200, v1"))
    assert result.exit_code == 1 and "line 2 is not counted" in result.stderr


def test_an_edit_and_other_options_are_not_answered_from_the_cache(good):
    assert [data("stats", good, "--lds", lds)["kernels"][0]["lds"] for lds in (0, 8)] == [8192, 8200]
    assert data("stats", written(good, READ.format(7)))["kernels"][0]["worst_lds_conflict"] == 62
    assert "findings" in data("check", good)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--kernel", "other"], "no kernel other"),
        (["--free-at", "900"], "no instruction at or after line 900"),
        (["--free-at", "1-2"], "expected one line"),
        (["--block", "2048"], "1,024 work-items"),
        (["--fail-if-worse"], "needs two paths"),
        (["--min-occupancy", "nan"], "--min-occupancy"),
        (["--html", "/no/such/page.html"], "cannot write"),
        (["missing.s"], "missing.s"),
    ],
)
def test_mistakes(good, arguments, said):
    result = analyze("stats", good, *arguments, "-j", 1)
    assert result.exit_code == 2 and said in result.stderr


def test_the_page_never_replaces_the_kernel(good):
    before = good.read_text()
    assert analyze("stats", good, "--html", good).exit_code == 2
    assert good.read_text() == before


def test_a_profile(bad):
    found = data("run", bad, *LAUNCH, "--profile")["profile"]
    counts = [(each["line"], each["executed"], each["lds_conflicts"]) for each in found]
    assert counts == [(2, 2, 0), (4, 2, 124), (5, 2, 0), (6, 2, 0), (7, 2, 0)]
    assert "lanes 0, 1, 2, 3 and 28 more meet in bank 0" in analyze("run", bad, *LAUNCH, "--profile").stdout


def test_a_profile_beside_the_sanitizer(bad):
    both = data("run", bad, *LAUNCH, "--profile", "--sanitize")
    assert both["profile"] == data("run", bad, *LAUNCH, "--profile")["profile"] and "findings" in both


def test_why_explains_the_figures(bad):
    result = analyze("why", "--asm", bad, 'limited_by(_, "lds")')
    assert result.exit_code == 0 and "facts/tuning/compute_units.tsv" in result.stdout
    assert data("query", "--asm", bad, "lds_conflicts(_, 1, Cycles, Lost)") == [{"Cycles": 64, "Lost": 62}]
    asked = data("run", bad, *LAUNCH, "--profile", "--query", "lds_conflicts(_, Times, _, Lost)")
    assert asked == [{"Times": 2, "Lost": 124}]


def test_an_overlay_corrects_a_number(good, tmp_path):
    (tmp_path / "mine/facts").mkdir(parents=True)
    (tmp_path / "mine/facts/memory_latencies.csv").write_text(
        "targets,traffic,cycles,source\ncdna3,lds,30,me\n"
    )
    usual, own = (data("stats", good, *more)["kernels"][0] for more in ([], ["--overlay", tmp_path / "mine"]))
    assert usual["loops"][0]["cycles"] - own["loops"][0]["cycles"] == 10
