"""Finds a module's kernels: those that it declares or, where it declares none, those that its code shows."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, partial
from pathlib import PurePath
from typing import Any

from analyzer.asm.abi.descriptors import complete_descriptor
from analyzer.asm.abi.metadata import arguments
from analyzer.asm.instruction.dialect import Dialect
from analyzer.asm.model import Constant, Instruction, KernelEntry, Label
from analyzer.errors import InputError, Location

_ENTRY_ALIGNMENT = 256
_LOCAL_LABEL = re.compile(r"\.L|label_|L\d+$|\d|_?L?BB\d")


def make_kernels(
    entries: Mapping[str, int],
    place_of: Callable[[str], Location],
    descriptors: Mapping[str, Mapping[str, int]],
    metadata: Mapping[str, Mapping[str, Any]],
    dialect: Dialect,
) -> tuple[KernelEntry, ...]:
    """The kernels that start at these addresses, in their order."""
    kernels = []
    for name, entry in sorted(entries.items(), key=lambda item: item[1]):
        place, details = place_of(name), metadata.get(name, {})
        try:
            descriptor = complete_descriptor(descriptors.get(name), *dialect)
            listed = arguments(details) if name in metadata else None
        except InputError as error:
            raise error.at(place) from None
        body = None
        if descriptor.get("user_sgpr_kernarg_preload_length"):
            body = entry + dialect.target.size(dialect.knowledge, "preload_header")
        kernels.append(
            KernelEntry(name, entry, place, descriptor, name in descriptors, listed, details, body)
        )
    return tuple(kernels)


def undeclared_entries(
    instructions: Sequence[Instruction],
    symbols: Mapping[str, int],
    functions: Collection[str],
    dialect: Dialect,
) -> tuple[dict[str, int], set[str]]:
    """The address of each kernel, and the symbols that are functions.

    Functions start at the first instruction and at the declared symbols. Where none is declared, they also
    start at labels that nothing refers to and no code runs into. One that only returns is no kernel.
    """
    boundaries = dialect.tables.boundaries
    addresses = [instruction.address for instruction in instructions]
    referenced = cache(partial(_referenced, instructions, symbols))
    starts: dict[int, str] = {}
    for name, address in sorted(symbols.items(), key=lambda item: item[0] not in functions):
        index = bisect_left(addresses, address)
        if index == len(addresses) or (index and addresses[index] != address):
            continue
        if name in functions or (index == 0 and not _LOCAL_LABEL.match(name)):
            starts.setdefault(index, name)
        elif not (functions or _LOCAL_LABEL.match(name) or address in referenced()):
            before = boundaries.get(_mnemonic_before(instructions, index))
            # After a jump, it is more likely to be dead code.
            if before and (before != "jump" or address % _ENTRY_ALIGNMENT == 0):
                starts.setdefault(index, name)
    starts.setdefault(0, PurePath(instructions[0].location.file).stem)
    order = sorted(starts)
    kernels = {}
    for start, end in zip(order, [*order[1:], len(addresses)], strict=True):
        kinds = set()
        for instruction in reversed(instructions[start:end]):
            kinds.add(boundaries.get(instruction.mnemonic))
            if "end" in kinds:
                break
        if "end" in kinds or "return" not in kinds:
            kernels[starts[start]] = addresses[start]
    if not (
        kernels or functions or boundaries.get(_mnemonic_before(instructions, len(addresses))) == "return"
    ):
        kernels = {starts[start]: addresses[start] for start in order}  # An excerpt with a long jump.
    return kernels, symbols.keys() & starts.values()


def _mnemonic_before(instructions: Sequence[Instruction], index: int) -> str:
    """A run of s_nop counts as padding."""
    earlier = range(index - 1, max(-1, index - 2 - _ENTRY_ALIGNMENT // 4), -1)
    return next((instructions[at].mnemonic for at in earlier if instructions[at].mnemonic != "s_nop"), "")


def _referenced(instructions: Sequence[Instruction], symbols: Mapping[str, int]) -> set[int | None]:
    addresses: set[int | None] = set()
    for operation in {instruction.operation for instruction in instructions}:
        if operation and operation.variant.encoding[0] == "s":
            for value in operation.operands.values():
                if isinstance(value, Label):
                    addresses.add(value.address)
                elif isinstance(value, Constant) and value.symbol:
                    addresses.add(symbols.get(value.symbol))
    return addresses
