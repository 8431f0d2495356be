"""One instruction of any variant, and random state to run it on."""

import dataclasses
import functools

import numpy as np

from analyzer.asm.model import Constant, Instruction, Label, Operation, Register
from analyzer.asm.reader import read_assembly
from analyzer.errors import Location

EDGES = [
    0,
    1,
    2,
    31,
    32,
    0xFFFFFFFF,
    0x80000000,
    0x7FFFFFFF,
    0xFFFF,
    0x8000,
    0x3F800000,
    0xBF000000,
    0x40200000,
]
EDGES += [
    0x7F800000,
    0xFF800000,
    0x7FC00000,
    0x7F800001,
    0x3C00BC00,
    0x7C007E00,
    0x4F000000,
    0x3FF00000,
    0x41004300,
]
# By role, so that variants of two targets get the same registers.
FIRST = {"dst": 0, "src0": 32, "src1": 48, "src2": 64, "data": 32, "data2": 48, "addr": 80}
FIRST |= {"sdst": 84, "mask": 86, "saddr": 88, "sbase": 88, "rsrc": 88, "soffset": 96}


def edge_words(chooser, count):
    return np.array(
        [chooser.choice([chooser.choice(EDGES), chooser.getrandbits(32)]) for _ in range(count)], np.uint32
    )


def operand_value(operand, immediate):
    if operand.fixed:
        return Register(operand.fixed, 0, operand.registers)
    for kind, file in (("vgpr", "v"), ("agpr", "a"), ("sgpr", "s")):
        if kind in operand.kinds:
            return Register(file, FIRST.get(operand.name, 100), operand.registers)
    if "label" in operand.kinds:
        return Label(0, 1)
    return Constant(immediate & (1 << operand.bits) - 1, "immediate")


@functools.cache
def _frame(isa, wave):
    module = read_assembly("s_nop 0\ns_mov_b32 s101, 7\ns_endpgm", isa=isa, wave=wave)
    return dataclasses.replace(module, sections=())


def words_of(module):
    """The registers that the first instruction names, and those that an M0 of 4 reaches from them."""
    operands = module.instructions[0].operation.operands.values()
    registers = [each for each in operands if isinstance(each, Register) and each.file in ("v", "s")]
    return {f"{each.file}{each.first + n}" for each in registers for n in (*range(each.size), 4, 5)}


def operation_of(variant, target, modifiers, immediate=3):
    """A module of that instruction. A branch jumps over one more, which sets s101."""
    module = _frame(target.name, variant.wave)
    defaults = {
        name: 7 * (name == "op_sel_hi" and "mix" not in variant.mnemonic) for name in variant.modifiers
    }
    operands = {operand.name: operand_value(operand, immediate) for operand in variant.operands}
    first = module.instructions[0]
    operation = Operation(variant, operands, defaults | modifiers)
    instruction = Instruction(first.address, first.size, operation, Location("<test>", 1), variant.mnemonic)
    is_jump = any("label" in operand.kinds for operand in variant.operands)
    return dataclasses.replace(module, instructions=[instruction, *module.instructions[1:] * is_jump])
