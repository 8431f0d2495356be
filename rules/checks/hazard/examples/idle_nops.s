// isa: cdna3
    v_mov_b32 v1, v0
    s_nop 1                     // DPP needs both.
    v_mov_b32 v2, v1 row_shr:1 bound_ctrl:1
    s_nop 1                     // expect: nop-too-long (the next is enough)
    s_nop 0                     // expect: nop-too-long (so is the one in the loop)
    s_mov_b32 s3, 0
.Lloop:
    s_nop 0                     // With the branch, this gives the two that the loop's end needs.
    v_mov_b32 v3, v2 row_shr:1 bound_ctrl:1
    s_nop 3                     // expect: nop-too-long
    s_cmp_eq_u32 s2, 0
    v_mov_b32 v2, v3
    s_cbranch_scc1 .Lloop
    s_endpgm
