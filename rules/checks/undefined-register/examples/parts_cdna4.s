// isa: cdna4
stores:
    ds_write_b32 v0, v20                    // expect: undefined-register
    global_store_dwordx2 v0, v[0:1], s[0:1] // expect: undefined-register
    v_mov_b64 v[4:5], 0
    v_mov_b32 v6, 0
    global_store_dwordx4 v0, v[4:7], s[0:1] // expect: maybe-undefined (a vector of three)

    // To choose between two unwritten values does no harm until the choice is used.
    s_cmp_eq_u32 s2, 0
    s_cselect_b32 s16, s20, s21
    s_cselect_b32 s17, s22, s23             // expect: undefined-register
    s_add_u32 s17, s17, 1

    // A half that is spoilt is followed through copies and joins.
    v_mov_b32 v8, 0
    v_mad_u64_u32 v[10:11], vcc, v0, v0, v[8:9]     // expect: undefined-register
    v_mov_b32 v12, v11
    s_cbranch_scc1 .Ljoin
    v_mov_b32 v12, 0
.Ljoin:
    ds_write_b32 v0, v12

    // The field lies in the low word the first time, and reaches into the high one the second.
    s_mov_b32 s24, s2
    s_bfe_i64 s[26:27], s[24:25], 0x100000
    s_add_u32 s16, s26, s27
    s_mov_b32 s28, s2
    s_bfe_i64 s[26:27], s[28:29], 0x100018  // expect: undefined-register
    s_add_u32 s16, s26, s27

    // A mask gathered in the lanes that are on may be used in those lanes, and in no others.
    v_cmp_lt_u32 vcc, 7, v0
    s_andn2_b64 s[30:31], s[30:31], exec
    s_or_b64 s[30:31], s[30:31], vcc
    v_cndmask_b32 v13, 1, 2, s[30:31]
    s_and_b64 exec, exec, s[30:31]
    s_andn2_b64 s[32:33], s[32:33], exec    // expect: undefined-register
    s_or_b64 s[32:33], s[32:33], vcc
    s_bcnt1_i32_b64 s16, s[32:33]
    v_cndmask_b32 v13, 0, 1, s[34:35]       // expect: undefined-register
    s_endpgm
