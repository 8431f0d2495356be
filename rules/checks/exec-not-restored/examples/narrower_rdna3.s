// isa: rdna3
// inputs: v[0:1] s[0:1]
narrower:
    // A second write under a narrower mask fills none of the other lanes. v1 has a value in all of them.
    v_cmp_lt_u32 vcc_lo, 7, v0
    s_and_saveexec_b32 s4, vcc_lo
    v_mov_b32 v1, 1
    v_mov_b32 v2, 1
    v_cmp_lt_u32 vcc_lo, 9, v0
    s_and_saveexec_b32 s5, vcc_lo
    v_mov_b32 v2, 2                         // expect: exec-not-restored
    s_or_b32 exec_lo, exec_lo, s5
    s_or_b32 exec_lo, exec_lo, s4
    global_store_b32 v0, v1, s[0:1]
    global_store_b32 v0, v2, s[0:1]

    // A shader exports even when all its pixels are killed.
    s_cmp_eq_u32 s0, 0
    s_cbranch_scc1 .Lexport
    s_mov_b32 exec_lo, 0
.Lexport:
    exp mrt0 v0, v0, v0, v0 done
    s_endpgm
