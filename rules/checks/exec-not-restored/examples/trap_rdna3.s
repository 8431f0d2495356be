// isa: rdna3
// expect: none
traps_in_an_arm:
    s_mov_b32 s20, exec_lo
    v_cmpx_ne_u32 0, v0
    s_cbranch_execz .Ljoin
    s_cbranch_execnz .Ltrap
    v_add_nc_u32 v1, v0, v0
.Ljoin:
    s_or_b32 exec_lo, exec_lo, s20
    s_endpgm
.Ltrap:
    s_trap 2
    s_endpgm
