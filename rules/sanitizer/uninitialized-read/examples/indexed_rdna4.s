// isa: rdna4
// launch: --block 32 --arg u32[32]
    s_load_b64 s[4:5], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    s_mov_b32 m0, 1
    v_movreld_b32 v10, v0
    v_movrels_b32 v2, v10
    v_movrels_b32 v3, v11                   // expect: uninitialized-read
    s_wait_kmcnt 0
    global_store_b32 v1, v11, s[4:5]
    global_store_b32 v1, v2, s[4:5]
    global_store_b32 v1, v3, s[4:5]
    s_endpgm
