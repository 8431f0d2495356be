// isa: cdna3
// launch: --block 64 --arg f32[256]
    // Only rows 0 to 3 of A are written. They make the results of lanes 0 to 15.
    s_load_dwordx2 s[4:5], s[0:1], 0
    v_lshlrev_b32 v1, 4, v0
    v_and_b32 v2, 15, v0
    v_mov_b32 v3, 0
    v_cmpx_gt_u32 vcc, 4, v2
    v_mov_b32 v4, 1.0
    s_mov_b64 exec, -1
    v_mfma_f32_16x16x4_f32 v[8:11], v4, v3, 0
    v_mfma_f32_16x16x4_f32 v[12:15], v4, v3, 0  // expect: uninitialized-read
    s_waitcnt lgkmcnt(0)
    s_mov_b64 exec, 0xffff
    global_store_dwordx4 v1, v[8:11], s[4:5]
    s_mov_b64 exec, 0x10000
    global_store_dwordx4 v1, v[12:15], s[4:5]
    s_endpgm
