// isa: cdna4
jumps:
    s_getpc_b64 s[4:5]
.Lhere:
    s_add_u32 s4, s4, .Lfar - .Lhere
    s_addc_u32 s5, s5, 0
    s_setpc_b64 s[4:5]
.Lfar:
    s_load_dwordx2 s[4:5], s[0:1], 0x0
    s_waitcnt lgkmcnt(0)
    s_swappc_b64 s[30:31], s[4:5]           // expect: unresolved-jump
    s_endpgm
