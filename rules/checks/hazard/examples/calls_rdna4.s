// isa: rdna4
caller:
    v_add_nc_u32 v1, s2, v0
    s_mov_b32 s30, 0
    v_mov_b32 v1, s30                       // The call's own write needs no wait.
    s_mov_b32 s2, 0
    s_call_b64 s[30:31], callee
    s_mov_b32 s5, 0                         // The function has read its pair.
    s_mov_b32 s6, s5                        // expect: hazard
    s_endpgm
callee:
    v_mov_b32 v2, s2                        // expect: hazard
    v_mov_b32 v2, s4
    s_setpc_b64 s[30:31]
