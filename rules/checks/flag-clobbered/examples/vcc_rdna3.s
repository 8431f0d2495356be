// isa: rdna3
flags:
    v_cmp_gt_u32 vcc_lo, 8, v0
    s_mov_b32 vcc_hi, 0
    v_cndmask_b32 v1, 0, v0, vcc_lo

    v_cmp_gt_u32 vcc_lo, 8, v0
    v_cmp_eq_u32 vcc_lo, 3, v1
    v_dual_cndmask_b32 v2, v1, v0 :: v_dual_mov_b32 v3, v0 // expect: vcc-clobbered

    v_cmp_gt_u32 vcc_lo, 8, v0
    s_cmp_eq_u32 s2, 0
    s_cbranch_scc1 .Ljoin
    v_add_co_u32 v2, vcc_lo, v2, v3
.Ljoin:
    s_cbranch_vccz .Lend // expect: vcc-clobbered
    v_mov_b32 v1, 0
.Lend:
    s_endpgm
