// isa: rdna3
// inputs: v[0:2], s0
shader:
    v_add_f32 v3, v1, v2
    v_add_f32 v3, s1, v3                    // expect: undefined-register

    // A write by index can fill a register only once it has run.
    v_add_f32 v3, v11, v3                   // expect: undefined-register
    s_mov_b32 m0, s0
    v_movreld_b32 v10, v3
    v_add_f32 v3, v12, v3
    s_endpgm
