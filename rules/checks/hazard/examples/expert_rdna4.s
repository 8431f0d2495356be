// isa: rdna4
expert:
    v_mov_b32 v1, 0
    global_load_b32 v2, v1, s[0:1]          // Hardware still sees to this.
    s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2
    s_wait_loadcnt 0
    v_mov_b32 v1, 4                         // A load that is complete has read its address.
    v_mov_b32 v3, 8
    s_wait_alu depctr_va_vdst(1)
    ds_store_b32 v1, v2
    ds_store_b32 v3, v2                     // expect: hazard
    s_wait_alu depctr_vm_vsrc(1)
    v_mov_b32 v1, 12
    v_mov_b32 v3, 16                        // expect: hazard

    // Transcendentals keep no order with the rest, nor global memory with LDS.
    s_wait_alu depctr_va_vdst(0) depctr_vm_vsrc(0)
    v_exp_f32 v4, v2
    v_mov_b32 v5, 0
    s_wait_alu depctr_va_vdst(1)
    global_store_b32 v0, v4, s[0:1]         // expect: hazard
    ds_store_b32 v0, v2
    s_wait_alu depctr_vm_vsrc(1)
    v_mov_b32 v4, 0                         // expect: hazard

    s_wait_alu depctr_va_vdst(0) depctr_vm_vsrc(0)
    v_add_f32 v6, v5, v5
    ds_load_b32 v5, v0                      // expect: hazard
    v_add_f32 v6, v6, v2
    global_load_b32 v2, v0, s[0:1]          // expect: hazard-disputed
    s_wait_loadcnt_dscnt 0
    s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 0
    v_add_f32 v7, v5, v6
    global_store_b32 v0, v7, s[0:1]

    // The mode can also come from a register.
    s_mov_b32 s8, 2
    s_setreg_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), s8
    v_mov_b32 v7, 0                         // expect: hazard
    s_endpgm
