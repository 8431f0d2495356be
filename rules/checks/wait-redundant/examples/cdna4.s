// isa: cdna4
redundant:
    global_load_dword v1, v0, s[0:1]
    s_waitcnt vmcnt(1)                      // expect: wait-redundant (only one load is outstanding)
.Lloop:
    s_waitcnt vmcnt(0)
    global_load_dword v2, v0, s[0:1]
    s_cmp_eq_u32 s2, 0
    s_cbranch_scc1 .Lloop
    s_waitcnt vmcnt(0)                      // expect-miss: wait-redundant (it waits, but nothing needs the result)
    s_endpgm
