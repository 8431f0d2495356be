// isa: cdna4
limits:
    v_cmp_gt_u32 vcc, s2, v0
    s_cbranch_vccz .Lfirst
    s_barrier                               // expect-false-alarm: barrier-divergent (the second branch makes up for it)
.Lfirst:
    s_cbranch_vccnz .Lsecond
    s_barrier                               // expect-false-alarm: barrier-divergent
.Lsecond:
    ds_read_b32 v1, v0
    s_endpgm
