// isa: rdna3
hazards:
    v_rcp_f32 v1, v0
    s_nop 15
    v_add_f32 v2, v1, v1 // expect: hazard
    s_waitcnt_depctr depctr_va_vdst(0)
    v_rcp_f32 v1, v0
    v_rcp_f32 v3, v0
    v_rcp_f32 v4, v0
    v_add_f32 v2, v1, v1
    s_waitcnt_depctr depctr_va_vdst(0)
    v_cmpx_ne_u32 0, v0
    v_nop
    v_permlanex16_b32 v2, v2, s2, s3 // expect: hazard
    s_sendmsg sendmsg(MSG_DEALLOC_VGPRS) // expect: hazard
    s_endpgm
