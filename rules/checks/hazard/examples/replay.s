    .amdgcn_target "amdgcn-amd-amdhsa--gfx942:xnack+"
replay:
    s_load_dwordx2 s[16:17], s[0:1], 0
    s_load_dwordx2 s[0:1], s[2:3], 8 // expect: hazard
    s_waitcnt lgkmcnt(0)
    global_load_dword v1, v0, s[0:1]
    s_nop 0
    global_load_dword v0, v0, s[16:17]
    s_waitcnt vmcnt(0)
    global_load_dword v2, v1, s[0:1]
    global_store_dword v0, v1, s[16:17] // expect: hazard
    s_endpgm
