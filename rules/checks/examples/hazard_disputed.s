// isa: cdna3
disputed:
    s_mov_b32 m0, 0
    buffer_load_dword v0, s[4:7], 0 offen lds // expect: hazard-disputed
    v_cmp_eq_u32 s[16:17], 0, v0
    v_mov_b32 v2, 0
    v_cndmask_b32 v3, v0, v2, s[16:17] // expect: hazard-disputed
    s_nop 1

    // Each matrix instruction waits for the one before it, so more time passes than the count says.
    v_mfma_f32_16x16x16_f16 v[4:7], v[2:3], v[2:3], 0
    v_mfma_f32_16x16x16_f16 v[8:11], v[2:3], v[2:3], 0
    v_mfma_f32_16x16x16_f16 v[8:11], v[2:3], v[2:3], v[8:11]
    v_add_f32 v1, v4, v4 // expect: hazard-disputed
    s_endpgm
