	.amdgcn_target "amdgpu9.50-amd-amdhsa-unknown-gfx950"
	.amdhsa_code_object_version 5
	.text
	.globl	scaled                          ; -- Begin function scaled
	.p2align	8
	.type	scaled,@function
scaled:                                 ; @scaled
.Lfunc_begin0:
	s_load_dwordx2 s[2:3], s[0:1], 0x0
	s_load_dwordx8 s[4:11], s[0:1], 0x8
	s_load_dwordx4 s[12:15], s[0:1], 0x28
	s_waitcnt lgkmcnt(0)
	s_branch .LBB0_0
	.p2align	8
.LBB0_0:
	v_readfirstlane_b32 s0, v0
	v_and_b32_e32 v1, 63, v0
	v_mov_b32_e32 v17, 0
	v_and_or_b32 v1, s0, 64, v1
	v_lshrrev_b32_e32 v8, 2, v1
	v_lshlrev_b32_e32 v16, 5, v8
	v_and_b32_e32 v10, 3, v0
	v_and_b32_e32 v19, 31, v0
	v_lshl_add_u64 v[2:3], s[4:5], 0, v[16:17]
	v_lshlrev_b32_e32 v16, 3, v10
	v_lshl_add_u64 v[2:3], v[2:3], 0, v[16:17]
	v_lshlrev_b32_e32 v16, 1, v19
	v_lshl_add_u64 v[4:5], s[8:9], 0, v[16:17]
	v_lshl_add_u64 v[6:7], s[10:11], 0, v[16:17]
	v_lshlrev_b32_e32 v16, 6, v8
	v_lshl_add_u64 v[8:9], s[2:3], 0, v[16:17]
	v_lshlrev_b32_e32 v16, 4, v10
	v_lshl_add_u64 v[8:9], v[8:9], 0, v[16:17]
	global_load_dwordx4 v[12:15], v[8:9], off
	global_load_dwordx2 v[28:29], v[2:3], off
	v_bfe_u32 v2, v0, 5, 1
	v_mov_b32_e32 v3, v17
	v_lshl_add_u64 v[4:5], v[4:5], 0, v[2:3]
	v_lshl_add_u64 v[2:3], v[6:7], 0, v[2:3]
	global_load_ubyte v6, v[4:5], off
	global_load_ubyte v7, v[2:3], off
	v_and_b32_e32 v2, 32, v0
	v_bfe_i32 v3, v0, 5, 1
	v_lshlrev_b32_e32 v5, 2, v0
	v_lshlrev_b32_e32 v8, 4, v0
	v_lshlrev_b32_e32 v9, 3, v0
	v_and_b32_e32 v4, 48, v0
	v_and_b32_e32 v0, 16, v0
	v_lshlrev_b32_e32 v10, 6, v19
	v_and_b32_e32 v5, 48, v5
	v_lshrrev_b32_e32 v18, 1, v2
	v_and_b32_e32 v2, 0x110, v3
	v_and_b32_e32 v3, 0x2e0, v8
	v_and_b32_e32 v8, 8, v9
	v_lshlrev_b32_e32 v9, 4, v1
	v_lshlrev_b32_e32 v1, 3, v1
	v_bitop3_b32 v5, v5, v10, v18 bitop3:0xde
	v_or3_b32 v0, v8, v0, v3
	v_and_b32_e32 v1, 0x2f8, v1
	v_xad_u32 v3, v9, v4, 0
	v_add_u32_e32 v4, 0, v5
	v_xad_u32 v5, v5, 32, 0
	v_add_u32_e32 v8, 0, v0
	v_xad_u32 v1, v1, v2, 0
	v_xad_u32 v0, v0, 16, 0
	s_bitcmp1_b32 s0, 6
	s_cselect_b64 s[0:1], -1, 0
	s_and_b64 vcc, exec, s[0:1]
	s_waitcnt vmcnt(3)
	ds_write_b128 v3, v[12:15]
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b128 v[20:23], v4
	ds_read_b128 v[24:27], v5
	s_waitcnt lgkmcnt(0)
	s_barrier
	s_waitcnt vmcnt(2)
	ds_write_b64 v1, v[28:29]
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b64_tr_b8 v[2:3], v8
	ds_read_b64_tr_b8 v[4:5], v0 offset:256
	s_waitcnt vmcnt(0) lgkmcnt(0)
	v_mfma_scale_f32_32x32x64_f8f6f4 v[0:15], v[2:5], v[20:27], 0, v7, v6 op_sel_hi:[0,0,0] cbsz:4
	s_cbranch_vccnz .LBB0_2
	v_lshlrev_b32_e32 v16, 7, v19
	v_lshl_add_u64 v[20:21], s[6:7], 0, v[16:17]
	v_mov_b32_e32 v19, v17
	v_lshl_add_u64 v[16:17], v[20:21], 0, v[18:19]
	s_nop 14
	global_store_dwordx4 v[16:17], v[0:3], off
	global_store_dwordx4 v[16:17], v[4:7], off offset:32
	global_store_dwordx4 v[16:17], v[8:11], off offset:64
	global_store_dwordx4 v[16:17], v[12:15], off offset:96
.LBB0_2:                                ; %.critedge4
	s_endpgm
.Lfunc_end0:
	.size	scaled, .Lfunc_end0-scaled
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel scaled
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 56
		.amdhsa_user_sgpr_count 16
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_kernarg_preload_length 14
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 30
		.amdhsa_next_free_sgpr 16
		.amdhsa_accum_offset 32
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_xnack_mask 1
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_dx10_clamp 1
		.amdhsa_ieee_mode 1
		.amdhsa_fp16_overflow 0
		.amdhsa_tg_split 0
		.amdhsa_exception_fp_ieee_invalid_op 0
		.amdhsa_exception_fp_denorm_src 0
		.amdhsa_exception_fp_ieee_div_zero 0
		.amdhsa_exception_fp_ieee_overflow 0
		.amdhsa_exception_fp_ieee_underflow 0
		.amdhsa_exception_fp_ieee_inexact 0
		.amdhsa_exception_int_div_zero 0
	.end_amdhsa_kernel
	.text
	.set .Lscaled.num_vgpr, 30
	.set .Lscaled.num_agpr, 0
	.set .Lscaled.numbered_sgpr, 16
	.set .Lscaled.num_named_barrier, 0
	.set .Lscaled.private_seg_size, 0
	.set .Lscaled.uses_vcc, 1
	.set .Lscaled.uses_flat_scratch, 0
	.set .Lscaled.has_dyn_sized_stack, 0
	.set .Lscaled.has_recursion, 0
	.set .Lscaled.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
	.text
	.p2alignl 6, 3212836864
	.fill 256, 4, 3212836864
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 0
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 0
	.set amdgpu.max_num_named_barrier, 0
	.text
	.amdgpu_metadata
---
amdhsa.kernels:
  - .agpr_count:     0
    .args:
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
    .max_flat_workgroup_size: 128
    .name:           scaled
    .private_segment_fixed_size: 0
    .sgpr_count:     22
    .sgpr_spill_count: 0
    .symbol:         scaled.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     30
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgpu9.50-amd-amdhsa-unknown-gfx950
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
	.section	.debug_line,"",@progbits
.Lline_table_start0:
