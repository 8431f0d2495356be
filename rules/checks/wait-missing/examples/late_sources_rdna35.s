// isa: rdna3.5
    v_mov_b32 v1, 0
    v_mov_b32 v2, 0
    s_mov_b32 m0, 0
    ds_add_rtn_u32 v3, v0, v1 gds
    s_waitcnt expcnt(0)
    v_mov_b32 v1, 1
    v_add_f32 v4, v3, v3                    // expect: wait-missing (only the sources have been read)
    ds_add_u32 v0, v1 gds
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v1, 2                         // What is complete has read its sources.

    exp pos0 v1, off, off, off
    exp pos1 v2, off, off, off done
    exp prim v4, off, off, off done
    s_setprio 0
    s_waitcnt expcnt(1)
    v_mov_b32 v1, 0
    v_mov_b32 v2, 0                         // expect: wait-missing (the primitive may have gone first)
    s_endpgm
