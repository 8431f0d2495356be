// isa: rdna4
unreachable:
    s_cmp_eq_u32 0, 0
    s_cbranch_scc1 .Lend
    v_mov_b32 v1, 0                         // expect-miss: unreachable (the branch is always taken)
    s_branch .Lend
    s_nop 0
    v_mov_b32 v1, 1                         // expect: unreachable
.Lend:
    s_endpgm
    s_code_end
