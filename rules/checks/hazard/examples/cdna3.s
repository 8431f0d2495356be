// isa: cdna3
hazards:
    v_mov_b32 v2, 0
    v_mov_b32 v3, 0
    v_mfma_f32_16x16x16_f16 v[4:7], v[2:3], v[2:3], 0 // expect: hazard
    v_mfma_f32_16x16x16_f16 v[4:7], v[2:3], v[2:3], v[4:7]
    s_nop 6
    v_add_f32 v8, v4, v7

    // The short way to the label decides.
    s_cmp_eq_u32 s2, 0
    v_readfirstlane_b32 s16, v0
    s_cbranch_scc1 .Lshort
    s_nop 7
.Lshort:
    v_readlane_b32 s17, v0, s16 // expect: hazard

    // Only from the second trip on.
    s_nop 1
.Lloop:
    v_mov_b32_dpp v9, v8 row_shr:1 // expect: hazard
    s_sub_u32 s17, s17, 1
    v_add_f32 v8, v8, v8
    s_cbranch_scc0 .Lloop

    v_exp_f32 v1, v8
    v_log_f32 v1, v1
    v_add_f32 v1, v1, v1 // expect: hazard
    v_mov_b32_sdwa v1, v0 dst_sel:WORD_1
    v_add_u32 v1, v1, v1 // expect: hazard
    s_mov_b32 m0, 0
    global_load_lds_dword v0, s[4:5] // expect: hazard
    s_setvskip 0, 0
    s_getreg_b32 s18, hwreg(HW_REG_MODE) // expect: hazard
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 28, 1), 0
    v_cmp_eq_u32 vcc, 0, v0 // expect: hazard
    s_nop 3
    v_mov_b32 v1, vccz // expect: hazard
    s_endpgm
