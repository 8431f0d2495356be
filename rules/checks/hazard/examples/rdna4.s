// isa: rdna4
hazards:
    s_mov_b32 s2, 1
    v_mov_b32 v1, s2
    s_mov_b32 s3, 2
    s_mov_b32 s16, s3 // expect: hazard
    s_mov_b32 s3, 3
    s_wait_alu depctr_sa_sdst(0)
    v_mov_b32 v2, s3

    // The first trip reads VCC, and so primes it for the second.
.Lloop:
    v_cmp_eq_u32 vcc_lo, 0, v0
    v_cndmask_b32 v3, v1, v2, vcc_lo // expect: hazard
    s_sub_co_u32 s16, s16, 1
    s_cbranch_scc0 .Lloop

    v_wmma_f16_16x16x16_f16 v[4:7], v[0:3], v[0:3], 0
    v_wmma_f16_16x16x16_f16 v[4:7], v[0:3], v[0:3], v[4:7]
    s_nop 7
    v_wmma_f16_16x16x16_f16 v[8:11], v[4:7], v[0:3], 0 // expect: hazard
    v_nop
    v_wmma_f16_16x16x16_f16 v[4:7], v[8:11], v[0:3], 0
    s_mov_b32 m0, 0
    v_mov_b32 v20, v1
    ds_direct_load v1 wait_va_vdst:15 // expect: hazard
    v_mov_b32 v20, v2
    ds_direct_load v2 wait_va_vdst:0
    s_setprio 1
    s_getreg_b32 s20, hwreg(4) // expect: hazard
    s_endpgm
