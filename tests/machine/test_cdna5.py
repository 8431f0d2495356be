"""What CDNA5 adds to RDNA4: register banks, wide literals, its ALU, named barriers and the tensor mover."""

import re
import subprocess

import numpy as np
import pytest
from ml_dtypes import bfloat16, float4_e2m1fn, float6_e2m3fn, float8_e4m3fn

from analyzer import AnalyzerError, Kernel, load_kernel
from analyzer.asm.model import Register
from analyzer.asm.reader import read_assembly
from analyzer.machine.launching.waves import run_waves
from tests.helpers.llvm import assemble
from tests.helpers.project import SECONDS, tool

RANDOM = np.random.default_rng(5)
LANES = np.arange(32)


def after(text, **registers):
    return run_waves(read_assembly(text, "test.s", "cdna5"), registers)


def pair(waves, first):
    return waves[f"v{first + 1}"][0].astype(np.uint64) << np.uint64(32) | waves[f"v{first}"][0]


def words(values, first):
    """A row of bytes for each lane, as registers."""
    columns = np.ascontiguousarray(values).reshape(32, -1).view(np.uint32).T
    return {f"v{first + n}": column for n, column in enumerate(columns)}


def results(waves, count, dtype):
    return np.stack([waves[f"v{n}"][0] for n in range(count)], axis=1).view(dtype)


# ---- Banks

PRESSURE = """
__attribute__((reqd_work_group_size(32, 1, 1))) kernel void k(global volatile float4 *p) {
  float4 held[140];
  p += __builtin_amdgcn_workitem_id_x();
  _Pragma("unroll") for (int i = 0; i < 140; i++) held[i] = p[i * 32];
  _Pragma("unroll") for (int i = 0; i < 140; i++) p[i * 32] = held[139 - i] * held[i] + held[(i + 70) % 140];
}
"""


@pytest.mark.sweep
def test_a_kernel_of_over_512_registers(tmp_path):
    """clang notes the whole number of each register in a comment."""
    command = [
        tool("clang-22"),
        "-target",
        "amdgcn-amd-amdhsa",
        "-mcpu=gfx1250",
        "-nogpulib",
        "-O2",
        "-x",
        "cl",
        "-",
    ]
    for path, option in ((tmp_path / "k.s", ["-S"]), (tmp_path / "k.co", [])):
        subprocess.run(
            [*command, *option, "-o", path], input=PRESSURE, text=True, check=True, timeout=SECONDS
        )
        kernel, data = load_kernel(path), RANDOM.integers(-9, 9, (140, 128)).astype(np.float32)
        wanted = data[::-1] * data + np.roll(data, -70, axis=0)
        assert kernel.launch(1, 32, [data], sanitize=True).findings == kernel.check() == []
        assert np.array_equal(data, wanted)
    lines, seen = (tmp_path / "k.s").read_text().splitlines(), set()
    for each in load_kernel(tmp_path / "k.s").module.instructions:
        halves = filter(None, (each.operation, each.operation.partner))
        ours = {
            v.first
            for half in halves
            for v in half.operands.values()
            if isinstance(v, Register) and v.first > 255
        }
        assert ours == set(map(int, re.findall(r"/\*v\[?(\d+)", lines[each.location.line - 1]))), each
        seen |= ours
    assert max(seen) > 512


def test_each_field_has_its_own_bank():
    text = "s_set_vgpr_msb 0x40\nv_mov_b32 v1, 5\ns_set_vgpr_msb 0xc4\n"
    text += "v_dual_add_nc_u32 v1, v1, v1 :: v_dual_mov_b32 v2, v1"
    waves = after(text, v1=100)
    assert [int(waves[f"v{n}"][0, 0]) for n in (1, 257, 769, 770)] == [100, 5, 105, 100]


def test_a_bank_that_depends_on_the_path_is_no_pass():
    text = "s_cmp_eq_u32 s0, 0\ns_cbranch_scc1 on\ns_set_vgpr_msb 0x40\non: v_mov_b32 v1, 7\nv_nop\ns_endpgm"
    [finding] = Kernel(read_assembly(text, "test.s", "cdna5")).check()
    assert (finding.rule, finding.location.line) == ("unread-code", 4)
    waves = run_waves(read_assembly(text, "test.s", "cdna5"), {"s0": [0, 1]}, waves=2)
    assert (waves["v1"][:, 0].tolist(), waves["v257"][:, 0].tolist()) == ([7, 0], [0, 7])


def test_a_register_of_a_later_bank_cannot_be_named():
    with pytest.raises(AnalyzerError, match="write v4, after an s_set_vgpr_msb"):
        after("v_mov_b32 v260, 0")


# ---- Literals


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("v_mov_b64 v[0:1], 0x123456789abcdef0", 0x123456789ABCDEF0),
        ("v_mov_b64 v[0:1], -100", 2**64 - 100),
        ("v_mov_b64 v[0:1], 0xffffffff", 2**32 - 1),
        ("v_mov_b64 v[0:1], 0x7fffffff", 2**31 - 1),
        ("v_mov_b64 v[0:1], lit64(5)", 5),
        ("v_add_f64 v[0:1], 0.1, v[2:3]", 0x3FB999999999999A),
        ("v_add_f64 v[0:1], 2.5, v[2:3]", 0x4004 << 48),
        ("v_add_f64 v[0:1], 0x40040000, v[2:3]", 0x4004 << 48),
        ("v_fmaak_f64 v[0:1], v[2:3], v[2:3], 1.0", 0x3FF << 52),
        ("v_add_nc_u64_e64 v[0:1], v[2:3], 0x1234", 0x1234),
    ],
)
def test_a_literal_has_llvms_size_and_its_value(line, value):
    [instruction], [theirs] = read_assembly(line, "test.s", "cdna5").instructions, assemble("cdna5", [line])
    assert instruction.size == len(theirs.code)
    assert pair(after(line), 0)[0] == pair(after(theirs.text), 0)[0] == value


def test_a_relative_jump_counts_from_after_its_literal():
    text = "s_add_pc_i64 far - near\nnear: s_mov_b32 s0, 1\nfar: s_add_pc_i64 4\ns_mov_b32 s0, 2\ns_endpgm"
    assert after(text)["s0"] == 0
    found = Kernel(read_assembly(text, "test.s", "cdna5")).check(notes=True)
    assert [(each.rule, each.location.line) for each in found] == [("unreachable", 2), ("unreachable", 4)]


# ---- The ALU


def clipped_sum(a, b, dtype):
    return np.clip(a.astype(np.int64) + b, np.iinfo(dtype).min, np.iinfo(dtype).max)


@pytest.mark.parametrize(
    ("line", "dtype", "reference"),
    [
        ("v_add_max_i32", np.int32, lambda a, b, c: np.maximum(clipped_sum(a, b, np.int32), c)),
        ("v_add_min_u32", np.uint32, lambda a, b, c: np.minimum(clipped_sum(a, b, np.uint32), c)),
        ("v_add_min_i32 clamp", np.int32, lambda a, b, c: np.minimum(clipped_sum(a, b, np.int32), c).clip(0)),
        ("v_pk_add_max_u16", np.uint16, lambda a, b, c: np.maximum(clipped_sum(a, b, np.uint16), c)),
        ("v_pk_add_min_i16", np.int16, lambda a, b, c: np.minimum(clipped_sum(a, b, np.int16), c)),
        ("v_pk_max3_i16 clamp", np.int16, lambda a, b, c: np.max([a, b, c], axis=0).clip(0)),
        ("v_mad_u32", np.uint32, lambda a, b, c: a * b + c),
    ],
)
def test_integers(line, dtype, reference):
    given = RANDOM.integers(0, 2**32, (3, 32, 1), np.uint32)
    mnemonic, _, modifier = line.partition(" ")
    waves = after(f"{mnemonic} v0, v1, v2, v3 {modifier}", **words(given.swapaxes(0, 1), 1))
    assert np.array_equal(results(waves, 1, dtype), reference(*given.view(dtype)))


@pytest.mark.parametrize(
    ("line", "reference"),
    [
        ("v_pk_add_bf16 v0, v1, v2", lambda a, b, c: a + b),
        ("v_pk_mul_bf16 v0, v1, v2", lambda a, b, c: a * b),
        ("v_pk_fma_bf16 v0, v1, v2, v3", lambda a, b, c: a * b + c),
        ("v_pk_min_num_bf16 v0, v1, v2", lambda a, b, c: np.minimum(a, b)),
        ("v_tanh_bf16 v0.l, v1.l\nv_tanh_bf16 v0.h, v1.h", lambda a, b, c: np.tanh(a)),
        ("v_rcp_bf16 v0.l, v1.l\nv_rcp_bf16 v0.h, v1.h", lambda a, b, c: 1 / a),
        ("v_cos_bf16 v0.l, v1.l\nv_cos_bf16 v0.h, v1.h", lambda a, b, c: np.cos(2 * np.pi * a).round(12)),
    ],
)
def test_bf16(line, reference):
    given = RANDOM.standard_normal((3, 32, 2)).astype(bfloat16)
    wanted = reference(*given.astype(float)).astype(np.float32).astype(bfloat16)
    assert np.array_equal(results(after(line, **words(given.swapaxes(0, 1), 1)), 1, bfloat16), wanted)


@pytest.mark.parametrize(
    ("line", "source"),
    [
        ("v_permlane_bcast_b32 v0, v1, 3, 8", LANES // 8 * 8 + 3),
        ("v_permlane_up_b32 v0, v1, 3, 8", np.where(LANES % 8 < 3, LANES, LANES - 3)),
        ("v_permlane_down_b32 v0, v1, 3, 8", np.where(LANES % 8 < 5, LANES + 3, LANES)),
        ("v_permlane_xor_b32 v0, v1, 9, 8", np.where(LANES & 8, LANES ^ 9, LANES)),
        ("v_permlane_idx_gen_b32 v2, v3, 8\nds_bpermute_b32 v0, v2, v1", LANES // 8 * 8 + 5),
    ],
)
def test_lanes(line, source):
    assert np.array_equal(after(line, v1=LANES, v3=13)["v0"][0], source)


@pytest.mark.parametrize(
    ("name", "count", "dtype"),
    [("fp8", 8, float8_e4m3fn), ("fp6", 16, float6_e2m3fn), ("fp4", 8, float4_e2m1fn)],
)
def test_scaled_conversions_come_back(name, count, dtype):
    values = RANDOM.standard_normal((32, count)).astype(np.float32) * 4
    packed = f"v[64:{63 + count * int(name[2]) // 32}]"
    text = f"v_cvt_scalef32_pk{count}_{name}_f32 {packed}, v[32:{31 + count}], 4.0\n"
    text += f"v_cvt_scale_pk{count}_f32_{name} v[0:{count - 1}], {packed}, v70"
    wanted = (values / 4).astype(dtype).astype(np.float32) * 4
    assert np.array_equal(
        results(after(text, v70=0x81818181, **words(values, 32)), count, np.float32), wanted
    )


@pytest.mark.parametrize(
    ("line", "given", "wanted"),
    [
        ("v_sat_pk4_i4_i8 v0.h, v1", [0x80_7F_FE_03], 0x87E3_0000),
        ("v_sat_pk4_u4_u8 v0.l, v1", [0x80_10_0F_03], 0xFFF3),
        ("v_perm_pk16_b4_u4 v[0:1], v1, v2, v[4:5]", [0x0123_4567, 0x89AB_CDEF, 0, 0x0000_F810], 0xFFFF_07EF),
        (
            "v_perm_pk16_b8_u4 v[0:3], v[2:3], v[4:5], v[6:7]",
            [0, 0xAA, 0xBB << 24, 0x2211, 0, 0xF810],
            0xBBAA_2211,
        ),
        ("v_cvt_f16_bf8 v0.h, v1 byte_sel:2", [0x3C_0000], 0x3C00_0000),
        ("v_cvt_pk_f16_fp8 v0, v1.h", [0xC038_0000], 0xC000_3C00),
        ("v_cvt_pk_fp8_f16 v0.h, v1", [0xC000_3C00], 0xC038_0000),
        ("v_cvt_pk_fp8_f32 v0.l, v1, v2 clamp", [0x3F80_0000, 0x4000_0000], 0x8078),
        ("v_cvt_sr_fp8_f16 v0, v1.l, v2 byte_sel:1", [0x3C01, 0xFE00_0000], 0x3900),
        ("v_cvt_sr_pk_bf16_f32 v0, v1, v1, v2", [0x3F80_8000, 0x8000_7FFF], 0x3F81_3F80),
        ("v_pk_max3_num_f16 v0, v1, v2, v3", [0x3C00_7E00, 0x4000_BC00, 0xC000], 0x4000_BC00),
        ("v_pk_minimum3_f16 v0, v1, v2, v3", [0x3C00_7E00, 0x4000_BC00, 0x4400_0000], 0x3C00_7E00),
        (
            "v_fma_mixhi_bf16 v0, v1, -v1, v2 op_sel:[1,0,0] op_sel_hi:[1,1,0]",
            [0x4000_4040, 0x3F80_0000],
            0xC0A0_0000,
        ),
        ("v_dual_mov_b32 v8, 0 :: v_dual_bitop2_b32 v0, v1, v2 bitop3:0x14", [0b1100, 0b1010], 0b0110),
        ("v_add_nc_u64 v[0:1], v[2:3], v[2:3] clamp", [0, 1, 2**31], 2**32 - 1),
        ("v_mad_nc_i64_i32 v[0:1], v1, v1, v[2:3] clamp", [2**31 - 1, 5, 2**31 - 1], 2**32 - 1),
        ("v_tanh_f32 v0, v1", [0x3F00_0000], int(np.float32(np.tanh(0.5)).view(np.uint32))),
    ],
)
def test_worked_examples(line, given, wanted):
    assert hex(after(line, **{f"v{n}": value for n, value in enumerate(given, 1)})["v0"][0, 0]) == hex(wanted)


def test_every_e5m3_comes_back():
    codes = np.arange(256, dtype=np.uint32).reshape(8, 32)
    module = read_assembly(
        "v_cvt_f32_fp8 v1, v2 clamp\nv_cvt_pk_fp8_f32 v0.l, v1, 0 clamp", "test.s", "cdna5"
    )
    waves = run_waves(module, {"v2": codes}, waves=8)
    assert waves["v1"].view(np.float32).ravel()[[1, 8, 120, 254]].tolist() == [2**-17, 2**-14, 1, 114688]
    assert np.array_equal(waves["v0"], codes)


def test_a_packed_f32_takes_one_scalar_register_for_both_halves():
    waves = after("v_pk_add_f32 v[0:1], s[0:1], v[2:3]", s0=0x3F80_0000, s1=0x4000_0000)
    assert results(waves, 2, np.float32)[0].tolist() == [1, 1]


# ---- Named barriers

# Waves 0 and 1 swap their numbers through LDS, and so do 2 and 3, each pair behind its own barrier.
PAIRS = """
s_load_b64 s[4:5], s[0:1], 0
s_bfe_u32 s2, ttmp8, 0x4001a
s_add_co_u32 s2, s2, 1
s_mov_b32 m0, s2
s_barrier_join m0
s_barrier_signal -1
s_barrier_wait -1
v_lshlrev_b32 v1, 2, v0
ds_store_b32 v1, v0
s_wait_dscnt 0
s_or_b32 m0, s2, {members} << 16
s_barrier_signal m0
s_barrier_wait 1
v_xor_b32 v2, {distance}, v1
ds_load_b32 v2, v2
s_wait_dscnt 0
s_wait_kmcnt 0
global_store_b32 v1, v2, s[4:5]
s_barrier_leave
s_endpgm
"""


def pairs(members=2, distance=128, shuffle=None):
    kernel = Kernel(read_assembly(PAIRS.format(members=members, distance=distance), "test.s", "cdna5"))
    out = np.zeros(128, np.uint32)
    return kernel, out, kernel.launch(1, 128, [out], sanitize=True, shuffle=shuffle).findings


@pytest.mark.parametrize("shuffle", [None, 1, 2])
def test_a_named_barrier_orders_its_members(shuffle):
    kernel, out, findings = pairs(shuffle=shuffle)
    assert np.array_equal(out, np.arange(128) ^ 32)
    assert findings == kernel.check() == []


def test_a_named_barrier_orders_no_others():
    assert [each.rule for each in pairs(distance=256)[2]] == ["lds-race"]


def test_a_named_barrier_with_too_many_members_is_named():
    with pytest.raises(AnalyzerError, match="named barrier 1 has 2 of its 3 signals"):
        pairs(members=3)


# ---- The tensor mover

BASE = 0x10_0000


def descriptor(size, tile, tensor, strides, flags=0, outer=None):
    """In s[0:19], by the manual's tables 62 to 65."""
    tile, tensor, strides = ([*each, 0, 0, 0, 0] for each in (tile, tensor, strides))
    groups = [
        1 | BASE << 64 | 2 << 126,
        flags | size << 16 | tensor[0] << 48 | tensor[1] << 80 | tile[0] << 112
        | tile[1] << 128 | tile[2] << 144 | strides[0] << 160 | strides[1] << 208,
        outer or tensor[2] | tensor[3] << 32 | strides[2] << 64 | tile[3] << 112,
        strides[3] | tensor[4] << 48 | tile[4] << 80,
    ]  # fmt: skip
    whole = groups[0] | groups[1] << 128 | groups[2] << 384 | groups[3] << 512
    return {f"s{n}": whole >> 32 * n & 0xFFFF_FFFF for n in range(20)}


def moved(verb, registers, memory, lds=4096):
    module = read_assembly(f"tensor_{verb}_lds s[0:3], s[4:11], s[12:15], s[16:19]", "test.s", "cdna5")
    return run_waves(module, {**registers, "exec": 0}, buffers={BASE: memory}, lds=lds).lds[0]


@pytest.mark.parametrize(("size", "dimensions"), [(0, 5), (1, 4), (2, 3), (3, 2), (1, 1)])
def test_a_tile_goes_to_lds_and_back_within_its_tensor(size, dimensions):
    tensor = RANDOM.integers(1, 256, (2, 3, 2, 4, 7)[-dimensions:]).astype(f"u{1 << size}")
    tile = (2, 2, 3, 5, 9)[-dimensions:]
    strides = [each >> size for each in tensor.strides[-2::-1]]
    registers = descriptor(size, tile[::-1], tensor.shape[::-1], strides)
    inside = tuple(slice(min(pair)) for pair in zip(tile, tensor.shape, strict=True))
    wanted, back = np.zeros(tile, tensor.dtype), np.zeros_like(tensor)
    wanted[inside] = tensor[inside]
    lds = moved("load_to", registers, tensor, np.full(4096, 255, np.uint8))
    assert np.array_equal(lds[: wanted.nbytes].view(tensor.dtype), wanted.ravel())
    assert (lds[wanted.nbytes :] == 255).all()
    moved("store_from", registers, back, lds)
    assert np.array_equal(back[inside], tensor[inside])
    assert np.count_nonzero(back) == tensor[inside].size


def test_an_iteration_takes_every_other_row():
    tensor = np.arange(1, 49, dtype=np.uint32).reshape(6, 8)
    registers = descriptor(2, [8, 3], [8, 6], [16], flags=1 << 19, outer=32 << 32 | 8 << 64 | 1 << 112)
    lds = moved("load_to", registers, tensor).view(np.uint32)
    assert np.array_equal([lds[:24], lds[32:56]], [tensor[::2].ravel(), tensor[1::2].ravel()])


def test_a_store_from_lds_must_be_awaited_before_its_bytes_are_replaced():
    text = """
    s_load_b64 s[4:5], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    v_add_nc_u32 v2, 1, v0
    ds_store_b32 v1, v0
    s_wait_dscnt 0
    s_wait_kmcnt 0
    global_store_async_from_lds_b32 v1, v1, s[4:5]
    {}
    ds_store_b32 v1, v2
    s_endpgm
    """
    for wait, rules in (("s_wait_asynccnt 0", []), ("s_wait_storecnt 0", ["wait-missing"])):
        kernel = Kernel(read_assembly(text.format(wait), "test.s", "cdna5"))
        assert [each.rule for each in kernel.launch(1, 32, [np.zeros(32)], sanitize=True).findings] == rules
