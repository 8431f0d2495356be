// isa: cdna3
passes:
    v_mov_b64 v[16:17], 0
    s_nop 1
    v_mfma_f32_16x16x16_f16 v[0:3], v[16:17], v[16:17], 0
    v_mfma_f32_16x16x16_f16 v[4:7], v[16:17], v[16:17], 0
    v_mfma_f32_16x16x16_f16 v[8:11], v[16:17], v[16:17], 0
    v_add_f32 v20, v0, v0                   // expect: hazard-disputed (two later ones have waited their turn)
    v_add_f32 v21, v4, v4                   // expect: hazard (5 of 7)
    s_nop 6

    // An accumulator is handed on at once only between instructions of one length and pipeline.
    v_mfma_f32_16x16x16_f16 v[0:3], v[16:17], v[16:17], v[0:3]
    v_mfma_f32_16x16x16_f16 v[0:3], v[16:17], v[16:17], v[0:3]
    s_nop 3
    v_mfma_f32_16x16x4_f32 v[0:3], v16, v16, v[0:3]             // expect: hazard
    v_mfma_f32_16x16x16_f16 v[0:3], v[16:17], v[16:17], v[0:3]  // expect: hazard-disputed
    s_endpgm
