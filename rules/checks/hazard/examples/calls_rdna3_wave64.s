// isa: rdna3
// wave: 64
caller:
    // Only the function has read the mask, and LLVM adds no wait for that.
    s_call_b64 s[30:31], .Lselect
    s_mov_b64 s[2:3], s[4:5]
    s_and_b64 s[6:7], s[2:3], exec // expect: hazard-disputed
    s_waitcnt_depctr depctr_sa_sdst(0)

    // A read in the caller itself still counts after a call.
    v_cndmask_b32 v1, 0, v0, s[8:9]
    s_call_b64 s[30:31], .Lnothing
    s_mov_b64 s[8:9], s[4:5]
    s_and_b64 s[6:7], s[8:9], exec // expect: hazard
    s_endpgm
.Lselect:
    v_cndmask_b32 v1, 0, v0, s[2:3]
    s_setpc_b64 s[30:31]
.Lnothing:
    s_setpc_b64 s[30:31]
