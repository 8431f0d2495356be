"""Occupancy by whole workgroups, the next step, and spills."""

import random

import pytest

from analyzer.errors import InputError
from tests.tuning.writing import kernel, stats


def occupancy(isa="gfx942", block=256, wishes=(), **described):
    return stats(kernel("s_nop 0", isa, block=block, **described), **dict(wishes))


@pytest.mark.parametrize(
    ("described", "measured", "limit"),
    [
        ({"vgprs": 122}, 3.99, "vgprs"),
        ({"lds": 65536}, 1.00, "lds"),
        ({"vgprs": 64, "sgprs": 76}, 7.91, "waves"),
    ],
)
def test_what_was_measured_on_mi250(described, measured, limit):
    """By rocprofiler-compute, in its example of what limits occupancy."""
    found = occupancy("gfx90a", **described)
    assert (found["occupancy"], found["limited_by"]) == (round(measured), limit)


@pytest.mark.parametrize(
    ("isa", "block", "described", "llvm", "whole"),
    [
        ("gfx950", 256, {"lds": 32768}, 5, 4),
        ("gfx942", 256, {"lds": 13000}, 5, 4),
        ("gfx942", 1024, {"vgprs": 72}, 7, 4),
        ("gfx1100", 256, {"vgprs": 256}, 5, 4),
        ("gfx942", 64, {"lds": 65536}, 1, 0.25),
    ],
)
def test_where_llvm_counts_more_than_fits(isa, block, described, llvm, whole):
    found = occupancy(isa, block, **described)
    assert (found["llvm_occupancy"], found["occupancy"]) == (llvm, whole)


def test_lds_of_the_launch_counts_but_not_for_llvm():
    found = occupancy(lds=1024, wishes={"lds": 20000})
    assert (found["lds"], found["occupancy"], found["llvm_occupancy"]) == (21024, 3, 8)
    assert found["next_step"] == {"occupancy": 4, "most": {"lds": 16384}, "fewer": {"lds": 4640}}


def test_a_workgroup_that_does_not_fit():
    for found in (occupancy(block=1024, vgprs=129), occupancy("gfx1100", wishes={"lds": 65537})):
        assert (found["occupancy"], found["workgroups"]) == (0, 0)


@pytest.mark.parametrize("seed", range(12))
def test_the_next_step_is_enough_and_no_more(seed):
    pick = random.Random(seed)
    isa, block = pick.choice(["gfx942", "gfx950", "gfx1201"]), pick.choice([128, 256, 320, 512])
    sizes = {"vgprs": pick.randint(100, 256), "lds": pick.choice([0, pick.randint(9000, 65536)])}
    before = occupancy(isa, block, **sizes)
    step = before["next_step"]
    assert occupancy(isa, block, **sizes | step["most"])["occupancy"] >= step["occupancy"]
    for resource, most in step["most"].items():
        short = occupancy(isa, block, **sizes | step["most"] | {resource: most + 1})
        assert short["occupancy"] == before["occupancy"] < step["occupancy"]


def test_what_the_file_does_not_say_is_named():
    said = " ".join(stats(kernel("ds_read_b32 v1, v0"))["assumptions"])
    assert "(--block)" in said and "(--lds)" in said
    assert stats(kernel("ds_read_b32 v1, v0"), block=64, lds=256)["assumptions"] == []


@pytest.mark.parametrize(
    "wishes", [{"block": 0}, {"block": (32, 33)}, {"block": (1,) * 4}, {"lds": -1}, {"free_at": 99}]
)
def test_wishes_that_cannot_be_met(wishes):
    with pytest.raises(InputError):
        occupancy(wishes=wishes)


def test_spills():
    looped = "top:\nscratch_load_dword v1, off, off\ns_cbranch_scc1 top\nglobal_store_dword v0, v1, s[0:1]"
    body = f"scratch_store_dword off, v1, off\nv_writelane_b32 v2, s4, 0\n{looped}"
    found = stats(kernel(body, more=".amdhsa_private_segment_fixed_size 8"))["spills"]
    wanted = {"scratch_bytes": 8, "stores": 1, "loads": 1, "to_lanes": 1, "in_loops": 1, "lines": [2, 3, 5]}
    assert wanted.items() <= found.items()
