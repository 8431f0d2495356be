	.amdgcn_target "amdgpu12.50-amd-amdhsa-unknown-gfx1250"
	.amdhsa_code_object_version 5
	.text
	.globl	announced                       ; -- Begin function announced
	.p2align	8
	.type	announced,@function
announced:                              ; @announced
.Lfunc_begin0:
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1 ;  msbs: dst=0 src0=0 src1=0 src2=0
	s_mov_b64 s[64:65], 0
	v_nop
	global_prefetch_b8 v0, s[64:65] scope:SCOPE_SE
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2
	s_mov_b32 s11, 0
	s_mov_b32 s2, exec_lo
	v_cmpx_eq_u32_e32 0, v0
	s_cbranch_execz .LBB0_2
	v_mov_b64_e32 v[2:3], 0x100000001
	v_mov_b32_e32 v1, 0
	s_wait_alu depctr_va_vdst(0)
	ds_store_b64 v1, v[2:3] offset:2048
.LBB0_2:
	s_or_b32 exec_lo, exec_lo, s2
	s_wait_dscnt 0x0
	s_barrier_signal -1
	s_bfe_u32 s2, ttmp8, 0x50019
	s_mov_b32 s16, 1
	s_mov_b32 s4, 0x60000
	s_and_b32 s3, s2, 1
	s_load_b128 s[12:15], s[0:1], 0x0 nv
	s_lshl_b32 s20, s3, 3
	s_lshl_b32 s17, s3, 10
	s_lshl_b32 s10, s3, 5
	s_load_b64 s[8:9], s[0:1], 0x10 nv
	s_wait_alu depctr_vm_vsrc(0)
	v_mov_b32_e32 v1, 0
	s_wait_kmcnt 0x0
	s_bitset1_b32 s13, 31
	s_mov_b32 s1, s8
	s_and_b32 s3, s8, 0xffff0000
	s_ashr_i32 s5, s9, 31
	s_mov_b32 s0, s9
	s_mov_b32 s6, s9
	s_and_b32 s21, s9, 0xffff
	s_barrier_wait -1
	s_barrier_signal -1
	s_mov_b32 s8, 8
	s_and_b32 s7, s5, 0xffff
	s_lshr_b64 s[0:1], s[0:1], 16
	s_mul_u64 s[18:19], s[6:7], s[10:11]
	s_lshr_b32 s1, s0, 16
	s_lshl_b32 s0, s0, 16
	s_mov_b32 s10, s7
	s_or_b32 s1, s1, s3
	s_or_b32 s0, s0, s21
	s_add_nc_u64 s[18:19], s[18:19], s[12:13]
	s_max_i32 s1, s1, 0
	s_max_i32 s0, s0, 0
	s_and_b32 s3, s1, 0x7fff0000
	s_lshr_b64 s[6:7], s[0:1], 16
	s_lshl_b32 s0, s0, 16
	s_and_b32 s1, s6, 0x7fff
	s_lshr_b32 s6, s6, 16
	s_or_b32 s5, s0, 0x100
	s_or_b32 s6, s6, s3
	s_delay_alu instid0(SALU_CYCLE_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)
	s_sub_co_i32 s0, s6, s20
	s_max_i32 s0, s0, 0
	s_delay_alu instid0(SALU_CYCLE_1)
	s_lshl_b32 s3, s0, 16
	s_lshr_b32 s0, s0, 16
	s_or_b32 s6, s3, s1
	s_or_b32 s7, s0, 0x200000
	s_barrier_wait -1
	tensor_load_to_lds s[16:19], s[4:11]
	s_barrier_signal -1
	s_barrier_wait -1
.LBB0_3:                                ; =>This Inner Loop Header: Depth=1
	s_sleep 1
	s_wait_alu depctr_va_vdst(0)
	ds_load_b32 v2, v1 offset:2048
	s_wait_dscnt 0x0
	v_and_b32_e32 v2, 0x20000000, v2
	s_delay_alu instid0(VALU_DEP_1)
	v_cmp_eq_u32_e32 vcc_lo, 0, v2
	s_cbranch_vccnz .LBB0_3
	s_wait_alu depctr_vm_vsrc(0)
	v_dual_mov_b32 v1, 0 :: v_dual_bitop2_b32 v2, 15, v0 bitop3:0x40
	v_and_b32_e32 v4, 16, v0
	s_lshl_b32 s0, s2, 5
	s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_dual_mov_b32 v3, v1 :: v_dual_lshlrev_b32 v0, 7, v2
	v_and_or_b32 v2, s0, 32, v4
	s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_add_nc_u64_e32 v[4:5], s[14:15], v[0:1]
	v_lshrrev_b32_e32 v2, 2, v2
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_3)
	v_add3_u32 v12, 0, v0, v2
	v_add_nc_u64_e32 v[0:1], v[4:5], v[2:3]
	s_wait_alu depctr_va_vdst(1)
	ds_load_2addr_b32 v[6:7], v12 offset1:4
	ds_load_2addr_b32 v[8:9], v12 offset0:8 offset1:12
	ds_load_2addr_b32 v[10:11], v12 offset0:16 offset1:20
	s_wait_alu depctr_vm_vsrc(0)
	ds_load_2addr_b32 v[12:13], v12 offset0:24 offset1:28
	s_wait_dscnt 0x3
	s_wait_alu depctr_va_vdst(0)
	s_clause 0x1
	global_store_b32 v[0:1], v6, off
	global_store_b32 v[0:1], v7, off offset:16
	s_wait_dscnt 0x2
	s_clause 0x1
	global_store_b32 v[0:1], v8, off offset:32
	global_store_b32 v[0:1], v9, off offset:48
	s_wait_dscnt 0x1
	s_clause 0x1
	global_store_b32 v[0:1], v10, off offset:64
	global_store_b32 v[0:1], v11, off offset:80
	s_wait_dscnt 0x0
	s_clause 0x1
	global_store_b32 v[0:1], v12, off offset:96
	global_store_b32 v[0:1], v13, off offset:112
	s_endpgm
.Lfunc_end0:
	.size	announced, .Lfunc_end0-announced
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel announced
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
		.amdhsa_next_free_vgpr 14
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
		.amdhsa_inst_pref_size ((instprefsize(.Lfunc_end0-announced)<<4)&4080)>>4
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
	.set .Lannounced.num_vgpr, 14
	.set .Lannounced.num_agpr, 0
	.set .Lannounced.numbered_sgpr, 66
	.set .Lannounced.num_named_barrier, 0
	.set .Lannounced.private_seg_size, 0
	.set .Lannounced.uses_vcc, 1
	.set .Lannounced.uses_flat_scratch, 0
	.set .Lannounced.has_dyn_sized_stack, 0
	.set .Lannounced.has_recursion, 0
	.set .Lannounced.has_indirect_call, 0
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
      - .offset:         16
        .size:           4
        .value_kind:     by_value
      - .offset:         20
        .size:           4
        .value_kind:     by_value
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
    .name:           announced
    .private_segment_fixed_size: 0
    .sgpr_count:     68
    .sgpr_spill_count: 0
    .symbol:         announced.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     14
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
