// isa: rdna3
halves:
    v_exp_f16 v0.l, v0.l
    v_exp_f16 v0.h, v0.h
    v_add_f16 v1.l, v0.h, v0.h              // expect: hazard
    s_endpgm
