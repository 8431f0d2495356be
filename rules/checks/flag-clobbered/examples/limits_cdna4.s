// isa: cdna4
limits:
    s_cmp_eq_u32 s2, 0
    s_cselect_b32 s4, 1, 2
    s_lshl_b32 s6, s3, 2
    s_cselect_b32 s5, 3, 4                  // expect-miss: scc-clobbered (the compare was read once)

    v_cmp_lt_u32 s[8:9], 7, v0
    v_add_co_u32 v1, s[8:9], 4, v0
    s_nop 1
    v_cndmask_b32 v2, 0, v1, s[8:9]         // expect-miss: vcc-clobbered (the mask is not in VCC)
    s_endpgm
