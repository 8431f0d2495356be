"""Kernels that launch from Triton's own metadata."""

import json
import shutil
from collections import namedtuple
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner
from ml_dtypes import bfloat16

import analyzer
from analyzer.cli import analyze
from analyzer.errors import InputError

CACHED = Path(__file__).with_name("triton") / "cached"
X = (np.arange(3 * 208).reshape(3, 208) % 13).astype(bfloat16)
WANTED = (-2 * X.astype(float).sum(axis=1) + 0.5).tolist()
SCALARS = {"n": 208, "scale": 2, "shift": 0.5, "is_negated": True}


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(CACHED, tmp_path / "ABC"))


def compiled():
    metadata = json.loads((CACHED / "scaled_sum.json").read_text())
    stages = {stage: (CACHED / f"scaled_sum.{stage}").read_text() for stage in ("amdgcn", "ttir")}
    return SimpleNamespace(asm=stages, metadata=namedtuple("KernelMetadata", metadata)(**metadata))


def restate(folder, **changes):
    path = folder / "scaled_sum.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


def result(source, *scalars, **options):
    out = np.zeros(3, np.float32)
    analyzer.load_kernel(source).launch(3, args=[X, out, *(scalars or SCALARS.values())], **options)
    return out.tolist()


def test_only_the_grid_and_the_kernel_s_own_arguments_are_needed(folder, caplog):
    for source in (folder, folder.parent, folder / "scaled_sum.amdgcn", compiled()):
        assert result(source) == WANTED
    assert not caplog.messages


def test_by_name():
    out = np.zeros(3, np.float32)
    analyzer.load_kernel(CACHED).launch(3, args={**SCALARS, "out": out, "x": X})
    assert out.tolist() == WANTED


def test_what_the_metadata_gives_may_still_be_spelt_out(caplog):
    assert result(CACHED, *SCALARS.values(), None, None, block=256, lds=65536) == WANTED
    assert not caplog.messages


def test_with_no_ir_the_arguments_have_no_types(folder):
    (folder / "scaled_sum.ttir").unlink()
    assert result(folder, np.int32(208), np.float32(2), bfloat16(0.5), np.True_) == WANTED


def test_what_the_kernel_was_specialised_for_is_held_to(caplog):
    analyzer.load_kernel(CACHED).launch(1, args=[X.astype(np.float16), np.zeros(1, "f4"), 200, 1, 0, False])
    assert "(x) is a bfloat*, but the array holds float16, not bfloat16" in caplog.messages[0]
    assert "(n) is 200, but the kernel was built for a multiple of 16" in caplog.messages[1]


def test_scratch_is_supplied_for_each_workgroup(folder):
    restate(folder, global_scratch_size=4)
    code = folder / "scaled_sum.amdgcn"
    store = "s_load_dwordx2 s[40:41], s[0:1], 32\nv_mov_b32 v9, 8\nglobal_store_dword v9, v9, s[40:41]"
    code.write_text(code.read_text().replace(".LBB0_0:", f".LBB0_0:\n{store}"))
    assert result(folder) == WANTED
    with pytest.raises(InputError, match="argument global_scratch, which has 8 bytes"):
        analyzer.load_kernel(folder).launch(2, args=[X, np.zeros(3, "f4"), *SCALARS.values()])


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("x.npy", X.astype(np.float32))
    given = ["x=bf16:x.npy", "out=out.npy=f32[3]", "n=208", "scale=2", "shift=0.5", "is_negated=1"]
    ran = CliRunner().invoke(analyze, ["run", str(CACHED), "--grid=3", *[f"--arg={each}" for each in given]])
    assert (ran.exit_code, ran.stderr) == (0, "")
    assert np.load("out.npy").tolist() == WANTED


def test_a_cache_of_several_kernels(folder):
    other = Path(shutil.copytree(folder, folder.with_name("DEF")))
    with pytest.raises(InputError, match=r"2 builds of scaled_sum; choose one of .*ABC, .*DEF"):
        analyzer.load_kernel(folder.parent)
    (other / "scaled_sum.amdgcn").rename(other / "add.amdgcn")
    with pytest.raises(InputError, match="2 kernels; choose one of add, scaled_sum"):
        analyzer.load_kernel(folder.parent)
    with pytest.raises(InputError, match="no kernel scaled_sun; did you mean scaled_sum"):
        analyzer.load_kernel(folder.parent, name="scaled_sun")
    assert analyzer.load_kernel(folder.parent, name="scaled_sum").entry.dynamic_lds == 16


def test_damaged_files(folder):
    restate(folder, shared="lots")
    with pytest.raises(InputError, match=r"scaled_sum\.json: .* a whole number for shared"):
        analyzer.load_kernel(folder)
    (folder / "scaled_sum.ttir").write_text("tt.func public @scaled_sum(%x: i32) {")
    with pytest.raises(InputError, match="disagree about its arguments"):
        analyzer.load_kernel(folder)
    (folder / "scaled_sum.json").write_text("{\n,")
    with pytest.raises(InputError, match=r"scaled_sum\.json:2: cannot read Triton's metadata"):
        analyzer.load_kernel(folder)
    (folder / "scaled_sum.amdgcn").unlink()
    with pytest.raises(InputError, match="holds no kernel that Triton compiled"):
        analyzer.load_kernel(folder)
