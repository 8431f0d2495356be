// isa: cdna3
// launch: --grid 2 --block 128 --arg u32[1024]
    s_load_dwordx2 s[4:5], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    v_lshl_add_u32 v1, s2, 9, v1
    v_xor_b32 v2, 256, v1
    v_xor_b32 v3, 512, v1
    s_waitcnt lgkmcnt(0)
    global_store_dword v1, v0, s[4:5]
    s_barrier                                   // One cache keeps the workgroup's accesses in order.
    global_load_dword v4, v2, s[4:5]
    global_load_dword v5, v3, s[4:5]            // expect: global-race
    v_mov_b32 v6, 2048
    global_atomic_add v6, v0, s[4:5]
    global_store_dword v6, v6, s[4:5] offset:4
    global_store_dword v6, v6, s[4:5]           // expect: global-race
    s_endpgm
