// isa: cdna4
inline:
    s_mov_b32 s16, 3
    ;;#ASMSTART
    s_lshl_b32 s16, s2, 1                   // expect: value-clobbered
    v_add_u32 v1, s16, v0
    ;;#ASMEND

    // The input is read first.
    ;;#ASMSTART
    v_add_u32 v1, 1, v1
    ;;#ASMEND

    // The other lanes keep their zero.
    v_mov_b32 v2, 0
    ;;#ASMSTART
    v_cmpx_gt_u32 vcc, 7, v0
    v_mov_b32 v2, v1
    s_mov_b64 exec, -1
    ;;#ASMEND

    // So do they here.
    v_mov_b32 v3, 0
    s_nop 0
    ;;#ASMSTART
    v_writelane_b32 v3, s2, 1
    ;;#ASMEND
    ds_write_b64 v0, v[2:3]
    s_endpgm
