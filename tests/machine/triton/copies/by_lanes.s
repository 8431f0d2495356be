	.amdgcn_target "amdgpu12.50-amd-amdhsa-unknown-gfx1250"
	.amdhsa_code_object_version 5
	.text
	.globl	by_lanes                        ; -- Begin function by_lanes
	.p2align	8
	.type	by_lanes,@function
by_lanes:                               ; @by_lanes
.Lfunc_begin0:
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1 ;  msbs: dst=0 src0=0 src1=0 src2=0
	s_mov_b64 s[64:65], 0
	v_nop
	global_prefetch_b8 v0, s[64:65] scope:SCOPE_SE
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2
	v_and_b32_e32 v2, 0x3ff, v0
	s_mov_b32 s0, exec_lo
	s_delay_alu instid0(VALU_DEP_1)
	v_cmpx_eq_u32_e32 0, v2
	s_cbranch_execz .LBB0_2
	v_mov_b64_e32 v[0:1], 0x3f0000003f
	v_mov_b32_e32 v3, 0
	s_wait_alu depctr_va_vdst(0)
	ds_store_b64 v3, v[0:1] offset:2048
.LBB0_2:
	s_or_b32 exec_lo, exec_lo, s0
	s_wait_dscnt 0x0
	s_barrier_signal -1
	s_wait_alu depctr_vm_vsrc(0)
	v_dual_mov_b32 v1, 0 :: v_dual_lshlrev_b32 v0, 4, v2
	s_load_b32 s6, s[4:5], 0x14 nv
	s_bfe_u32 s7, ttmp8, 0x50019
	s_load_b128 s[0:3], s[4:5], 0x0 nv
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_2) | instid1(SALU_CYCLE_1)
	v_and_b32_e32 v0, 0x70, v0
	s_wait_xcnt 0x0
	s_lshl_b32 s4, s7, 5
	v_and_or_b32 v3, v2, 31, s4
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_bfe_u32 v4, v3, 3, 3
	v_dual_lshlrev_b32 v5, 4, v3 :: v_dual_bitop2_b32 v6, 8, v4 bitop3:0x54
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_2) | instid1(VALU_DEP_2)
	v_and_b32_e32 v5, 0x3f0, v5
	s_wait_kmcnt 0x0
	v_mul_lo_u32 v4, s6, v4
	v_add_nc_u32_e32 v12, 0, v5
	v_mul_lo_u32 v6, v6, s6
	s_delay_alu instid0(VALU_DEP_3) | instskip(NEXT) | instid1(VALU_DEP_3)
	v_ashrrev_i32_e32 v5, 31, v4
	v_dual_add_nc_u32 v13, 4, v12 :: v_dual_add_nc_u32 v8, 8, v12
	s_delay_alu instid0(VALU_DEP_3)
	v_dual_add_nc_u32 v9, 12, v12 :: v_dual_ashrrev_i32 v7, 31, v6
	s_barrier_wait -1
	s_barrier_signal -1
	v_add_nc_u32_e32 v14, 0x400, v12
	v_add_nc_u32_e32 v15, 0x404, v12
	v_add_nc_u32_e32 v10, 0x408, v12
	v_add_nc_u32_e32 v11, 0x40c, v12
	v_dual_add_nc_u32 v16, -4, v8 :: v_dual_add_nc_u32 v17, -8, v9
	v_lshl_add_u64 v[4:5], v[4:5], 2, s[0:1]
	s_delay_alu instid0(VALU_DEP_3) | instskip(SKIP_1) | instid1(VALU_DEP_3)
	v_dual_add_nc_u32 v18, -4, v10 :: v_dual_add_nc_u32 v19, -8, v11
	v_lshl_add_u64 v[6:7], v[6:7], 2, s[0:1]
	v_add_nc_u64_e32 v[4:5], v[4:5], v[0:1]
	s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_add_nc_u64_e32 v[6:7], v[6:7], v[0:1]
	v_add_nc_u64_e32 v[8:9], 4, v[4:5]
	s_delay_alu instid0(VALU_DEP_2)
	v_add_nc_u64_e32 v[10:11], 4, v[6:7]
	s_barrier_wait -1
	s_wait_alu depctr_va_vdst(3)
	global_load_async_to_lds_b32 v12, v[4:5], off
	s_wait_alu depctr_va_vdst(1)
	s_clause 0x2
	global_load_async_to_lds_b32 v13, v[8:9], off
	global_load_async_to_lds_b32 v16, v[8:9], off offset:4
	global_load_async_to_lds_b32 v17, v[8:9], off offset:8
	global_load_async_to_lds_b32 v14, v[6:7], off
	s_wait_alu depctr_va_vdst(0)
	s_clause 0x2
	global_load_async_to_lds_b32 v15, v[10:11], off
	global_load_async_to_lds_b32 v18, v[10:11], off offset:4
	global_load_async_to_lds_b32 v19, v[10:11], off offset:8
	s_wait_alu depctr_vm_vsrc(0)
	ds_atomic_async_barrier_arrive_b64 v1 offset:2048
	s_wait_alu depctr_vm_vsrc(0)
.LBB0_3:                                ; =>This Inner Loop Header: Depth=1
	s_sleep 1
	s_wait_alu depctr_va_vdst(0)
	ds_load_b32 v0, v1 offset:2048
	s_wait_dscnt 0x0
	v_and_b32_e32 v0, 0x20000000, v0
	s_delay_alu instid0(VALU_DEP_1)
	v_cmp_eq_u32_e32 vcc_lo, 0, v0
	s_cbranch_vccnz .LBB0_3
	s_barrier_signal -1
	s_wait_alu depctr_vm_vsrc(0)
	v_dual_mov_b32 v1, 0 :: v_dual_bitop2_b32 v0, 15, v2 bitop3:0x40
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_dual_lshlrev_b32 v0, 7, v0 :: v_dual_bitop2_b32 v2, 48, v3 bitop3:0x40
	v_dual_mov_b32 v3, v1 :: v_dual_lshrrev_b32 v2, 2, v2
	s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_add_nc_u64_e32 v[4:5], s[2:3], v[0:1]
	v_add3_u32 v6, 0, v0, v2
	s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_2)
	v_add_nc_u64_e32 v[0:1], v[4:5], v[2:3]
	v_dual_add_nc_u32 v4, 16, v6 :: v_dual_add_nc_u32 v5, 32, v6
	v_dual_add_nc_u32 v7, 48, v6 :: v_dual_add_nc_u32 v8, 64, v6
	s_delay_alu instid0(VALU_DEP_3)
	v_add_nc_u64_e32 v[2:3], 16, v[0:1]
	v_add_nc_u32_e32 v9, 0x50, v6
	v_add_nc_u32_e32 v10, 0x60, v6
	v_add_nc_u32_e32 v11, 0x70, v6
	v_add_nc_u32_e32 v5, -16, v5
	v_add_nc_u32_e32 v7, 0xffffffe0, v7
	v_add_nc_u32_e32 v8, 0xffffffd0, v8
	v_add_nc_u32_e32 v9, 0xffffffc0, v9
	v_add_nc_u32_e32 v10, 0xffffffb0, v10
	v_add_nc_u32_e32 v11, 0xffffffa0, v11
	s_barrier_wait -1
	s_wait_alu depctr_va_vdst(12)
	global_store_async_from_lds_b32 v[0:1], v6, off
	s_wait_alu depctr_va_vdst(9)
	global_store_async_from_lds_b32 v[2:3], v4, off
	s_wait_alu depctr_va_vdst(5)
	global_store_async_from_lds_b32 v[2:3], v5, off offset:16
	s_wait_alu depctr_va_vdst(4)
	global_store_async_from_lds_b32 v[2:3], v7, off offset:32
	s_wait_alu depctr_va_vdst(3)
	global_store_async_from_lds_b32 v[2:3], v8, off offset:48
	s_wait_alu depctr_va_vdst(2)
	global_store_async_from_lds_b32 v[2:3], v9, off offset:64
	s_wait_alu depctr_va_vdst(1)
	global_store_async_from_lds_b32 v[2:3], v10, off offset:80
	s_wait_alu depctr_va_vdst(0)
	global_store_async_from_lds_b32 v[2:3], v11, off offset:96
	s_endpgm
.Lfunc_end0:
	.size	by_lanes, .Lfunc_end0-by_lanes
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel by_lanes
		.amdhsa_group_segment_fixed_size 0
		.amdhsa_private_segment_fixed_size 0
		.amdhsa_kernarg_size 296
		.amdhsa_user_sgpr_count 8
		.amdhsa_user_sgpr_dispatch_ptr 1
		.amdhsa_user_sgpr_queue_ptr 1
		.amdhsa_user_sgpr_kernarg_segment_ptr 1
		.amdhsa_user_sgpr_dispatch_id 1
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
		.amdhsa_system_vgpr_workitem_id 2
		.amdhsa_next_free_vgpr 20
		.amdhsa_next_free_sgpr 66
		.amdhsa_named_barrier_count 0
		.amdhsa_reserve_vcc 1
		.amdhsa_reserve_xnack_mask 1
		.amdhsa_float_round_mode_32 0
		.amdhsa_float_round_mode_16_64 0
		.amdhsa_float_denorm_mode_32 3
		.amdhsa_float_denorm_mode_16_64 3
		.amdhsa_fp16_overflow 0
		.amdhsa_memory_ordered 1
		.amdhsa_forward_progress 1
		.amdhsa_inst_pref_size ((instprefsize(.Lfunc_end0-by_lanes)<<4)&4080)>>4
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
	.set .Lby_lanes.num_vgpr, 20
	.set .Lby_lanes.num_agpr, 0
	.set .Lby_lanes.numbered_sgpr, 66
	.set .Lby_lanes.num_named_barrier, 0
	.set .Lby_lanes.private_seg_size, 0
	.set .Lby_lanes.uses_vcc, 1
	.set .Lby_lanes.uses_flat_scratch, 0
	.set .Lby_lanes.has_dyn_sized_stack, 0
	.set .Lby_lanes.has_recursion, 0
	.set .Lby_lanes.has_indirect_call, 0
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
      - .offset:         40
        .size:           4
        .value_kind:     hidden_block_count_x
      - .offset:         44
        .size:           4
        .value_kind:     hidden_block_count_y
      - .offset:         48
        .size:           4
        .value_kind:     hidden_block_count_z
      - .offset:         52
        .size:           2
        .value_kind:     hidden_group_size_x
      - .offset:         54
        .size:           2
        .value_kind:     hidden_group_size_y
      - .offset:         56
        .size:           2
        .value_kind:     hidden_group_size_z
      - .offset:         58
        .size:           2
        .value_kind:     hidden_remainder_x
      - .offset:         60
        .size:           2
        .value_kind:     hidden_remainder_y
      - .offset:         62
        .size:           2
        .value_kind:     hidden_remainder_z
      - .offset:         80
        .size:           8
        .value_kind:     hidden_global_offset_x
      - .offset:         88
        .size:           8
        .value_kind:     hidden_global_offset_y
      - .offset:         96
        .size:           8
        .value_kind:     hidden_global_offset_z
      - .offset:         104
        .size:           2
        .value_kind:     hidden_grid_dims
      - .offset:         120
        .size:           8
        .value_kind:     hidden_hostcall_buffer
      - .offset:         128
        .size:           8
        .value_kind:     hidden_multigrid_sync_arg
      - .offset:         136
        .size:           8
        .value_kind:     hidden_heap_v1
      - .offset:         144
        .size:           8
        .value_kind:     hidden_default_queue
      - .offset:         152
        .size:           8
        .value_kind:     hidden_completion_action
      - .offset:         160
        .size:           4
        .value_kind:     hidden_dynamic_lds_size
      - .offset:         240
        .size:           8
        .value_kind:     hidden_queue_ptr
    .group_segment_fixed_size: 0
    .kernarg_segment_align: 8
    .kernarg_segment_size: 296
    .max_flat_workgroup_size: 64
    .name:           by_lanes
    .private_segment_fixed_size: 0
    .sgpr_count:     68
    .sgpr_spill_count: 0
    .symbol:         by_lanes.kd
    .uniform_work_group_size: 1
    .uses_dynamic_stack: false
    .vgpr_count:     20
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
