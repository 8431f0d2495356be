"""Which lanes of an access reach memory, and where: worked out from the manuals and rocjitsu."""

import numpy as np
import pytest

from analyzer.asm.reader import read_assembly
from analyzer.machine import RunError
from analyzer.machine.launching.waves import run_waves
from tests.helpers.commands import analyze
from tests.machine.building import from_text

BASE = 0x10000
CDNA, RDNA = ("gfx942", "gfx950"), ("gfx1100", "gfx1150", "gfx1201")
ADD_LANE, SWIZZLE = 1 << 119, 1 << 63


def raw(isa):
    """The last word of a descriptor whose size is in bytes, as compilers write it."""
    return (0x20000 if isa in CDNA else 0x31004000) << 96


def after(isa, text, descriptor=0, size=0, words=4096, **registers):
    """`s[4:7]` describes words that hold their number plus 1, and `v0` is each lane's number times 4."""
    module, data = read_assembly(text, isa=isa), np.arange(1, words + 1, dtype=np.uint32)
    whole = descriptor | size << 64 | BASE
    given = {f"s{4 + word}": whole >> 32 * word & 0xFFFF_FFFF for word in range(4)}
    given |= {"v0": np.arange(module.wave) * 4, "v2": 99, "v3": 99, **registers}
    return run_waves(module, given, buffers={BASE: data}, lds=np.full(1024, 255, np.uint8)), data


def loaded(isa, operands, *arguments, **registers):
    waves, _ = after(isa, f"buffer_load_dword v2, {operands}", *arguments, **registers)
    return waves["v2"][0, :5].tolist()


@pytest.mark.parametrize("isa", CDNA + RDNA)
@pytest.mark.parametrize(
    ("size", "scalar_offset", "wanted"),
    [
        (16, 0, [1, 2, 3, 4, 0]),
        (16, 8, [3, 4, 0, 0, 0]),
        (16, 20, [0] * 5),
        (16, 2**32 - 4, [0] * 5),
        (15, 0, [1, 2, 3, 0, 0]),
        (13, 4, [2, 3, 0, 0, 0]),
    ],
)
def test_all_of_a_dword_must_lie_within_the_size(isa, size, scalar_offset, wanted):
    assert loaded(isa, "v0, s[4:7], s8 offen", raw(isa), size, s8=scalar_offset) == wanted


@pytest.mark.parametrize("isa", CDNA + RDNA)
def test_each_dword_of_a_wide_access_is_tested(isa):
    waves, _ = after(isa, "buffer_load_dwordx2 v[2:3], v0, s[4:7], s8 offen", raw(isa), 16, s8=4)
    assert (waves["v2"][0, :4].tolist(), waves["v3"][0, :4].tolist()) == ([2, 3, 4, 0], [3, 4, 0, 0])
    _, data = after(isa, "buffer_store_dwordx2 v[2:3], off, s[4:7], s8", raw(isa), 16, s8=12)
    assert data[:5].tolist() == [1, 2, 3, 99, 5]


@pytest.mark.parametrize("isa", CDNA + RDNA)
def test_a_descriptor_of_format_0_is_unbound(isa):
    unbound = 0 if isa in CDNA else 3 << 124
    assert loaded(isa, "v0, s[4:7], s8 offen", unbound, 256) == [0] * 5
    _, data = after(isa, "buffer_store_dword v2, v0, s[4:7], s8 offen", unbound, 256)
    assert 99 not in data[:64]


@pytest.mark.parametrize("isa", CDNA + RDNA)
def test_a_size_in_records_leaves_the_scalar_offset_out(isa):
    records = (raw(isa) if isa in CDNA else 0x11004000 << 96) | 8 << 48
    assert loaded(
        isa, "v1, s[4:7], s8 idxen", records, 3, s8=64, v1=np.arange(64 if isa in CDNA else 32)
    ) == [*(17, 19, 21, 0, 0)]


@pytest.mark.parametrize("isa", CDNA)
def test_lanes_out_of_range_put_zeros_in_lds(isa):
    waves, _ = after(isa, "buffer_load_dword v0, s[4:7], s8 offen lds", raw(isa), 16, s8=8, exec=0b1111)
    assert waves.lds[0].view(np.uint32)[:5].tolist() == [3, 4, 0, 0, 2**32 - 1]


@pytest.mark.parametrize("isa", CDNA)
def test_the_stride_has_18_bits_where_the_lane_is_added(isa):
    stride = 1 << 14 | 8
    descriptor = ADD_LANE | 1 << 111 | 8 << 48
    waves, _ = after(isa, "buffer_load_dword v2, off, s[4:7], 0", descriptor, words=16 * stride)
    assert waves["v2"][0].tolist() == [1 + lane * stride // 4 for lane in range(64)]


@pytest.mark.parametrize("isa", CDNA)
def test_a_swizzled_buffer_keeps_the_lanes_of_a_dword_together(isa):
    private = ADD_LANE | SWIZZLE | 3 << 117 | 16 << 48
    assert loaded(isa, "off, s[4:7], 0 offset:4", private) == [65, 66, 67, 68, 69]
    assert loaded(isa, "v0, s[4:7], 0 offen", raw(isa) | SWIZZLE | 16 << 48, 256) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("isa", CDNA + RDNA)
def test_each_part_of_a_scalar_address_is_aligned(isa):
    waves, _ = after(isa, "s_load_dword s10, s[2:3], s8 offset:7", s2=BASE + 3, s8=3)
    assert waves["s10"].tolist() == [2]


FAR = """v_lshlrev_b32 v1, 2, v0
    v_add_{add} v4, 1, v0
    ds_write_b32 v1, v4
    v_mov_b32 v5, {address}
    v_cmp_gt_u32 {vcc}, 3, v0
    v_cndmask_b32 v5, v5, v1, {vcc}
    ds_add_u32 v5, v4
    ds_read_b32 v2, v5
    s_load_dwordx2 s[2:3], s[0:1], 0
    global_store_dword v1, v2, s[2:3]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_group_segment_fixed_size 256
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 8
    {more}
.end_amdhsa_kernel
"""


def strays_to(address, isa):
    """All but three lanes go to this LDS address."""
    if isa in CDNA:
        return "k:\n" + FAR.format(address=address, add="u32", vcc="vcc", more=".amdhsa_accum_offset 8")
    return "k:\n" + FAR.format(address=address, add="nc_u32", vcc="vcc_lo", more=".amdhsa_wavefront_size32 1")


@pytest.mark.parametrize(("isa", "whole"), [("gfx942", 65536), ("gfx950", 163840), ("gfx1201", 131072)])
def test_an_address_beyond_all_of_the_lds_is_on_purpose(isa, whole):
    for address in (whole, 2**31, 2**32 - 4):
        out = np.full(5, 9, np.uint32)
        from_text(strays_to(address, isa), isa).launch(1, 5, [out])
        assert out.tolist() == [2, 4, 6, 0, 0]
    for address in (256, 254, whole - 4):
        kernel, out = from_text(strays_to(address, isa), isa), np.full(5, 9, np.uint32)
        with pytest.raises(RunError, match=f"lane 3.*LDS address {address:#x}"):
            kernel.launch(1, 5, [out])
        kernel.launch(1, 5, [out], allow_lds_overrun=True)
        assert out.tolist() == [2, 4, 6, 0, 0]


def test_every_lane_beyond_the_lds():
    waves, _ = after("gfx942", "ds_write_b32 v1, v0\nds_read_b64 v[2:3], v1", v1=2**31)
    assert not waves["v2"].any() and not waves["v3"].any()
    assert (waves.lds == 255).all()


def test_the_option_to_go_on(tmp_path):
    (tmp_path / "k.s").write_text(strays_to(256, "gfx942"))
    command = ("run", tmp_path / "k.s", "--isa", "gfx942", "--grid", "1", "--block", "5")
    command += ("--arg", f"{tmp_path / 'out.npy'}=u32[5]")
    assert "--allow-lds-overrun" in analyze(*command).stderr
    assert analyze(*command, "--allow-lds-overrun").exit_code == 0
    assert np.load(tmp_path / "out.npy").tolist() == [2, 4, 6, 0, 0]


@pytest.mark.parametrize("isa", ["gfx942", "gfx1201"])
@pytest.mark.parametrize("first", ["0", "0.0", "-0.0", "1", "1.0"])
def test_equal_constants_keep_their_own_bits(isa, first):
    bits = {"0": 0, "0.0": 0, "-0.0": 2**31, "1": 1, "1.0": 0x3F800000}
    order = [first, *bits]
    waves, _ = after(isa, "\n".join(f"v_mov_b32 v{10 + n}, {text}" for n, text in enumerate(order)))
    assert [waves[f"v{10 + n}"][0, 0] for n in range(len(order))] == [bits[text] for text in order]


@pytest.mark.parametrize("isa", CDNA + RDNA)
def test_only_rdna4_aligns_the_offsets_into_a_scalar_buffer_apart(isa):
    waves, _ = after(isa, "s_buffer_load_dword s10, s[4:7], s8 offset:7", raw(isa), 64, s8=3)
    assert waves["s10"].tolist() == [2 if isa == "gfx1201" else 3]


@pytest.mark.parametrize("isa", CDNA + RDNA)
def test_a_formatted_element_is_in_range_as_a_whole_or_not_at_all(isa):
    format = "BUF_DATA_FORMAT_32_32,BUF_NUM_FORMAT_UINT" if isa in CDNA else "BUF_FMT_32_32_UINT"
    rest = f"v[2:3], v0, s[4:7], s8 format:[{format}] offen"
    waves, _ = after(isa, f"tbuffer_load_format_xy {rest}", raw(isa), 12)
    assert (waves["v2"][0, :4].tolist(), waves["v3"][0, :4].tolist()) == ([1, 2, 0, 0], [2, 3, 0, 0])
    _, data = after(isa, f"tbuffer_store_format_xy {rest}", raw(isa), 12, exec=0b100)
    assert 99 not in data[:8]


@pytest.mark.parametrize("isa", CDNA + RDNA)
@pytest.mark.parametrize(("size", "wanted"), [(8, [100, 101]), (4, [1, 2])])
def test_an_atomic_is_in_range_as_a_whole_or_not_at_all(isa, size, wanted):
    _, data = after(isa, "buffer_atomic_add_x2 v[2:3], off, s[4:7], s8", raw(isa), size, exec=1)
    assert data[:2].tolist() == wanted


@pytest.mark.parametrize(("isa", "wanted"), [("gfx1150", [1, 2]), ("gfx1201", [1, 0])])
def test_a_scalar_buffer_whose_size_is_no_multiple_of_4(isa, wanted):
    waves, _ = after(isa, "s_buffer_load_b64 s[10:11], s[4:7], 0", raw(isa), 6)
    assert [waves["s10"][0], waves["s11"][0]] == wanted
