	.amdgcn_target "amdgpu12.50-amd-amdhsa-unknown-gfx1250"
	.amdhsa_code_object_version 5
	.text
	.globl	plain                           ; -- Begin function plain
	.p2align	8
	.type	plain,@function
plain:                                  ; @plain
.Lfunc_begin0:
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1 ;  msbs: dst=0 src0=0 src1=0 src2=0
	s_mov_b64 s[64:65], 0
	v_nop
	global_prefetch_b8 v0, s[64:65] scope:SCOPE_SE
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2
	v_mov_b32_e32 v1, 0
	s_clause 0x1
	s_load_b128 s[4:7], s[0:1], 0x0 nv
	s_load_b64 s[2:3], s[0:1], 0x10 nv
	v_and_b32_e32 v34, 31, v0
	v_dual_lshlrev_b32 v38, 4, v0 :: v_dual_bitop2_b32 v36, 3, v0 bitop3:0x40
	v_dual_lshlrev_b32 v35, 2, v0 :: v_dual_bitop2_b32 v40, 15, v0 bitop3:0x40
	v_dual_lshrrev_b32 v37, 1, v0 :: v_dual_lshlrev_b32 v0, 1, v0
	s_delay_alu instid0(VALU_DEP_3) | instskip(NEXT) | instid1(VALU_DEP_3)
	v_lshlrev_b32_e32 v39, 5, v36
	v_dual_lshlrev_b32 v41, 6, v40 :: v_dual_bitop2_b32 v35, 56, v35 bitop3:0x40
	s_delay_alu instid0(VALU_DEP_3)
	v_and_b32_e32 v37, 8, v37
	v_and_b32_e32 v42, 0x180, v38
	v_and_b32_e32 v43, 8, v0
	s_wait_xcnt 0x0
	s_bfe_u32 s0, ttmp8, 0x50019
	v_bitop3_b32 v0, v41, v37, v35 bitop3:0x36
	s_lshl_b32 s1, s0, 5
	s_lshl_b32 s0, s0, 4
	v_or_b32_e32 v35, s1, v34
	v_bitop3_b32 v34, v34, 56, s1 bitop3:0xc8
	v_add_nc_u32_e32 v10, 0, v0
	v_xad_u32 v11, v0, 16, 0
	v_xad_u32 v12, v0, 32, 0
	v_lshlrev_b32_e32 v41, 4, v35
	v_xad_u32 v13, v0, 48, 0
	v_lshlrev_b32_e32 v44, 1, v35
	s_delay_alu instid0(VALU_DEP_3)
	v_and_b32_e32 v0, 0x3c0, v41
	v_bitop3_b32 v37, v41, v34, 0x3f0 bitop3:0x6c
	v_and_b32_e32 v45, 0x3f0, v41
	s_and_b32 s0, s0, 16
	s_wait_kmcnt 0x0
	v_add_nc_u64_e32 v[34:35], s[4:5], v[0:1]
	v_dual_lshlrev_b32 v0, 4, v36 :: v_dual_add_nc_u32 v14, 0, v37
	v_xad_u32 v15, v37, 8, 0
	v_add_nc_u32_e32 v45, 0, v45
	v_add3_u32 v43, s0, 0, v43
	s_delay_alu instid0(VALU_DEP_4) | instskip(SKIP_1) | instid1(VALU_DEP_3)
	v_add_nc_u64_e32 v[36:37], v[34:35], v[0:1]
	v_and_b32_e32 v0, 0x3e0, v41
	v_add3_u32 v42, v43, v39, v42
	s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(VALU_DEP_1)
	v_add_nc_u64_e32 v[34:35], s[6:7], v[0:1]
	v_and_b32_e32 v0, 16, v38
	v_add_nc_u64_e32 v[38:39], v[34:35], v[0:1]
	s_wait_alu depctr_va_vdst(5)
	s_clause 0x1
	global_load_b128 v[2:5], v[36:37], off
	global_load_b128 v[6:9], v[36:37], off offset:1024
	v_lshlrev_b32_e32 v0, 7, v40
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)
	v_add_nc_u64_e32 v[34:35], s[2:3], v[0:1]
	v_and_b32_e32 v0, 0x60, v44
	v_add_nc_u64_e32 v[40:41], v[34:35], v[0:1]
	s_wait_alu depctr_va_vdst(4)
	s_clause 0x1
	global_load_b128 v[22:25], v[38:39], off
	global_load_b128 v[26:29], v[38:39], off offset:1024
	s_wait_loadcnt 0x2
	ds_store_2addr_stride64_b64 v14, v[2:3], v[6:7] offset1:2
	ds_store_2addr_stride64_b64 v15, v[4:5], v[8:9] offset1:2
	s_wait_dscnt 0x0
	s_barrier_signal -1
	s_barrier_wait -1
	s_wait_alu depctr_vm_vsrc(0)
	ds_load_2addr_stride64_b64 v[2:5], v10 offset1:2
	ds_load_2addr_stride64_b64 v[30:33], v11 offset1:2
	ds_load_2addr_stride64_b64 v[6:9], v12 offset1:2
	ds_load_2addr_stride64_b64 v[18:21], v13 offset1:2
	s_wait_dscnt 0x3
	s_wait_alu depctr_vm_vsrc(0)
	v_dual_mov_b32 v12, v2 :: v_dual_mov_b32 v13, v3
	s_wait_dscnt 0x1
	v_mov_b32_e32 v16, v6
	s_wait_dscnt 0x0
	s_barrier_signal -1
	v_dual_mov_b32 v17, v7 :: v_dual_mov_b32 v14, v30
	v_dual_mov_b32 v15, v31 :: v_dual_mov_b32 v6, v32
	v_dual_mov_b32 v7, v33 :: v_dual_mov_b32 v10, v20
	v_mov_b32_e32 v11, v21
	s_barrier_wait -1
	s_wait_loadcnt 0x1
	ds_store_b128 v45, v[22:25]
	s_wait_loadcnt 0x0
	ds_store_b128 v45, v[26:29] offset:1024
	s_wait_dscnt 0x0
	s_barrier_signal -1
	s_barrier_wait -1
	s_wait_alu depctr_va_vdst(0)
	ds_load_tr8_b64 v[20:21], v42
	s_wait_alu depctr_vm_vsrc(2)
	ds_load_tr8_b64 v[22:23], v42 offset:512
	ds_load_tr8_b64 v[24:25], v42 offset:1024
	s_wait_alu depctr_vm_vsrc(3)
	ds_load_tr8_b64 v[26:27], v42 offset:1536
	s_wait_dscnt 0x0
	v_wmma_i32_16x16x64_iu8 v[28:35], v[20:27], v[12:19], 0 neg_lo:[1,1,0]
	v_wmma_i32_16x16x64_iu8 v[12:19], v[20:27], v[4:11], 0 neg_lo:[1,1,0]
	v_nop
	v_nop
	v_nop
	v_nop
	v_nop
	v_nop
	v_nop
	s_delay_alu instid0(TRANS32_DEP_2) | instskip(NEXT) | instid1(TRANS32_DEP_2)
	v_cvt_f32_i32_e32 v29, v29
	v_cvt_f32_i32_e32 v28, v28
	s_delay_alu instid0(TRANS32_DEP_2) | instskip(NEXT) | instid1(TRANS32_DEP_2)
	v_cvt_f32_i32_e32 v31, v31
	v_cvt_f32_i32_e32 v30, v30
	s_delay_alu instid0(TRANS32_DEP_2) | instskip(NEXT) | instid1(TRANS32_DEP_2)
	v_cvt_f32_i32_e32 v33, v33
	v_cvt_f32_i32_e32 v32, v32
	s_delay_alu instid0(TRANS32_DEP_2)
	v_cvt_f32_i32_e32 v35, v35
	v_cvt_f32_i32_e32 v34, v34
	v_cvt_f32_i32_e32 v1, v13
	v_cvt_f32_i32_e32 v0, v12
	v_cvt_f32_i32_e32 v3, v15
	v_cvt_f32_i32_e32 v2, v14
	v_cvt_f32_i32_e32 v5, v17
	v_cvt_f32_i32_e32 v4, v16
	s_wait_alu depctr_va_vdst(10)
	global_store_b128 v[40:41], v[28:31], off
	v_cvt_f32_i32_e32 v7, v19
	v_cvt_f32_i32_e32 v6, v18
	s_wait_alu depctr_va_vdst(8)
	global_store_b128 v[40:41], v[32:35], off offset:16
	s_wait_alu depctr_va_vdst(4)
	global_store_b128 v[40:41], v[0:3], off offset:2048
	s_wait_alu depctr_va_vdst(0)
	global_store_b128 v[40:41], v[4:7], off offset:2064
	s_endpgm
.Lfunc_end0:
	.size	plain, .Lfunc_end0-plain
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel plain
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 40
		.amdhsa_user_sgpr_count 2
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_kernarg_preload_length 0
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_wavefront_size32 1
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_system_sgpr_workgroup_id_z 1
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 46
		.amdhsa_next_free_sgpr 66
		.amdhsa_named_barrier_count 0
		.amdhsa_reserve_vcc 0
		.amdhsa_reserve_xnack_mask 1
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_fp16_overflow 0
		.amdhsa_memory_ordered 1
		.amdhsa_forward_progress 1
		.amdhsa_inst_pref_size ((instprefsize(.Lfunc_end0-plain)<<4)&4080)>>4
		.amdhsa_round_robin_scheduling 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.text
	.set .Lplain.num_vgpr, 46
	.set .Lplain.num_agpr, 0
	.set .Lplain.numbered_sgpr, 66
	.set .Lplain.num_named_barrier, 0
	.set .Lplain.private_seg_size, 0
	.set .Lplain.uses_vcc, 0
	.set .Lplain.uses_flat_scratch, 0
	.set .Lplain.has_dyn_sized_stack, 0
	.set .Lplain.has_recursion, 0
	.set .Lplain.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
	.text
	.p2alignl 7, 3214868480
	.fill 96, 4, 3214868480
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 0
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 0
	.set amdgpu.max_num_named_barrier, 0
	.text
	.amdgpu_metadata
---
amdhsa.kernels:
  - .args:
      - .address_space:  global
        .offset:         0
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         8
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         16
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         24
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         32
        .size:           8
        .value_kind:     global_buffer
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 40
    .max_flat_workgroup_size: 64
    .name:           plain
    .private_segment_fixed_size: 0
    .sgpr_count:     66
    .sgpr_spill_count: 0
    .symbol:         plain.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     46
    .vgpr_spill_count: 0
    .wavefront_size: 32
amdhsa.target:   amdgpu12.50-amd-amdhsa-unknown-gfx1250
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
	.section	.debug_line,"",@progbits
.Lline_table_start0:
