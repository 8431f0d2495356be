// isa: cdna3
caller:
    s_call_b64 s[30:31], .Lputs_back
    v_add_f32 v2, v0, v0

    // Only 16-bit and 64-bit results are rounded differently.
    s_call_b64 s[30:31], .Lleaves_set
    v_add_f32 v2, v0, v0
    v_add_f16 v2, v0, v0                    // expect: mode-not-restored

    // The caller sets it again.
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 0
    s_nop 0
    s_call_b64 s[30:31], .Lleaves_set
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 0
    v_add_f16 v2, v0, v0

    s_call_b64 s[30:31], .Lsets_for_caller
    v_add_f32 v2, v0, v0
    s_endpgm

.Lputs_back:
    s_getreg_b32 s20, hwreg(HW_REG_MODE, 0, 2)
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 3
    v_mul_f32 v1, v0, v0
    s_nop 0
    s_setreg_b32 hwreg(HW_REG_MODE, 0, 2), s20
    s_setpc_b64 s[30:31]
.Lleaves_set:
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 2), 3
    v_mul_f16 v1, v0, v0
    s_setpc_b64 s[30:31]
.Lsets_for_caller:
    s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1
    s_setpc_b64 s[30:31]
