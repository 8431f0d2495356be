"""Launches that run with a warning, and keywords of the wrong kind."""

import numpy as np
import pytest

import analyzer
from analyzer.errors import AnalyzerError
from analyzer.kernel import Kernel
from tests.machine.building import EXAMPLES, gpu_kernel, hip_module


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("doubts")


def saxpy(processor="gfx950"):
    return analyzer.load_kernel(EXAMPLES / processor / "saxpy.s")


def floats(type=np.float32):
    return np.ones(64, type)


def test_numpy_s_default_type_for_a_float_pointer(caplog):
    saxpy().launch(1, 256, [floats(), floats(), 2, 64])
    assert not caplog.messages
    saxpy().launch(1, 256, [floats(), floats(float), 2, 64])
    [message] = caplog.messages
    assert "saxpy.s:" in message
    assert "argument 1" in message
    assert "is a float*, but the array holds float64, not float32" in message


@pytest.mark.parametrize(
    ("element", "suited", "unsuited"),
    [
        ("uint", ["u4", "i4", ">u4"], ["i8", "f4", "u1"]),
        ("uchar", ["u1", "i1", "?"], ["u2"]),
        ("float2", ["f4", "c8", [("x", "f4"), ("y", "f4")]], ["f8", "c16", "i4"]),
        ("half", ["f2"], ["f4", "u2"]),
        ("void", ["f8", "u1"], []),
    ],
)
def test_which_arrays_suit_a_pointer(folder, caplog, element, suited, unsuited):
    source = folder / f"{element}.cl"
    source.write_text(f"kernel void k(global {element} *p) {{}}")
    for type in [*suited, *unsuited]:
        caplog.clear()
        gpu_kernel(source, "k", "gfx942", "-O2").launch(1, 1, [np.zeros(4, type)])
        assert len(caplog.messages) == (type in unsuited), type


@pytest.mark.parametrize(
    ("value", "said"),
    [(2, "2 is passed as an integer"), (2.0, "2.0 is passed as a float"), (np.float32(2), None)],
)
def test_a_bare_number_for_a_hip_kernel(folder, caplog, value, said):
    source, out = folder / "bare.hip", floats()
    source.write_text('extern "C" __attribute__((global)) void k(float *out, float a) { *out = a; }')
    Kernel(hip_module(source, "gfx942", "-O2")).launch(1, 1, [out, value])
    assert [said in message for message in caplog.messages] == [True] * bool(said)
    assert (out[0] == 2) == (type(value) is not int)


@pytest.mark.parametrize("processor", ["gfx1201", "gfx1150"])
def test_more_lds_than_the_target_has(caplog, processor):
    most = 65536
    saxpy(processor).launch(1, 256, [floats(), floats(), 2, 64], lds=most)
    saxpy("gfx950").launch(1, 256, [floats(), floats(), 2, 64], lds=most + 4)
    assert not caplog.messages
    saxpy(processor).launch(1, 256, [floats(), floats(), 2, 64], lds=most + 4)
    assert "65,540 bytes of LDS would not launch on a GPU" in caplog.text


def test_arguments_that_overlap():
    given = {20: np.uint32(64), 16: np.float32(2), 8: floats(), 0: floats()}
    assert saxpy().launch(1, 256, given).written
    with pytest.raises(AnalyzerError, match="at offset 16 has 8 bytes, so it overlaps the one at 20"):
        saxpy().launch(1, 256, {**given, 16: np.float64(2)})


@pytest.mark.parametrize("keyword", ["watch", "progress", "semantics"])
@pytest.mark.parametrize("value", [True, 3, "trace", [1]])
def test_a_keyword_of_the_wrong_kind(keyword, value):
    with pytest.raises(AnalyzerError, match=f"{keyword} needs"):
        saxpy().launch(1, 256, [floats(), floats(), 2, 64], **{keyword: value})
    assert saxpy().launch(1, 256, [floats(), floats(), 2, 64], **{keyword: False}).written


@pytest.mark.parametrize("path", [None, 3, b"k.s", ["k.s"], "a\0b.s", ""])
def test_a_path_of_the_wrong_kind(path):
    with pytest.raises(AnalyzerError):
        analyzer.load_kernel(path)
