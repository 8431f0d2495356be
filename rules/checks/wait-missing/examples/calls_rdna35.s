// isa: rdna3.5
calls:
    s_load_b64 s[16:17], s[0:1], 0x0
    s_getpc_b64 s[20:21]
.Lhere:
    s_add_u32 s20, s20, .Lfar - .Lhere
    s_addc_u32 s21, s21, 0
    s_setpc_b64 s[20:21]
    v_mov_b32 v1, 0                         // expect: unreachable
.Lfar:
    s_call_b64 s[30:31], .Lfetch
    // The function has written v1, and left its load outstanding.
    v_add_nc_u32 v3, v1, v0
    v_add_nc_u32 v3, v2, v0                 // expect: wait-missing
    s_endpgm
.Lfetch:
    v_lshlrev_b32 v1, 2, v0
    global_load_b32 v2, v1, s[16:17]        // expect: wait-missing
    s_setpc_b64 s[30:31]
