// isa: cdna3
// launch: --block 128
    v_mov_b32 v1, 0
    v_mov_b32 v2, 1
    ds_write_b32 v1, v1
    s_waitcnt lgkmcnt(0)
    s_barrier
    v_cmp_gt_u32 vcc, 64, v0
    s_cbranch_vccnz .Lpoll
    ds_write_b32 v1, v2 offset:4
    ds_write_b32 v1, v2                     // The flag. LDS keeps the order of one wave's stores.
    ds_write_b32 v1, v2 offset:8
    s_endpgm
.Lpoll:
    ds_read_b32 v3, v1
    s_waitcnt lgkmcnt(0)
    v_cmp_eq_u32 vcc, 0, v3
    s_cbranch_vccnz .Lpoll
    ds_read_b32 v4, v1 offset:4
    ds_read_b32 v5, v1 offset:8             // expect: lds-race
    s_endpgm
