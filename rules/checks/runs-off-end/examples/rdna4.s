// isa: rdna4
.globl ends, into_next, one_path, into_padding, traps, last
ends:
    s_endpgm
    s_nop 0
into_next:
    v_mov_b32 v1, 0             // expect: runs-off-end
.p2align 5
one_path:
    s_cmp_eq_u32 s2, 0
    s_cbranch_scc1 .Lopen
    s_endpgm
.Lopen:
    v_mov_b32 v1, 0             // expect: runs-off-end
into_padding:
    v_mov_b32 v1, 0             // expect: runs-off-end
    s_code_end
traps:
    s_trap 2
.p2align 5
last:
    v_mov_b32 v1, 0             // expect: runs-off-end
.section .other, "ax"
    s_endpgm
