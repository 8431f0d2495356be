// isa: cdna3
masks:
    v_lshlrev_b32 v1, 2, v0
    v_mov_b32 v2, 0
    v_cmp_gt_u32 vcc, 32, v0
    s_and_saveexec_b64 s[16:17], vcc
    s_cbranch_execz .Louter
    v_add_u32 v2, 1, v2
    v_cmp_gt_u32 vcc, 8, v0
    s_and_saveexec_b64 s[16:17], vcc
    v_add_u32 v2, 2, v2
    s_or_b64 exec, exec, s[16:17]
.Louter:
    s_or_b64 exec, exec, s[16:17]
    global_store_dword v1, v2, s[2:3] // expect: exec-not-restored
    s_mov_b64 exec, -1

    // The loop runs until no lane is left, and none is turned on again.
    s_mov_b64 s[18:19], 0
.Lloop:
    v_add_u32 v2, 1, v2
    v_cmp_gt_u32 vcc, v2, v0
    s_or_b64 s[18:19], vcc, s[18:19]
    s_andn2_b64 exec, exec, s[18:19]
    s_cbranch_execnz .Lloop
    global_store_dword v1, v2, s[2:3] // expect: exec-not-restored
    s_endpgm
