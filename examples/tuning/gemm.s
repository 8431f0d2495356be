// C = A * transpose(B), by one wave. A and B are 32 rows of K halves, and C is 32 by 32 floats.
// Each trip takes 32 columns through LDS. Arguments: A, B, C, and K, a multiple of 32.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.set PITCH, 64  // Bytes from one row of a tile to the next.

.text
.globl gemm
.p2align 8
.type gemm,@function
gemm:
    s_load_dwordx4 s[4:7], s[0:1], 0
    s_load_dwordx2 s[8:9], s[0:1], 16
    s_load_dword s10, s[0:1], 24
    v_lshrrev_b32 v1, 2, v0  // Four lanes copy a row.
    v_and_b32 v2, 3, v0
    v_lshlrev_b32 v2, 4, v2
    v_and_b32 v3, 15, v0  // Sixteen lanes read four columns.
    v_lshrrev_b32 v4, 4, v0
    v_lshlrev_b32 v5, 3, v4
    s_movk_i32 s11, PITCH
    v_mad_u32_u24 v6, v1, s11, v2
    v_mad_u32_u24 v7, v3, s11, v5
    s_waitcnt lgkmcnt(0)
    s_lshl_b32 s11, s10, 1
    v_mad_u32_u24 v1, v1, s11, v2
    v_lshl_add_u32 v2, s11, 4, v1
    v_mov_b64 v[8:9], 0
    v_mov_b64 v[10:11], 0
    v_mov_b64 v[12:13], 0
    v_mov_b64 v[14:15], 0
    v_mov_b64 v[16:17], 0
    v_mov_b64 v[18:19], 0
    v_mov_b64 v[20:21], 0
    v_mov_b64 v[22:23], 0
next:
    global_load_dwordx4 v[24:27], v1, s[4:5]
    global_load_dwordx4 v[28:31], v2, s[4:5]
    global_load_dwordx4 v[32:35], v1, s[6:7]
    global_load_dwordx4 v[36:39], v2, s[6:7]
    v_add_u32 v1, 64, v1
    v_add_u32 v2, 64, v2
    s_waitcnt vmcnt(3)
    ds_write_b128 v6, v[24:27]
    s_waitcnt vmcnt(2)
    ds_write_b128 v6, v[28:31] offset:16*PITCH
    s_waitcnt vmcnt(1)
    ds_write_b128 v6, v[32:35] offset:32*PITCH
    s_waitcnt vmcnt(0)
    ds_write_b128 v6, v[36:39] offset:48*PITCH
    ds_read_b64 v[40:41], v7
    ds_read_b64 v[42:43], v7 offset:16*PITCH
    ds_read_b64 v[44:45], v7 offset:32*PITCH
    ds_read_b64 v[46:47], v7 offset:48*PITCH
    ds_read_b64 v[48:49], v7 offset:32
    ds_read_b64 v[50:51], v7 offset:16*PITCH+32
    ds_read_b64 v[52:53], v7 offset:32*PITCH+32
    ds_read_b64 v[54:55], v7 offset:48*PITCH+32
    s_waitcnt lgkmcnt(4)
    v_mfma_f32_16x16x16_f16 v[8:11], v[44:45], v[40:41], v[8:11]
    v_mfma_f32_16x16x16_f16 v[12:15], v[46:47], v[40:41], v[12:15]
    v_mfma_f32_16x16x16_f16 v[16:19], v[44:45], v[42:43], v[16:19]
    v_mfma_f32_16x16x16_f16 v[20:23], v[46:47], v[42:43], v[20:23]
    s_waitcnt lgkmcnt(0)
    v_mfma_f32_16x16x16_f16 v[8:11], v[52:53], v[48:49], v[8:11]
    v_mfma_f32_16x16x16_f16 v[12:15], v[54:55], v[48:49], v[12:15]
    v_mfma_f32_16x16x16_f16 v[16:19], v[52:53], v[50:51], v[16:19]
    v_mfma_f32_16x16x16_f16 v[20:23], v[54:55], v[50:51], v[20:23]
    s_sub_u32 s10, s10, 32
    s_cmp_lg_u32 s10, 0
    s_cbranch_scc1 next
    v_lshlrev_b32 v3, 7, v3
    v_lshl_add_u32 v3, v4, 4, v3
    global_store_dwordx4 v3, v[8:11], s[8:9]
    global_store_dwordx4 v3, v[12:15], s[8:9] offset:64
    global_store_dwordx4 v3, v[16:19], s[8:9] offset:2048
    global_store_dwordx4 v3, v[20:23], s[8:9] offset:2112
    s_endpgm

.rodata
.p2align 6
.amdhsa_kernel gemm
    .amdhsa_group_segment_fixed_size 64 * PITCH
    .amdhsa_kernarg_size 28
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr 56
    .amdhsa_next_free_sgpr 12
    .amdhsa_accum_offset 56
.end_amdhsa_kernel
