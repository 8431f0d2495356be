// isa: cdna4
undefined:
    // Saving, copying and merging are no use, but a copy is undefined too.
    v_mov_b32 v2, v9
    scratch_store_dword off, v9, s2
    v_bfi_b32 v3, s2, v0, v3
    v_add_u32 v4, v2, v0                    // expect: undefined-register
    s_addc_u32 s16, s2, s3                  // expect: undefined-register

    // Half a pair is enough if half the result is.
    v_mad_u64_u32 v[6:7], s[18:19], v0, v0, v[4:5]
    v_add_u32 v8, v6, v0
    v_mov_b32 v10, v0
    v_lshl_add_u64 v[12:13], v[10:11], 2, s[0:1]  // expect: undefined-register
    global_store_dword v[12:13], v0, off

    // One arm writes s20 and v14.
    s_cmp_eq_u32 s2, 0
    s_cbranch_scc1 .Ljoin
    s_mov_b32 s20, 1
    v_mov_b32 v14, 1
.Ljoin:
    s_add_u32 s16, s20, 1                   // expect: undefined-register
    s_cmp_eq_u32 s2, 0
    s_cbranch_scc1 .Lsum
    v_add_u32 v4, v14, v0                   // expect: maybe-undefined

    // Nothing starts the sum.
.Lsum:
    s_add_i32 s16, s16, -1
    s_cmp_lg_u32 s16, 0
    s_cbranch_scc0 .Lend
    v_add_u32 v15, v15, v0                  // expect: undefined-register
    s_branch .Lsum
.Lend:
    s_mov_b32 s22, -1
    s_mov_b64 exec, s[22:23]                // expect: undefined-register
    s_endpgm
