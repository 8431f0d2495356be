// isa: cdna3
    global_load_dword v1, v0, s[0:1]
    s_call_b64 s[20:21], .Lstore
    v_mov_b32 v2, v1                        // expect: wait-missing (the function uses the counter, but does not wait)
    global_load_dword v3, v0, s[0:1]
    s_call_b64 s[20:21], .Lstore
    s_waitcnt vmcnt(1)                      // Its store stands behind the load.
    v_mov_b32 v2, v3
    s_endpgm
.Lstore:
    global_store_dword v0, v0, s[2:3]
    s_setpc_b64 s[20:21]
