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
	s_lshl_b32 s1, s0, 4
	v_lshlrev_b32_e32 v1, 4, v0
	s_and_b32 s1, s1, 0x400
	v_and_b32_e32 v4, 0x3f0, v1
	v_mov_b32_e32 v2, 0x7c0
	v_bitop3_b32 v16, s1, v2, v4 bitop3:0xc8
	v_mov_b32_e32 v17, 0
	v_lshl_add_u64 v[2:3], s[2:3], 0, v[16:17]
	v_and_b32_e32 v16, 48, v1
	v_lshl_add_u64 v[2:3], v[2:3], 0, v[16:17]
	global_load_dwordx4 v[10:13], v[2:3], off
	v_mov_b32_e32 v2, 0x7e0
	v_bitop3_b32 v16, s1, v2, v4 bitop3:0xc8
	v_and_b32_e32 v5, 1, v0
	v_lshl_add_u64 v[2:3], s[4:5], 0, v[16:17]
	v_lshlrev_b32_e32 v16, 4, v5
	v_lshl_add_u64 v[2:3], v[2:3], 0, v[16:17]
	global_load_dwordx4 v[28:31], v[2:3], off
	v_and_b32_e32 v16, 31, v0
	v_and_b32_e32 v3, 32, v0
	v_lshlrev_b32_e32 v7, 2, v0
	v_mov_b32_e32 v2, 0x6f0
	v_and_b32_e32 v6, 48, v0
	v_and_b32_e32 v8, 16, v0
	v_bfe_i32 v0, v0, 4, 1
	v_lshlrev_b32_e32 v9, 6, v16
	v_and_b32_e32 v7, 48, v7
	v_lshrrev_b32_e32 v18, 1, v3
	v_and_b32_e32 v1, 0x2e0, v1
	v_lshlrev_b32_e32 v3, 3, v5
	v_and_b32_e32 v0, 0x110, v0
	v_bitop3_b32 v5, v7, v9, v18 bitop3:0xde
	v_or3_b32 v1, v3, v1, v8
	v_or_b32_e32 v3, s1, v4
	v_bitop3_b32 v2, s1, v2, v4 bitop3:0xc8
	v_add_u32_e32 v7, 0, v5
	v_add_u32_e32 v4, 0, v1
	v_xad_u32 v3, v3, v6, 0
	v_xad_u32 v0, v2, v0, 0
	v_xad_u32 v5, v5, 32, 0
	v_xad_u32 v1, v1, 16, 0
	s_bitcmp1_b32 s0, 6
	s_cselect_b64 s[0:1], -1, 0
	s_and_b64 vcc, exec, s[0:1]
	s_waitcnt vmcnt(1)
	ds_write_b128 v3, v[10:13]
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b128 v[20:23], v7
	ds_read_b128 v[24:27], v5
	s_waitcnt lgkmcnt(0)
	s_barrier
	s_waitcnt vmcnt(0)
	ds_write_b128 v0, v[28:31]
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b64_tr_b8 v[28:29], v4
	ds_read_b64_tr_b8 v[32:33], v4 offset:1024
	ds_read_b64_tr_b8 v[30:31], v1 offset:256
	ds_read_b64_tr_b8 v[34:35], v1 offset:1280
	s_waitcnt lgkmcnt(0)
	v_mfma_f32_32x32x64_f8f6f4 v[0:15], v[28:35], v[20:27], 0
	s_cbranch_vccnz .LBB0_2
	v_lshlrev_b32_e32 v16, 7, v16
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
		.amdhsa_next_free_vgpr 36
		.amdhsa_next_free_sgpr 12
		.amdhsa_accum_offset 36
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
	.set .Lplain.num_vgpr, 36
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
    .vgpr_count:     36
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
