"""descriptor-mismatch: how grave a finding is, and what the metadata says."""

import pytest

from tests.check.support import kernel

KERNEL = """k: {code}
    s_endpgm
.amdhsa_kernel k
    .amdhsa_next_free_vgpr 16
    .amdhsa_next_free_sgpr 10
    .amdhsa_accum_offset 8
    .amdhsa_kernarg_size 8
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels: [{{.name: k, .symbol: k.kd, {metadata}}}]
.end_amdgpu_metadata
"""
ARGUMENT = ".args: [{{.offset: {}, .size: 4, .value_kind: by_value}}]"


@pytest.mark.parametrize(
    ("code", "metadata", "severities"),
    [
        ("v_mov_b32 v7, 0", ".vgpr_count: 8", []),
        ("v_mov_b32 v9, 0", ".vgpr_count: 16", ["note"]),
        ("v_mov_b32 v9, 0", ".vgpr_count: 8", ["warning"]),
        ("v_accvgpr_read_b32 v9, a1", ".vgpr_count: 16", ["error"]),
        ("v_mov_b32 v16, 0", ".vgpr_count: 16", ["error"]),
        ("s_mov_b32 s10, 0", ".vgpr_count: 8", ["warning"]),
        ("s_nop 0", ".vgpr_count: 24", ["warning"]),
        ("s_nop 0", ".group_segment_fixed_size: 64", ["warning"]),
        ("s_nop 0", ARGUMENT.format(4), []),
        ("s_nop 0", ARGUMENT.format(8), ["error"]),
    ],
)
def test_the_severity(code, metadata, severities):
    found = kernel(KERNEL.format(code=code, metadata=metadata)).check(select="descriptor-mismatch")
    assert [each.severity for each in found] == severities
