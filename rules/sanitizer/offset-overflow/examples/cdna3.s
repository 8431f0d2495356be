// isa: cdna3
// launch: --block 64 --arg u32[64] --arg u32:65536 --arg u32:32768
    s_load_dwordx4 s[4:7], s[0:1], 0
    v_mov_b32 v1, 0
    s_waitcnt lgkmcnt(0)
    // 2^31 is a right offset until its sign is extended.
    s_mul_i32 s8, s6, s7
    s_sub_u32 s10, s4, 0x80000000
    s_subb_u32 s11, s5, 0
    s_add_u32 s12, s10, s8
    s_addc_u32 s13, s11, 0
    global_load_dword v2, v1, s[12:13]
    s_mul_i32 s8, s6, s7                    // expect: offset-overflow
    s_ashr_i32 s9, s8, 31
    s_add_u32 s12, s10, s8
    s_addc_u32 s13, s11, s9
    global_load_dword v3, v1, s[12:13]
    // A shift that wraps, and the same with its upper half.
    s_lshl_b32 s8, s6, 16                   // expect: offset-overflow
    v_mov_b32 v4, s8
    global_load_dword v5, v4, s[4:5]
    s_lshl_b32 s8, s7, 17
    s_lshr_b32 s9, s7, 15
    s_sub_u32 s9, s9, 1
    s_add_u32 s12, s4, s8
    s_addc_u32 s13, s5, s9
    global_load_dword v6, v1, s[12:13]
    // A hash, a negative offset, and lanes that are put out of range.
    v_mul_lo_u32 v4, s6, v0
    v_mul_lo_u32 v4, s6, v4
    v_and_b32 v7, 252, v4
    global_load_dword v8, v7, s[4:5]
    v_mul_lo_u32 v7, -4, v0
    v_add_u32 v7, 252, v7
    global_load_dword v9, v7, s[4:5]
    v_or_b32 v7, 0x80000000, v4
    s_mov_b32 s6, 256
    s_mov_b32 s7, 0x20000
    buffer_load_dword v10, v7, s[4:7], 0 offen
    s_endpgm
