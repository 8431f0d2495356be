.set N, 2
.macro twice op, first=0, rest:vararg
  .rept N
    \op v[\first+1], \rest
  .endr
  .if \first > 1 && N
    .exitm
  .elseif !N
    .error "none"
  .else
    label\@: s_nop \first\()
  .endif
.endm
twice v_add_f32, 0, |v1|, -1.0 mul:2
.irp r, 1, 2
  v_mov_b32_dpp v\r, v0 quad_perm:[0,1,2,3] row_mask:0xf bound_ctrl:0
.endr
.irpc c, 12
  s_mov_b32 s\c, (\c << 4) / N % 3 | ~0x7 ; A note.
.endr
.ifdef N
  .purgem twice
.endif
s_endpgm

.text
.globl k
.p2align 8
.type k,@function
k: s_getpc_b64 s[4:5]
1: s_add_u32 s4, s4, f@rel32@lo+4
  s_addc_u32 s5, s5, f@rel32@hi+12
  s_swappc_b64 s[30:31], s[4:5]
  s_cbranch_scc0 1b
  s_mov_b32 s0, 2f-k
  s_branch 2f
2: s_endpgm
f: s_waitcnt vmcnt(0) & lgkmcnt(0)
  s_setpc_b64 s[30:31]
.size k, .-k
.section .rodata,"a",@progbits
table: .long 1, f-k
.quad table
.fill 3, 4, 0
.zero 8
.asciz "a\n\x41"
.float 1.5
.balign 64, 0
.amdhsa_kernel k
  .amdhsa_next_free_vgpr max(4, .amdgcn.next_free_vgpr)
  .amdhsa_next_free_sgpr alignto(32, 8)
  .amdhsa_accum_offset 4
.end_amdhsa_kernel

s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0 /* A note. */
s_sendmsg sendmsg(MSG_INTERRUPT)
ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM, "01pip")
ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST, 4, 1)
v_add_u32_sdwa v0, sext(v1), v2 dst_sel:WORD_1 src0_sel:BYTE_2
v_pk_fma_f16 v0, v1, 1.0, s2 op_sel:[0,1,0] neg_lo:[1,0,0]
tbuffer_load_format_x v0, off, [s0,s1,s2,s3], 0 format:[BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT]
v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], 0 cbsz:1
v_add_f64 v[0:1], lit(0x3ff00000), neg(v[2:3])
s_endpgm

.amdgcn_target "amdgcn-amd-amdhsa--gfx1201"
s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT)
s_wait_alu depctr_va_vcc(0)
v_dual_mov_b32 v0, 1.5 :: v_dual_fmaak_f32 v1, v2, v3, 1.5
v_add_f16 v0.l, v1.h, 0x3c00
v_mov_b32_dpp v0, v1 dpp8:[0,1,2,3,4,5,6,7] fi:1
global_load_b32 v0, v1, s[0:1] offset:-8 th:TH_LOAD_NT scope:SCOPE_SYS
s_endpgm
