// isa: rdna2
permute:
    v_exp_f32 v1, v0
    v_add_f32 v2, v1, v1                    // RDNA3 needs a wait after a transcendental, and RDNA2 none
    v_cmpx_gt_u32 20, v0
    v_permlane16_b32 v2, v1, 0, 0           // expect: hazard
    v_cmpx_gt_u32 10, v0
    v_mov_b32 v0, v0
    v_permlane16_b32 v2, v1, 0, 0
    s_endpgm
