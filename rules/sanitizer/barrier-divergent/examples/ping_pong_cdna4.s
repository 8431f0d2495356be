// isa: cdna4
// launch: --block 192
    // expect: none
    v_cmp_gt_u32 vcc, 128, v0
    s_cbranch_vccz .Lend                    // The last wave ends at once.
    v_cmp_gt_u32 vcc, 64, v0
    s_cbranch_vccz .Lboth
    s_barrier
.Lboth:
    s_barrier
    s_barrier
    s_cbranch_vccnz .Lend
    s_barrier
.Lend:
    s_endpgm
