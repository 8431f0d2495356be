// isa: cdna5
    s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1
    s_load_b64 s[4:5], s[0:1], 0
    s_mov_b32 s0, 0                         // expect: wait-missing
    s_wait_kmcnt 0
    v_lshlrev_b32 v1, 2, v0
    v_mov_b32 v2, v1
    global_store_b32 v1, v0, s[4:5]
    global_load_b32 v3, v2, s[4:5]
    s_wait_xcnt 1
    v_mov_b32 v0, 0
    v_mov_b32 v2, 0                         // expect: wait-missing

// A load that is complete was translated, and so was the store before it.
    global_store_b32 v1, v0, s[4:5]
    global_load_b32 v4, v2, s[4:5]
    s_wait_loadcnt 0
    v_mov_b32 v0, 1

// A copy into LDS has a counter of its own.
    global_load_async_to_lds_b32 v1, v1, s[4:5]
    s_wait_loadcnt 0
    ds_load_b32 v5, v1                      // expect: wait-missing
    s_wait_asynccnt 0
    ds_load_b32 v6, v1

// The result is in another bank than the register that is read.
    s_set_vgpr_msb 0x40
    global_load_b32 v3, v1, s[4:5]
    v_mov_b32 v7, v3
    s_set_vgpr_msb 0x01
    v_mov_b32 v7, v3                        // expect: wait-missing
    s_endpgm
