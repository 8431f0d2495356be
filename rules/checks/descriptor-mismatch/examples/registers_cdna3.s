// isa: cdna3
enough:
    v_mov_b32 v7, 0
    v_accvgpr_write_b32 a7, 0
    s_mov_b32 s9, 0
    s_endpgm
.rodata
.amdhsa_kernel enough
    .amdhsa_next_free_vgpr 16
    .amdhsa_next_free_sgpr 10
    .amdhsa_accum_offset 8
.end_amdhsa_kernel
.text

short:
    v_mov_b32 v8, 0                         // expect: descriptor-mismatch (it is a0)
    v_mov_b32 v9, 0                         // The same cause.
    v_accvgpr_write_b32 a8, 0               // expect: descriptor-mismatch
    v_cmp_eq_u32 vcc, 0, v0                 // expect: descriptor-mismatch
    s_call_b64 s[4:5], .Lhelper
    s_endpgm
.Lhelper:
    s_mov_b32 s40, 0                        // expect: descriptor-mismatch
    s_setpc_b64 s[4:5]
.rodata
.amdhsa_kernel short
    .amdhsa_next_free_vgpr 16
    .amdhsa_next_free_sgpr 10
    .amdhsa_accum_offset 8
    .amdhsa_reserve_vcc 0
.end_amdhsa_kernel
.text
