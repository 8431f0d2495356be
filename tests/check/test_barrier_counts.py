"""barrier-divergent against a count of the barriers that each wave takes."""

import random

import pytest

from tests.check.support import lines_found

WAVES = range(16)
TESTS = {"lt": int.__lt__, "ge": int.__ge__, "eq": int.__eq__, "lg": int.__ne__}
OPPOSITE = {"lt": "ge", "ge": "lt", "eq": "lg", "lg": "eq"}


@pytest.mark.parametrize("seed", range(30))
def test_a_finding_means_that_waves_take_different_counts(seed):
    choose = random.Random(seed)
    skips = [(choose.choice([*TESTS]), choose.choice([0, 4, 16]), choose.randint(1, 2)) for _ in range(2)]
    skips += [(OPPOSITE[test], limit, count) for test, limit, count in skips if choose.random() < 0.7]
    choose.shuffle(skips)
    lines = ["v_readfirstlane_b32 s20, v0", "s_lshr_b32 s20, s20, 6"]
    for number, (test, limit, count) in enumerate(skips):
        lines += [f"s_cmp_{test}_u32 s20, {limit}", f"s_cbranch_scc1 .L{number}", *["s_barrier"] * count]
        lines += [f".L{number}: s_barrier"]
    totals = {sum(count for test, limit, count in skips if not TESTS[test](wave, limit)) for wave in WAVES}
    assert bool(lines_found([*lines, "s_endpgm"], "barrier-divergent")) == (len(totals) > 1)


AHEAD = "v_cmp_lt_u32 vcc, 255, v0\ns_cbranch_vccz .L1\ns_barrier\n.L1: "
BEHIND = "v_cmp_gt_u32 vcc, 256, v0\ns_cbranch_vccz .L2\ns_barrier\n.L2: "


@pytest.mark.parametrize(
    ("text", "is_found"),
    [
        (f".L0: {AHEAD}{BEHIND}s_cbranch_scc1 .L0", False),
        (f".L0: {AHEAD}s_cbranch_scc1 .L0\n{BEHIND}", True),
        (f"{AHEAD}s_cbranch_scc1 .L2\n{BEHIND}", True),
    ],
)
def test_the_counts_must_agree_on_every_path(text, is_found):
    assert bool(lines_found(f"{text}\ns_barrier\ns_endpgm", "barrier-divergent")) == is_found


ROWS = """k: v_bfe_u32 v1, v0, 10, 10
    v_cmp_gt_u32 vcc, 4, v1
    s_cbranch_vccz .Lend
    s_barrier
.Lend: s_endpgm
.amdhsa_kernel k
    .amdhsa_system_vgpr_workitem_id 1
    .amdhsa_next_free_vgpr 4
    .amdhsa_next_free_sgpr 8
    .amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.kernels: [{{.name: k, .symbol: k.kd, {}}}]
.end_amdgpu_metadata
"""


@pytest.mark.parametrize(
    ("metadata", "lines"),
    [
        (".reqd_workgroup_size: [64, 4, 1]", []),
        (".reqd_workgroup_size: [16, 16, 1]", [4]),
        (".max_flat_workgroup_size: 256", [4]),
    ],
)
def test_the_shape_of_the_workgroup_counts(metadata, lines):
    assert lines_found(ROWS.format(metadata), "barrier-divergent") == lines
