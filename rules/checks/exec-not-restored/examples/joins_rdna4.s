// isa: rdna4
masks:
    v_lshlrev_b32 v1, 2, v0
    v_mov_b32 v2, 0
    s_mov_b32 s16, exec_lo
    s_cmp_eq_u32 s4, 0
    s_cbranch_scc1 .Ljoin
    v_cmpx_gt_u32 8, v0
    v_mov_b32 v2, 1
.Ljoin:
    global_store_b32 v1, v2, s[2:3] // expect: exec-not-restored
    s_mov_b32 exec_lo, s16

    // This loop is meant to lose lanes.
.Lcount:
    v_add_nc_u32 v2, 1, v2
    v_cmpx_lt_u32 v2, v0
    s_cbranch_execnz .Lcount
    s_mov_b32 exec_lo, s16

    // This one is not.
.Lrows:
    v_add_nc_u32 v2, 1, v2 // expect: exec-not-restored
    v_cmp_lt_u32 vcc_lo, v2, v0
    s_and_saveexec_b32 s17, vcc_lo
    global_store_b32 v1, v2, s[2:3]
    s_sub_co_u32 s4, s4, 1
    s_cbranch_scc0 .Lrows
    s_endpgm
