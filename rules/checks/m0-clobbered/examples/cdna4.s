// isa: cdna4
caller:
    s_mov_b32 m0, 0
    s_call_b64 s[30:31], .Lputs_back
    global_load_lds_dword v0, s[0:1]
    s_call_b64 s[30:31], .Lsets_for_caller
    global_load_lds_dword v0, s[0:1]

    s_mov_b32 m0, 0
    s_call_b64 s[28:29], .Louter
    global_load_lds_dword v0, s[0:1]        // expect: m0-clobbered

    s_call_b64 s[30:31], .Lspoils
    s_mov_b32 m0, 0
    s_nop 0
    global_load_lds_dword v0, s[0:1]
    s_endpgm

.Lputs_back:
    s_mov_b32 s20, m0
    s_movk_i32 m0, 0x100
    s_nop 0
    global_load_lds_dword v0, s[2:3]
    s_mov_b32 m0, s20
    s_setpc_b64 s[30:31]
.Lsets_for_caller:
    s_movk_i32 m0, 0x200
    s_setpc_b64 s[30:31]
.Louter:
    s_call_b64 s[30:31], .Lspoils
    s_setpc_b64 s[28:29]
.Lspoils:
    s_movk_i32 m0, 0x300
    s_nop 0
    global_load_lds_dword v0, s[2:3]
    s_setpc_b64 s[30:31]
