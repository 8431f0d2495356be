// isa: rdna4
split_barrier:
    v_lshlrev_b32 v1, 2, v0
    v_xor_b32 v2, 128, v1
    ds_store_b32 v1, v0
    s_wait_dscnt 0
    s_barrier_signal -1
    s_barrier_wait -1
    ds_load_b32 v3, v2
    s_wait_dscnt 0
    s_barrier_signal -1
    ds_store_b32 v1, v3                     // expect: lds-race (the signal alone orders nothing)
    s_wait_dscnt 0
    s_barrier_wait -1
    s_barrier_signal -1
    s_barrier_wait -1

    ds_load_b32 v3, v2
    s_barrier_signal -1
    s_barrier_wait -1
    ds_store_b32 v1, v0                     // expect: lds-race (the read is outstanding at the barrier)
    s_wait_dscnt 0
    s_barrier_signal -1
    s_barrier_wait -1

    ds_store_b32 v3, v0
    ds_load_b32 v4, v2                      // expect-miss: lds-race (data gives the address of the store)
    s_endpgm
