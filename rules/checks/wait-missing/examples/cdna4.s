// isa: cdna4
waits:
    s_load_dwordx4 s[16:19], s[0:1], 0x0
    v_lshlrev_b32 v1, 2, v0
    ds_read_b32 v2, v1
    s_waitcnt lgkmcnt(1)
    s_mov_b32 s20, s16                      // expect: wait-missing (scalar loads finish in any order)
    s_waitcnt lgkmcnt(0)

    // Loads and stores share vmcnt, in order.
    global_load_dword v2, v1, s[16:17]
    global_load_dword v3, v1, s[16:17] offset:4
    global_store_dword v1, v0, s[18:19]
    s_waitcnt vmcnt(2)
    v_add_u32 v4, v2, v0
    v_add_u32 v4, v3, v0                    // expect: wait-missing
    s_waitcnt vmcnt(0)

    // A second load may go to the same register. Nothing else may.
    global_load_dword v2, v1, s[16:17]
    global_load_dword v2, v1, s[18:19]
    s_waitcnt vmcnt(0)
    global_load_dwordx2 v[2:3], v1, s[16:17]
    v_mov_b32 v3, 0                         // expect: wait-missing
    global_load_dword v5, v1, s[16:17]
    ds_read_b32 v5, v1                      // expect: wait-missing
    s_waitcnt vmcnt(0) lgkmcnt(0)

    // A flat load is on both counters, and keeps no order on either.
    v_mov_b64 v[6:7], s[16:17]
    flat_load_dword v2, v[6:7]
    s_waitcnt vmcnt(0)
    v_add_u32 v4, v2, v0                    // expect: wait-missing
    flat_load_dword v3, v[6:7]
    flat_load_dword v5, v[6:7]
    s_waitcnt vmcnt(1) lgkmcnt(1)
    v_add_u32 v4, v3, v0                    // expect: wait-missing
    s_waitcnt vmcnt(0) lgkmcnt(0)

    // lgkmcnt holds 15, so the 15th operation behind a read waits for it.
    ds_read_b32 v2, v1
    ds_read_b32 v3, v1
    .rept 14
    ds_write_b32 v1, v0
    .endr
    v_add_u32 v4, v2, v0
    v_add_u32 v4, v3, v0                    // expect: wait-missing
    s_waitcnt lgkmcnt(0)
    s_waitcnt vmcnt(0)                      // expect: wait-redundant

    // Only the back edge brings the load to its use.
.Lagain:
    v_add_u32 v4, v4, v2                    // expect: wait-missing
    global_load_dword v2, v1, s[16:17]
    s_add_i32 s20, s20, -1
    s_cmp_lg_u32 s20, 0
    s_cbranch_scc1 .Lagain
    s_endpgm
