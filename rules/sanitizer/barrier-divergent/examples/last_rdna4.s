// isa: rdna4
// launch: --block 64
    v_lshlrev_b32 v1, 2, v0
    v_cmp_gt_u32 vcc_lo, 32, v0
    s_cbranch_vccz .Ljoin
    s_barrier_signal -1                     // expect: barrier-divergent
    s_barrier_wait -1
.Ljoin:
    ds_store_b32 v1, v0
    s_endpgm
