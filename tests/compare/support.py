"""Small CDNA4 kernels. v1 and v2 hold a work-item's elements of two buffers, and v3 is stored to a third."""

import numpy as np

from analyzer.asm.reader import read_assembly
from analyzer.kernel import Kernel

_FRAME = """k:
    s_load_dwordx4 s[4:7], s[0:1], 0
    s_load_dwordx2 s[8:9], s[0:1], 16
    v_lshlrev_b32 v9, 2, v0
    v_mov_b32 v3, 0
    s_waitcnt lgkmcnt(0)
    global_load_dword v1, v9, s[4:5]
    global_load_dword v2, v9, s[6:7]
    s_waitcnt vmcnt(0)
    {}
    global_store_dword v9, v3, s[8:9]
    s_endpgm
.amdhsa_kernel k
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_kernarg_size 24
    .amdhsa_group_segment_fixed_size 1024
    .amdhsa_next_free_vgpr 16
    .amdhsa_next_free_sgpr 24
    .amdhsa_accum_offset 16
    .amdhsa_float_denorm_mode_32 3
.end_amdhsa_kernel
"""
FIRST_LINE = 10


def text_of(body):
    return _FRAME.format(body.replace("; ", "\n    "))


def kernel_of(text):
    return Kernel(read_assembly(text, "k.s", "cdna4"))


def compared(first, second, dtype=np.uint32, block=64, **options):
    """Of two bodies, whose instructions are apart by `; `. The given buffers hold zeros."""
    args = options.pop("args", [np.zeros(block, dtype) for _ in range(3)])
    return kernel_of(text_of(first)).compare(kernel_of(text_of(second)), 1, block, args, **options)
