// isa: cdna4
counts:
    // Every wave has a lane 0.
    v_and_b32 v1, 63, v0
    v_cmp_eq_u32 vcc, 0, v1
    s_cbranch_vccz .Lping
    s_barrier
.Lping:
    // Waves 4 and up run one barrier ahead, through a loop with a masked load.
    v_cmp_lt_u32 vcc, 255, v0
    s_and_saveexec_b64 s[16:17], vcc
    s_cbranch_execz .Lloop
    s_barrier
.Lloop:
    s_or_b64 exec, exec, s[16:17]
    v_cmp_gt_u32 vcc, s2, v0
    s_and_saveexec_b64 s[18:19], vcc
    s_xor_b64 s[18:19], exec, s[18:19]
    s_andn2_saveexec_b64 s[18:19], s[18:19]
    s_or_b64 exec, exec, s[18:19]
    s_barrier
    s_sub_u32 s3, s3, 1
    s_cbranch_scc0 .Lloop
    v_cmp_gt_u32 vcc, 256, v0
    s_cbranch_vccz .Lspill
    s_barrier
.Lspill:
    // The condition passes through a lane of v2, and one arm has a barrier more.
    v_readfirstlane_b32 s20, v0
    s_nop 3
    v_writelane_b32 v2, s20, 5
    s_nop 0
    v_readlane_b32 s21, v2, 5
    s_cmp_eq_u32 s21, 0
    s_cbranch_scc0 .Lone
    s_barrier
    s_barrier                               // expect: barrier-divergent
    s_branch .Ljoin
.Lone:
    s_barrier
.Ljoin:
    ds_read_b32 v1, v0
    s_endpgm
