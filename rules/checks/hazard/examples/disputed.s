// isa: cdna3
disputed:
    s_mov_b32 m0, 0
    buffer_load_dword v0, s[4:7], 0 offen lds // expect: hazard-disputed
    v_cmp_eq_u32 s[16:17], 0, v0
    v_mov_b32 v2, 0
    v_cndmask_b32 v3, v0, v2, s[16:17] // expect: hazard-disputed
    s_endpgm
