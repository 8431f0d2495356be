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
	s_and_b32 s1, s0, 64
	v_or_b32_e32 v2, s1, v1
	v_lshlrev_b32_e32 v8, 4, v2
	v_mov_b32_e32 v2, 0x7c
	v_bitop3_b32 v16, s1, v2, v1 bitop3:0xc8
	v_mov_b32_e32 v17, 0
	v_lshl_add_u64 v[2:3], s[8:9], 0, v[16:17]
	v_lshl_add_u64 v[4:5], s[10:11], 0, v[16:17]
	v_and_b32_e32 v16, 0x780, v8
	v_lshlrev_b32_e32 v9, 4, v0
	v_lshl_add_u64 v[6:7], s[2:3], 0, v[16:17]
	v_and_b32_e32 v16, 0x70, v9
	v_lshl_add_u64 v[6:7], v[6:7], 0, v[16:17]
	global_load_dwordx4 v[20:23], v[6:7], off
	global_load_dwordx4 v[24:27], v[6:7], off offset:2048
	global_load_dwordx4 v[38:41], v8, s[4:5]
	v_and_b32_e32 v6, 3, v0
	v_mov_b32_e32 v7, v17
	v_lshl_add_u64 v[2:3], v[2:3], 0, v[6:7]
	global_load_ubyte v19, v[2:3], off
	v_lshl_add_u64 v[2:3], v[4:5], 0, v[6:7]
	global_load_ubyte v42, v[2:3], off
	v_and_b32_e32 v5, 32, v0
	s_movk_i32 s2, 0x70
	v_mov_b32_e32 v2, 0x70
	v_and_b32_e32 v3, 31, v0
	v_lshlrev_b32_e32 v4, 3, v0
	v_lshrrev_b32_e32 v18, 1, v5
	s_movk_i32 s3, 0x60
	v_and_b32_e32 v7, 16, v0
	v_lshrrev_b32_e32 v10, 1, v0
	v_lshlrev_b32_e32 v11, 1, v0
	v_bfe_u32 v0, v0, 4, 1
	v_and_b32_e32 v12, 0x70, v4
	v_bitop3_b32 v1, s1, v2, v1 bitop3:0xc8
	v_bitop3_b32 v2, v4, v18, s2 bitop3:0x6c
	v_lshlrev_b32_e32 v16, 7, v3
	s_lshr_b32 s4, s0, 6
	v_and_b32_e32 v9, 0x2f0, v9
	v_lshrrev_b32_e32 v7, 1, v7
	v_and_b32_e32 v10, 30, v10
	v_lshl_add_u32 v6, v6, 5, 0
	v_and_b32_e32 v11, 30, v11
	v_add_u32_e32 v0, 0, v0
	v_bitop3_b32 v3, v12, v16, v18 bitop3:0xde
	v_bitop3_b32 v2, v2, s3, v16 bitop3:0x36
	v_add3_u32 v4, 0, v7, v9
	v_add3_u32 v6, v6, v10, s4
	v_xad_u32 v1, v8, v1, 0
	v_add_u32_e32 v7, 0, v8
	v_add_u32_e32 v8, 0, v3
	v_xad_u32 v9, v3, 32, 0
	v_xad_u32 v3, v3, 64, 0
	v_add_u32_e32 v2, 0, v2
	v_add3_u32 v0, v0, v11, v5
	s_mov_b32 s1, 0xc0c0004
	s_bitcmp1_b32 s0, 6
	s_waitcnt vmcnt(4)
	ds_write_b128 v1, v[20:23]
	s_waitcnt vmcnt(3)
	ds_write_b128 v1, v[24:27] offset:2048
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b128 v[22:25], v8
	ds_read_b128 v[26:29], v9
	ds_read_b128 v[30:33], v3
	ds_read_b128 v[34:37], v2
	s_waitcnt lgkmcnt(0)
	s_barrier
	s_waitcnt vmcnt(2)
	ds_write_b128 v7, v[38:41]
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b64_tr_b4 v[12:13], v4
	ds_read_b64_tr_b4 v[14:15], v4 offset:256
	ds_read_b64_tr_b4 v[38:39], v4 offset:1024
	ds_read_b64_tr_b4 v[40:41], v4 offset:1280
	s_waitcnt lgkmcnt(0)
	s_barrier
	s_waitcnt vmcnt(1)
	ds_write_b8 v6, v19
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_u8 v1, v0 offset:64
	ds_read_u8 v2, v0
	s_waitcnt lgkmcnt(0)
	s_barrier
	s_waitcnt vmcnt(0)
	ds_write_b8 v6, v42
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_u8 v3, v0 offset:64
	ds_read_u8 v0, v0
	v_perm_b32 v19, v2, v1, s1
	s_waitcnt lgkmcnt(0)
	v_perm_b32 v20, v0, v3, s1
	s_cselect_b64 s[0:1], -1, 0
	s_and_b64 vcc, exec, s[0:1]
	v_mfma_scale_f32_32x32x64_f8f6f4 v[0:15], v[12:15], v[22:29], 0, v20, v19 op_sel_hi:[0,0,0] cbsz:4
	v_mfma_scale_f32_32x32x64_f8f6f4 v[0:15], v[38:41], v[30:37], v[0:15], v20, v19 op_sel:[1,1,0] op_sel_hi:[0,0,0] cbsz:4
	s_cbranch_vccnz .LBB0_2
	v_lshl_add_u64 v[20:21], s[6:7], 0, v[16:17]
	v_mov_b32_e32 v19, v17
	v_lshl_add_u64 v[16:17], v[20:21], 0, v[18:19]
	s_nop 15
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
		.amdhsa_next_free_vgpr 43
		.amdhsa_next_free_sgpr 16
		.amdhsa_accum_offset 44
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
	.set .Lscaled.num_vgpr, 43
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
    .vgpr_count:     43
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
