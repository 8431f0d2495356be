// isa: cdna3
// launch: --block 64 --arg u32[256]
    s_load_dwordx2 s[4:5], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
    // Copied, discarded, masked off, or cancelled by itself.
    v_mov_b32 v2, v20
    ds_write_b32 v1, v2
    v_cmp_gt_u32 vcc, 64, v0
    v_cndmask_b32 v3, v2, v0, vcc
    v_lshl_or_b32 v4, v21, 16, v0
    v_and_b32 v4, 0xffff, v4
    v_xor_b32 v5, v22, v22
    v_add3_u32 v3, v3, v4, v5
    global_store_dword v1, v3, s[4:5]
    // Out of a buffer's range.
    s_mov_b32 s6, 128
    s_mov_b32 s7, 0x20000
    s_mov_b64 exec, 0xffffffff
    s_mov_b32 exec_hi, 0
    v_mov_b32 v6, 0
    s_mov_b64 exec, -1
    buffer_store_dword v6, v1, s[4:7], 0 offen
    global_store_dword v1, v6, s[4:5]       // expect: uninitialized-read
    // Through LDS and back, it is still the first read that is at fault.
    v_add_u32 v7, 1, v23                    // expect: uninitialized-read
    ds_write_b32 v1, v7 offset:256
    ds_read_b32 v8, v1 offset:256
    s_waitcnt lgkmcnt(0)
    global_store_dword v1, v8, s[4:5]
    // An address, a branch, and EXEC.
    ds_read_b32 v9, v24                     // expect: uninitialized-read
    s_cmp_eq_u32 s20, 0                     // expect: uninitialized-read
    s_cbranch_scc1 .Lon
    s_nop 0
.Lon:
    s_or_b64 exec, exec, s[22:23]           // Every bit is 1, whatever they hold.
    s_andn2_b64 exec, exec, s[22:23]        // expect: uninitialized-read
    s_endpgm
