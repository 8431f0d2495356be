"""A trace that is limited to lanes, lines and registers, and one that stops."""

import math

import numpy as np
import pytest

from analyzer.errors import InputError
from analyzer.machine import Result, Trace
from analyzer.report.trace import render, render_stop
from tests.machine.building import from_text

SUM = """s_load_dwordx2 s[4:5], s[0:1], 0
v_lshlrev_b32 v1, 3, v0
v_mov_b32 v4, 0
s_mov_b32 s6, 3
again: global_load_dwordx2 v[2:3], v1, s[4:5]
v_add_f32 v4, v4, v3
s_sub_i32 s6, s6, 1
s_cmp_eq_u32 s6, 0
s_cbranch_scc0 again
global_store_dword v1, v4, s[4:5]
s_endpgm"""
BUFFER = 2**36


def traced(text=SUM, *, data=None, wave=0, isa="gfx942", **options):
    data = np.arange(256, dtype=np.float32) if data is None else data
    run = from_text(text, isa).launch(1, 128, [data], watch=(trace := Trace(0, wave, **options)))
    assert run.stopped == bool(trace.stopped_at)
    return trace


def test_one_lane_of_one_line():
    [step, *others] = traced(wave=1, lanes=5, lines=5).steps
    assert len(others) == 2
    bits = np.float32([138, 139]).view(np.uint32).tolist()
    assert step.loads == [("global", 5, BUFFER + 552 + 4 * n, 4, bits[n]) for n in (0, 1)]
    assert step.registers == {"v2": {5: bits[0]}, "v3": {5: bits[1]}}
    assert render(step).splitlines()[1:] == [
        "        reads 8 bytes at global[0x1000000228] (lane 5)",
        "        v[2:3], lane 5 = (0x430a0000, 0x430b0000)",
    ]
    assert (others[0].registers, others[0].results) == ({}, step.results)


def test_one_register_shows_each_write_even_of_the_same_value():
    steps = traced(lanes=[1, range(3, 4)], registers="V4").steps
    assert [step.instruction.location.line for step in steps] == [3, 6, 6, 6]
    assert [step.results for step in steps[::3]] == [
        [Result("v4", "b32", {1: (0,), 3: (0,)})],
        [Result("v4", "f32", {1: (9.0,), 3: (21.0,)})],
    ]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("v_sub_i32 v1, 0, v0", "v1, lane 2 = i32 -2"),
        ("v_sub_u32 v1, 0, v0", "v1, lane 2 = u32 4294967294=0xfffffffe"),
        ("v_mul_f32 v1, 0x3dcccccd, v9", "v1, lane 2 = f32 0.1"),
        ("v_cvt_f64_i32 v[2:3], v0", "v[2:3], lane 2 = f64 2.0"),
        ("v_cvt_pkrtz_f16_f32 v1, 0.5, -4.0", "v1, lane 2 = f16 (0.5, -4.0)"),
        ("v_cvt_pk_bf16_f32 v1, 0.5, -4.0", "v1, lane 2 = bf16 (0.5, -4.0)"),
        ("v_mfma_f32_4x4x1_16b_f32 a[0:3], v9, v9, 1.0", "a[0:3], lane 2 = f32 (2.0, 2.0, 2.0, 2.0)"),
        ("v_cmp_gt_u32 vcc, 33, v0", "vcc = 0x00000001ffffffff"),
        ("s_sub_i32 s20, 1, 3", "s20 = i32 -2"),
        ("s_cmp_eq_u32 0, 0", "scc = 1"),
        ("s_mov_b64 exec, 0\nv_writelane_b32 v1, 7, 2", "v1, lane 2 = 0x00000007"),
        ("s_set_gpr_idx_on 2, gpr_idx(DST)\nv_mov_b32 v1, 7", "v3, lane 2 = 0x00000007"),
        ("s_mov_b64 s[2:3], 0\nbuffer_load_dword v1, off, s[0:3], 0", "lane 2 out of the buffer's range"),
    ],
)
def test_values_are_shown_as_their_type(text, shown):
    step = traced(f"v_mov_b32 v9, 1.0\n{text}\ns_endpgm", isa="gfx950", lanes=2).steps[-2]
    assert render(step).splitlines()[1].strip() == shown


def test_both_halves_of_a_dual_issue_and_lanes_that_are_off():
    text = "s_mov_b32 exec_lo, 1\nv_dual_add_f32 v2, 1.0, v1 :: v_dual_mov_b32 v3, 5\ns_endpgm"
    step = traced(text, isa="gfx1201", lines=2).steps[0]
    assert step.results == [Result("v2", "f32", {0: (1.0,)}), Result("v3", "b32", {0: (5,)})]
    off = traced(text, isa="gfx1201", lines=2, lanes=1).steps[0]
    assert (off.results, off.active) == ([], [])
    assert render(off).endswith("(no traced lane is active)")


def test_only_the_words_that_were_read_are_shown():
    text = "v_mov_b32 v1, 8\nds_read2_b32 v[2:3], v1 offset1:5\ns_load_dword s4, s[0:1], 4\ns_endpgm"
    from_text(text, "gfx942").launch(1, 1, [np.uint64(7 << 32)], lds=64, watch=(trace := Trace()))
    assert trace.steps[1].loads == [("lds", 0, 8, 4, 0), ("lds", 0, 28, 4, 0)]
    assert trace.steps[2].loads == [("global", None, 2**32 + 4, 4, 7)]


def test_a_stop_shows_the_registers_and_runs_no_further():
    data = np.arange(256, dtype=np.float32)
    trace = traced(data=data, lanes=1, stop_at=6, stop_count=3)
    state = {result.register: result for result in trace.state}
    assert (state["v4"], state["s6"].values) == (Result("v4", "f32", {1: (6.0,)}), {None: (1,)})
    assert trace.steps[-1].instruction.location.line == 5
    assert np.array_equal(data, np.arange(256))
    assert "        v4, lane 1 = f32 6.0" in render_stop(trace.stopped_at, trace.state).splitlines()
    missed = traced(stop_at=6, stop_count=4)
    assert (missed.stopped_at, missed.arrivals) == (None, 3)


def test_a_result_that_was_partly_overwritten_is_bits_again():
    text = "v_cvt_f64_i32 v[2:3], 1\nv_log_f32 v2, 0\ns_endpgm"
    assert traced(text, lanes=0, registers=["v[2:3]"], stop_at=3).state == [
        Result("v2", "f32", {0: (-math.inf,)}),
        Result("v3", "b32", {0: (0x3FF00000,)}),
    ]


def test_lines_of_a_macro():
    text = ".macro twice\ns_add_u32 s20, s20, 1\ns_add_u32 s20, s20, 1\n.endm\ntwice\ntwice\ns_endpgm"
    assert [step.registers for step in traced(text, lines=3).steps] == [{"s20": 2}, {"s20": 4}]
    assert traced(text, stop_at=6, registers="s20").state == [Result("s20", "u32", {None: (2,)})]
    assert traced(text, stop_at=5, stop_count=2).arrivals == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lanes": range(10**15)}, "a wave's last is 63"),
        ({"lanes": -1}, "lanes needs whole numbers"),
        ({"lanes": "5"}, "lanes needs whole numbers"),
        ({"lines": []}, "lines needs whole numbers"),
        ({"lines": range(50, 10**15)}, "no instruction at line 50$"),
        ({"stop_at": 0}, "no instruction at line 0; the next is at 1"),
        ({"stop_at": "5"}, "stop_at needs"),
        ({"stop_count": 0}, "stop_count needs"),
        ({"registers": "v[3:1]"}, "expected a register"),
        ({"registers": 5}, "expected a register"),
        ({"on_step": 5}, "on_step needs a function"),
    ],
)
def test_bad_limits(options, message):
    with pytest.raises(InputError, match=message):
        traced(**options)
