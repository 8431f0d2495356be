// isa: rdna3.5
// wave: 64
hazards:
    v_rcp_f32 v1, v0
    v_add_f32 v2, v1, v1
    v_cndmask_b32 v3, v1, v2, s[2:3]
    s_mov_b64 s[2:3], s[4:5]
    v_cndmask_b32 v3, v1, v2, s[2:3] // expect: hazard
    s_mov_b64 s[2:3], s[6:7]
    s_waitcnt_depctr depctr_sa_sdst(0)
    v_cndmask_b32 v3, v1, v2, s[2:3]

    // Another scalar has been read since the mask.
    v_add_f32 v3, s8, v3
    s_mov_b64 s[2:3], s[4:5]
    s_cmp_eq_u32 s2, 0 // expect: hazard-disputed

    v_mov_b32 v1, 1
    s_mov_b64 exec, -1
    v_mov_b32 v2, 2
    v_add_nc_u32 v3, v1, v2 // expect: hazard
    s_endpgm
