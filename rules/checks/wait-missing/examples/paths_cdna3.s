// isa: cdna3
prefetches:
    v_lshlrev_b32 v1, 2, v0
    global_load_dword v2, v1, s[0:1]
    global_load_dword v3, v1, s[0:1] offset:256
    s_cmp_eq_u32 s2, 1
    s_cbranch_scc1 .Lone
    global_load_dword v4, v1, s[0:1] offset:512
.Lone:
    // A count of 1 skips the third load, but it also leaves here.
    s_cmp_le_u32 s2, 1
    s_cbranch_scc1 .Lfew
    s_waitcnt vmcnt(2)
    v_add_u32 v5, v2, v0
    s_endpgm
.Lfew:
    s_waitcnt vmcnt(1)
    v_add_u32 v5, v3, v0                    // expect: wait-missing
    s_endpgm
