// isa: rdna4
excuses:
    // A compare of constants only gives SCC a value, in case the barrier does not.
    s_cmp_eq_u32 0, 0
    s_barrier_signal_isfirst -1
    s_barrier_wait -1
    s_wait_kmcnt 0
    s_cselect_b32 s16, 7, 9
    s_cmp_eq_u32 s2, 0
    s_barrier_signal_isfirst -1
    s_barrier_wait -1
    s_wait_kmcnt 0
    s_cselect_b32 s16, 7, 9                 // expect: scc-clobbered

    // The same compare twice loses nothing, unless its value has changed.
    s_cmp_eq_u32 s3, 1
    s_cmp_eq_u32 s3, 1
    s_cselect_b32 s16, 7, 9
    s_cmp_eq_u32 s3, 1
    s_mov_b32 s3, s16
    s_cmp_eq_u32 s3, 1
    s_cselect_b32 s16, 7, 9                 // expect: scc-clobbered

    // A carry replaces the compare on one path.
    v_cmp_gt_u32 vcc_lo, 7, v0
    s_cbranch_scc1 .Ljoin
    v_add_co_u32 v0, vcc_lo, 4, v0
.Ljoin:
    v_cndmask_b32 v1, 0, v0, vcc_lo         // expect: vcc-clobbered
    s_endpgm
