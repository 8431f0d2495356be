// isa: rdna3
// wave: 64
masks:
    v_lshlrev_b32 v1, 2, v0
    v_mov_b32 v2, 0
    v_cmp_gt_u32 vcc, 20, v0
    s_mov_b64 s[20:21], vcc
    s_and_saveexec_b64 s[16:17], vcc
    v_add_nc_u32 v2, 1, v2
    s_and_not0_saveexec_b64 s[18:19], s[20:21] // expect: exec-not-restored
    v_add_nc_u32 v2, 2, v2
    s_mov_b64 exec, s[16:17]

    s_and_not1_saveexec_b64 s[18:19], s[20:21] // expect: exec-not-restored
    v_add_nc_u32 v2, 3, v2
    s_mov_b64 exec, s[18:19]

    v_mov_b32 v3, 0
    s_and_saveexec_b64 s[16:17], vcc
    v_mov_b32 v3, v2
    global_store_b32 v1, v3, s[2:3] // expect: exec-not-restored
    s_endpgm
