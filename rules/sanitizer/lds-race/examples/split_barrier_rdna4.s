// isa: rdna4
// launch: --block 64
    v_lshlrev_b32 v1, 2, v0
    v_xor_b32 v2, 128, v1
    ds_store_b32 v1, v0
    s_wait_dscnt 0
    s_barrier_signal -1
    ds_store_b32 v1, v0 offset:256          // After the signal, so the barrier says nothing of it.
    s_wait_dscnt 0
    ds_load_b32 v3, v2                      // expect: lds-race
    s_barrier_wait -1
    ds_load_b32 v4, v2
    ds_load_b32 v5, v2 offset:256           // expect: lds-race
    s_endpgm
