// isa: cdna3
// launch: --block 128
    // What compilers make of a relaxed atomic load.
    v_mov_b32 v1, 0
    ds_add_u32 v1, v0
    ds_read_b32 v2, v1                      // expect-false-alarm: lds-race
    s_endpgm
