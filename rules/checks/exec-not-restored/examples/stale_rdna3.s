// isa: rdna3
stale:
    v_lshlrev_b32 v1, 2, v0
    v_mov_b32 v4, 0
    s_mov_b32 s16, exec_lo
    v_cmpx_gt_u32 8, v0
    v_mov_b32 v2, 1
    v_mov_b32 v3, 2 // expect: exec-not-restored
    v_mov_b32 v5, 3
    v_mov_b32 v9, 4 // expect: exec-not-restored
    s_mov_b32 exec_lo, s16

    // The low half of a sum does not depend on the high half of what is added. The high half does.
    v_mad_u64_u32 v[6:7], null, v0, v0, v[4:5]
    global_store_b32 v1, v6, s[2:3]
    v_mov_b32 v8, 0
    v_mad_u64_u32 v[6:7], null, v0, v0, v[8:9]
    global_store_b32 v1, v7, s[2:3]

    // The old v2 is left on a path that skips its store too. No path fills v3.
    s_cmp_eq_u32 s4, 0
    s_cbranch_scc1 .Ljoin
    v_mov_b32 v2, 5
.Ljoin:
    global_store_b32 v1, v3, s[2:3]
    s_cbranch_scc1 .Lend
    global_store_b32 v1, v2, s[2:3] // expect: maybe-undefined
.Lend:
    s_endpgm
