// isa: cdna4
masks:
    v_lshlrev_b32 v1, 2, v0
    v_mov_b32 v2, 0
    v_cmp_gt_u32 vcc, 20, v0
    s_and_saveexec_b64 s[16:17], vcc
    v_add_u32 v2, 1, v0
    v_add_u32 v3, 2, v0 // expect: exec-not-restored
    v_add_u32 v4, 3, v0
    v_add_u32 v5, 4, v0
    s_xor_b64 exec, exec, s[16:17]
    v_add_u32 v4, 5, v0
    s_mov_b64 exec, s[16:17]

    // Every lane has v2 and v4, and the select leaves out the lanes that lack v5.
    v_cndmask_b32 v5, 0, v5, vcc
    v_add3_u32 v6, v2, v4, v5
    global_store_dword v1, v6, s[2:3]
    v_add_u32 v7, v3, v6
    global_store_dword v1, v7, s[4:5]

    v_cmpx_gt_u32 vcc, 8, v0
    global_load_dword v8, v1, s[2:3] // expect: exec-not-restored
    s_mov_b64 exec, -1
    s_waitcnt vmcnt(0)
    ds_write_b32 v1, v8
    s_endpgm
