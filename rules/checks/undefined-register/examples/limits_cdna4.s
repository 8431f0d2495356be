// isa: cdna4
limits:
    v_cndmask_b32 v1, v1, v0, s[2:3]        // expect-miss: undefined-register (one of the choices is written)
    global_store_dword v0, v1, s[0:1]

    v_mov_b32 v2, 0
    v_mad_u64_u32 v[4:5], vcc, v0, v0, v[2:3]
    v_mad_u64_u32 v[6:7], vcc, v0, v0, v[4:5]
    v_add_u32 v8, v6, v0                    // Only the low halves are used, so v3 may hold anything.

    v_mov_b32 v10, 0
    v_mad_u64_u32 v[4:5], vcc, v0, v0, v[10:11]     // expect: undefined-register (v11 reaches v7)
    v_mad_u64_u32 v[6:7], vcc, v0, v0, v[4:5]
    v_add_u32 v8, v6, v7

    s_cmp_eq_u32 0, 1
    s_cbranch_scc1 .Lnever
    v_mov_b32 v9, 0
.Lnever:
    v_add_u32 v8, v9, v0                    // expect-false-alarm: undefined-register (the branch is never taken)
    s_endpgm
