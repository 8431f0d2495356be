// isa: cdna3
    s_mov_b32 s20, 0
    global_load_dword v1, v0, s[0:1]
.Lloop:
    global_load_dword v2, v0, s[0:1]
    s_addk_i32 s20, 32
    s_cmp_lt_i32 s20, s2
    s_cbranch_scc0 .Ldone
    global_load_dword v1, v0, s[0:1]
    s_addk_i32 s20, 32
    s_cmp_lt_i32 s20, s2
    s_cbranch_scc1 .Lloop
.Ldone:
    s_add_u32 s21, s2, 31
    s_lshr_b32 s21, s21, 5
    s_and_b32 s21, s21, 1
    s_cbranch_scc0 .Leven
    s_waitcnt vmcnt(1)
    global_store_dword v0, v1, s[0:1]       // expect: wait-missing (a note: an odd count leaves by the first exit)
    s_endpgm
.Leven:
    s_waitcnt vmcnt(2)
    global_store_dword v0, v2, s[0:1]       // expect: wait-missing (an error: too weak after either exit)
    s_endpgm
