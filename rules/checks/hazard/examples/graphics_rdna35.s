// isa: rdna3.5
graphics:
    s_mov_b32 m0, 0
    ds_gws_barrier v0 gds
    s_waitcnt lgkmcnt(0)
    ds_gws_barrier v0 gds
    v_mov_b32 v1, 0                         // expect: hazard
    s_waitcnt lgkmcnt(0)

    // A count says nothing of a transcendental instruction.
    v_add_f32 v2, v1, v1
    v_mov_b32 v3, 0
    lds_direct_load v1 wait_vdst:1
    v_exp_f32 v4, v2
    v_mov_b32 v5, 0
    lds_direct_load v2 wait_vdst:1          // expect: hazard

    exp mrt0 v0, off, off, off done
    s_endpgm                                // expect: hazard-disputed
