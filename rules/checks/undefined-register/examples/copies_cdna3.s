// isa: cdna3
copies:
    s_cmp_eq_u32 s2, 0
    s_cbranch_scc1 .Lfirst
    v_mov_b32 v1, 1
    v_mov_b32 v3, 1
.Lfirst:
    // s16 says whether the second arm ran, and so guards a copy of what it wrote.
    s_mov_b32 s16, 0
    s_cmp_eq_u32 s3, 0
    s_cbranch_scc1 .Lsecond
    v_mov_b32 v1, 2
    v_mov_b32 v3, 2
    s_mov_b32 s16, 1
.Lsecond:
    v_mov_b32 v2, v1
    v_mov_b32 v4, v3
    s_cmp_eq_u32 s16, 0
    s_cbranch_scc1 .Lend
    v_add_u32 v5, v2, v0 // expect: maybe-undefined
.Lend:
    v_add_u32 v5, v4, v0 // expect: undefined-register
    s_endpgm
