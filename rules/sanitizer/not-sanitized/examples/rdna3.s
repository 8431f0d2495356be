// isa: rdna3
// launch: --block 32
    v_mov_b32 v1, 0
    ds_load_b32 v2, v1
    v_mov_b32 v2, 0                         // expect: wait-missing
    ds_add_u32 v1, v0 gds                   // expect: not-sanitized
    s_endpgm
