"""The registers that waves start with. facts/asm/entry_registers.tsv says which they are."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from analyzer.asm.abi.descriptors import EntryValue
from analyzer.flow.operations import word_names
from analyzer.machine.helpers.mode import mode_register
from analyzer.machine.launching.arguments import ARGUMENTS_ADDRESS, DISPATCH_ADDRESS, QUEUE_ADDRESS
from analyzer.machine.launching.geometry import Geometry, coordinates
from analyzer.machine.runtime.arrays import Value, ballot
from analyzer.machine.runtime.cohort import Cohort, Registers


def first_cohort(
    groups: range,
    shape: Geometry,
    entry: list[EntryValue],
    descriptor: Mapping[str, int],
    arguments: bytes,
    scratch_bytes: int,
) -> Cohort:
    """All the waves of these workgroups."""
    waves = np.arange(len(groups) * shape.waves_in_group)
    group, number = np.divmod(waves[:, None], shape.waves_in_group)
    x, y, z = coordinates(group + groups.start, shape.grid)
    item = np.arange(shape.waves_in_group * shape.lanes).reshape(-1, shape.lanes)
    axes = coordinates(item, shape.block)[: descriptor["system_vgpr_workitem_id"] + 1]
    packed: Value = sum(position << 10 * axis for axis, position in enumerate(axes))
    values: dict[str, Value] = {
        "dispatch_ptr": DISPATCH_ADDRESS,
        "queue_ptr": QUEUE_ADDRESS,
        "kernarg_segment_ptr": ARGUMENTS_ADDRESS,
        "private_segment_size": scratch_bytes,
        "preloaded_arguments": int.from_bytes(
            arguments[4 * descriptor["user_sgpr_kernarg_preload_offset"] :], "little"
        ),
        "workgroup_id_x": x,
        "workgroup_id_y": y,
        "workgroup_id_z": z,
        "workgroup_id_yz": y & 0xFFFF | z << 16,
        "workgroup_info": (number == 0) << 31 | number << 20 | shape.waves_in_group,
        "waves_in_workgroup": shape.waves_in_group,
        "wave_number": number,
        "wave_in_workgroup": number << 25 | (shape.dimensions > 1) << 30,
        "workitem_id": np.tile(
            np.where(item < shape.group_size, packed, 0).astype(np.uint32), (len(groups), 1)
        ),
    }
    registers = Registers(mode=np.uint32(mode_register(descriptor)))
    for register, holds in entry:
        value = values.get(holds, 0)
        for word, name in enumerate(word_names(register)):
            registers[name] = _word(value >> 32 * word)
    mask = np.tile(ballot(item < shape.group_size, shape.lanes), (len(groups), 1)).astype(np.uint64)
    registers.update(exec_lo=_word(mask), exec_hi=_word(mask >> np.uint64(32)))
    return Cohort(waves, shape.lanes, registers)


def _word(value: Value) -> Value:
    if isinstance(value, int):
        return np.uint32(value & 0xFFFF_FFFF)
    value = value.astype(np.uint32)
    return value.flat[0] if (value == value.flat[0]).all() else value
