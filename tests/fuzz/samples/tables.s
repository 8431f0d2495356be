.amdgcn_target "amdgcn-amd-amdhsa--gfx950"
    s_waitcnt vmcnt(0) lgkmcnt(1)
    s_getreg_b32 s0, hwreg(HW_REG_MODE, 0, 4)
    v_add_co_u32_dpp v0, vcc, v1, v2 row_shr:1 row_mask:0xf
    v_fma_f32 v0, -v1, 1.0, s0 clamp
    ds_write_b32 v3, v0 offset:4
    s_endpgm
