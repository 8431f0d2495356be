"""Spellings that LLVM's assembler takes, and lines that it refuses although each operand fits."""

import re
import subprocess

import pytest

from analyzer.asm.reader import read_module
from tests.asm.support import assemble_file, code, read
from tests.helpers.project import tool

TAKEN = {
    "gfx950": """
        v_dot2_f32_f16 v1, v0, v0, v0 op_sel:[0,0]
        v_smfmac_f32_32x32x32bf8fp8 v[0:15], v[20:21], v[24:27], v30
        v_smfmac_i32_16x16x128i8 v[0:3], v[4:7], v[8:15], v30
        v_mfma_f32_16x16x4_f32 v[0:3], v8, v9, v[2:5]
        v_mfma_f64_4x4x4_4b_f64 v[0:1], v[2:3], v[4:5], v[0:1] neg:[1,0,1]
        v_mov_b64 v[2:3], v[4:5] row_newbcast:2
        flat_load_dword v1, v[2:3] inst_offset:8
        v_sin_f32 v0, -[s3]
        v_nop_e64
    """,
    "gfx1201": """
        s_sub_u64 s[4:5], s[0:1], s[2:3]
        image_atomic_max_num_flt v0, v1, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D
        tbuffer_load_format_x v1, off, s[0:3], s4 format:[BUF_NUM_FORMAT_SINT, BUF_DATA_FORMAT_16_16]
        tbuffer_load_format_x v1, off, s[0:3], s4 format:[BUF_NUM_FORMAT_UINT]
        tbuffer_load_format_x v1, off, s[0:3], s4 format:[BUF_DATA_FORMAT_8_8]
        s_getreg_b32 s6, hwreg(HW_REG_DVGPR_ALLOC_HI)
        v_lshlrev_b64 v[2:3], src_scc, src_scc
        v_dual_cndmask_b32 v0, s1, v2 :: v_dual_and_b32 v1, s1, v3
    """,
}
REFUSED = {
    "gfx950": """
        v_mad_mix_f32 v1, v0, v0, v0
        v_dot2_f32_f16 v1, v0, v0, v0 op_sel:[1,0]
        v_mfma_f32_32x32x2_f32 v[0:15], v20, v21, v[8:23]
        v_mfma_f64_4x4x4_4b_f64 v[0:1], v[2:3], v[4:5], v[0:1] blgp:1
        v_mfma_f32_16x16x4_f32 v[0:3], v8, v9, 0 neg:[1,0,0]
        v_floor_f64 v[2:3], v[4:5] quad_perm:[0,0,0,0]
        v_cvt_f32_f64 v2, v[4:5] row_shl:1
        v_pk_add_u16 v1, v2, v3 op_sel:[0,0,0,0,0]
        ds_gws_init v3 gds
        global_load_dword v1, v2, exec
        s_set_gpr_idx_on s0, 16
    """,
    "gfx1201": """
        v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v2, v6
        v_dual_and_b32 v0, v1, v2 :: v_dual_mov_b32 v3, v6
        v_dual_cndmask_b32 v0, s1, v2 :: v_dual_mov_b32 v1, s2
        tbuffer_load_format_x v1, off, s[0:3], s4 format:[BUF_DATA_FORMAT_32, BUF_NUM_FORMAT_UNORM]
        image_load v0, v1, s[0:7] dmask:1
        image_load v0, v1, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D unorm
        ds_param_load v1, attr33.x
        s_load_b32 s5, s[0:1], 0 th:TH_LOAD_NT_HT
        s_wait_alu depctr_va_vdst(0) depctr_va_vdst(1)
        v_swmmac_f32_16x16x32_f16 v[12:19], v[0:3], v[4:11], v20 index_key:3
        v_dot4_f32_fp8_bf8 v0, v1, v2, v3 neg_lo:[1,0,0]
        v_permlane16_b32 v5, v1, s2, s3 op_sel:[0,0,0,1]
    """,
}


@pytest.mark.parametrize("processor", TAKEN)
def test_other_spellings_mean_what_llvm_encodes(processor, tmp_path):
    source = tmp_path / "k.s"
    source.write_text(TAKEN[processor])
    built = read_module(assemble_file(source, processor, tmp_path / "k.o"))
    assert code(read(TAKEN[processor], processor)) == code(built)


@pytest.mark.parametrize("processor", REFUSED)
def test_what_llvm_refuses_is_refused(processor):
    text = REFUSED[processor].strip()
    command = [tool("llvm-mc-22"), "-triple=amdgcn-amd-amdhsa", f"-mcpu={processor}"]
    errors = subprocess.run(command, input=text + "\n", capture_output=True, text=True, timeout=60).stderr
    theirs = {int(line) for line in re.findall(r"<stdin>:(\d+):\d+: error", errors)}
    ours = {each.location.line for each in read(text, processor, tolerant=True).problems}
    assert ours == theirs == set(range(1, text.count("\n") + 2))


def test_a_listing_is_spared():
    assert read("<k>:\nv_mfma_f32_32x32x2_f32 v[0:15], v20, v21, v[8:23]\n").instructions[0].operation


def test_symbols_of_other_files():
    text = ".extern known\ns_mov_b32 s4, known\ns_mov_b32 s5, other@abs32@hi\ns_mov_b32 s6, slip\n"
    text += ".data\n.quad far\n"
    assert [each.location.line for each in read(text, tolerant=True).problems] == [4]
