"""Lines of assembly from every class of the hazard tables, on few registers so that they collide."""

import re

CDNA = """
v_mov_b32_e32 v0, v8
v_add_f32_e32 v8, v0, v1
v_add_f32_e32 v9, s0, v20
v_add_f32_e32 v9, vcc_lo, v20
v_mov_b32_e32 v21, exec_lo
v_fma_f64 v[20:21], v[22:23], v[22:23], v[22:23]
v_pk_add_f16 v0, v20, v21
v_exp_f32_e32 v0, v8
v_rcp_f64_e32 v[8:9], v[0:1]
v_cmp_eq_u32_e32 vcc, v20, v21
v_cmp_eq_u32_e64 s[0:1], v0, v21
v_cmpx_eq_u32_e32 vcc, v20, v21
v_add_co_u32_e32 v0, vcc, v20, v21
v_addc_co_u32_e32 v1, vcc, v20, v21, vcc
v_addc_co_u32_e64 v1, s[2:3], v20, v21, s[0:1]
v_cndmask_b32_e32 v8, v20, v21, vcc
v_cndmask_b32_e64 v8, v20, v21, s[0:1]
v_div_fmas_f32 v20, v21, v22, v23
v_readfirstlane_b32 s0, v0
v_readlane_b32 s4, v8, s0
v_add_f32_dpp v8, v0, v20 row_shl:1
v_mov_b32_sdwa v0, v20 dst_sel:WORD_1 dst_unused:UNUSED_PAD
v_mov_b32_sdwa v0, v20 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1
v_dot2_f32_f16 v0, v20, v21, v0
v_dot2_f32_f16 v8, v0, v21, v22
v_dot4c_i32_i8_e32 v0, v20, v21
v_mfma_f32_4x4x4_16b_f16 v[0:3], v[20:21], v[22:23], v[0:3]
v_mfma_f32_16x16x16_f16 v[0:3], v[20:21], v[22:23], v[8:11]
v_mfma_f32_16x16x16_f16 v[8:11], v[0:1], v[22:23], 0
v_mfma_f32_32x32x8_f16 v[0:15], v[20:21], v[22:23], v[0:15]
v_mfma_f32_32x32x4_2b_f16 v[0:31], v[40:41], v[42:43], v[0:31]
v_mfma_f32_4x4x1_16b_f32 v[0:3], v20, v21, v[0:3]
v_mfma_f32_16x16x4_f32 v[0:3], v20, v8, v[0:3]
v_mfma_f32_32x32x2_f32 v[0:15], v20, v21, v[0:15]
v_mfma_f64_4x4x4_4b_f64 v[0:1], v[20:21], v[22:23], v[0:1]
v_mfma_f64_16x16x4_f64 v[0:7], v[20:21], v[22:23], v[0:7]
v_smfmac_f32_16x16x32_f16 v[0:3], v[20:21], v[24:27], v8
global_store_dwordx4 v20, v[0:3], s[0:1]
global_store_dwordx2 v20, v[8:9], s[4:5]
global_load_dword v0, v20, s[4:5]
buffer_store_dwordx4 v[0:3], v20, s[4:7], 0 offen
buffer_store_dwordx4 v[0:3], v20, s[4:7], s0 offen
buffer_load_dword v20, s[4:7], 0 offen lds
ds_write_b32 v20, v0
ds_read_b32 v8, v20
ds_write_addtid_b32 v20
s_mov_b32 m0, s0
s_movrels_b32 s8, s9
s_sendmsg 1
s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0
s_getreg_b32 s8, hwreg(HW_REG_MODE)
s_getreg_b32 s8, hwreg(HW_REG_STATUS)
""".strip().splitlines()

_ON_CDNA2 = {
    "_16b_f": "f",
    "_2b_f": "f",
    "_4b_f": "f",
    "x16_f": "x16f",
    "x8_f": "x8f",
    "x4_f": "x4f",
    "x2_f": "x2f",
}
CDNA2 = [
    re.sub("|".join(_ON_CDNA2), lambda found: _ON_CDNA2[found[0]], line) if "mfma" in line else line
    for line in CDNA
    if "smfmac" not in line
]

CDNA4 = """
v_permlane32_swap_b32_e32 v0, v8
v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[20:27], v[28:35], v[0:3]
v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[20:23], v[28:31], v[0:3] cbsz:4 blgp:4
v_mfma_f32_16x16x128_f8f6f4 v[0:3], v[20:27], v[28:31], v[0:3] blgp:4
""".strip().splitlines()

RDNA2 = """
v_mov_b32_e32 v0, v100
v_exp_f32_e32 v0, v16
v_add_f32_e32 v100, s0, v0
v_add_f32_dpp v100, v0, v101 row_shl:1
s_mov_b32 s0, exec_lo
s_mov_b32 m0, s2
s_mov_b32 exec_lo, s2
v_cmp_eq_u32_e64 s0, v100, v101
v_cmpx_eq_u32_e32 v100, v101
v_permlane16_b32 v100, v101, s8, s9
v_readlane_b32 s0, v0, s0
v_div_fmas_f32 v20, v21, v22, v23
global_load_dword v0, v16, s[0:1]
global_store_dwordx4 v[100:101], v[0:3], off
s_load_dword s4, s[0:1], 0x0
ds_read_b32 v16, v0
s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0
s_getreg_b32 s0, hwreg(HW_REG_MODE, 0, 4)
s_movrels_b32 s4, s5
s_sendmsg sendmsg(MSG_INTERRUPT)
""".strip().splitlines()

CDNA5 = """
v_mov_b32_e32 v0, v100
v_mov_b32_e32 v100, v0
v_mov_b32_e32 v16, v100
v_mov_b32_e32 v64, v100
v_exp_f32_e32 v0, v16
v_exp_f32_e32 v16, v0
v_rcp_f64_e32 v[0:1], v[16:17]
v_tanh_f32_e32 v64, v0
v_s_exp_f32 s0, s1
v_add_f32_e32 v100, s0, v101
s_mov_b32 s0, s2
v_cmp_eq_u32_e64 s0, v100, v101
v_cmpx_eq_u32_e32 v100, v101
v_permlane16_b32 v100, v101, s8, s9
v_permlane_up_b32 v100, v101, s8, s9
v_readlane_b32 s0, v0, s0
global_load_b32 v0, v[16:17], off
global_store_b128 v[100:101], v[0:3], off
ds_load_b32 v16, v0
s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0
s_set_vgpr_msb 0
s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
v_wmma_f32_16x16x32_f16 v[0:7], v[16:23], v[32:39], v[64:71]
v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[32:39], v[16:23]
v_wmma_f32_16x16x32_f16 v[80:87], v[48:55], v[32:39], v[0:7]
v_wmma_f32_16x16x4_f32 v[0:7], v[16:17], v[32:33], v[64:71]
v_wmma_f32_16x16x4_f32 v[80:87], v[0:1], v[32:33], v[64:71]
v_wmma_i32_16x16x64_iu8 v[0:7], v[16:23], v[32:39], v[64:71]
v_swmmac_f32_16x16x64_f16 v[0:7], v[16:23], v[32:47], v64
v_swmmac_f32_16x16x64_f16 v[80:87], v[16:23], v[32:47], v0
v_wmma_f32_16x16x128_f8f6f4 v[0:7], v[16:31], v[32:47], v[64:71]
v_wmma_f32_16x16x128_f8f6f4 v[0:7], v[16:23], v[32:43], v[64:71] matrix_a_fmt:4 matrix_b_fmt:2
v_wmma_scale_f32_16x16x128_f8f6f4 v[80:87], v[16:31], v[32:47], v[80:87], v0, v64
""".strip().splitlines()
