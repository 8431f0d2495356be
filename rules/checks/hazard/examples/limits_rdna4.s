// isa: rdna4
limits:
    v_mov_b32 v1, s2
    s_mov_b32 s2, 0
    s_call_b64 s[30:31], callee
    s_endpgm
callee:
    v_mov_b32 v2, s2                        // expect-miss: hazard (scalar registers are not followed into calls)
    s_setpc_b64 s[30:31]
