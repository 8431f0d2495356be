// isa: rdna4
barriers:
    v_cmp_gt_u32 vcc_lo, 40, v0
    s_cbranch_vccz .Lskipped
    s_barrier_signal -1 // expect: barrier-divergent
    s_barrier_wait -1 // expect: barrier-divergent
.Lskipped:
    // Every lane of every wave decides alike.
    v_mov_b32 v1, s2
    v_cmp_gt_u32 vcc_lo, 40, v1
    s_and_saveexec_b32 s16, vcc_lo
    s_cbranch_execz .Ljoin
    s_barrier_signal -1
    s_barrier_wait -1
.Ljoin:
    s_or_b32 exec_lo, exec_lo, s16
    s_endpgm
