// isa: cdna3
// launch: --block 64 --arg u32[64] --arg u32:7
k:  s_load_dwordx4 s[4:7], s[0:1], 0        // Its last word is past the arguments, and is not used.
    s_load_dword s8, s[0:1], 12             // expect: descriptor-mismatch
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v2, s6
    global_store_dword v1, v2, s[4:5]
    v_mov_b32 v2, s8
    global_store_dword v1, v2, s[4:5]
    v_mov_b32 v2, s3                        // expect: descriptor-mismatch, uninitialized-read
    global_store_dword v1, v2, s[4:5]
    v_accvgpr_write_b32 a3, 0
    v_accvgpr_write_b32 a4, 0               // expect: descriptor-mismatch
    v_mov_b32 v4, 0                         // expect: descriptor-mismatch
    s_mov_b32 s40, 0                        // expect: descriptor-mismatch
    s_branch .Lend
    s_mov_b32 s41, 0                        // It does not run.
.Lend:
    s_endpgm
.rodata
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 12
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 16
    .amdhsa_accum_offset 4
.end_amdhsa_kernel
