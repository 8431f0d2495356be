// isa: gfx950
k:
    s_load_dword s4, s[0:1], 0
    v_add_u32 v1, s4, v0
    v_exp_f32 v2, v0
    v_add_f32 v3, v2, v2
    v_add_u32 v4, v9, v0
    s_endpgm
