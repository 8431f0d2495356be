"""Runs the pseudocode that is ours, or that binding adds, against values that follow from the manuals."""

import numpy as np
import pytest

from analyzer.asm.reader import read_assembly
from analyzer.machine.launching.waves import run_waves

LANES = np.arange(64)
BASE = 0x10000
RAW = 0x31004000  # On RDNA, the last word of a descriptor of bytes.


def run(text, isa="cdna4", buffers=None, **registers):
    registers = {"v0": LANES[None, :], **registers}
    return run_waves(read_assembly(text, isa=isa, wave=64), registers=registers, buffers=buffers or {})


def lanes(waves, register):
    return waves[register][0].tolist()


def descriptor(records, stride=0, word3=0):
    return {"s0": BASE, "s1": stride << 16, "s2": records, "s3": word3}


@pytest.mark.parametrize(
    ("text", "v1", "v2", "wrapped", "clamped"),
    [
        ("v_add_u32 v3, v1, v2", 2**32 - 1, 2, 1, 2**32 - 1),
        ("v_sub_u32 v3, v1, v2", 1, 2, 2**32 - 1, 0),
        ("v_add_i32 v3, v1, v2", 2**31 - 1, 1, 2**31, 2**31 - 1),
        ("v_pk_add_u16 v3, v1, v2", 0xFFFF0001, 0x00020002, 0x00010003, 0xFFFF0003),
        ("v_dot4_i32_i8 v3, v1, v1, v2", 0x02020202, 2**31 - 1, 2**31 + 15, 2**31 - 1),
        ("v_dot2_u32_u16 v3, v1, v1, v2", 0xFFFFFFFF, 0, 0xFFFC0002, 2**32 - 1),
        ("v_sad_u8 v3, v1, 0, v2", 0x01010101, 2**32 - 2, 2, 2**32 - 1),
    ],
)
def test_integer_clamp_saturates(text, v1, v2, wrapped, clamped):
    results = [lanes(run(text + suffix, v1=v1, v2=v2), "v3")[0] for suffix in ("", " clamp")]
    assert results == [wrapped, clamped]


@pytest.mark.parametrize(
    ("control", "source"),
    [
        ("quad_perm:[3,2,1,0]", lambda n: n ^ 3),
        ("row_shl:3", lambda n: n + 3 if n % 16 < 13 else 99),
        ("row_shr:1 bound_ctrl:1", lambda n: n - 1 if n % 16 else 0),
        ("row_ror:4", lambda n: n // 16 * 16 + (n - 4) % 16),
        ("wave_shr:1", lambda n: n - 1 if n else 99),
        ("wave_rol:1", lambda n: (n + 1) % 64),
        ("row_half_mirror bank_mask:0x1", lambda n: n ^ 7 if n % 16 < 4 else 99),
        ("row_bcast:15 row_mask:0xa", lambda n: n // 16 * 16 - 1 if n // 16 % 2 else 99),
        ("row_bcast:31 row_mask:0xc", lambda n: 31 if n > 31 else 99),
    ],
)
def test_dpp(control, source):
    assert lanes(run(f"v_mov_b32_dpp v1, v0 {control}", v1=99), "v1") == [source(n) for n in range(64)]


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("dst_sel:DWORD src0_sel:BYTE_1", 0x83),
        ("dst_sel:BYTE_2 dst_unused:UNUSED_PAD src0_sel:BYTE_1", 0x00830000),
        ("dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_1", 0xFFFF8300),
        ("dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1", 0xAAAA0102),
    ],
)
def test_sdwa(fields, expected):
    assert lanes(run(f"v_mov_b32_sdwa v2, v1 {fields}", v1=0x01028304, v2=0xAAAAAAAA), "v2")[0] == expected


@pytest.mark.parametrize(
    ("pattern", "source"),
    [
        ("swizzle(SWAP,4)", lambda n: n ^ 4),
        ("swizzle(BROADCAST,8,3)", lambda n: n // 8 * 8 + 3),
        ("swizzle(QUAD_PERM,1,1,0,2)", lambda n: n // 4 * 4 + (1, 1, 0, 2)[n % 4]),
        ("0xc020", lambda n: n // 32 * 32 + (n + 1) % 32),
        ("0xe000", lambda n: n // 32 * 32 + int(f"{n % 32:05b}"[::-1], 2)),
    ],
)
def test_swizzle(pattern, source):
    assert lanes(run(f"ds_swizzle_b32 v1, v0 offset:{pattern}"), "v1") == [source(n) for n in range(64)]


def test_permutes():
    text = "v_lshlrev_b32 v1, 2, v0\nds_bpermute_b32 v2, v1, v0 offset:4\nds_permute_b32 v3, v1, v0 offset:4"
    waves = run(text)
    assert (lanes(waves, "v2"), lanes(waves, "v3")) == ([*range(1, 64), 0], [63, *range(63)])
    assert lanes(run(text, "rdna3.5"), "v2")[31::32] == [0, 32]
    waves = run("v_add_u32 v1, 64, v0\nv_permlane32_swap_b32 v0, v1")
    assert (lanes(waves, "v0"), lanes(waves, "v1")) == (
        [*range(32), *range(64, 96)],
        [*range(32, 64), *range(96, 128)],
    )


def test_append_counts_the_active_lanes_once():
    waves = run("ds_append v1\nds_consume v2\nds_read_b32 v3, v4", exec=0b1110, m0=0, v3=9, v4=0)
    assert [lanes(waves, name)[1:4] for name in ("v1", "v2", "v3")] == [[0] * 3, [3] * 3, [0] * 3]


def test_a_structured_buffer_drops_stores_past_its_records():
    memory = np.zeros(8, np.uint32)
    run(
        "buffer_store_dword v0, v0, s[0:3], 0 idxen offset:4",
        buffers={BASE: memory},
        **descriptor(3, stride=8, word3=0x20000),
    )
    assert memory.tolist() == [0, 0, 0, 1, 0, 2, 0, 0]


def test_a_load_into_lds_has_a_slot_for_each_lane():
    text = "v_lshlrev_b32 v1, 2, v0\nglobal_load_lds_dword v1, s[0:1] offset:8\nds_read_b32 v2, v1 offset:264"
    waves = run(text, buffers={BASE: np.arange(66, dtype=np.uint32)}, s0=BASE, s1=0, m0=256)
    assert lanes(waves, "v2") == [*range(2, 66)]


def bits(*values):
    return np.array(values, np.float32).view(np.uint32).tolist()


@pytest.mark.parametrize(
    ("layout", "kind", "word", "channels"),
    [
        ("8_8_8_8", "UNORM", 0xFF003300, bits(0, 0.2, 0, 1)),
        ("8_8_8_8", "SINT", 0x807F01FF, [2**32 - 1, 1, 127, 2**32 - 128]),
        ("16_16", "FLOAT", 0xC0003800, bits(0.5, -2, 0, 0)),
        ("16_16", "SNORM", 0x80017FFF, bits(1, -1, 0, 0)),
        ("2_10_10_10", "UINT", 3 << 30 | 5 << 20 | 1023 << 10 | 7, [7, 1023, 5, 3]),
        ("10_11_11", "FLOAT", 0x1E0 << 22 | 0x400 << 11 | 0x380, bits(0.5, 2, 1, 0)),
        ("32", "UINT", 0xDEADBEEF, [0xDEADBEEF, 0, 0, 0]),
    ],
)
@pytest.mark.parametrize("isa", ["cdna4", "rdna3.5", "rdna4"])
def test_formats_load_and_store(isa, layout, kind, word, channels):
    is_cdna = isa == "cdna4"
    name = f"BUF_DATA_FORMAT_{layout},BUF_NUM_FORMAT_{kind}" if is_cdna else f"BUF_FMT_{layout}_{kind}"
    rest = f"v[4:7], off, s[0:3], s4 format:[{name}]"
    memory = np.array([word, 0, 0], np.uint32)
    text = f"tbuffer_load_format_xyzw {rest}\ntbuffer_store_format_xyzw {rest} offset:4"
    waves = run(text, isa, {BASE: memory}, exec=1, s4=0, **descriptor(12, word3=0x20000 if is_cdna else RAW))
    assert [lanes(waves, f"v{n}")[0] for n in range(4, 8)] == channels
    assert memory.tolist() == [word, word, 0]


def test_a_field_of_mode_can_be_set_and_read():
    waves = run(
        "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 1\ns_getreg_b32 s0, hwreg(HW_REG_MODE, 4, 4)", "rdna3.5"
    )
    assert waves["s0"].tolist() == [0b1101]
