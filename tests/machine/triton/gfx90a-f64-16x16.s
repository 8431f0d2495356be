	.amdgcn_target "amdgpu9.0a-amd-amdhsa-unknown-gfx90a"
	.amdhsa_code_object_version 5
	.text
	.globl	plain                           ; -- Begin function plain
	.p2align	8
	.type	plain,@function
plain:                                  ; @plain
.Lfunc_begin0:
	s_load_dwordx2 s[6:7], s[4:5], 0x0
	s_load_dwordx8 s[8:15], s[4:5], 0x8
	s_waitcnt lgkmcnt(0)
	s_branch .LBB0_0
	.p2align	8
.LBB0_0:
	v_readfirstlane_b32 s0, v0
	v_and_b32_e32 v1, 63, v0
	v_and_or_b32 v4, s0, 64, v1
	v_lshlrev_b32_e32 v5, 4, v4
	v_and_b32_e32 v6, 0x780, v5
	v_mov_b32_e32 v2, s7
	v_add_co_u32_e32 v3, vcc, s6, v6
	v_addc_co_u32_e32 v7, vcc, 0, v2, vcc
	v_lshlrev_b32_e32 v2, 4, v0
	v_and_b32_e32 v8, 0x70, v2
	v_add_co_u32_e32 v2, vcc, v3, v8
	v_addc_co_u32_e32 v3, vcc, 0, v7, vcc
	global_load_dwordx4 v[10:13], v[2:3], off
	v_mov_b32_e32 v2, s9
	v_add_co_u32_e32 v3, vcc, s8, v6
	v_addc_co_u32_e32 v6, vcc, 0, v2, vcc
	v_add_co_u32_e32 v2, vcc, v3, v8
	v_addc_co_u32_e32 v3, vcc, 0, v6, vcc
	global_load_dwordx4 v[14:17], v[2:3], off
	v_and_b32_e32 v9, 15, v0
	v_and_b32_e32 v8, 48, v0
	v_lshlrev_b32_e32 v0, 3, v9
	v_lshrrev_b32_e32 v2, 1, v8
	v_and_b32_e32 v3, 0x78, v4
	v_xor_b32_e32 v0, v0, v2
	v_xor_b32_e32 v2, v5, v3
	v_lshl_or_b32 v0, v9, 7, v0
	v_lshl_add_u32 v1, v1, 3, 0
	v_add_u32_e32 v3, 0, v5
	v_add_u32_e32 v4, 0, v2
	v_add_u32_e32 v5, 0, v0
	v_xad_u32 v6, v0, 32, 0
	v_xad_u32 v7, v0, 64, 0
	v_xor_b32_e32 v0, 0x60, v0
	v_xad_u32 v2, v2, 8, 0
	v_add_u32_e32 v0, 0, v0
	s_bitcmp1_b32 s0, 6
	s_cselect_b64 s[0:1], -1, 0
	s_and_b64 vcc, exec, s[0:1]
	s_waitcnt vmcnt(1)
	ds_write_b64 v4, v[10:11]
	ds_write_b64 v2, v[12:13]
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read_b64 v[18:19], v5
	ds_read_b64 v[20:21], v6
	ds_read_b64 v[22:23], v7
	ds_read_b64 v[24:25], v0
	s_waitcnt lgkmcnt(0)
	s_barrier
	s_waitcnt vmcnt(0)
	ds_write_b128 v3, v[14:17]
	s_waitcnt lgkmcnt(0)
	s_barrier
	ds_read2st64_b64 v[10:13], v1 offset1:1
	ds_read2st64_b64 v[14:17], v1 offset0:2 offset1:3
	s_waitcnt lgkmcnt(1)
	v_mfma_f64_16x16x4f64 v[0:7], v[10:11], v[18:19], 0
	v_mfma_f64_16x16x4f64 v[0:7], v[12:13], v[20:21], v[0:7]
	s_waitcnt lgkmcnt(0)
	v_mfma_f64_16x16x4f64 v[0:7], v[14:15], v[22:23], v[0:7]
	v_mfma_f64_16x16x4f64 v[0:7], v[16:17], v[24:25], v[0:7]
	s_cbranch_vccnz .LBB0_2
	s_nop 9
	v_cvt_f32_f64_e32 v4, v[4:5]
	v_cvt_f32_f64_e32 v5, v[2:3]
	v_lshlrev_b32_e32 v2, 6, v9
	v_mov_b32_e32 v3, s11
	v_add_co_u32_e32 v2, vcc, s10, v2
	v_cvt_f32_f64_e32 v6, v[6:7]
	v_addc_co_u32_e32 v3, vcc, 0, v3, vcc
	v_lshrrev_b32_e32 v7, 2, v8
	v_add_co_u32_e32 v2, vcc, v2, v7
	v_addc_co_u32_e32 v3, vcc, 0, v3, vcc
	v_cvt_f32_f64_e32 v0, v[0:1]
	global_store_dword v[2:3], v0, off
	global_store_dword v[2:3], v5, off offset:16
	global_store_dword v[2:3], v4, off offset:32
	global_store_dword v[2:3], v6, off offset:48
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
		.amdhsa_user_sgpr_count 16
		.amdhsa_user_sgpr_private_segment_buffer 1
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_flat_scratch_init 0
		.amdhsa_user_sgpr_kernarg_preload_length 10
		.amdhsa_user_sgpr_kernarg_preload_offset 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_system_sgpr_private_segment_wavefront_offset 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 0
		.amdhsa_system_sgpr_workgroup_id_z 0
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 26
		.amdhsa_next_free_sgpr 16
		.amdhsa_accum_offset 28
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_flat_scratch 0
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
	.set .Lplain.num_vgpr, 26
	.set .Lplain.num_agpr, 0
	.set .Lplain.numbered_sgpr, 16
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
    .sgpr_count:     20
    .sgpr_spill_count: 0
    .symbol:         plain.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     26
    .vgpr_spill_count: 0
    .wavefront_size: 64
amdhsa.target:   amdgpu9.0a-amd-amdhsa-unknown-gfx90a
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
	.section	.debug_line,"",@progbits
.Lline_table_start0:
