// isa: cdna3
barriers:
    s_cmp_eq_u32 s2, 0
    s_cbranch_scc1 .Luniform
    s_barrier
.Luniform:
    v_lshrrev_b32 v1, 6, v0
    s_nop 0
    v_readfirstlane_b32 s16, v1

    // Waves may meet at different barriers.
    s_cmp_eq_u32 s16, 0
    s_cbranch_scc1 .Lfirst
    s_barrier
    s_branch .Lmet
.Lfirst:
    s_barrier
.Lmet:
    s_cbranch_scc1 .Lloop
    s_barrier // expect: barrier-divergent
.Lloop:
    s_barrier // expect: barrier-divergent
    s_sub_u32 s16, s16, 1
    s_cbranch_scc0 .Lloop

    // EXEC does not mask a barrier.
    v_cmp_gt_u32 vcc, 16, v0
    s_and_saveexec_b64 s[18:19], vcc
    s_barrier
    s_mov_b64 exec, s[18:19]
    s_endpgm
