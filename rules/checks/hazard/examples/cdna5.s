// isa: cdna5
// inputs: v[16:23] v[32:39]
    v_wmma_f32_16x16x32_f16 v[0:7], v[16:23], v[32:39], 0
    v_nop
    v_nop
    v_nop
    v_mov_b32 v16, 0                        // expect: hazard
    v_mov_b32 v40, v0

    v_exp_f32 v41, v40
    v_exp_f32 v42, v41
    s_nop 7
    v_mov_b32 v43, v42                      // expect: hazard

    s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 0, 2), 0
    s_set_vgpr_msb 0                        // expect: hazard
    s_endpgm
