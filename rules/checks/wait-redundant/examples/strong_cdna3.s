// isa: cdna3
    global_load_dword v2, v0, s[0:1]
    global_load_dword v3, v0, s[0:1] offset:256
    s_waitcnt vmcnt(0)          // expect: wait-too-strong
    v_mul_f32 v2, 2.0, v2
    s_waitcnt vmcnt(0)          // Not redundant, once the first is as weak as it can be.
    v_add_f32 v2, v2, v3

    global_load_dword v2, v0, s[0:1]
    global_load_dword v3, v0, s[0:1] offset:256
    s_waitcnt vmcnt(0)          // Another wave may overwrite what is being loaded.
    v_mul_f32 v2, 2.0, v2
    s_barrier
    s_waitcnt vmcnt(0)          // expect: wait-redundant

    ds_read_b32 v4, v0
    ds_read_b32 v5, v0 offset:256
    s_load_dword s4, s[0:1], 0
    s_waitcnt lgkmcnt(0)        // Only 0 covers the scalar load.
    v_add_f32 v4, s4, v4
    s_waitcnt lgkmcnt(0)        // expect: wait-redundant
    s_endpgm
