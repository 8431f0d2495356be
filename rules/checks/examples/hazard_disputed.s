// isa: cdna3
disputed:
    v_add_co_u32 v2, vcc, 1, v0
    v_addc_co_u32 v3, vcc, 0, v0, vcc // expect: hazard-disputed
    s_endpgm
