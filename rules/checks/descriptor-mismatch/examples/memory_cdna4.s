// isa: cdna4
arguments:
    s_mov_b64 s[8:9], s[0:1]
    s_load_dwordx4 s[4:7], s[0:1], 0        // Compilers load more than there is. Nothing reads s7.
    s_load_dword s10, s[8:9], 12            // expect: descriptor-mismatch
    s_waitcnt lgkmcnt(0)
    s_add_u32 s6, s6, s10
    scratch_store_dword off, v0, off offset:4
    scratch_store_dword off, v0, off offset:8  // expect: descriptor-mismatch
    s_endpgm
.rodata
.amdhsa_kernel arguments
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 12
    .amdhsa_enable_private_segment 1
    .amdhsa_private_segment_fixed_size 8
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 16
    .amdhsa_accum_offset 4
.end_amdhsa_kernel
.text

too_much_lds:
    s_endpgm                                // expect: descriptor-mismatch
.rodata
.amdhsa_kernel too_much_lds
    .amdhsa_group_segment_fixed_size 163844
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 16
    .amdhsa_accum_offset 4
.end_amdhsa_kernel
.text
