// isa: rdna3
entry:
    v_bfe_u32 v1, v0, 20, 10                // Nothing depends on it.
    v_bfe_u32 v2, v0, 10, 10                // expect: descriptor-mismatch
    v_lshl_add_u32 v2, s1, 8, v2            // expect: descriptor-mismatch, undefined-register (s1 would be the workgroup's y)
    ds_store_b32 v2, v0
    s_endpgm
.rodata
.amdhsa_kernel entry
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 16
    .amdhsa_wavefront_size32 1
.end_amdhsa_kernel
.text
