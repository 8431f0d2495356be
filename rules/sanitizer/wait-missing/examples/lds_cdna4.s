// isa: cdna4
// launch: --block 128 --arg u32[256]=iota
    s_load_dwordx2 s[4:5], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    v_xor_b32 v2, 256, v1
    v_readfirstlane_b32 s8, v1
    s_mov_b32 m0, s8
    s_waitcnt lgkmcnt(0)
    global_load_lds_dword v1, s[4:5]
    global_load_lds_dword v1, s[4:5] offset:512
    s_waitcnt vmcnt(1)
    ds_read_b32 v3, v1
    ds_read_b32 v4, v1 offset:512           // expect: wait-missing
    ds_write_b32 v1, v0 offset:1024
    ds_write_b32 v1, v0 offset:1536
    ds_read_b32 v5, v1 offset:1536          // A wave's own LDS instructions keep their order.
    s_waitcnt vmcnt(0) lgkmcnt(2)
    s_barrier
    ds_read_b32 v6, v2 offset:1024
    ds_read_b32 v7, v2 offset:1536          // expect: wait-missing
    // The scalar cache knows nothing of a vector store.
    v_cmp_gt_u32 vcc, 64, v0
    s_cbranch_vccz .Lend
    global_store_dword v1, v0, s[4:5]
    s_load_dword s9, s[4:5], 0              // expect: wait-missing
.Lend:
    s_endpgm
