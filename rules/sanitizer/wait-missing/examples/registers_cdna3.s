// isa: cdna3
// launch: --block 64 --arg u32[256]=iota
    s_load_dwordx2 s[4:5], s[0:1], 0
    s_load_dword s6, s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(1)                    // Scalar loads finish in any order.
    global_load_dword v2, v1, s[4:5]        // expect: wait-missing
    s_waitcnt lgkmcnt(0)
    global_load_dword v2, v1, s[4:5]        // Its result comes after the first's.
    global_load_dword v3, v1, s[4:5]
    global_load_dwordx2 v[4:5], v1, s[4:5]
    s_waitcnt vmcnt(2)
    v_mov_b32 v6, v2
    v_mov_b32 v3, 0                         // expect: wait-missing
    ds_read_b32 v5, v1                      // expect: wait-missing
    s_waitcnt vmcnt(0) lgkmcnt(0)
    // Other lanes, and the other half.
    s_mov_b64 exec, 15
    global_load_dword v6, v1, s[4:5]
    s_not_b64 exec, exec
    v_add_u32 v6, 1, v6
    s_mov_b64 exec, 8
    v_add_u32 v7, 1, v6                     // expect: wait-missing
    s_mov_b64 exec, -1
    ds_read_u16_d16_hi v2, v1
    v_and_b32 v7, 0xffff, v2
    v_lshrrev_b32 v7, 16, v2                // expect: wait-missing
    s_endpgm
