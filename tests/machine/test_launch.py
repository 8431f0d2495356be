"""Arguments, batches, watchers, and how a launch fails."""

import tracemalloc

import numpy as np
import pytest

import analyzer
from analyzer.asm.reader import read_assembly
from analyzer.errors import InputError, LimitError
from analyzer.machine import Paths, RunError, Trace, UnsupportedError
from analyzer.machine.launching.waves import run_waves
from examples.kernels import cases
from tests.machine.building import EXAMPLES, from_text

LOAD_POINTER = "s_load_b64 s[2:3], s[0:1], 0\nv_lshlrev_b32 v1, 2, v0\n"


@pytest.fixture(scope="module")
def saxpy():
    return analyzer.load_kernel(EXAMPLES / "gfx1150/saxpy.s")


def floats(count):
    return np.arange(count, dtype=np.float32)


def waves_after(text, isa="gfx1201", **options):
    return run_waves(read_assembly(text, isa=isa), **options)


@pytest.mark.parametrize("name", ["collatz", "reduce_lds", "matmul_tiled", "histogram"])
def test_batches_do_not_change_the_result(monkeypatch, name):
    monkeypatch.setattr("analyzer.machine.launching.grid.BATCH_LANES", 768)
    case, done = cases.make(name, "gfx950", scale=2), []
    run = analyzer.load_kernel(case.asm_path).launch(case.grid, case.block, case.args, progress=done.append)
    case.check(case.args)
    assert np.count_nonzero(done) > 1
    assert sum(done) == run.workgroups == np.prod(case.grid)


def test_memory_does_not_grow_with_the_grid(saxpy):
    peaks = []
    for count in (2**17, 2**21):
        x, y = floats(count), floats(count)
        tracemalloc.start()
        saxpy.launch(count // 256, 256, [x, y, 1.0, count])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert y[-1] == 2 * x[-1]
    assert peaks[1] < 1.5 * peaks[0]


def test_plain_numbers_take_the_declared_type(saxpy):
    y = floats(4)
    run = saxpy.launch(1, 256, [floats(4), y, 2, 3])
    assert y.tolist() == [0, 3, 6, 3]
    assert run.written == (1,)


def test_arguments_at_offsets(saxpy):
    y = floats(4)
    saxpy.launch(1, 256, {20: np.uint32(3), 8: y, 0: floats(4), 16: np.float32(2)})
    assert y.tolist() == [0, 3, 6, 3]


def test_strided_swapped_and_repeated_arrays(saxpy):
    whole, swapped, same = floats(8), floats(4).astype(">f4"), floats(4)
    saxpy.launch(1, 256, [swapped, whole[::2], 1.0, 4])
    saxpy.launch(1, 256, [same, same, 1.0, 4])
    assert whole.tolist() == [0, 1, 3, 3, 6, 5, 9, 7]
    assert same.tolist() == [0, 2, 4, 6]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"args": [floats(4)]}, r"takes 4 arguments \(float\*, float\*, float, uint\), not 1"),
        ({"args": [floats(4), [1.0], 1.0, 4]}, "argument 1 is a buffer"),
        ({"args": [floats(4), floats(4), floats(1), 4]}, "argument 2 goes by value"),
        ({"args": [floats(4), floats(4), np.float64(1), 4]}, "takes 4 bytes, but this float64 has 8"),
        ({"args": [floats(4), floats(4), np.int32(1), 4]}, "argument 2 is a float"),
        ({"args": [floats(4), floats(4), 1.0, 4.5]}, "cannot hold 4.5"),
        ({"args": [floats(4), floats(4), 1.0, np.float32(4)]}, "argument 3 is a uint"),
        ({"args": [floats(4), floats(4), 1.0, 2**32]}, "cannot hold"),
        ({"args": [np.array([None]), floats(4), 1.0, 4]}, "array of object"),
        (
            {"args": [floats(4), np.frombuffer(bytes(16), np.float32), 1.0, 4]},
            "argument 1, which is read-only",
        ),
        ({"args": [None, floats(4), 1.0, 4]}, "reads 4 bytes at 0x0, outside every buffer"),
        ({"args": floats(4)}, "needs a list"),
        ({"block": 64}, r"built for a block of \(256, 1, 1\)"),
        ({"grid": (1, 0)}, "grid needs one to three whole numbers"),
        ({"grid": 1.5}, "grid needs one to three whole numbers"),
        ({"grid": 2**24}, "along one axis"),
        ({"lds": 2**20}, "bytes of LDS is more than the limit"),
        ({"stack": -1}, "stack needs a whole number"),
        ({"watch": Trace(1)}, "cannot trace workgroup"),
        ({"watch": Trace(0, 8)}, "cannot trace wave 8"),
    ],
)
def test_bad_launch(saxpy, change, message):
    with pytest.raises(InputError, match=message):
        saxpy.launch(**{"grid": 1, "block": 256, "args": [floats(4), floats(4), 1.0, 4], **change})


def test_access_outside_every_buffer(saxpy, monkeypatch):
    monkeypatch.setattr("analyzer.machine.launching.grid.BATCH_LANES", 512)
    with pytest.raises(RunError) as raised:
        saxpy.launch(4, 256, [floats(1024), floats(805), 1.0, 1000])
    assert "workgroup (3, 0, 0), wave 1, lane 5 reads 4 bytes at 0x2000000c94" in raised.value.cause
    assert "offset 3,220 of the nearest, argument 1, which has 3,220 bytes" in raised.value.cause
    lines = (EXAMPLES / "gfx1150/saxpy.s").read_text().splitlines()
    assert "global_load_b32" in lines[raised.value.location.line - 1]


@pytest.mark.parametrize(
    ("text", "error", "line", "message"),
    [
        (
            LOAD_POINTER + "global_store_b32 v1, v0, s[2:3] offset:-4",
            RunError,
            3,
            "lane 0 writes .* offset -4 ",
        ),
        (LOAD_POINTER + "global_load_b64 v[2:3], v1, s[2:3]", RunError, 3, "wave 1, lane 31 reads 8 bytes"),
        ("s_load_b32 s2, s[0:1], 0x40", RunError, 1, "the block of arguments"),
        ("v_mov_b32 v1, 65534\nds_load_b32 v0, v1", RunError, 2, "LDS address 0xfffe"),
        ("scratch_store_b32 off, v0, off offset:8", RunError, 1, "each lane has 0 bytes"),
        ("s_nop 0\nagain: s_branch again", LimitError, 2, "limit of 5,000 instructions"),
        ("s_nop 0\ns_barrier_wait -1\ns_endpgm", RunError, 2, "never complete: waves 0, 1 did not signal"),
        (
            "s_cmp_eq_u32 ttmp8, 0\ns_cbranch_scc1 w\ns_barrier_signal -1\nw: s_barrier_wait -1\ns_endpgm",
            RunError,
            4,
            "wave 0 did not",
        ),
        (
            "s_cmp_eq_u32 ttmp8, 0\nl: s_cbranch_scc1 l\ns_barrier_signal -1\ns_barrier_wait -1\ns_endpgm",
            LimitError,
            2,
            "barrier at k.s:4",
        ),
        (
            "s_mov_b64 s[2:3], 6\ns_setpc_b64 s[2:3]\ns_endpgm",
            RunError,
            2,
            "jumps to 0x6, where there is no instruction",
        ),
        ("s_branch .Llast\ns_endpgm\n.Llast: s_nop 0", RunError, 3, "runs past the end"),
        ("s_nop 0\ns_trap 2", RunError, 2, "traps"),
        (
            "image_load v[0:3], v0, s[0:7] dmask:0xf dim:SQ_RSRC_IMG_1D",
            UnsupportedError,
            1,
            "image_load cannot be run",
        ),
    ],
)
def test_failed_run_names_its_line(text, error, line, message):
    with pytest.raises(error, match=message) as raised:
        from_text(text).launch(1, 64, [np.zeros(64, np.uint32)], max_steps=5000)
    assert raised.value.location.line == line


def test_the_step_limit_is_exact():
    kernel = from_text("s_nop 0\ns_nop 0\ns_endpgm")
    assert kernel.launch(2, 32, max_steps=3).instructions == 6
    with pytest.raises(LimitError):
        kernel.launch(2, 32, max_steps=2)


def test_inactive_lanes_touch_no_memory():
    out = np.zeros(3, np.uint32)
    text = LOAD_POINTER + "s_mov_b32 exec_lo, 6\nglobal_store_b32 v1, v0, s[2:3]\n"
    from_text(text + "s_mov_b32 exec_lo, 0\nglobal_load_b32 v0, v[4:5], off\ns_endpgm").launch(1, 32, [out])
    assert out.tolist() == [0, 1, 2]


def test_a_barrier_does_not_wait_for_waves_that_ended():
    text = "s_cmp_eq_u32 ttmp8, 0\ns_cbranch_scc1 out\ns_barrier_signal -1\ns_barrier_wait -1\nout: s_endpgm"
    assert from_text(text).launch(1, 64).instructions == 3 + 5


def test_a_loop_with_a_barrier_lets_later_code_run():
    text = """s_load_b64 s[2:3], s[0:1], 0
        s_cmp_eq_u32 ttmp9, 1
        s_cbranch_scc1 .Lraise
.Lwait: s_barrier_signal -1
        s_load_b32 s4, s[2:3], 0
        s_cmp_eq_u32 s4, 0
        s_barrier_wait -1
        s_cbranch_scc1 .Lwait
.Lraise: v_mov_b32 v0, 0
        v_mov_b32 v1, 1
        global_atomic_add_u32 v0, v1, s[2:3]
        s_endpgm"""
    flag = np.zeros(1, np.uint32)
    from_text(text).launch(3, 64, [flag], max_steps=5000)
    assert flag[0] == 192


def test_one_wave_of_each_workgroup_signals_first():
    final = waves_after("s_barrier_signal_isfirst -1\ns_barrier_wait -1", waves=6, waves_in_group=3)
    assert final["scc"].reshape(2, 3).sum(axis=1).tolist() == [1, 1]


def test_inactive_lanes_keep_their_values_for_other_lanes_to_read():
    text = "s_mov_b32 exec_lo, 1\nv_mov_b32 v1, 7\nv_add_nc_u32 v1, v1, v1\n"
    text += "v_readlane_b32 s0, v1, 1\nv_mov_b32 v2, s0"
    final = waves_after(text, registers={"v1": np.arange(32) + 100})
    assert final["v1"][0, :3].tolist() == [14, 101, 102]
    assert final["v2"][0, :2].tolist() == [101, 0]


def test_each_wave_has_its_own_float_mode():
    text = "s_setreg_b32 hwreg(HW_REG_MODE, 4, 2), s0\nv_add_f32 v0, v1, v1"
    assert waves_after(text, registers={"s0": [3, 0], "v1": 1}, waves=2)["v0"][:, 0].tolist() == [2, 0]


def test_indexed_registers_and_skipped_vectors():
    text = """s_set_gpr_idx_on s0, gpr_idx(SRC0)
        v_mov_b32 v0, v4
        s_set_gpr_idx_idx 2
        v_mov_b32 v1, v4
        s_set_gpr_idx_off
        s_setvskip s0, 0
        v_mov_b32 v2, v4"""
    final = waves_after(text, "gfx942", registers={"s0": [0, 1], "v4": 10, "v5": 11, "v6": 12}, waves=2)
    assert [final[name][:, 0].tolist() for name in ("v0", "v1", "v2")] == [[10, 11], [12, 12], [10, 0]]


def test_only_some_waves_index_registers():
    registers = {"mode": [0, 1 << 27], "m0": 0x1001, "v4": 10, "v5": 11}
    assert waves_after("v_mov_b32 v0, v4", "gfx942", registers=registers, waves=2)["v0"][:, 0].tolist() == [
        10,
        11,
    ]


def test_a_second_factor_that_is_a_literal_makes_src1_the_third_source():
    registers = {"s0": 1, "v4": 0x3C00, "v5": 0x4000}
    for source, result in (("SRC1", 0x3C00), ("SRC2", 0x4000)):
        text = f"s_set_gpr_idx_on s0, gpr_idx({source})\nv_madmk_f16 v0, v1, 0x1234, v4"
        assert waves_after(text, "gfx942", registers=registers)["v0"][0, 0] == result


def test_a_vector_instruction_can_change_the_index():
    text = "s_set_gpr_idx_on 0, gpr_idx(SRC0)\nv_readfirstlane_b32 m0, v1\nv_mov_b32 v0, v4"
    assert waves_after(text, "gfx942", registers={"v1": 0x1001, "v4": 10, "v5": 11})["v0"][0, 0] == 11


@pytest.mark.parametrize(
    ("isa", "base", "index", "name"),
    [
        ("gfx942", "ttmp0", 2, "ttmp2"),
        ("gfx942", "vcc_lo", 1, "vcc_hi"),
        ("gfx942", "s100", 2, "flat_scratch_lo"),
        ("gfx1201", "s100", 2, "s102"),
    ],
)
def test_a_relative_move_counts_from_its_register_s_number(isa, base, index, name):
    final = waves_after(f"s_movrels_b32 s9, {base}", isa, registers={"m0": index, name: 77})
    assert final["s9"][0] == 77


def test_lds_addresses_wrap_and_need_no_alignment():
    text = "ds_store_b32 v0, v1 offset:9\nds_load_b32 v2, v3 offset:2"
    final = waves_after(text, registers={"v0": 2**32 - 8, "v1": np.full(32, 0x11223344)})
    assert final["v2"][0, 0] == 0x112233


def test_paths_and_final_exec():
    text = "s_cmp_eq_u32 ttmp9, 1\ns_cbranch_scc1 out\ns_mov_b32 exec_lo, 5\nout: s_endpgm"
    from_text(text).launch(2, 20, watch=(paths := Paths()))
    assert [[step.location.line for step in path] for path in paths.instructions] == [[1, 2, 3, 4], [1, 2, 4]]
    assert paths.final_exec.tolist() == [5, 2**20 - 1]


def test_trace_shows_what_changed(saxpy, monkeypatch):
    monkeypatch.setattr("analyzer.machine.launching.grid.BATCH_LANES", 256)
    saxpy.launch(2, 256, [floats(290), floats(290), 2.0, 290], watch=(trace := Trace(1, 1)))
    by_mnemonic = {step.instruction.mnemonic: step for step in trace.steps}
    wanted = (3 * floats(290)[288:]).view(np.uint32).tolist()
    assert list(by_mnemonic["v_fmac_f32"].registers.values()) == [dict(enumerate(wanted))]
    assert by_mnemonic["global_store_b32"].stores == [
        ("global", n, 2**37 + 4 * (288 + n), 4, wanted[n]) for n in (0, 1)
    ]
    assert trace.steps[-1].instruction.mnemonic == "s_endpgm"
