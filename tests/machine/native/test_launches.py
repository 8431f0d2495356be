"""Whole launches: the same results and errors as NumPy's, whichever way native code takes."""

import json
import logging
import random
import re
import subprocess
import sys

import numpy as np
import pytest

import analyzer
from analyzer.errors import InputError
from analyzer.machine import Paths
from analyzer.machine.launching import backends
from examples.kernels import cases
from tests.helpers.project import ROOT, analyze, sampled
from tests.machine.building import from_text
from tests.machine.native.both import compare_launches, make_hot

# s[4:5] and s[6:7] are two buffers. v1 is 4 times the number in the workgroup, and v2 that in the grid.
START = """k:
s_load_b128 s[4:7], s[0:1], 0
v_lshlrev_b32 v1, 2, v0
v_lshl_add_u32 v2, ttmp9, 8, v1
"""
LOAD, STORE = "global_load_b32 v3, v2, s[4:5]\n", "global_store_b32 v2, v3, s[6:7]\n"
GROUPS = 40
DESCRIPTOR = """
.rodata
.amdhsa_kernel k
.amdhsa_group_segment_fixed_size 512
.amdhsa_user_sgpr_kernarg_segment_ptr 1
.amdhsa_wavefront_size32 1
.amdhsa_next_free_vgpr 16
.amdhsa_next_free_sgpr 16
.end_amdhsa_kernel
"""


def loop(body, turns):
    end = "s_sub_co_u32 s8, s8, 1\ns_cmp_lg_u32 s8, 0\ns_cbranch_scc1 again"
    return f"s_mov_b32 s8, {turns}\nagain:\n{body}\n{end}\n"


def kernel_of(text, wave=32):
    descriptor = DESCRIPTOR.replace("size32 1", f"size32 {int(wave == 32)}")
    return from_text(f"{START}{text}\ns_endpgm\n{descriptor}", wave=wave)


def both(text, args=None, groups=GROUPS, wave=32, **options):
    args = args or [np.arange(64 * GROUPS, dtype=np.uint32), np.zeros(64 * GROUPS, np.uint32)]
    return compare_launches(kernel_of(text, wave), groups, 64, args, **options)


@pytest.fixture
def hot(monkeypatch):
    make_hot(monkeypatch)


@pytest.mark.parametrize(
    "example", sampled([(name, each) for name in cases.KERNELS for each in cases.WAVE], 8)
)
def test_examples(example, hot):
    case = cases.make(*example, scale=3)
    run, args = compare_launches(analyzer.load_kernel(case.asm_path), case.grid, case.block, case.args)
    case.check(args)
    assert run.backend == "native"
    assert any("in step" in each for each in run.fallbacks) == (case.name == "histogram")


@pytest.mark.sweep
def test_every_kernel_of_the_interpreters_tests():
    names = ("against_host", "copies", "device_kernels", "grids", "hip_kernels", "triton_*")
    files = [path for name in names for path in (ROOT / "tests/machine").glob(f"test_{name}.py")]
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-m",
        "not sweep",
        "-p",
        "tests.machine.native.everywhere",
    ]
    result = subprocess.run([*command, *files], cwd=ROOT, capture_output=True, text=True, timeout=580)
    assert result.returncode == 0, result.stdout[-4000:]
    assert int(re.search(r"compared (\d+) batches", result.stdout)[1]) > 100


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("global_load_b32 v3, v2, s[4:5] offset:4", "workgroup (39, 0, 0), wave 1, lane 31 reads 4 bytes"),
        ("global_store_b32 v2, v2, s[6:7] offset:-4", "workgroup (0, 0, 0), wave 0, lane 0 writes"),
        ("global_store_b32 v1, v1, s[0:1]", "read-only"),
        ("v_mov_b32 v4, -1\nv_mov_b32 v5, -1\nflat_load_b64 v[6:7], v[4:5]", "outside every buffer"),
        ("s_load_b64 s[8:9], s[4:5], 10236", "reads 8 bytes"),
        ("ds_load_b32 v3, v2", "workgroup (2, 0, 0), wave 0, lane 0 reads 4 bytes at LDS address 0x200"),
        ("scratch_store_b32 v1, v1, off", "scratch address"),
        ("s_setpc_b64 s[4:5]", "where there is no instruction"),
        ("s_trap 2", "traps"),
        ("s_barrier_wait -1", "can never complete"),
        ("image_load v0, v0, s[8:15] dmask:1 dim:SQ_RSRC_IMG_1D", "cannot be run"),
        ("spin:\ns_cmp_eq_u32 ttmp9, 7\ns_cbranch_scc1 spin", "workgroup (7, 0, 0), wave 0 is still running"),
        # The first workgroup fails last.
        (f"{STORE}ds_load_b32 v3, v2\nds_load_b32 v3, v1 offset:300", "workgroup (2, 0, 0)"),
    ],
)
@pytest.mark.parametrize("before", ["", "global_atomic_add_u32 v1, v1, s[6:7]\n"], ids=["apart", "in step"])
def test_errors_are_the_interpreters(before, text, cause):
    assert cause in both(before + text, max_steps=3000)[0]


def test_the_limit_of_steps_is_exact():
    text = loop("s_nop 0", 10)
    assert both(text, max_steps=45)[0].instructions == 45 * 2 * GROUPS
    assert "still running" in both(text, max_steps=44)[0]


def test_code_that_ends_without_s_endpgm():
    assert "past the end" in compare_launches(from_text("v_mov_b32 v1, 1"), 2, 64, [])[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"{LOAD}v_add_nc_u32 v3, 1, v3\nglobal_store_b32 v2, v3, s[4:5]", ""),
        (f"global_load_b32 v3, v1, s[4:5]\n{STORE}", ""),
        ("ds_add_u32 v1, v2\ns_load_b128 s[8:11], s[4:5], 10224", ""),
        ("global_store_b32 v1, v2, s[6:7]", "share memory"),
        (
            "global_load_b32 v3, v1, s[4:5]\nv_add_nc_u32 v3, 1, v3\nglobal_store_b32 v2, v3, s[4:5]",
            "share memory",
        ),
        (
            f"{STORE}v_xor_b32 v4, 256, v2\nglobal_load_b32 v3, v4, s[6:7]\nglobal_store_b32 v2, v3, s[4:5]",
            "share",
        ),
        (
            "v_cvt_f32_u32 v3, v2\nv_rcp_f32 v3, v3\nglobal_atomic_add_f32 v1, v3, s[6:7]",
            "whose order counts",
        ),
        (f"v_mov_b32 v4, 0\nds_add_rtn_u32 v3, v4, v0\n{STORE}", "whose order counts"),
        (f"s_sendmsg_rtn_b32 s8, sendmsg(MSG_RTN_GET_REALTIME)\nv_mov_b32 v3, s8\n{STORE}", "clock"),
    ],
)
def test_workgroups_run_apart_only_where_their_order_cannot_count(text, cause):
    fallbacks = both(text)[0].fallbacks
    assert cause in fallbacks[-1] if cause else not fallbacks


def test_a_batch_is_undone_to_the_last_byte():
    text = "v_lshl_add_u32 v2, ttmp9, 6, v0\nv_min_u32 v2, 2556, v2\nglobal_load_u8 v3, v2, s[6:7]\n"
    text += "v_add_nc_u32 v3, 1, v3\nglobal_store_b8 v2, v3, s[6:7]\nglobal_store_b8 v0, v2, s[4:5]"
    run, (_, counts) = both(text, [np.zeros(64, np.uint8), np.full(2557, 5, np.uint8)])
    assert (counts == 6).all() and "share memory" in run.fallbacks[0]


def test_buffers_that_overlap_run_in_step():
    results = []
    for backend in ("numpy", "native"):
        results.append(whole := np.arange(64 * (GROUPS + 1), dtype=np.uint32))
        kernel_of(LOAD + STORE).launch(GROUPS, 64, [whole[:-64], whole[64:]], backend=backend)
    assert (results[0] == results[1]).all()


def test_later_batches_see_what_earlier_ones_wrote(monkeypatch):
    monkeypatch.setattr("analyzer.machine.launching.grid.BATCH_LANES", 64)
    monkeypatch.setattr("analyzer.machine.native.marks._BATCHES_BEFORE_RENEWAL", 7)
    run, (counts, _) = both(
        "global_load_b32 v3, v1, s[4:5]\nv_add_nc_u32 v3, 1, v3\nglobal_store_b32 v1, v3, s[4:5]"
    )
    assert counts[0] == GROUPS and not run.fallbacks


@pytest.mark.parametrize("wave", [32, 64])
def test_a_later_batch_finds_nothing_of_an_earlier_one_in_its_registers(monkeypatch, wave):
    monkeypatch.setattr("analyzer.machine.launching.grid.BATCH_LANES", 3 * 64)
    run, (_, stored) = both(f"v_add_nc_u32 v3, 1, v3\n{STORE}", wave=wave)
    assert (stored == 1).all() and not run.fallbacks


def test_a_wave_may_spin_until_a_later_one_sets_a_flag():
    text = """v_mov_b32 v4, 0
    v_readfirstlane_b32 s8, v0
    s_cmp_eq_u32 s8, 0
    s_cbranch_scc0 setter
    spin: ds_load_b32 v3, v4
    v_cmp_eq_u32 vcc_lo, 0, v3
    s_cbranch_vccnz spin
    global_store_b32 v2, v3, s[6:7]
    s_endpgm
    setter: v_mov_b32 v3, 9
    ds_store_b32 v4, v3"""
    arguments = [np.zeros(1, np.uint32), np.zeros(64, np.uint32)]
    run = kernel_of(text).launch(1, 64, arguments, backend="native")
    assert arguments[1][0] == 9 and not run.fallbacks


@pytest.mark.parametrize(
    "body",
    [
        # Inactive lanes keep what fused code gave them before.
        "v_add_nc_u32 v3, 5, v3\nv_mul_lo_u32 v4, v3, v3\ns_not_b32 exec_lo, s8\n"
        "v_mov_b32 v4, 1\nv_not_b32 v5, v4\ns_mov_b32 exec_lo, -1\nv_xor_b32 v3, v4, v3",
        "v_add_co_u32 v3, vcc_lo, -77, v3\nv_add_co_ci_u32 v3, vcc_lo, v3, v2, vcc_lo\n"
        "v_xor_b32 v3, vcc_lo, v3",
        # It becomes infinite, and then a NaN.
        "v_add_f32 v3, 2.0, v3\nv_mul_f32 v4, v3, v3\nv_sub_f32 v3, v4, v3",
        "ds_store_b32 v1, v3\nds_load_b32 v4, v1\nds_load_b32 v5, v1 offset:4\nv_add3_u32 v3, v4, v5, 1",
        # A load whose result is overwritten, and which goes out of range late.
        "v_add_nc_u32 v1, 8, v1\nds_load_b32 v4, v1\nv_mov_b32 v4, 0\nv_add_nc_u32 v3, v4, v3",
        "v_log_f32 v4, v3\nv_add_f32 v3, v4, v3\ns_round_mode 3\n"
        "v_mul_f32 v3, 0x3f800001, v3\ns_round_mode 0",
    ],
)
def test_fused_code(body, hot):
    for allow_lds_overrun in {False, "ds_" in body}:
        both(LOAD + loop(body, 40) + STORE, groups=6, allow_lds_overrun=allow_lds_overrun)


def random_loop(seed, wave):
    """Vector and scalar instructions among changes of EXEC, and branches on which waves part."""
    chooser, lines = random.Random(seed), []
    forms = [
        *["v_add_nc_u32 V, V, V", "v_mul_lo_u32 V, V, S", "v_mov_b32 V, S", "v_alignbit_b32 V, V, V, 7"] * 2,
        *["v_add_co_u32 V, M, V, V", "v_cndmask_b32 V, V, V, M", "v_cmp_lt_u32 M, V, V"] * 2,
        *["s_add_co_u32 S, S, S", "s_cselect_b32 S, S, S", "s_xor_bW M, M, E", "v_readlane_b32 S, V, 3"],
        *["s_mov_bW E, M", "s_mov_bW E, -1", "s_or_saveexec_bW M, M", "v_cmpx_ge_u32 V, V", "s_nop 0"],
        *["ds_store_b32 v1, V", "ds_load_b32 V, v1", "v_mov_b32_dpp V, V row_shl:1", "v_fma_f32 V, V, V, V"],
    ]
    choices = {"V": ["v3", "v4", "v5", "v6"], "S": ["s9", "s10", "s11", "vcc_lo"], "W": [str(wave)]}
    choices["M"], choices["E"] = (
        (["s10", "vcc_lo"], ["exec_lo"]) if wave == 32 else (["s[10:11]", "vcc"], ["exec"])
    )
    for block in range(4):
        lines += [f"s_cbranch_{chooser.choice(['scc1', 'vccz', 'execz'])} after{block}"] * chooser.randint(
            0, 1
        )
        lines += [*chooser.choices(forms, k=6), f"after{block}:"]
    body = re.sub("[VSMEW]", lambda found: chooser.choice(choices[found[0]]), "\n".join(lines))
    start = "".join(f"v_mul_lo_u32 v{n}, v2, {0x1234567 * n | 1}\n" for n in range(3, 7))
    start += "v_readlane_b32 s9, v3, 5\nv_readlane_b32 s10, v4, 6\nv_readlane_b32 s11, v5, 7\n"
    kept = "".join(
        f"v_xad_u32 v3, v3, v2, {name}\n" for name in chooser.sample(choices["V"] + choices["S"], 3)
    )
    return f"{start}{loop(body, 12)}s_mov_b{wave} {choices['E'][0]}, -1\n{kept}{STORE}"


@pytest.mark.parametrize("seed", sampled(range(24), 11))
def test_random_loops(seed, hot):
    wave = 32 << seed % 2
    run, _ = both(random_loop(seed, wave), groups=6, wave=wave)
    assert not any("in step" in each for each in run.fallbacks)


@pytest.mark.parametrize("processor", ["gfx950", "gfx1201"])
def test_fast_matrices(processor):
    case = cases.make("matrix_tile", processor)
    kernel = analyzer.load_kernel(case.asm_path)
    assert not compare_launches(kernel, case.grid, case.block, case.args, fast_matrices=True)[0].fallbacks


def test_poison_and_partly_filled_workgroups():
    text = f"ds_load_b32 v3, v1\ns_barrier_signal -1\ns_barrier_wait -1\nv_add_nc_u32 v3, v9, v3\n{STORE}"
    _, (_, out) = both(text, groups=None, work_items=64 * 3 + 5, poison=True)
    assert out[196] == 2**32 - 2 and out[197] == 0


def test_an_endless_launch_stops_on_an_interrupt():
    def interrupt(_count):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        from_text("spin: s_branch spin").launch(8, 64, max_steps=2**70, backend="native", progress=interrupt)


def test_the_size_of_the_work_chooses(monkeypatch):
    """NumPy's start on the long run is undone."""
    monkeypatch.setattr(backends, "_WORK_FOR_NATIVE", 2**22)
    body = f"{LOAD}ds_add_u32 v1, v3\nds_load_b32 v3, v1\nglobal_store_b32 v2, v3, s[4:5]"
    runs = [both(loop(body, turns), groups=2, backend=None)[0] for turns in (2, 200)]
    assert [run.backend for run in runs] == ["numpy", "native"]


def test_what_falls_back_is_said(caplog):
    with caplog.at_level(logging.WARNING, "analyzer"):
        run, _ = both(f"v_log_f32 v3, v2\n{STORE}")
        traced = from_text("s_endpgm").launch(1, 32, backend="native", watch=Paths())
    assert run.fallbacks == ("NumPy ran v_log_f32, for log2 of f64",) and run.fallbacks[0] in caplog.text
    assert traced.backend == "numpy" and "cannot trace" in caplog.text


def test_without_llvmlite(monkeypatch):
    monkeypatch.setattr(backends, "find_spec", lambda _: None)
    monkeypatch.setattr(backends, "_WORK_FOR_NATIVE", 0)
    assert from_text("s_endpgm").launch(1, 32).backend == "numpy"
    with pytest.raises(InputError, match=r"isa-analyzer\[fast\]"):
        from_text("s_endpgm").launch(1, 32, backend="native")


def test_an_unknown_back_end():
    with pytest.raises(InputError, match="backend needs 'numpy' or 'native', not 'gpu'"):
        from_text("s_endpgm").launch(1, 32, backend="gpu")


def test_the_command():
    arguments = [f"--arg={each}" for each in ("f32[256]=iota", "f32[256]", "2", "256")]
    path = cases.make("saxpy").asm_path
    result = analyze("run", path, "--grid=1", *arguments, "--backend=native", "--format=json")
    assert json.loads(result.stdout).items() >= {"backend": "native", "fallbacks": []}.items()
