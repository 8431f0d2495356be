	.amdgcn_target "amdgpu9.50-amd-amdhsa-unknown-gfx950"
	.amdhsa_code_object_version 5
	.text
	.globl	plain                           ; -- Begin function plain
	.p2align	8
	.type	plain,@function
plain:                                  ; @plain
.Lfunc_begin0:
	s_load_dwordx2 s[2:3], s[0:1], 0x0
	s_load_dwordx8 s[4:11], s[0:1], 0x8
	s_waitcnt lgkmcnt(0)
	s_branch .LBB0_0
	.p2align	8
.LBB0_0:
	v_readfirstlane_b32 s0, v0
	s_lshl_b32 s1, s0, 3
	v_lshlrev_b32_e32 v1, 3, v0
	s_and_b32 s1, s1, 0x200
	v_and_b32_e32 v6, 0x1f8, v1
	v_mov_b32_e32 v2, 0x3e0
	v_bitop3_b32 v16, s1, v2, v6 bitop3:0xc8
	v_mov_b32_e32 v17, 0
	v_lshl_add_u64 v[2:3], s[2:3], 0, v[16:17]
	v_and_b32_e32 v4, 24, v1
	v_mov_b32_e32 v5, v17
	v_lshl_add_u64 v[2:3], v[2:3], 0, v[4:5]
	global_load_dwordx2 v[10:11], v[2:3], off
	v_lshl_add_u64 v[2:3], s[4:5], 0, v[16:17]
	v_lshl_add_u64 v[2:3], v[2:3], 0, v[4:5]
	global_load_dwordx2 v[12:13], v[2:3], off
	v_and_b32_e32 v3, 32, v0
	v_lshlrev_b32_e32 v7, 4, v0
	v_mov_b32_e32 v2, 0x2f8
	s_movk_i32 s2, 0x110
	v_lshlrev_b32_e32 v16, 5, v0
	v_bfe_i32 v4, v0, 5, 1
	v_bfe_i32 v5, v0, 3, 1
	v_and_b32_e32 v0, 16, v0
	v_lshrrev_b32_e32 v18, 1, v3
	v_and_b32_e32 v3, 0x2e0, v7
	v_and_b32_e32 v1, 8, v1
	v_and_b32_e32 v4, 0x110, v4
	v_and_b32_e32 v8, 0x2e0, v16
	v_bitop3_b32 v5, v5, v18, s2 bitop3:0x6c
	v_or3_b32 v0, v1, v0, v3
	v_bitop3_b32 v1, s1, v2, v6 bitop3:0xc8
	v_add3_u32 v2, 0, v8, v5
	v_add_u32_e32 v3, 0, v0
	v_xad_u32 v1, v1, v4, 0
	v_xad_u32 v0, v0, 16, 0
	s_bitcmp1_b32 s0, 6
	s_cselect_b64 s[0:1], -1, 0
	s_and_b64 vcc, exec, s[0:1]
	s_waitcnt vmcnt(1)
	ds_write_b64 v1, v[10:11]
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b128 v[20:23], v2
	s_waitcnt lgkmcnt(0)
	s_barrier
	s_waitcnt vmcnt(0)
	ds_write_b64 v1, v[12:13]
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b64_tr_b8 v[24:25], v3
	ds_read_b64_tr_b8 v[26:27], v0 offset:256
	s_waitcnt lgkmcnt(0)
	v_mfma_i32_32x32x32_i8 v[0:15], v[24:27], v[20:23], 0
	s_cbranch_vccnz .LBB0_2
	v_and_b32_e32 v16, 0x3e0, v16
	s_nop 9
	v_cvt_f32_i32_e32 v1, v1
	v_cvt_f32_i32_e32 v0, v0
	v_cvt_f32_i32_e32 v3, v3
	v_cvt_f32_i32_e32 v2, v2
	v_lshlrev_b32_e32 v16, 2, v16
	v_cvt_f32_i32_e32 v7, v7
	v_cvt_f32_i32_e32 v6, v6
	v_cvt_f32_i32_e32 v5, v5
	v_cvt_f32_i32_e32 v4, v4
	v_cvt_f32_i32_e32 v11, v11
	v_cvt_f32_i32_e32 v10, v10
	v_cvt_f32_i32_e32 v9, v9
	v_cvt_f32_i32_e32 v8, v8
	v_lshl_add_u64 v[20:21], s[6:7], 0, v[16:17]
	v_mov_b32_e32 v19, v17
	v_cvt_f32_i32_e32 v15, v15
	v_cvt_f32_i32_e32 v14, v14
	v_cvt_f32_i32_e32 v13, v13
	v_cvt_f32_i32_e32 v12, v12
	v_lshl_add_u64 v[16:17], v[20:21], 0, v[18:19]
	global_store_dwordx4 v[16:17], v[0:3], off
	global_store_dwordx4 v[16:17], v[4:7], off offset:32
	global_store_dwordx4 v[16:17], v[8:11], off offset:64
	global_store_dwordx4 v[16:17], v[12:15], off offset:96
.LBB0_2:                                ; %.critedge4
	s_endpgm
.Lfunc_end0:
	.size	plain, .Lfunc_end0-plain
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel plain
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 40
		.amdhsa_user_sgpr_count 12
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_kernarg_preload_length 10
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 28
		.amdhsa_next_free_sgpr 12
		.amdhsa_accum_offset 28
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
	.set .Lplain.num_vgpr, 28
	.set .Lplain.num_agpr, 0
	.set .Lplain.numbered_sgpr, 12
	.set .Lplain.num_named_barrier, 0
	.set .Lplain.private_seg_size, 0
	.set .Lplain.uses_vcc, 1
	.set .Lplain.uses_flat_scratch, 0
	.set .Lplain.has_dyn_sized_stack, 0
	.set .Lplain.has_recursion, 0
	.set .Lplain.has_indirect_call, 0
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
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 40
    .max_flat_workgroup_size: 128
    .name:           plain
    .private_segment_fixed_size: 0
    .sgpr_count:     18
    .sgpr_spill_count: 0
    .symbol:         plain.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     28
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
