	.amdgcn_target "amdgpu11.00-amd-amdhsa-unknown-gfx1100"
	.amdhsa_code_object_version 5
	.text
	.globl	plain                           ; -- Begin function plain
	.p2align	8
	.type	plain,@function
plain:                                  ; @plain
.Lfunc_begin0:
	s_load_b128 s[4:7], s[0:1], 0x0
	v_readfirstlane_b32 s2, v0
	v_and_b32_e32 v1, 31, v0
	v_bfe_i32 v8, v0, 2, 1
	s_bitcmp1_b32 s2, 5
	s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(VALU_DEP_1)
	v_and_or_b32 v1, s2, 32, v1
	s_cselect_b32 s2, -1, 0
	v_lshlrev_b32_e32 v5, 3, v1
	v_lshlrev_b32_e32 v1, 3, v0
	s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_and_b32_e32 v2, 0x1e0, v5
	v_and_b32_e32 v3, 24, v1
	v_and_b32_e32 v9, 0x178, v5
	s_waitcnt lgkmcnt(0)
	s_delay_alu instid0(VALU_DEP_3) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_add_co_u32 v1, s3, s4, v2
	v_add_co_ci_u32_e64 v4, null, s5, 0, s3
	v_add_co_u32 v6, s3, s6, v2
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_4)
	v_add_co_ci_u32_e64 v7, null, s7, 0, s3
	v_add_co_u32 v1, vcc_lo, v1, v3
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_4)
	v_add_co_ci_u32_e64 v2, null, 0, v4, vcc_lo
	v_add_co_u32 v3, vcc_lo, v6, v3
	s_delay_alu instid0(VALU_DEP_1)
	v_add_co_ci_u32_e64 v4, null, 0, v7, vcc_lo
	global_load_b64 v[1:2], v[1:2], off
	global_load_b64 v[3:4], v[3:4], off
	v_lshlrev_b32_e32 v6, 5, v0
	v_bfe_i32 v7, v0, 4, 1
	s_and_b32 vcc_lo, exec_lo, s2
	s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_and_b32_e32 v6, 0x160, v6
	v_and_b32_e32 v7, 0x90, v7
	s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_and_or_b32 v6, 0x90, v8, v6
	v_xad_u32 v7, v9, v7, 0
	v_and_b32_e32 v9, 15, v0
	s_delay_alu instid0(VALU_DEP_3)
	v_add_nc_u32_e32 v8, 0, v6
	v_xad_u32 v6, v6, 16, 0
	s_waitcnt vmcnt(1)
	ds_store_b64 v7, v[1:2]
	v_add_nc_u32_e32 v1, 0, v5
	s_waitcnt vmcnt(0) lgkmcnt(0)
	s_barrier
	buffer_gl0_inv
	ds_load_b128 v[10:13], v8
	ds_load_b128 v[14:17], v6
	v_lshl_add_u32 v2, v9, 1, 0
	s_waitcnt lgkmcnt(0)
	s_barrier
	buffer_gl0_inv
	ds_store_b64 v1, v[3:4]
	s_waitcnt lgkmcnt(0)
	s_barrier
	buffer_gl0_inv
	ds_load_u16_d16 v18, v2
	ds_load_u16_d16 v19, v2 offset:64
	ds_load_u16_d16 v20, v2 offset:128
	ds_load_u16_d16 v21, v2 offset:192
	ds_load_u16_d16 v22, v2 offset:256
	ds_load_u16_d16 v23, v2 offset:320
	ds_load_u16_d16 v24, v2 offset:384
	ds_load_u16_d16 v25, v2 offset:448
	v_mov_b32_e32 v1, 0
	s_waitcnt lgkmcnt(7)
	ds_load_u16_d16_hi v18, v2 offset:32
	s_waitcnt lgkmcnt(7)
	ds_load_u16_d16_hi v19, v2 offset:96
	s_waitcnt lgkmcnt(7)
	ds_load_u16_d16_hi v20, v2 offset:160
	s_waitcnt lgkmcnt(7)
	ds_load_u16_d16_hi v21, v2 offset:224
	s_waitcnt lgkmcnt(7)
	ds_load_u16_d16_hi v22, v2 offset:288
	s_waitcnt lgkmcnt(7)
	ds_load_u16_d16_hi v23, v2 offset:352
	s_waitcnt lgkmcnt(7)
	ds_load_u16_d16_hi v24, v2 offset:416
	s_waitcnt lgkmcnt(7)
	ds_load_u16_d16_hi v25, v2 offset:480
	v_mov_b32_e32 v2, v1
	v_mov_b32_e32 v3, v1
	v_mov_b32_e32 v4, v1
	v_mov_b32_e32 v5, v1
	v_mov_b32_e32 v6, v1
	v_mov_b32_e32 v7, v1
	v_mov_b32_e32 v8, v1
	s_waitcnt lgkmcnt(0)
	s_delay_alu instid0(VALU_DEP_1)
	v_wmma_f32_16x16x16_bf16 v[1:8], v[18:25], v[10:17], v[1:8]
	s_cbranch_vccnz .LBB0_2
	s_load_b64 s[0:1], s[0:1], 0x10
	v_and_b32_e32 v0, 16, v0
	v_lshlrev_b32_e32 v9, 6, v9
	s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(VALU_DEP_2)
	v_lshrrev_b32_e32 v0, 2, v0
	s_waitcnt lgkmcnt(0)
	v_add_co_u32 v9, s0, s0, v9
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_add_co_ci_u32_e64 v10, null, s1, 0, s0
	v_add_co_u32 v9, vcc_lo, v9, v0
	s_delay_alu instid0(VALU_DEP_1)
	v_add_co_ci_u32_e64 v10, null, 0, v10, vcc_lo
	s_clause 0x7
	global_store_b32 v[9:10], v1, off
	global_store_b32 v[9:10], v2, off offset:8
	global_store_b32 v[9:10], v3, off offset:16
	global_store_b32 v[9:10], v4, off offset:24
	global_store_b32 v[9:10], v5, off offset:32
	global_store_b32 v[9:10], v6, off offset:40
	global_store_b32 v[9:10], v7, off offset:48
	global_store_b32 v[9:10], v8, off offset:56
.LBB0_2:                                ; %.critedge12
	s_endpgm
.Lfunc_end0:
	.size	plain, .Lfunc_end0-plain
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel plain
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 40
		.amdhsa_user_sgpr_count 15
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_wavefront_size32 1
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 26
		.amdhsa_next_free_sgpr 8
		.amdhsa_reserve_vcc 1
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_workgroup_processor_mode 1
		.amdhsa_memory_ordered 1
		.amdhsa_forward_progress 1
		.amdhsa_shared_vgpr_count 0
		.amdhsa_inst_pref_size ((instprefsize(.Lfunc_end0-plain)<<4)&1008)>>4
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.text
	.set .Lplain.num_vgpr, 26
	.set .Lplain.num_agpr, 0
	.set .Lplain.numbered_sgpr, 8
	.set .Lplain.num_named_barrier, 0
	.set .Lplain.private_seg_size, 0
	.set .Lplain.uses_vcc, 1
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
    .sgpr_count:     10
    .sgpr_spill_count: 0
    .symbol:         plain.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     26
    .vgpr_spill_count: 0
    .wavefront_size: 32
    .workgroup_processor_mode: 1
amdhsa.target:   amdgpu11.00-amd-amdhsa-unknown-gfx1100
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
	.section	.debug_line,"",@progbits
.Lline_table_start0:
