// isa: rdna3.5
dual:
    v_dual_mov_b32 v4, 1 :: v_dual_mov_b32 v5, 2
    v_mov_b32_dpp v2, v0 row_xmask:1 bound_ctrl:1
    v_dual_add_f32 v6, v2, v0 :: v_dual_mul_f32 v7, v4, v5      // expect: hazard (v2 and v4 are both even)
    s_waitcnt_depctr depctr_va_vdst(0)
    v_mov_b32_dpp v2, v0 row_xmask:1 bound_ctrl:1
    v_dual_add_f32 v6, v2, v0 :: v_dual_mul_f32 v7, v5, v7
    v_mov_b32_dpp v2, v0 row_xmask:1 bound_ctrl:1
    v_add_f32 v6, v2, v6                                        // This one does wait for v2.
    v_dual_add_f32 v6, v2, v0 :: v_dual_mul_f32 v7, v4, v7
    s_endpgm
