"""The registers that waves start with. facts/asm/entry_registers.tsv says which they are."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from analyzer.asm.abi.address_space import PRIVATE_BASE, PRIVATE_BUFFER, SHARED_BASE, WAVE_OFFSET
from analyzer.asm.abi.descriptors import EntryValue, item_values, wave_values
from analyzer.asm.instruction.syntax_tables import syntax_tables
from analyzer.asm.model import KernelEntry, Module, Register
from analyzer.flow.operations import word_names
from analyzer.isa.targets import Target
from analyzer.knowledge.folders import Knowledge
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
    """All the waves of these workgroups. One that is partly filled has its work-items in its first waves."""
    waves = np.arange(len(groups) * shape.waves_in_group)
    group, number = np.divmod(waves[:, None], shape.waves_in_group)
    x, y, z = position = shape.position(group + groups.start)
    block = shape.block_at(position)
    size = math.prod(block)
    wave_count = -(-size // shape.lanes)
    item = np.arange(shape.waves_in_group * shape.lanes).reshape(-1, shape.lanes)
    repeats = (len(groups), 1)  # Workgroups of one size are worked out once.
    if np.ndim(size):
        item, repeats = np.tile(item, repeats), (1, 1)
    axes = coordinates(item, block)[: descriptor["system_vgpr_workitem_id"] + 1]
    wanted = {holds for _, holds in entry}
    items = {holds: at for holds, at in item_values(*axes).items() if holds in wanted}
    values: dict[str, Value] = {
        "dispatch_ptr": DISPATCH_ADDRESS,
        "queue_ptr": QUEUE_ADDRESS,
        "kernarg_segment_ptr": ARGUMENTS_ADDRESS,
        "private_segment_buffer": PRIVATE_BUFFER - WAVE_OFFSET,
        "private_segment_wave_offset": WAVE_OFFSET,
        "private_segment_size": scratch_bytes,
        "preloaded_arguments": int.from_bytes(
            arguments[4 * descriptor["user_sgpr_kernarg_preload_offset"] :], "little"
        ),
        "workgroup_id_x": x,
        "workgroup_id_y": y,
        "workgroup_id_z": z,
        "workgroup_id_yz": y & 0xFFFF | z << 16,
        **wave_values(number, wave_count, shape.dimensions > 1),
        **{
            holds: np.tile(np.where(item < size, at, 0).astype(np.uint32), repeats)
            for holds, at in items.items()
        },
    }
    registers = Registers(mode=np.uint32(mode_register(descriptor)))
    for register, holds in entry:
        value = values.get(holds, 0)
        for word, name in enumerate(word_names(register)):
            registers[name] = _word(value >> 32 * word)
    mask = np.tile(ballot(item < size, shape.lanes), repeats).astype(np.uint64)
    registers.update(exec_lo=_word(mask), exec_hi=_word(mask >> np.uint64(32)))
    cohort, exists = Cohort(waves, shape.lanes, registers), (number < wave_count).ravel()
    return cohort if exists.all() else cohort.part(exists)


def hardware_registers(target: Target, knowledge: Knowledge) -> dict[str, Value]:
    """Those that `s_getreg_b32` finds set: the apertures of flat addresses, where the target shows them."""
    number = syntax_tables(target, knowledge).names["hwreg"].get("hw_reg_sh_mem_bases")
    bases = SHARED_BASE >> 48 << 16 | PRIVATE_BASE >> 48
    return {} if number is None else {f"hw_registers{number}": np.uint32(bases)}


def unwritten_registers(module: Module, kernel: KernelEntry, entry: list[EntryValue]) -> list[str]:
    """Those that the kernel names or may index, and that hold nothing when a wave starts."""
    operations = {each.operation for each in module.instructions if each.operation}
    operations |= {each.partner for each in operations if each.partner}
    named = {value for each in operations for value in each.operands.values() if isinstance(value, Register)}
    named = {each for each in named if each.file in ("v", "a", "s", "ttmp")}
    named |= {Register(file, 0, kernel.descriptor[f"next_free_{file}gpr"]) for file in "vs"}
    names = {name for register in named for name in word_names(register)} | {"scc", "m0", "vcc_lo", "vcc_hi"}
    return sorted(names.difference(*[word_names(register) for register, _ in entry]))


def _word(value: Value) -> Value:
    if isinstance(value, int):
        return np.uint32(value & 0xFFFF_FFFF)
    value = value.astype(np.uint32)
    return value.flat[0] if (value == value.flat[0]).all() else value
