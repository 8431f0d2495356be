// isa: cdna4
// launch: --grid 2 --block 128 --arg u32[256]=iota
    s_load_dwordx2 s[4:5], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    v_xor_b32 v2, 256, v1                   // The other wave's word.
    v_mov_b32 v3, 0
    v_mov_b32 v4, 1
    s_waitcnt lgkmcnt(0)
    // A read after a write, a write after a read, and a write after a write.
    ds_write_b32 v1, v0
    ds_read_b32 v5, v2                      // expect: lds-race
    ds_read_b32 v6, v2 offset:512
    ds_write_b32 v1, v0 offset:512          // expect: lds-race
    ds_write_b32 v1, v0 offset:1024
    ds_write_b32 v2, v0 offset:1024         // expect: lds-race
    // One word for all: the same value, different values, atomics, and a read among atomics.
    ds_write_b32 v3, v4 offset:2048
    ds_write_b32 v3, v0 offset:2052         // expect: lds-race
    ds_add_u32 v3, v4 offset:2056
    ds_max_u32 v3, v4 offset:2056
    ds_read_b32 v7, v3 offset:2056          // expect: lds-race
    // Each wave has its own bytes of the same words.
    v_lshrrev_b32 v8, 6, v0
    v_and_b32 v9, 63, v0
    v_lshl_add_u32 v8, v9, 2, v8
    ds_write_b8 v8, v0 offset:3072
    ds_read_u8 v9, v8 offset:3072
    ds_read_u16 v10, v8 offset:3072         // expect: lds-race
    // The two words of a pair, and nothing between them.
    ds_write2st64_b32 v1, v0, v0 offset0:16 offset1:20
    ds_read_b32 v11, v2 offset:4608
    ds_read_b32 v12, v2 offset:5120         // expect: lds-race
    // A barrier orders what is complete.
    s_waitcnt lgkmcnt(0)
    s_barrier
    ds_read_b32 v5, v2
    s_waitcnt lgkmcnt(0)
    ds_read_b32 v6, v2 offset:512
    s_barrier
    ds_write_b32 v1, v0
    ds_write_b32 v1, v0 offset:512          // expect: lds-race
    // A flat store, and a load into LDS.
    s_mov_b64 s[6:7], src_shared_base
    v_add_u32 v14, 8192, v1
    v_mov_b32 v15, s7
    flat_store_dword v[14:15], v0
    ds_read_b32 v13, v2 offset:8192         // expect: lds-race
    v_readfirstlane_b32 s8, v1
    s_add_u32 m0, s8, 16384
    global_load_lds_dword v1, s[4:5]
    s_waitcnt vmcnt(0)
    ds_read_b32 v16, v2 offset:16384        // expect: lds-race
    s_endpgm
