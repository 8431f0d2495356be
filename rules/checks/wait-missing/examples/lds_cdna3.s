// isa: cdna3
double_buffered:
    s_load_dwordx4 s[16:19], s[0:1], 0x0
    v_lshlrev_b32 v1, 2, v0
    s_mov_b32 m0, 0
    s_waitcnt lgkmcnt(0)
    buffer_load_dword v1, s[16:19], 0 offen lds
    s_mov_b32 m0, 0x400
    s_nop 0
    buffer_load_dword v1, s[16:19], 0 offen lds
    s_waitcnt vmcnt(1)
    // The first buffer has landed, and the second is still on its way.
    ds_read_b32 v2, v1
    ds_read_b32 v3, v1 offset:0x400         // expect: wait-missing
    s_waitcnt vmcnt(0) lgkmcnt(0)

    buffer_load_dword v1, s[16:19], 0 offen lds
    ds_read_b32 v2, v1                      // expect: lds-in-flight
    s_waitcnt vmcnt(0) lgkmcnt(0)

    // A counted wait leaves a write in flight across a barrier: on purpose if its buffer is not read next.
    ds_write_b32 v1, v2
    ds_write_b32 v1, v3 offset:0x400
    s_waitcnt lgkmcnt(1)
    s_barrier                               // expect: lds-in-flight
    ds_read_b32 v2, v1
    s_waitcnt lgkmcnt(0)
    s_barrier
    ds_write_b32 v1, v2
    ds_write_b32 v1, v3 offset:0x400
    s_waitcnt lgkmcnt(1)
    s_barrier                               // expect: wait-missing
    ds_read_b32 v2, v1 offset:0x400
    s_waitcnt lgkmcnt(0)

    // The buffers swap each round, so no address is known, but the loop never waits.
    s_mov_b32 s20, 0
.Lround:
    v_add_u32 v4, s20, v1
    s_xor_b32 s20, s20, 0x400
    s_mov_b32 m0, s20
    ds_read_b32 v2, v4                      // expect: wait-missing
    buffer_load_dword v1, s[16:19], 0 offen lds
    s_waitcnt lgkmcnt(0)
    s_add_i32 s2, s2, -1
    s_cmp_lg_u32 s2, 0
    s_cbranch_scc1 .Lround
    s_endpgm
