"""Finds the buffer instructions that reach scratch memory, on the targets whose compilers go that way.

Checks take this reading, which follows the code in address order. A run looks at the descriptor itself.
"""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache
from itertools import pairwise

from analyzer.asm.abi.descriptors import entry_registers
from analyzer.asm.model import Instruction, KernelEntry, Module, Operation, Register
from analyzer.isa.opcodes.catalog import Catalog, load_catalog
from analyzer.knowledge.folders import Knowledge

_DESCRIPTOR_WORDS = 4


def with_flavour(operation: Operation, flavour: str, catalog: Catalog) -> Operation | None:
    """The same instruction as a plain or a private access, if it can be both."""
    own = operation.variant
    forms = {each.flavour: each for each in catalog.variants(own.mnemonic) if each.wave == own.wave}
    can_be_both = own.flavour in ("", "private") and "private" in forms
    return replace(operation, variant=forms[flavour]) if can_be_both else None


def with_private_accesses(module: Module, knowledge: Knowledge) -> Module:
    rows = module.target.rows(knowledge, "opcode_flavours", ("flavours",))
    if module.is_bare or not any("private" in row.words("flavours") for row in rows):
        return module
    catalog = load_catalog(module.target, knowledge)
    as_private = cache(lambda operation: with_flavour(operation, "private", catalog) or operation)
    kernels = {module.index_at(kernel.entry): kernel for kernel in module.kernels}
    starts = {*kernels, *(module.index_at(module.symbols.get(name, -1)) for name in module.functions)}
    instructions = list(module.instructions)
    for start, end in pairwise([*sorted(each for each in starts if each is not None), len(instructions)]):
        kernel = kernels.get(start)
        offset = _wave_offset(kernel, module, knowledge) if kernel else None
        held = set() if kernel else {_passed_to_functions(knowledge)}
        for index in range(start, end) if offset or held else ():
            if operation := instructions[index].operation:
                if operation.operands.get("rsrc") in held:
                    instructions[index] = instructions[index]._replace(operation=as_private(operation))
                offset = _follow(instructions[index], offset, held)
    return replace(module, instructions=instructions)


def _follow(instruction: Instruction, offset: Register | None, held: set[Register | None]) -> Register | None:
    """A descriptor is made by adding the wave's offset to its first word, and lasts until its last is set.

    Gives the register of that offset, if it still holds it.
    """
    operation = instruction.operation
    result = operation and operation.operands.get("dst")
    if operation and isinstance(result, Register) and result.file == "s":
        written = range(result.first, result.first + result.size)
        held -= {each for each in held if each and each.first + _DESCRIPTOR_WORDS - 1 in written}
        if offset in (operation.operands.get("src0"), operation.operands.get("src1")) and offset:
            held.add(result._replace(size=_DESCRIPTOR_WORDS))
        if offset and offset.first in written:
            return None
    return offset


def _wave_offset(kernel: KernelEntry, module: Module, knowledge: Knowledge) -> Register | None:
    values = {holds: register for register, holds in entry_registers(kernel, module.target, knowledge)}
    return values.get("private_segment_wave_offset") if "private_segment_buffer" in values else None


def _passed_to_functions(knowledge: Knowledge) -> Register | None:
    rows = knowledge.table("calling_convention", ("role", "registers"))
    named = [re.match(r"s\[(\d{1,3}):", row["registers"]) for row in rows if row["role"] == "private_buffer"]
    return next((Register("s", int(found[1]), _DESCRIPTOR_WORDS) for found in named if found), None)
