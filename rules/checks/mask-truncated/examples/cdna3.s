// isa: cdna3
masks:
    // Each half is used.
    v_cmp_le_u32 s[16:17], 10, v0
    s_bcnt1_i32_b32 s6, s16
    s_bcnt1_i32_b32 s7, s17

    // Only lane 0 is asked after.
    v_cmp_le_u32 s[16:17], 11, v0
    s_and_b32 s6, s16, 1

    // All lanes get the same answer.
    v_cmp_le_u32 s[16:17], 12, s2
    s_bcnt1_i32_b32 s6, s16

    v_cmp_le_u32 s[16:17], 13, v0
    s_and_b64 s[18:19], s[16:17], exec
    s_ff1_i32_b32 s6, s18                   // expect: mask-truncated
    v_mbcnt_lo_u32_b32 v1, exec_lo, 0       // expect: mask-truncated

    v_cmp_le_u32 vcc, 14, v0
    s_bcnt1_i32_b32 s6, vcc_lo              // expect-miss: mask-truncated (the branch reads both halves)
    s_cbranch_vccz .Lend
.Lend:
    s_endpgm
