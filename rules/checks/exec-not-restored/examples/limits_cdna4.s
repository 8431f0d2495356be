// isa: cdna4
limits:
    v_mov_b32 v1, 0
    v_cmp_lt_u32 vcc, 7, v0
    s_and_saveexec_b64 s[4:5], vcc
    v_lshlrev_b32 v1, 2, v0                 // expect-miss: exec-not-restored (it looks like a conditional update)
    s_or_b64 exec, exec, s[4:5]
    global_store_dword v1, v0, s[0:1]
    s_endpgm
