// isa: cdna4
limits:
    v_mov_b32 v1, 0
    s_lshl_b32 s3, s2, 1
    s_cmp_eq_u32 s2, 0
    s_cbranch_scc1 .Lno_load
    global_load_dword v1, v0, s[0:1]
.Lno_load:
    s_cmp_eq_u32 s2, s3                     // Equal if s2 is 0; the rules follow only tests against constants.
    s_cbranch_scc1 .Lno_wait
    s_waitcnt vmcnt(0)
.Lno_wait:
    v_add_u32 v2, v1, v0                    // expect-false-alarm: wait-missing
    s_endpgm
