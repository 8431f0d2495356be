// isa: gfx950
    s_load_dword s4, s[0:1], 0
    v_add_u32 v1, s4, v0
    v_exp_f32 v2, v0
    v_add_f32 v3, v2, v2    // waive: hazard
    v_mov_b64 v[4:5], 0
    v_mov_b64 v[6:7], 0
    buffer_store_dwordx4 v[4:7], v0, s[0:3], s5 offen
    v_mov_b32 v4, 0
    s_endpgm
