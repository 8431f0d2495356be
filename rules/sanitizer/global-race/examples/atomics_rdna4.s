// isa: rdna4
// launch: --grid 2 --block 32 --arg u32[2]
    s_load_b64 s[4:5], s[0:1], 0
    v_mov_b32 v1, 0
    s_wait_kmcnt 0
    global_atomic_add_u32 v1, v0, s[4:5] scope:SCOPE_DEV
    global_atomic_add_u32 v1, v0, s[4:5] offset:4   // expect: global-race
    s_endpgm
