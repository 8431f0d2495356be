// isa: rdna3
waits:
    s_load_b256 s[16:23], s[0:1], 0x0
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt_lgkmcnt null, 0

    // Stores have a counter of their own, so they do not stand behind a load.
    global_load_b32 v2, v1, s[16:17]
    global_store_b32 v1, v0, s[18:19]
    s_waitcnt vmcnt(1)                      // expect: wait-redundant
    v_add_nc_u32 v3, v2, v0                 // expect: wait-missing
    s_waitcnt vmcnt(0)

    // An atomic is a load if it returns a value.
    global_atomic_add_u32 v2, v1, v0, s[16:17] glc
    s_waitcnt_vscnt null, 0
    v_dual_mov_b32 v4, v0 :: v_dual_mov_b32 v5, v3
    v_dual_mov_b32 v4, v0 :: v_dual_mov_b32 v5, v2  // expect: wait-missing
    s_waitcnt vmcnt(0)

    // A sample can overtake a load to the same register.
    global_load_b32 v2, v1, s[16:17]
    image_sample v2, v1, s[16:23], s[4:7] dmask:0x1 dim:SQ_RSRC_IMG_1D  // expect: wait-missing
    s_waitcnt vmcnt(0)

    // An export reads its registers late.
    exp mrt0 v2, v3, v4, v5
    v_add_nc_u32 v6, v2, v3
    v_mov_b32 v4, 0                         // expect: wait-missing
    s_waitcnt expcnt(0)
    v_mov_b32 v5, 0
    s_endpgm
