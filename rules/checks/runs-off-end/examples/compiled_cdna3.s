// isa: cdna3
.type k,@function
k:
    s_cmp_eq_u32 s2, 0
    s_cbranch_scc1 .LBB0_2
    s_endpgm
.LBB0_2:
    v_mov_b32 v1, 0             // expect: runs-off-end (only a note)
.Lfunc_end0:
