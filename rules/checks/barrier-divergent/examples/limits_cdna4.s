// isa: cdna4
limits:
    v_cmp_gt_u32 vcc, 64, v0
    s_cbranch_vccz .Lone
    s_barrier
    s_barrier                               // expect-miss: barrier-divergent (the other arm has only one)
    s_branch .Ljoin
.Lone:
    s_barrier
.Ljoin:
    v_and_b32 v1, 63, v0
    v_cmp_eq_u32 vcc, 0, v1
    s_cbranch_vccz .Lend
    s_barrier                               // expect-false-alarm: barrier-divergent (every wave has a lane 0)
.Lend:
    ds_read_b32 v1, v0
    s_endpgm
