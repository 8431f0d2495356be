// isa: cdna3
unknown:
    s_load_dwordx2 s[16:17], s[0:1], 0x0
    v_prng_b32 v1, v0                       // expect: unknown-instruction (CDNA4 only)
    v_add_u32 v2, v1, v0
    s_waitcnt lgkmcnt(0)
    s_setpc_b64 s[16:17]                    // expect: unresolved-jump
.Lmaybe:
    ds_read_b32 v3, v2
    v_add_u32 v2, v3, v0                    // expect: wait-missing
    s_endpgm
