"""What ends a block, and where each branch, jump and call to a label goes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from analyzer.asm.model import Label, Module, Register
from analyzer.flow.registers import register_names

INDIRECT = ("indirect_jump", "indirect_call")
CALLS = ("call", "indirect_call")
STOPS = ("jump", "indirect_jump", "end")


@dataclass
class Jumps:
    """By position in the module. A jump can have known targets and be unresolved as well."""

    kinds: dict[int, str]
    targets: dict[int, set[int]] = field(default_factory=dict)
    returns: set[int] = field(default_factory=set)
    unresolved: dict[int, str] = field(default_factory=dict)

    @property
    def indirect(self) -> list[int]:
        return [position for position, kind in self.kinds.items() if kind in INDIRECT]


def direct_jumps(module: Module, kind_of: Mapping[str, str]) -> Jumps:
    """With the targets that labels give. `kind_of` is the ISA's `control_flow` relation."""
    jumps = Jumps(
        {
            position: kind_of[operation.variant.mnemonic]
            for position, operation in enumerate(module.operations)
            if operation and operation.variant.mnemonic in kind_of
        }
    )
    for position, kind in jumps.kinds.items():
        if kind in ("jump", "conditional", "call"):
            add_target(module, jumps, position, _written_target(module, position))
    return jumps


def link_register(module: Module, position: int) -> str:
    """Where a call leaves the low word of its return address."""
    operation = module.instructions[position].operation
    link = operation and operation.operands.get("dst")
    return register_names(link)[0] if isinstance(link, Register) else ""


def _written_target(module: Module, position: int) -> int | None:
    operation = module.instructions[position].operation
    assert operation
    for value in operation.operands.values():
        if isinstance(value, Label):
            return value.address
    return None


def add_target(module: Module, jumps: Jumps, position: int, address: int | None) -> None:
    target = None if address is None else module.index_at(address)
    if target is not None:
        jumps.targets.setdefault(position, set()).add(target)
    elif address is None:
        jumps.unresolved[position] = "its target is not a label"
    else:
        jumps.unresolved[position] = f"no instruction starts at its target, address {address:#x}"
