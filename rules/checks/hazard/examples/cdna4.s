// isa: cdna4
hazards:
    v_mov_b64 v[2:3], 0
    v_mov_b64 v[4:5], 0
    v_permlane32_swap_b32 v2, v4 // expect: hazard
    s_nop 1

    // Four-bit factors halve the passes.
    v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[2:5], v[2:5], 0 cbsz:4 blgp:4
    s_nop 7
    v_accvgpr_read_b32 v1, a0
    v_mfma_f32_32x32x4_2b_f16 a[0:31], v[2:3], v[2:3], 0
    v_accvgpr_read_b32 v1, a31 // expect: hazard
    v_accvgpr_read_b32 v6, a30
    s_nop 15
    s_nop 3

    // An offset in a register frees the data one instruction sooner.
    buffer_store_dwordx4 v[2:5], v0, s[4:7], s8 offen
    v_mov_b32 v2, 1 // expect: hazard
    v_mov_b32 v3, 1
    buffer_store_dwordx4 v[2:5], v0, s[4:7], 0 offen
    s_call_b64 s[20:21], .Lclear

    v_readfirstlane_b32 s8, v0
    s_nop 3
    buffer_store_dword v1, v0, s[4:7], s8 offen // expect: hazard
    s_endpgm
.Lclear:
    v_mov_b32 v5, 0 // expect: hazard
    s_setpc_b64 s[20:21]
