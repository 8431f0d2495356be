// isa: cdna2
// A workgroup has up to 1,024 work-items here. Only a bound that is a multiple of that parts none of them.
    s_load_dword s4, s[0:1], 0
    v_and_b32 v0, 0x3ff, v0
    v_lshl_or_b32 v1, s2, 10, v0
    s_waitcnt lgkmcnt(0)
    s_and_b32 s5, s4, 0xfffffc00
    s_and_b32 s6, s4, 0xfffffe00
    v_cmp_gt_u32 vcc, s6, v1
    s_cbranch_vccz .Lhalf
    s_barrier                               // expect: barrier-divergent
.Lhalf:
    v_cmp_ge_u32 vcc, s5, v1
    s_cbranch_vccz .Lagain
    s_barrier                               // expect: barrier-divergent
.Lagain:
    v_cmp_gt_u32 vcc, s5, v1
    s_cbranch_vccz .Ldone
    s_barrier
    v_add_u32 v1, 0x800, v1
    s_branch .Lagain
.Ldone:
    v_mov_b32 v2, 0
    s_endpgm
