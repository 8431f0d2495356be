// isa: rdna4
calls:
    // A function puts s40 back.
    s_mov_b32 s40, exec_lo
    v_cmpx_ne_u32 0, v0
    s_swappc_b64 s[30:31], s[2:3]           // expect: unresolved-jump
    s_or_b32 exec_lo, exec_lo, s40
    v_mov_b32 v1, 0
    s_endpgm
