"""`analyze run`, and what it does to the user's files."""

import json
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from click.testing import CliRunner

from analyzer.cli import analyze
from analyzer.machine.launching.argument_text import TextArguments
from tests.machine.building import EXAMPLES

SAXPY = str(EXAMPLES / "gfx1201/saxpy.s")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", np.arange(300, dtype=np.float32))
    np.save("y.npy", np.ones((3, 100), np.float32, order="F"))
    return tmp_path


def run(arguments, *options, grid="2"):
    given = [part for argument in arguments.split() for part in ("--arg", argument)]
    result = CliRunner().invoke(analyze, ["run", SAXPY, "--grid", grid, "--block", "256", *given, *options])
    assert not isinstance(result.exception, Exception), result.exception
    return result


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_only_files_that_were_stored_to_are_written():
    result = run("x.npy y.npy f32:2 u32:0x12c", "--format", "json")
    assert json.loads(result.stdout)["written"] == ["y.npy"]
    assert np.array_equal(np.load("y.npy"), np.arange(300).reshape(3, 100) * 2 + 1)


def test_new_files_and_another_folder(folder):
    before = contents(folder)
    result = run("x.npy z.npy=f32[2,150] -0.5 300", "--out", "results")
    assert result.stdout.startswith("saxpy: 2 workgroups, 16 waves, ")
    assert np.array_equal(np.load("results/z.npy"), np.arange(300).reshape(2, 150) * -0.5)
    assert contents(folder) == before


def test_arguments_at_offsets():
    assert run("@8=y.npy @0=x.npy @20=u32:300 @16=hex:0000803f").stdout.endswith("wrote y.npy\n")
    assert np.load("y.npy")[2, 99] == 300


def test_trace():
    lines = run("x.npy y.npy 2 258", "--trace", "1:0").stdout.splitlines()
    assert "        exec_lo = 0x00000003" in lines
    assert "        global[0x2000000404] = 0x4400c000 (lane 1)" in lines


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("x.npy y.npy 2 301", "workgroup (1, 0, 0), wave 1, lane 12 reads 4 bytes"),
        ("x.npy z.npy=f32[299] 2 300", "argument 1, which has 1,196 bytes"),
        ("x.npy absent.npy 2 300", "absent.npy: cannot read the file"),
        ("x.npy text.npy 2 300", "text.npy: this is not a whole .npy file"),
        ("x.npy cut.npy 2 300", "cut.npy: this is not a whole .npy file"),
        ("x.npy objects.npy 2 300", "objects.npy: this is not a whole .npy file"),
        ("@0=x.npy y.npy 2 300", "each needs one of its own"),
        ("x.npy y.npy two 300", "cannot read the argument 'two'"),
        ("x.npy y.npy f33:2 300", "did you mean f32"),
        ("x.npy y.npy f16:1e9 300", "f16 cannot hold 1e9"),
        ("x.npy y.npy 2 u32:-1", "u32 cannot hold -1"),
        ("x.npy x.npy=f32[300] 2 300", "already an argument"),
        ("x.npy no/z.npy=f32[300] 2 300", "folder does not exist"),
        ("x.npy z.npy=f32[999999,999999] 2 300", "a buffer has at most"),
    ],
)
def test_a_failed_run_leaves_files_as_they_were(folder, arguments, message):
    (folder / "text.npy").write_text("1 2 3")
    (folder / "cut.npy").write_bytes((folder / "x.npy").read_bytes()[:-8])
    np.save("objects.npy", np.array([{}]))
    before = contents(folder)
    result = run(arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert contents(folder) == before


def test_no_file_is_replaced_unless_all_can_be(folder):
    (folder / "z.npy").mkdir()
    before = contents(folder)
    result = run("x.npy=f32[300] z.npy=f32[300] 2 300")
    assert result.exit_code == 2
    assert contents(folder) == before


def test_bad_grid():
    result = run("x.npy y.npy 2 300", grid="2,two")
    assert result.exit_code == 2
    assert "one to three whole numbers" in result.stderr


def test_chosen_workgroups_and_a_last_one_that_is_partly_filled():
    result = run("x.npy z.npy=f32[300] 1 999", "--work-items", "300", "--workgroup", "1-1,0")
    assert result.stdout.startswith("saxpy: 1 workgroup, 2 waves, ")
    assert np.load("z.npy").tolist() == [0] * 256 + list(range(256, 300))
    assert "no workgroup (2, 0, 0)" in run("x.npy y.npy 2 300", "--workgroup", "0-2").stderr
    assert "rising ranges" in run("x.npy y.npy 2 300", "--workgroup", "1-0").stderr


def test_a_file_s_name_may_have_an_equals_sign(folder):
    (folder / "x.npy").rename("lr=3.npy")
    assert run("lr=3.npy z=1.npy=f32[300] 2 300").stdout.endswith("wrote z=1.npy\n")


def copy_bytes(count, *arguments):
    """Runs a kernel that copies from its first argument to its second."""
    code = "s_load_b128 s[4:7], s[0:1], 0\nglobal_load_u8 v1, v0, s[4:5]\nglobal_store_b8 v0, v1, s[6:7]"
    Path("copy.s").write_text(f"{code}\ns_endpgm")
    options = ["--isa=gfx1201", "--grid=1", f"--block={count}", *[f"--arg={each}" for each in arguments]]
    return CliRunner().invoke(analyze, ["run", "copy.s", *options])


@pytest.mark.parametrize(
    ("name", "type"),
    [
        ("bf16", ml_dtypes.bfloat16),
        ("fp8", ml_dtypes.float8_e4m3fn),
        ("bf8", ml_dtypes.float8_e5m2),
        ("fp8fnuz", ml_dtypes.float8_e4m3fnuz),
        ("float8_e5m2fnuz", ml_dtypes.float8_e5m2fnuz),
    ],
)
def test_floats_that_numpy_lacks(name, type):
    numbers = np.float32([1.5, -0.3, 100, 0])
    rounded = numbers.astype(type)
    np.save("a.npy", numbers)
    np.save("c.npy", np.ones(4))
    np.save("bits.npy", np.zeros(4, f"u{rounded.itemsize}"))
    for files in (
        (f"{name}:a.npy", f"b.npy={name}[4]"),
        ("b.npy", f"{name}:bits.npy"),
        (f"{name}:b.npy", f"{name}:c.npy"),
    ):
        assert copy_bytes(rounded.nbytes, *files).exit_code == 0
    assert np.load("b.npy").tobytes() == np.load("bits.npy").tobytes() == rounded.tobytes()
    assert np.load("c.npy").tolist() == rounded.astype(float).tolist()
    assert np.array_equal(np.load("a.npy"), numbers)
    assert TextArguments([f"{name}:1.5"]).values == [type(1.5)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("fp8fnuz:x.npy y.npy", "x.npy: float8_e4m3fnuz cannot hold 248.0"),
        ("i8:x.npy y.npy", "a file of float32 cannot stand for int8"),
        ("f64:x.npy y.npy", "a file of float32 cannot stand for float64"),
        ("bf16:x.npy x.npy", "already an argument of another type"),
        ("x.npy bf16:x.npy", "already an argument of another type"),
        ("x.npy y.npy fp8:1000", "fp8 cannot hold 1000"),
        ("a=x.npy y.npy", "each needs one of its own"),
    ],
)
def test_conversions_that_are_refused(arguments, message):
    result = copy_bytes(1, *arguments.split())
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_a_narrow_trace_that_stops(folder):
    before = contents(folder)
    line = next(n for n, text in enumerate(Path(SAXPY).read_text().split("\n"), 1) if "global_store" in text)
    limits = ["--lanes=7,9", "--registers=v3,scc", f"--lines={line - 1}-{line}", f"--stop-at={line}"]
    result = run("x.npy y.npy 2 300", *limits, "--format=json")
    assert json.loads(result.stdout)["stopped_at"] == line
    steps, state = result.stderr.split("stopped before\n")
    assert steps.splitlines()[1:] == ["        v3, lane 7 = f32 15.0", "        v3, lane 9 = f32 19.0"]
    assert state.splitlines()[2:] == steps.splitlines()[1:]
    assert contents(folder) == before
    assert "came to that line 1 time" in run("x.npy y.npy 2 300", f"--stop-at={line}:2").stderr
