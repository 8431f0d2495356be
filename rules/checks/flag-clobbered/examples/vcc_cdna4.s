// isa: cdna4
flags:
    v_mov_b32 v1, 0
    v_add_co_u32 v2, vcc, s2, v0
    v_cmp_gt_u32 vcc, 8, v0
    s_nop 1
    v_addc_co_u32 v3, vcc, 0, v1, vcc // expect: vcc-clobbered

    v_div_scale_f32 v4, vcc, v2, v3, v2
    v_cmp_gt_u32 vcc, 8, v0
    s_nop 3
    v_div_fmas_f32 v4, v4, v2, v3 // expect: vcc-clobbered

    // A compare may be added in on purpose.
    v_sub_co_u32 v9, vcc, v1, v0
    v_cmp_gt_u32 vcc, 4, v0
    s_nop 1
    v_addc_co_u32 v3, vcc, 0, v3, vcc

    v_cmp_gt_u32 vcc, 16, v0
    v_sub_co_u32 v1, vcc, v1, v0
    s_and_saveexec_b64 s[16:17], vcc // expect: vcc-clobbered
    s_endpgm
