// isa: cdna3
disputed:
    s_mov_b32 m0, 0
    buffer_load_dword v0, s[4:7], 0 offen lds // expect: hazard-disputed
    v_cmp_eq_u32 s[16:17], 0, v0
    v_mov_b32 v2, 0
    v_cndmask_b32 v3, v0, v2, s[16:17] // expect: hazard-disputed

    // EXEC no longer comes from the compare.
    v_cmpx_eq_u32 vcc, 0, v0
    s_mov_b64 exec, -1
    v_mfma_f32_4x4x1_16b_f32 v[4:7], v0, v0, 0 // expect: hazard-disputed
    s_endpgm
