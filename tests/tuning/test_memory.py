"""LDS bank conflicts and cache lines, against published measurements and against their plain definitions.

The measurements are other people's: facts/tuning/lds_banks.tsv names them.
"""

import random
from collections import Counter

import numpy as np
import pytest

from analyzer.errors import InputError
from analyzer.tuning import Profile
from tests.tuning.writing import kernel, loop, stats

READS = {
    4: "ds_read_b32 v4, v1",
    8: "ds_read_b64 v[4:5], v1",
    12: "ds_read_b96 v[4:6], v1",
    16: "ds_read_b128 v[4:7], v1",
}
WRITE = "ds_write_b64 v1, v[4:5]"


def spelt(access, isa):
    return access if isa.startswith("gfx9") else access.replace("read", "load")


def profiled(code, block, args=(), grid=1):
    profile = Profile(code)
    code.launch(grid, block, args, watch=profile)
    return profile.lines


def strided(isa, size, stride, lanes=None):
    """What `stats` says of one read by one wave, which a run must confirm."""
    body = f"v_mul_u32_u24 v1, {stride}, v0\n{spelt(READS[size], isa)}"
    code = kernel(body, isa, lds=65536)
    lanes = lanes or code.module.wave
    (static,) = stats(code, block=lanes)["lds_accesses"]
    assert static.items() <= profiled(code, lanes, [None, None])[1].items()
    return static


def given_addresses(access, isa="gfx950"):
    """A kernel whose every lane takes its address from a buffer, and is off if that is negative."""
    start = (
        "s_load_dwordx4 s[4:7], s[0:1], 0\nv_lshl_add_u32 v1, s2, 6, v0\nv_lshlrev_b32 v1, 2, v1\ns_waitcnt 0"
    )
    body = f"{start}\nglobal_load_dword v1, v1, s[4:5]\ns_waitcnt 0\nv_cmpx_le_i32 vcc, 0, v1\n{access}"
    code = kernel(body, isa, lds=32768)

    def run(addresses):
        addresses = np.array(addresses, np.int32).reshape(-1, 64)
        return profiled(code, 64, [addresses, np.zeros(2**16, np.uint8)], len(addresses))[-2]

    return run


def two_lanes(one, other, distance):
    return [{one: 0, other: distance}.get(lane, -1) for lane in range(64)]


@pytest.mark.parametrize(
    ("size", "measured"),
    [(4, [0, 2, 6, 14, 30, 62, 62, 62]), (8, [0, 4, 12, 28, 60, 60, 60]), (16, [0, 8, 24, 56, 56, 56])],
)
def test_strides_on_mi300(size, measured):
    assert [strided("gfx942", size, size << n)["lds_conflicts"] for n in range(len(measured))] == measured


def test_one_lane_and_two_on_mi250():
    found = [strided("gfx90a", 4, 128, lanes) for lanes in (1, 2)]
    assert [(each["lds_conflicts"], each["lds_cycles"]) for each in found] == [(0, 2), (1, 3)]
    assert found[1]["lds_worst"] == {
        **{"cycles": 3, "least": 2, "misaligned": False},
        **{"bank": 0, "lanes": [0, 1], "addresses": [0, 128]},
    }


def test_which_lanes_go_together_on_mi350():
    run = given_addresses(READS[16])
    assert [run(two_lanes(0, lane, 256))["lds_conflicts"] for lane in (12, 20, 4, 16)] == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("access", "group", "meets_at_128"),
    [
        (READS[8], lambda lane: lane // 32, 0),
        (READS[12], lambda lane: (lane // 32, lane // 8 % 2, (lane // 4 + lane // 16) % 2), 1),
        (READS[16], lambda lane: (lane // 32, (lane // 4 + lane // 8 + lane // 16) % 2), 0),
        (WRITE, lambda lane: lane // 16, 1),
    ],
)
def test_every_pair_of_lanes_on_mi350(access, group, meets_at_128):
    """A pair loses one cycle at most, so the totals pin each pair down."""
    run, pairs = given_addresses(access), [(one, other) for one in range(64) for other in range(one)]
    for is_together in (True, False):
        chosen = [
            two_lanes(*pair, 256) for pair in pairs if (group(pair[0]) == group(pair[1])) == is_together
        ]
        assert run(chosen)["lds_conflicts"] == len(chosen) * is_together
    assert run(two_lanes(0, 1, 128))["lds_conflicts"] == meets_at_128


def padded_reads(padding):
    rows = f"v_and_b32 v1, 15, v0\nv_mul_u32_u24 v1, {1024 + padding}, v1\nv_and_b32 v2, 48, v0"
    return f"{rows}\nv_lshl_add_u32 v1, v2, 1, v1"


@pytest.mark.parametrize(
    ("address", "alone", "four"),
    [
        *[
            (padded_reads(p), cycles, 4 * cycles)
            for p, cycles in [(16, 8), (32, 8), (64, 8), (128, 16), (256, 32), (4, 64)]
        ],
        ("v_and_b32 v1, 63, v0\nv_lshlrev_b32 v1, 4, v1", 8, 16),
    ],
)
def test_cycles_of_each_read_on_mi350(address, alone, four):
    reads = "\n".join([READS[16]] * 32)
    figures = stats(kernel(f"{address}\ntop:\n{reads}\ns_cbranch_execnz top", "gfx950", lds=65536, block=256))
    (found,) = figures["loops"]
    assert (found["cycles"], found["workgroup"]["cycles"]) == (32 * alone, 32 * four)


@pytest.mark.parametrize(
    ("isa", "size", "times"),
    [
        ("gfx950", 8, [583, 819, 1490, 2759, 5090, 10025, 10014]),
        ("gfx1201", 4, [692, 709, 841, 977, 1532, 2897, 2928]),
        ("gfx1100", 4, [38.5, 39.0, 41.5, 49.5, 68.8, 119.2, 119.0]),
    ],
)
def test_strides_are_in_the_order_of_their_times(isa, size, times):
    """The last two are within the noise of each other."""
    lost = [strided(isa, size, size << n)["lds_conflicts"] for n in range(len(times))]
    assert np.sign(np.diff(lost[:-1])).tolist() == np.sign(np.diff(times[:-1])).tolist()
    assert lost[-1] == lost[-2]


def test_rdna3_and_rdna4_group_wide_reads_differently():
    body = "v_and_b32 v1, 3, v0\nv_lshlrev_b32 v1, 4, v1\nv_and_b32 v2, 16, v0\nv_lshl_add_u32 v1, v2, 3, v1"
    found = [
        stats(kernel(f"{body}\nds_load_b128 v[4:7], v1", isa, lds=512), block=32)
        for isa in ("gfx1100", "gfx1201")
    ]
    assert [each["worst_lds_conflict"] for each in found] == [4, 0]


@pytest.mark.parametrize(
    ("access", "starts", "words", "lanes", "shares"),
    [
        ("ds_read_u8 v4, v1 offset:3", [3], 1, 32, True),
        ("ds_read2_b32 v[4:5], v1 offset0:1 offset1:2", [4, 8], 1, 32, True),
        ("ds_write2st64_b64 v1, v[4:5], v[6:7] offset1:1", [0, 512], 2, 16, True),
        ("ds_write_b128 v1, v[4:7] offset:32", [32], 4, 8, True),
        ("ds_add_u32 v1, v4", [0], 1, 32, False),
    ],
)
def test_random_addresses_meet_as_defined(access, starts, words, lanes, shares):
    rng = np.random.default_rng(0)
    waves = np.where(rng.random((12, 64)) < 0.8, rng.integers(0, 40, (12, 64)) * 16, -1)
    waves = np.vstack([np.repeat(waves, 5, axis=0), np.tile(waves[:4], (30, 1)), np.full((1, 64), -1)])
    lost = 0
    for group in waves.reshape(-1, lanes).tolist():
        for start in starts:
            wanted = [(at + start) // 4 + word for at in group if at >= 0 for word in range(words)]
            lost += (
                max(Counter(word % 32 for word in (set(wanted) if shares else wanted)).values(), default=1)
                - 1
            )
    found = given_addresses(access, "gfx942")(waves)
    assert (found["lds_conflicts"], found["lds_accesses"], found["executed"]) == (lost, 180, 181)


@pytest.mark.parametrize("seed", range(8))
def test_cache_lines_are_as_defined(seed):
    pick, rng = random.Random(seed).choice, np.random.default_rng(seed)
    size, access = [
        (1, "global_load_ubyte v4, v1"),
        (12, "global_load_dwordx3 v[4:6], v1"),
        (16, "global_store_dwordx4 v1, v[4:7]"),
    ][seed % 3]
    regular = np.arange(64) * pick([0, 4, 16, 200]) + np.arange(40)[:, None] * pick([128, 256, 36])
    waves = (regular if seed % 2 else rng.integers(0, 300, (40, 64)) * 4) + 8
    is_on = rng.random(waves.shape) < pick([0.1, 0.7, 1])
    lines = fewest = 0
    for addresses, mask in zip(waves, is_on, strict=True):
        touched = {at + byte - 8 for at in addresses[mask].tolist() for byte in range(size)}
        lines, fewest = lines + len({at // 128 for at in touched}), fewest + -(-len(touched) // 128)
    # The sign only turns a lane off, so that its address stays regular.
    run = given_addresses(f"v_and_b32 v1, 0xffff, v1\n{access}, s[6:7] offset:-8", "gfx942")
    found = run(np.where(is_on, waves, waves - 2**31))
    assert (found["cache_lines"], found["fewest_cache_lines"]) == (lines, fewest)


def test_a_flat_access_counts_where_each_lane_goes():
    shared = "s_mov_b64 s[4:5], src_shared_base\nv_lshlrev_b32 v2, 7, v0\nv_mov_b32 v3, s5"
    far = "s_load_dwordx2 s[6:7], s[0:1], 0\ns_waitcnt 0\nv_cmpx_gt_u32 vcc, 60, v0\nv_mov_b64 v[2:3], s[6:7]"
    code = kernel(f"{shared}\n{far}\ns_mov_b64 exec, -1\nflat_load_dword v4, v[2:3]", lds=8192)
    found = profiled(code, 64, [np.zeros(1, np.uint32), None])[-2]
    assert (found["lds_conflicts"], found["lds_worst"]["lanes"], found["cache_lines"]) == (
        3,
        [60, 61, 62, 63],
        1,
    )


def test_an_address_from_an_input_needs_a_launch():
    body = f"s_load_dword s4, s[0:1], 0\ns_waitcnt 0\nv_mul_u32_u24 v1, s4, v0\n{READS[4]}"
    code = kernel(body, lds=65536)
    (static,) = stats(code)["lds_accesses"]
    assert (static["lds_conflicts"], static["lds_unknown"]) == (None, "it needs a launch")
    assert profiled(code, 128, [np.uint64(128), None], grid=3)[3]["lds_conflicts"] == 62 * 6


def test_conflicts_lengthen_a_loop_only_if_every_trip_has_them():
    body = f"{READS[4]}\ns_waitcnt lgkmcnt(0)\nv_lshlrev_b32 v1, NEXT, v0"
    first = "s_mov_b64 vcc, 1\nv_lshlrev_b32 v1, 7, v0"
    always, once = (loop(body.replace("NEXT", shift), before=first, lds=8192) for shift in "72")
    assert always["cycles"] - once["cycles"] == 62


def test_a_profile_counts_runs_and_lanes():
    turns = "top:\ns_sub_u32 s4, s4, 1\ns_cbranch_scc0 top"
    code = kernel(f"s_mov_b32 s4, 3\nv_cmpx_gt_u32 vcc, 70, v0\n{turns}\ns_cbranch_scc1 end\ns_nop 0\nend:")
    with pytest.raises(InputError, match="no launch"):
        _ = Profile(code).lines
    found = [
        (each["line"], each["executed"], each["active_lanes"])
        for each in profiled(code, 100, [None, None], 5)
    ]
    assert found == [(2, 10, 50), (3, 10, 50), (5, 40, 35), (6, 40, 35), (7, 10, 35), (8, 0, 0), (10, 10, 35)]
