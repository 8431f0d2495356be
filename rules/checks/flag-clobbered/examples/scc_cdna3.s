// isa: cdna3
flags:
    s_cmp_lt_u32 s2, s3
    s_lshl_b32 s4, s4, 2
    s_add_i32 s5, s5, 1
    s_cselect_b32 s16, s4, s5 // expect: scc-clobbered

    // Two pointers, interleaved.
    s_add_u32 s6, s6, 64
    s_add_u32 s8, s8, 64
    s_addc_u32 s7, s7, 0 // expect: scc-clobbered

    // An ignored carry, and moves between the halves, are fine.
    s_add_u32 s16, s16, 1
    s_add_u32 s10, s10, s16
    s_mul_i32 s16, s16, 3
    s_addc_u32 s11, s11, 0

    // Rounding up: this `and` is there for its flag.
    s_add_u32 s16, s16, 1
    s_and_b32 s20, s2, 15
    s_addc_u32 s12, s12, 0

    // Replaced on one path only.
    s_cmp_eq_u32 s2, 0
    s_cbranch_scc1 .Ljoin
    s_and_b32 s3, s3, 15
.Ljoin:
    s_cmov_b32 s3, 0 // expect: scc-clobbered
    s_endpgm
