	.amdgcn_target "amdgpu12.50-amd-amdhsa-unknown-gfx1250"
	.amdhsa_code_object_version 5
	.text
	.globl	plain                           ; -- Begin function plain
	.p2align	8
	.type	plain,@function
plain:                                  ; @plain
.Lfunc_begin0:
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1 ;  msbs: dst=0 src0=0 src1=0 src2=0
	s_mov_b64 s[64:65], 0
	v_nop
	global_prefetch_b8 v0, s[64:65] scope:SCOPE_SE
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2
	v_mov_b32_e32 v1, 0
	s_clause 0x1
	s_load_b128 s[4:7], s[0:1], 0x0 nv
	s_load_b64 s[2:3], s[0:1], 0x10 nv
	v_dual_lshlrev_b32 v26, 4, v0 :: v_dual_lshlrev_b32 v28, 1, v0
	v_dual_mov_b32 v27, v1 :: v_dual_bitop2_b32 v32, 15, v0 bitop3:0x40
	s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_3)
	v_dual_lshlrev_b32 v29, 3, v0 :: v_dual_bitop2_b32 v26, 48, v26 bitop3:0x40
	v_and_b32_e32 v30, 48, v28
	v_dual_lshlrev_b32 v33, 6, v0 :: v_dual_bitop2_b32 v31, 16, v0 bitop3:0x40
	s_delay_alu instid0(VALU_DEP_3) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_dual_lshlrev_b32 v34, 6, v32 :: v_dual_bitop2_b32 v29, 48, v29 bitop3:0x40
	v_dual_lshlrev_b32 v35, 5, v31 :: v_dual_bitop2_b32 v28, 16, v28 bitop3:0x40
	s_delay_alu instid0(VALU_DEP_3)
	v_and_b32_e32 v33, 0x1c0, v33
	s_wait_xcnt 0x0
	s_bfe_u32 s0, ttmp8, 0x50019
	v_bitop3_b32 v29, v34, v31, v29 bitop3:0x36
	s_lshl_b32 s0, s0, 5
	v_add3_u32 v28, 0, v28, v35
	v_and_or_b32 v0, v0, 31, s0
	s_delay_alu instid0(VALU_DEP_3) | instskip(SKIP_1) | instid1(VALU_DEP_3)
	v_add_nc_u32_e32 v10, 0, v29
	v_xad_u32 v14, v29, 32, 0
	v_dual_lshlrev_b32 v29, 4, v0 :: v_dual_lshlrev_b32 v38, 1, v0
	s_and_b32 s0, s0, 32
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_3) | instid1(VALU_DEP_3)
	v_and_b32_e32 v0, 0x3c0, v29
	v_and_b32_e32 v31, 0x3f0, v29
	v_add3_u32 v33, v28, s0, v33
	s_wait_kmcnt 0x0
	v_add_nc_u64_e32 v[28:29], s[4:5], v[0:1]
	s_delay_alu instid0(VALU_DEP_3) | instskip(SKIP_2) | instid1(VALU_DEP_4)
	v_xad_u32 v11, v31, v30, 0
	v_add_nc_u32_e32 v40, 0, v31
	v_add_nc_u64_e32 v[30:31], s[6:7], v[0:1]
	v_add_nc_u64_e32 v[34:35], v[28:29], v[26:27]
	v_lshlrev_b32_e32 v0, 7, v32
	s_delay_alu instid0(VALU_DEP_3) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_add_nc_u64_e32 v[36:37], v[30:31], v[26:27]
	v_add_nc_u64_e32 v[26:27], s[2:3], v[0:1]
	v_and_b32_e32 v0, 0x60, v38
	s_delay_alu instid0(VALU_DEP_1)
	v_add_nc_u64_e32 v[38:39], v[26:27], v[0:1]
	s_wait_alu depctr_va_vdst(5)
	s_clause 0x1
	global_load_b128 v[2:5], v[34:35], off
	global_load_b128 v[6:9], v[34:35], off offset:1024
	s_wait_alu depctr_va_vdst(3)
	s_clause 0x1
	global_load_b128 v[18:21], v[36:37], off
	global_load_b128 v[22:25], v[36:37], off offset:1024
	s_wait_loadcnt 0x3
	ds_store_b128 v11, v[2:5]
	s_wait_loadcnt 0x2
	ds_store_b128 v11, v[6:9] offset:1024
	s_wait_dscnt 0x0
	s_barrier_signal -1
	s_barrier_wait -1
	s_wait_alu depctr_vm_vsrc(0)
	ds_load_b128 v[2:5], v10
	s_wait_alu depctr_vm_vsrc(0)
	ds_load_b128 v[10:13], v10 offset:1024
	ds_load_b128 v[6:9], v14
	s_wait_alu depctr_vm_vsrc(0)
	ds_load_b128 v[14:17], v14 offset:1024
	s_wait_dscnt 0x0
	s_barrier_signal -1
	s_barrier_wait -1
	s_wait_loadcnt 0x1
	ds_store_b128 v40, v[18:21]
	s_wait_loadcnt 0x0
	ds_store_b128 v40, v[22:25] offset:1024
	s_wait_dscnt 0x0
	s_barrier_signal -1
	s_barrier_wait -1
	ds_load_tr16_b128 v[18:21], v33
	s_wait_alu depctr_vm_vsrc(1)
	ds_load_tr16_b128 v[22:25], v33 offset:1024
	s_wait_dscnt 0x0
	v_wmma_f32_16x16x32_f16 v[26:33], v[18:25], v[2:9], 0
	v_wmma_f32_16x16x32_f16 v[0:7], v[18:25], v[10:17], 0
	s_wait_alu depctr_va_vdst(1)
	s_clause 0x1
	global_store_b128 v[38:39], v[26:29], off
	global_store_b128 v[38:39], v[30:33], off offset:16
	s_wait_alu depctr_va_vdst(0)
	s_clause 0x1
	global_store_b128 v[38:39], v[0:3], off offset:2048
	global_store_b128 v[38:39], v[4:7], off offset:2064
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
		.amdhsa_next_free_vgpr 41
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
	.set .Lplain.num_vgpr, 41
	.set .Lplain.num_agpr, 0
	.set .Lplain.numbered_sgpr, 66
	.set .Lplain.num_named_barrier, 0
	.set .Lplain.private_seg_size, 0
	.set .Lplain.uses_vcc, 0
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
    .sgpr_count:     66
    .sgpr_spill_count: 0
    .symbol:         plain.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     41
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
