// isa: rdna3
// launch: --block 64 --arg u32[256]
    s_load_b64 s[4:5], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    v_xor_b32 v2, 128, v1
    s_waitcnt lgkmcnt(0)
    global_store_b32 v1, v0, s[4:5]
    s_waitcnt_vscnt null, 0
    global_store_b32 v1, v0, s[4:5] offset:256
    s_barrier
    global_load_b32 v3, v2, s[4:5]              // expect: global-race
    global_load_b32 v4, v2, s[4:5] glc
    buffer_gl0_inv
    global_load_b32 v5, v2, s[4:5]
    global_load_b32 v6, v2, s[4:5] offset:256   // expect: global-race
    s_endpgm
