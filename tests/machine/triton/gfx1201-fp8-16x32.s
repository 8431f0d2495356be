	.amdgcn_target "amdgpu12.01-amd-amdhsa-unknown-gfx1201"
	.amdhsa_code_object_version 5
	.text
	.globl	plain                           ; -- Begin function plain
	.p2align	8
	.type	plain,@function
plain:                                  ; @plain
.Lfunc_begin0:
	s_load_b128 s[4:7], s[0:1], 0x0
	s_bfe_u32 s2, ttmp8, 0x50019
	v_lshlrev_b32_e32 v1, 3, v0
	s_lshl_b32 s3, s2, 5
	s_bitcmp1_b32 s2, 0
	v_and_or_b32 v5, v0, 31, s3
	s_cselect_b32 s2, -1, 0
	v_and_b32_e32 v3, 24, v1
	v_and_b32_e32 v4, 8, v1
	s_delay_alu instid0(VALU_DEP_3) | instskip(SKIP_1) | instid1(VALU_DEP_2)
	v_lshlrev_b32_e32 v6, 3, v5
	v_lshrrev_b32_e32 v5, 1, v5
	v_and_b32_e32 v2, 0x1e0, v6
	v_and_b32_e32 v1, 0x1f0, v6
	v_and_b32_e32 v6, 0x1f8, v6
	s_delay_alu instid0(VALU_DEP_4)
	v_and_b32_e32 v5, 24, v5
	s_wait_kmcnt 0x0
	v_add_co_u32 v2, s3, s4, v2
	s_wait_alu depctr_va_sdst(0)
	v_add_co_ci_u32_e64 v7, null, s5, 0, s3
	v_add_co_u32 v8, s3, s6, v1
	s_wait_alu depctr_va_sdst(0)
	v_add_co_ci_u32_e64 v9, null, s7, 0, s3
	v_add_co_u32 v1, vcc_lo, v2, v3
	s_delay_alu instid0(VALU_DEP_1)
	v_add_co_ci_u32_e64 v2, null, 0, v7, vcc_lo
	v_add_co_u32 v3, vcc_lo, v8, v4
	s_wait_alu depctr_va_vcc(0)
	v_add_co_ci_u32_e64 v4, null, 0, v9, vcc_lo
	global_load_b64 v[1:2], v[1:2], off
	global_load_b64 v[3:4], v[3:4], off
	v_xad_u32 v5, v6, v5, 0
	v_and_b32_e32 v9, 15, v0
	s_wait_alu depctr_sa_sdst(0)
	s_and_b32 vcc_lo, exec_lo, s2
	s_wait_loadcnt 0x1
	ds_store_b64 v5, v[1:2]
	v_and_b32_e32 v1, 16, v0
	s_wait_loadcnt_dscnt 0x0
	s_barrier_signal -1
	v_lshlrev_b32_e32 v2, 1, v0
	s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_lshrrev_b32_e32 v8, 1, v1
	v_and_b32_e32 v2, 24, v2
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_xor_b32_e32 v0, v2, v8
	v_lshl_or_b32 v0, v9, 5, v0
	s_delay_alu instid0(VALU_DEP_1)
	v_add_nc_u32_e32 v2, 0, v0
	v_xad_u32 v0, v0, 16, 0
	s_barrier_wait -1
	global_inv scope:SCOPE_SE
	ds_load_b64 v[10:11], v2
	ds_load_b64 v[12:13], v0
	v_add_nc_u32_e32 v0, 0, v6
	s_wait_loadcnt_dscnt 0x0
	s_barrier_signal -1
	s_barrier_wait -1
	global_inv scope:SCOPE_SE
	ds_store_b64 v0, v[3:4]
	s_wait_loadcnt_dscnt 0x0
	s_barrier_signal -1
	v_lshlrev_b32_e32 v0, 3, v1
	s_delay_alu instid0(VALU_DEP_1)
	v_add3_u32 v0, 0, v0, v9
	s_barrier_wait -1
	global_inv scope:SCOPE_SE
	ds_load_u8 v1, v0 offset:80
	ds_load_u8 v2, v0 offset:112
	ds_load_u8 v3, v0 offset:96
	ds_load_u8 v4, v0 offset:64
	ds_load_u8 v5, v0
	ds_load_u8 v6, v0 offset:16
	ds_load_u8 v7, v0 offset:32
	ds_load_u8 v14, v0 offset:48
	ds_load_u8 v15, v0 offset:336
	ds_load_u8 v16, v0 offset:368
	ds_load_u8 v17, v0 offset:352
	ds_load_u8 v18, v0 offset:320
	ds_load_u8 v19, v0 offset:272
	ds_load_u8 v20, v0 offset:288
	ds_load_u8 v21, v0 offset:256
	ds_load_u8 v0, v0 offset:304
	s_wait_dscnt 0xd
	v_perm_b32 v2, v3, v2, 0xc0c0004
	s_wait_dscnt 0xc
	v_perm_b32 v1, v4, v1, 0xc0c0004
	s_wait_dscnt 0xa
	v_perm_b32 v3, v5, v6, 0xc0c0004
	s_wait_dscnt 0x8
	v_perm_b32 v4, v7, v14, 0xc0c0004
	s_wait_dscnt 0x5
	v_perm_b32 v6, v17, v16, 0xc0c0004
	s_wait_dscnt 0x4
	v_perm_b32 v5, v18, v15, 0xc0c0004
	v_lshl_or_b32 v15, v2, 16, v1
	v_lshl_or_b32 v14, v4, 16, v3
	s_wait_dscnt 0x1
	v_perm_b32 v7, v21, v19, 0xc0c0004
	s_wait_dscnt 0x0
	v_perm_b32 v0, v20, v0, 0xc0c0004
	v_lshl_or_b32 v17, v6, 16, v5
	s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(VALU_DEP_2)
	v_lshl_or_b32 v16, v0, 16, v7
	v_wmma_f32_16x16x16_fp8_fp8 v[0:7], v[14:15], v[10:11], 0
	v_wmma_f32_16x16x16_fp8_fp8 v[0:7], v[16:17], v[12:13], v[0:7]
	s_wait_alu depctr_sa_sdst(0)
	s_cbranch_vccnz .LBB0_2
	s_load_b64 s[0:1], s[0:1], 0x10
	v_lshlrev_b32_e32 v9, 6, v9
	v_lshlrev_b32_e32 v8, 2, v8
	s_wait_kmcnt 0x0
	s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_2) | instid1(VALU_DEP_2)
	v_add_co_u32 v9, s0, s0, v9
	s_wait_alu depctr_va_sdst(0)
	v_add_co_ci_u32_e64 v10, null, s1, 0, s0
	v_add_co_u32 v8, vcc_lo, v9, v8
	s_wait_alu depctr_va_vcc(0)
	s_delay_alu instid0(VALU_DEP_2)
	v_add_co_ci_u32_e64 v9, null, 0, v10, vcc_lo
	s_clause 0x1
	global_store_b128 v[8:9], v[0:3], off
	global_store_b128 v[8:9], v[4:7], off offset:16
.LBB0_2:                                ; %.critedge
	s_endpgm
.Lfunc_end0:
	.size	plain, .Lfunc_end0-plain
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel plain
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 40
		.amdhsa_user_sgpr_count 2
		.amdhsa_user_sgpr_dispatch_ptr 0
		.amdhsa_user_sgpr_queue_ptr 0
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 0
		.amdhsa_user_sgpr_private_segment_size 0
		.amdhsa_wavefront_size32 1
		.amdhsa_uses_dynamic_stack 0
		.amdhsa_enable_private_segment 0
		.amdhsa_system_sgpr_workgroup_id_x 1
		.amdhsa_system_sgpr_workgroup_id_y 1
		.amdhsa_system_sgpr_workgroup_id_z 1
		.amdhsa_system_sgpr_workgroup_info 0
		.amdhsa_system_vgpr_workitem_id 0
		.amdhsa_next_free_vgpr 22
		.amdhsa_next_free_sgpr 8
		.amdhsa_reserve_vcc 1
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_fp16_overflow 0
		.amdhsa_workgroup_processor_mode 1
		.amdhsa_memory_ordered 1
		.amdhsa_forward_progress 1
		.amdhsa_inst_pref_size ((instprefsize(.Lfunc_end0-plain)<<4)&4080)>>4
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
	.set .Lplain.num_vgpr, 22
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
    .vgpr_count:     22
    .vgpr_spill_count: 0
    .wavefront_size: 32
    .workgroup_processor_mode: 1
amdhsa.target:   amdgpu12.01-amd-amdhsa-unknown-gfx1201
amdhsa.version:
  - 1
  - 2
...
	.end_amdgpu_metadata
	.section	.debug_line,"",@progbits
.Lline_table_start0:
