// isa: cdna3
    s_cmp_eq_u32 s2, 1
    s_cbranch_scc1 .Lend
    global_load_dword v1, v0, s[0:1]
    s_mov_b32 s20, s2
    s_sub_i32 s20, s20, 1
    s_cmp_eq_i32 s20, 0
    s_cbranch_scc1 .Lone                    // A count of 1 has left already.
    s_add_u32 s20, s20, -1
    s_cmp_eq_i32 s20, 0
    s_cbranch_scc1 .Ltwo
    s_waitcnt vmcnt(0)
.Lone:
    global_store_dword v0, v1, s[0:1]
.Lend:
    s_endpgm
.Ltwo:
    global_store_dword v0, v1, s[0:1]       // expect: wait-missing
    s_endpgm
