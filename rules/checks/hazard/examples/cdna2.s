// isa: gfx90a:xnack-
slower_matrices:
    v_pk_mov_b32 v[16:17], 0, 0
    s_nop 1
    v_mfma_f32_32x32x8f16 v[0:15], v[16:17], v[16:17], 0
    s_nop 10
    v_add_f32 v20, v0, v0                   // expect: hazard (11 would do on CDNA3, and 19 are needed here)
    v_exp_f32 v21, v20
    v_add_f32 v22, v21, v21                 // CDNA3 needs a wait state after a transcendental, and CDNA2 none
    v_mfma_f64_4x4x4f64 v[24:25], v[16:17], v[16:17], 0
    global_store_dword v16, v22, s[0:1]     // expect: hazard (only a product of doubles is between)
    v_add_f32 v23, v21, v21
    v_mfma_f64_4x4x4f64 v[26:27], v[16:17], v[16:17], 0
    s_nop 0
    global_store_dword v16, v23, s[0:1]
    s_endpgm
