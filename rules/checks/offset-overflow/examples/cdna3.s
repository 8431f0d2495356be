// isa: cdna3
rows:
    s_load_dwordx4 s[4:7], s[0:1], 0
    s_waitcnt lgkmcnt(0)

    // Both halves of the product are kept.
    s_mul_i32 s8, s2, s6
    s_mul_hi_u32 s9, s2, s6
    s_add_u32 s10, s4, s8
    s_addc_u32 s11, s5, s9
    global_store_dword v0, v0, s[10:11]

    // The product is data, and no address.
    s_mul_i32 s8, s6, s7
    v_mov_b32 v1, s8
    global_store_dword v0, v1, s[4:5]

    s_mul_i32 s8, s2, s7                    // expect: offset-overflow
    v_add_u32 v2, s8, v0
    v_ashrrev_i32 v3, 31, v2
    v_lshl_add_u64 v[2:3], v[2:3], 2, s[4:5]
    global_store_dword v[2:3], v0, off
    s_endpgm
