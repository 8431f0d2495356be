"""A stamp says who made an access and when, in 63 bits: the time, the workgroup, its wave and the lane."""

from __future__ import annotations

from analyzer.machine.runtime.arrays import Value

LANE_BITS, WAVE_BITS, GROUP_BITS = 6, 5, 24
GROUP_SHIFT = LANE_BITS + WAVE_BITS
TIME_SHIFT = GROUP_SHIFT + GROUP_BITS

LANE = (1 << LANE_BITS) - 1
GROUP = ((1 << GROUP_BITS) - 1) << GROUP_SHIFT
WHO = (1 << TIME_SHIFT) - 1 - LANE  # The workgroup and its wave.


def of_waves(waves: Value, size: int) -> Value:
    """For waves counted through the whole run, in workgroups of `size`. Time and lane are 0."""
    return waves // size << GROUP_SHIFT | waves % size << LANE_BITS


def wave_of(stamp: Value, size: int) -> Value:
    return ((stamp & GROUP) >> GROUP_SHIFT) * size + (stamp >> LANE_BITS & (1 << WAVE_BITS) - 1)
