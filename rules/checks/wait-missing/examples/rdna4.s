// isa: rdna4
waits:
    s_load_b128 s[16:19], s[0:1], 0x0
    v_lshlrev_b32 v1, 2, v0
    s_wait_kmcnt 0

    // Each kind has its own counter.
    ds_load_b32 v2, v1
    global_load_b32 v3, v1, s[16:17]
    s_wait_loadcnt 0
    v_add_nc_u32 v4, v3, v0
    v_add_nc_u32 v4, v2, v0                 // expect: wait-missing
    global_load_b32 v5, v1, s[16:17]
    global_load_b32 v6, v1, s[16:17]
    s_wait_loadcnt_dscnt 0x100
    v_add_nc_u32 v4, v5, v2
    v_add_nc_u32 v4, v6, v2                 // expect: wait-missing
    s_wait_idle

    // Here two loads can write one register in either order.
    global_load_b32 v2, v1, s[16:17]
    global_load_b32 v2, v1, s[18:19]        // expect: wait-missing
    s_wait_loadcnt 0

    ds_store_b32 v1, v2
    s_barrier_signal -1                     // expect: wait-missing
    s_barrier_wait -1
    ds_load_b32 v3, v1 offset:256
    s_endpgm
