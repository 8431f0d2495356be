	.amdgcn_target "amdgpu12.50-amd-amdhsa-unknown-gfx1250"
	.amdhsa_code_object_version 5
	.text
	.globl	padded                          ; -- Begin function padded
	.p2align	8
	.type	padded,@function
padded:                                 ; @padded
.Lfunc_begin0:
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1 ;  msbs: dst=0 src0=0 src1=0 src2=0
	s_mov_b64 s[64:65], 0
	v_nop
	global_prefetch_b8 v0, s[64:65] scope:SCOPE_SE
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2
	s_bfe_u32 s2, ttmp8, 0x50019
	s_mov_b32 s11, 0
	s_mov_b32 s12, 1
	s_mov_b32 s4, 0xf120000
	s_and_b32 s3, s2, 1
	s_lshl_b32 s2, s2, 5
	s_lshl_b32 s20, s3, 3
	s_mul_i32 s13, s3, 0x500
	s_lshl_b32 s10, s3, 5
	v_and_b32_e32 v2, 15, v0
	v_and_b32_e32 v3, 16, v0
	s_load_b128 s[16:19], s[0:1], 0x0 nv
	v_mov_b32_e32 v1, 0
	s_load_b64 s[8:9], s[0:1], 0x10 nv
	v_dual_lshlrev_b32 v0, 7, v2 :: v_dual_lshlrev_b32 v12, 5, v2
	v_and_or_b32 v2, s2, 32, v3
	s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_dual_mov_b32 v3, v1 :: v_dual_add_nc_u32 v13, 0, v0
	v_lshrrev_b32_e32 v2, 2, v2
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_2) | instid1(VALU_DEP_1)
	v_add3_u32 v10, v13, v2, v12
	s_wait_kmcnt 0x0
	v_add_nc_u64_e32 v[0:1], s[18:19], v[0:1]
	v_add_nc_u64_e32 v[0:1], v[0:1], v[2:3]
	s_mov_b32 s1, s8
	s_and_b32 s5, s8, 0xffff0000
	s_ashr_i32 s3, s9, 31
	s_bitset1_b32 s17, 31
	s_mov_b32 s0, s9
	s_mov_b32 s2, s9
	s_and_b32 s14, s9, 0xffff
	s_mov_b32 s8, 8
	s_and_b32 s3, s3, 0xffff
	s_lshr_b64 s[0:1], s[0:1], 16
	s_mul_u64 s[6:7], s[2:3], s[10:11]
	s_lshr_b32 s1, s0, 16
	s_lshl_b32 s0, s0, 16
	s_mov_b32 s10, s3
	s_or_b32 s1, s1, s5
	s_or_b32 s0, s0, s14
	s_add_nc_u64 s[14:15], s[6:7], s[16:17]
	s_max_i32 s1, s1, 0
	s_max_i32 s0, s0, 0
	s_and_b32 s6, s1, 0x7fff0000
	s_lshr_b64 s[2:3], s[0:1], 16
	s_lshl_b32 s5, s0, 16
	s_and_b32 s0, s2, 0x7fff
	s_lshr_b32 s1, s2, 16
	s_delay_alu instid0(SALU_CYCLE_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)
	s_or_b32 s1, s1, s6
	s_sub_co_i32 s1, s1, s20
	s_delay_alu instid0(SALU_CYCLE_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)
	s_max_i32 s1, s1, 0
	s_lshl_b32 s2, s1, 16
	s_lshr_b32 s1, s1, 16
	s_or_b32 s6, s2, s0
	s_or_b32 s7, s1, 0x200000
	s_delay_alu instid0(SALU_CYCLE_1)
	tensor_load_to_lds s[12:15], s[4:11]
	s_wait_tensorcnt 0x0
	s_barrier_signal -1
	s_barrier_wait -1
	s_wait_alu depctr_va_vdst(2)
	ds_load_2addr_b32 v[4:5], v10 offset1:4
	ds_load_2addr_b32 v[6:7], v10 offset0:8 offset1:12
	ds_load_2addr_b32 v[8:9], v10 offset0:16 offset1:20
	s_wait_alu depctr_vm_vsrc(0)
	ds_load_2addr_b32 v[10:11], v10 offset0:24 offset1:28
	s_wait_dscnt 0x3
	s_wait_alu depctr_va_vdst(0)
	s_clause 0x1
	global_store_b32 v[0:1], v4, off
	global_store_b32 v[0:1], v5, off offset:16
	s_wait_dscnt 0x2
	s_clause 0x1
	global_store_b32 v[0:1], v6, off offset:32
	global_store_b32 v[0:1], v7, off offset:48
	s_wait_dscnt 0x1
	s_clause 0x1
	global_store_b32 v[0:1], v8, off offset:64
	global_store_b32 v[0:1], v9, off offset:80
	s_wait_dscnt 0x0
	s_clause 0x1
	global_store_b32 v[0:1], v10, off offset:96
	global_store_b32 v[0:1], v11, off offset:112
	s_endpgm
.Lfunc_end0:
	.size	padded, .Lfunc_end0-padded
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel padded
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
		.amdhsa_reserve_vcc 0
		.amdhsa_reserve_xnack_mask 1
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_fp16_overflow 0
		.amdhsa_memory_ordered 1
		.amdhsa_forward_progress 1
		.amdhsa_inst_pref_size ((instprefsize(.Lfunc_end0-padded)<<4)&4080)>>4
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
	.set .Lpadded.num_vgpr, 14
	.set .Lpadded.num_agpr, 0
	.set .Lpadded.numbered_sgpr, 66
	.set .Lpadded.num_named_barrier, 0
	.set .Lpadded.private_seg_size, 0
	.set .Lpadded.uses_vcc, 0
	.set .Lpadded.uses_flat_scratch, 0
	.set .Lpadded.has_dyn_sized_stack, 0
	.set .Lpadded.has_recursion, 0
	.set .Lpadded.has_indirect_call, 0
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
    .name:           padded
    .private_segment_fixed_size: 0
    .sgpr_count:     66
    .sgpr_spill_count: 0
    .symbol:         padded.kd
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
