	.amdgcn_target "amdgpu12.50-amd-amdhsa-unknown-gfx1250"
	.amdhsa_code_object_version 5
	.text
	.globl	scaled                          ; -- Begin function scaled
	.p2align	8
	.type	scaled,@function
scaled:                                 ; @scaled
.Lfunc_begin0:
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1 ;  msbs: dst=0 src0=0 src1=0 src2=0
	s_mov_b64 s[64:65], 0
	v_nop
	global_prefetch_b8 v0, s[64:65] scope:SCOPE_SE
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2
	v_mov_b32_e32 v41, 0
	s_clause 0x1
	s_load_b256 s[4:11], s[0:1], 0x0 nv
	s_load_b64 s[2:3], s[0:1], 0x20 nv
	v_and_b32_e32 v1, 15, v0
	v_dual_mov_b32 v43, v41 :: v_dual_bitop2_b32 v2, 31, v0 bitop3:0x40
	v_dual_lshlrev_b32 v6, 4, v0 :: v_dual_bitop2_b32 v3, 1, v0 bitop3:0x40
	s_delay_alu instid0(VALU_DEP_3) | instskip(SKIP_1) | instid1(VALU_DEP_3)
	v_dual_mov_b32 v45, v41 :: v_dual_lshlrev_b32 v42, 7, v1
	v_dual_lshlrev_b32 v4, 6, v0 :: v_dual_bitop2_b32 v7, 16, v0 bitop3:0x40
	v_dual_lshlrev_b32 v44, 1, v3 :: v_dual_lshlrev_b32 v5, 1, v0
	v_bfe_u32 v0, v0, 4, 1
	s_delay_alu instid0(VALU_DEP_3) | instskip(NEXT) | instid1(VALU_DEP_4)
	v_lshlrev_b32_e32 v8, 3, v7
	v_and_b32_e32 v4, 0x200, v4
	s_delay_alu instid0(VALU_DEP_4)
	v_dual_lshlrev_b32 v9, 6, v3 :: v_dual_bitop2_b32 v3, 60, v5 bitop3:0x40
	v_dual_lshlrev_b32 v1, 2, v1 :: v_dual_lshrrev_b32 v10, 3, v7
	s_wait_kmcnt 0x0
	v_add_nc_u64_e32 v[46:47], s[8:9], v[42:43]
	v_and_or_b32 v0, v5, 30, v0
	v_cmp_eq_u32_e32 vcc_lo, 0, v7
	v_add3_u32 v8, 0, v4, v8
	v_add_nc_u32_e32 v11, 0, v3
	v_add3_u32 v43, 0, v10, v1
	v_lshlrev_b32_e32 v20, 2, v0
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(SALU_CYCLE_1)
	v_xor_b32_e32 v21, 4, v20
	s_bfe_u32 s0, ttmp8, 0x50019
	s_lshl_b32 s0, s0, 5
	s_delay_alu instid0(SALU_CYCLE_1) | instskip(SKIP_1) | instid1(VALU_DEP_2)
	v_or_b32_e32 v0, s0, v2
	v_bitop3_b32 v2, v2, 56, s0 bitop3:0xc8
	v_dual_lshlrev_b32 v10, 1, v0 :: v_dual_lshlrev_b32 v0, 4, v0
	s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_lshlrev_b32_e32 v3, 1, v2
	v_and_b32_e32 v40, 0x7c, v10
	s_delay_alu instid0(VALU_DEP_3) | instskip(SKIP_1) | instid1(SALU_CYCLE_1)
	v_and_b32_e32 v12, 0x3f0, v0
	s_and_b32 s0, s0, 32
	s_lshr_b32 s1, s0, 4
	s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_3) | instid1(VALU_DEP_4)
	v_add_nc_u64_e32 v[50:51], s[10:11], v[40:41]
	v_add_nc_u64_e32 v[0:1], s[2:3], v[40:41]
	v_lshlrev_b32_e32 v40, 4, v2
	v_xad_u32 v22, v12, v3, 0
	v_add_nc_u64_e32 v[2:3], v[50:51], v[44:45]
	s_delay_alu instid0(VALU_DEP_4) | instskip(NEXT) | instid1(VALU_DEP_4)
	v_add_nc_u64_e32 v[0:1], v[0:1], v[44:45]
	v_add_nc_u64_e32 v[4:5], s[4:5], v[40:41]
	v_and_b32_e32 v40, 0x70, v6
	s_wait_alu depctr_va_vdst(8)
	s_clause 0x1
	global_load_b128 v[32:35], v12, s[6:7]
	global_load_b128 v[36:39], v12, s[6:7] offset:1024
	v_add3_u32 v44, v11, v9, s1
	v_add_nc_u32_e32 v45, 0, v12
	v_add_nc_u64_e32 v[18:19], v[4:5], v[40:41]
	v_bitop3_b32 v4, v42, v7, v40 bitop3:0x36
	s_wait_alu depctr_va_vdst(0)
	global_load_u16 v42, v[2:3], off
	global_load_u16 v23, v[0:1], off
	s_wait_xcnt 0x0
	s_wait_alu depctr_vm_vsrc(0)
	v_add_nc_u32_e32 v0, 0, v4
	v_xad_u32 v24, v4, 32, 0
	v_xad_u32 v28, v4, 64, 0
	v_xad_u32 v48, 0x60, v4, 0
	s_lshr_b32 s0, s0, 2
	s_delay_alu instid0(SALU_CYCLE_1)
	v_add3_u32 v49, v8, s0, v40
	v_and_b32_e32 v40, 0x60, v10
	s_wait_alu depctr_va_vdst(2)
	global_load_b128 v[2:5], v[18:19], off
	s_wait_alu depctr_va_vdst(1)
	global_load_b128 v[6:9], v[18:19], off offset:1024
	s_wait_alu depctr_va_vdst(0)
	s_clause 0x1
	global_load_b128 v[10:13], v[18:19], off offset:2048
	global_load_b128 v[14:17], v[18:19], off offset:3072
	v_add_nc_u64_e32 v[50:51], v[46:47], v[40:41]
	s_wait_loadcnt 0x4
	v_lshrrev_b16 v1.l, 8, v23.l
	s_delay_alu instid0(VALU_DEP_1)
	v_perm_b32 v1, v1, v23, 0x5040c00
	s_wait_loadcnt 0x3
	ds_store_b128 v22, v[2:5]
	s_wait_loadcnt 0x2
	ds_store_b128 v22, v[6:9] offset:1024
	s_wait_loadcnt 0x1
	ds_store_b128 v22, v[10:13] offset:2048
	s_wait_loadcnt 0x0
	ds_store_b128 v22, v[14:17] offset:3072
	s_wait_alu depctr_va_vdst(0)
	ds_bpermute_b32 v40, v20, v1
	ds_bpermute_b32 v41, v21, v1
	s_wait_dscnt 0x0
	s_barrier_signal -1
	s_barrier_wait -1
	ds_load_b128 v[16:19], v0
	s_wait_alu depctr_vm_vsrc(0)
	ds_load_b128 v[0:3], v0 offset:2048
	ds_load_b128 v[20:23], v24
	ds_load_b128 v[4:7], v24 offset:2048
	s_wait_alu depctr_vm_vsrc(0)
	ds_load_b128 v[24:27], v28
	ds_load_b128 v[8:11], v28 offset:2048
	s_wait_alu depctr_vm_vsrc(0)
	ds_load_b128 v[28:31], v48
	ds_load_b128 v[12:15], v48 offset:2048
	v_dual_cndmask_b32 v46, v40, v41, vcc_lo :: v_dual_cndmask_b32 v40, v41, v40, vcc_lo
	s_wait_alu depctr_vm_vsrc(0)
	s_delay_alu instid0(VALU_DEP_1)
	v_perm_b32 v48, v40, v46, 0x2000604
	s_wait_dscnt 0x0
	s_barrier_signal -1
	s_barrier_wait -1
	ds_store_b128 v45, v[32:35]
	ds_store_b128 v45, v[36:39] offset:1024
	s_wait_dscnt 0x0
	s_barrier_signal -1
	s_barrier_wait -1
	ds_load_tr4_b64 v[32:33], v49
	s_wait_alu depctr_vm_vsrc(2)
	ds_load_tr4_b64 v[34:35], v49 offset:256
	s_wait_alu depctr_vm_vsrc(2)
	ds_load_tr4_b64 v[36:37], v49 offset:1024
	ds_load_tr4_b64 v[38:39], v49 offset:1280
	s_wait_dscnt 0x0
	s_barrier_signal -1
	s_barrier_wait -1
	ds_store_b16 v44, v42
	s_wait_dscnt 0x0
	s_barrier_signal -1
	s_barrier_wait -1
	ds_load_u16 v49, v43
	s_wait_alu depctr_va_vdst(0)
	ds_load_u16 v40, v43 offset:64
	s_wait_dscnt 0x0
	v_mov_b16_e32 v49.h, v40.l
	s_wait_alu depctr_vm_vsrc(0)
	s_delay_alu instid0(VALU_DEP_1)
	v_wmma_scale_f32_16x16x128_f8f6f4 v[40:47], v[32:39], v[16:31], 0, v48, v49 matrix_a_fmt:MATRIX_FMT_FP4
	v_wmma_scale_f32_16x16x128_f8f6f4 v[16:23], v[32:39], v[0:15], 0, v48, v49 matrix_a_fmt:MATRIX_FMT_FP4 matrix_b_scale:MATRIX_SCALE_ROW1
	s_wait_alu depctr_va_vdst(2)
	s_clause 0x1
	global_store_b128 v[50:51], v[40:43], off
	global_store_b128 v[50:51], v[44:47], off offset:16
	s_wait_alu depctr_va_vdst(0)
	s_clause 0x1
	global_store_b128 v[50:51], v[16:19], off offset:2048
	global_store_b128 v[50:51], v[20:23], off offset:2064
	s_endpgm
.Lfunc_end0:
	.size	scaled, .Lfunc_end0-scaled
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel scaled
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 56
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
		.amdhsa_next_free_vgpr 52
		.amdhsa_next_free_sgpr 66
		.amdhsa_named_barrier_count 0
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_xnack_mask 1
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_fp16_overflow 0
		.amdhsa_memory_ordered 1
		.amdhsa_forward_progress 1
		.amdhsa_inst_pref_size ((instprefsize(.Lfunc_end0-scaled)<<4)&4080)>>4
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
	.set .Lscaled.num_vgpr, 52
	.set .Lscaled.num_agpr, 0
	.set .Lscaled.numbered_sgpr, 66
	.set .Lscaled.num_named_barrier, 0
	.set .Lscaled.private_seg_size, 0
	.set .Lscaled.uses_vcc, 1
	.set .Lscaled.uses_flat_scratch, 0
	.set .Lscaled.has_dyn_sized_stack, 0
	.set .Lscaled.has_recursion, 0
	.set .Lscaled.has_indirect_call, 0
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
      - .address_space:  global
        .offset:         40
        .size:           8
        .value_kind:     global_buffer
      - .address_space:  global
        .offset:         48
        .size:           8
        .value_kind:     global_buffer
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 56
    .max_flat_workgroup_size: 64
    .name:           scaled
    .private_segment_fixed_size: 0
    .sgpr_count:     68
    .sgpr_spill_count: 0
    .symbol:         scaled.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     52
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
