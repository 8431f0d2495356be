// isa: rdna4
flags:
    s_mov_b32 s16, 0
.Lloop:
    s_add_co_u32 s2, s2, 4
    s_cmp_lt_u32 s16, 8
    s_add_co_ci_u32 s3, s3, 0 // expect: scc-clobbered
    s_cmp_lt_u32 s16, 8
    s_add_nc_u64 s[4:5], s[4:5], 4
    s_cselect_b32 s6, s6, 0
    s_cmp_lt_u32 s16, 8
    s_add_co_i32 s16, s16, 1
    s_cbranch_scc1 .Lloop // expect: scc-clobbered

    s_cmp_eq_u32 s6, 0
    s_and_saveexec_b32 s17, s7
    s_cselect_b32 s6, 1, 2 // expect: scc-clobbered
    s_endpgm
