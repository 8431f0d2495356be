	.amdgcn_target "amdgpu12.50-amd-amdhsa-unknown-gfx1250"
	.amdhsa_code_object_version 5
	.text
	.globl	gathered                        ; -- Begin function gathered
	.p2align	8
	.type	gathered,@function
gathered:                               ; @gathered
.Lfunc_begin0:
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1 ;  msbs: dst=0 src0=0 src1=0 src2=0
	s_mov_b64 s[64:65], 0
	v_nop
	global_prefetch_b8 v0, s[64:65] scope:SCOPE_SE
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2
	s_bfe_u32 s2, ttmp8, 0x50019
	s_mov_b32 s29, 0
	s_and_b32 s3, s2, 1
	s_mov_b32 s4, 0x20000
	s_xor_b32 s28, s3, 0xc0000001
	s_mov_b32 s23, 14
	s_mov_b32 s22, 12
	s_mov_b32 s21, 10
	s_mov_b32 s27, 6
	s_mov_b32 s26, 4
	s_mov_b32 s25, 2
	s_mov_b32 s11, s29
	s_mov_b32 s24, s29
	s_mov_b32 s12, 16
	s_mov_b32 s19, 30
	s_mov_b32 s18, 28
	s_mov_b32 s17, 26
	s_mov_b32 s16, 24
	s_mov_b32 s15, 22
	s_mov_b32 s14, 20
	s_mov_b32 s13, 18
	s_lshl_b32 s2, s2, 5
	v_and_b32_e32 v2, 15, v0
	v_and_b32_e32 v3, 16, v0
	s_load_b128 s[36:39], s[0:1], 0x0 nv
	v_mov_b32_e32 v1, 0
	s_load_b64 s[8:9], s[0:1], 0x10 nv
	v_lshlrev_b32_e32 v0, 7, v2
	v_and_or_b32 v2, s2, 32, v3
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_dual_mov_b32 v3, v1 :: v_dual_lshrrev_b32 v2, 2, v2
	v_add3_u32 v10, 0, v0, v2
	s_wait_kmcnt 0x0
	v_add_nc_u64_e32 v[0:1], s[38:39], v[0:1]
	s_delay_alu instid0(VALU_DEP_1)
	v_add_nc_u64_e32 v[0:1], v[0:1], v[2:3]
	s_mov_b32 s7, s8
	s_lshr_b32 s5, s8, 16
	s_and_b32 s0, s37, 0x41ffffff
	s_mov_b32 s30, s36
	s_or_b32 s31, s0, 0x80000000
	s_ashr_i32 s10, s9, 31
	s_mov_b64 s[0:1], s[28:29]
	s_mov_b64 s[2:3], s[30:31]
	s_mov_b32 s6, s9
	s_and_b32 s28, s9, 0xffff
	s_mov_b32 s8, 8
	s_and_b32 s10, s10, 0xffff
	s_lshr_b64 s[6:7], s[6:7], 16
	s_or_b32 s7, s5, 0x200000
	s_mov_b32 s20, s8
	s_lshl_b32 s5, s6, 16
	s_and_b32 s6, s6, 0xffff0000
	s_or_b32 s5, s5, s28
	s_mov_b32 s1, s29
	s_max_i32 s28, s5, 0
	s_delay_alu instid0(SALU_CYCLE_1) | instskip(SKIP_1) | instid1(SALU_CYCLE_1)
	s_lshl_b32 s5, s28, 16
	s_lshr_b32 s28, s28, 16
	s_or_b32 s6, s28, s6
	s_delay_alu instid0(SALU_CYCLE_1)
	tensor_load_to_lds s[0:3], s[4:11], s[24:27], s[20:23]
	s_movk_i32 s1, 0x400
	s_wait_tensorcnt 0xa
	tensor_load_to_lds s[0:3], s[4:11], s[12:15], s[16:19]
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
	.size	gathered, .Lfunc_end0-gathered
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel gathered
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
		.amdhsa_next_free_vgpr 12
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
		.amdhsa_inst_pref_size ((instprefsize(.Lfunc_end0-gathered)<<4)&4080)>>4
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
	.set .Lgathered.num_vgpr, 12
	.set .Lgathered.num_agpr, 0
	.set .Lgathered.numbered_sgpr, 66
	.set .Lgathered.num_named_barrier, 0
	.set .Lgathered.private_seg_size, 0
	.set .Lgathered.uses_vcc, 0
	.set .Lgathered.uses_flat_scratch, 0
	.set .Lgathered.has_dyn_sized_stack, 0
	.set .Lgathered.has_recursion, 0
	.set .Lgathered.has_indirect_call, 0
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
    .name:           gathered
    .private_segment_fixed_size: 0
    .sgpr_count:     66
    .sgpr_spill_count: 0
    .symbol:         gathered.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     12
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
