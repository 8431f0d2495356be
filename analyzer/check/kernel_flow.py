"""The analyses of a module that its facts are read from, each made when it is first needed."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property
from operator import itemgetter
from typing import Any

from analyzer.asm.abi.descriptors import entry_registers, item_values, wave_values
from analyzer.asm.model import KernelEntry, Module, Operation, Register, RegisterList
from analyzer.flow.calls import Writes, lasting, with_calls
from analyzer.flow.cfg import ControlFlow
from analyzer.flow.definitions import ValueFlow, block_starts
from analyzer.flow.jumps import direct_jumps
from analyzer.flow.registers import Convention, calling_convention, register_names, registers_in
from analyzer.isa.instruction_set import Isa
from analyzer.terms.term import ones

Rows = Iterable[tuple[Any, ...]]


class KernelFlow:
    """`derived` gives the relations that the analyses follow."""

    def __init__(self, module: Module, isa: Isa, derived: Callable[[str], Rows]) -> None:
        self.module = module
        self.knowledge = isa.knowledge
        self._isa = isa
        self._derived = derived

    @cached_property
    def flow(self) -> ControlFlow:
        # Sorted, so that "trap", which falls through, never hides another kind.
        kinds = sorted(self._derived("control_flow"), reverse=True)
        direct = direct_jumps(self.module, {str(name): str(kind) for name, kind in kinds})
        if not direct.indirect:
            return ControlFlow(self.module, direct)
        from analyzer.flow.computed_jumps import all_jumps

        # What a call changes depends on where it goes, and the other way round.
        writes = self._own_writes
        while True:
            jumps = all_jumps(self.module, direct, self._isa.semantics, self._convention, writes)
            flow = ControlFlow(self.module, jumps)
            pairs = zip(writes, self._lasting_writes(flow), strict=True)
            wider = [old if new is old else old | new for old, new in pairs]
            if wider == writes:
                return flow
            writes = wider

    @cached_property
    def unreadable(self) -> list[int]:
        return [position for position, operation in enumerate(self.module.operations) if operation is None]

    @cached_property
    def numbers(self) -> dict[Operation, int]:
        wholes = dict.fromkeys(filter(None, self.module.operations))
        operations = dict.fromkeys([*wholes, *(each.partner for each in wholes if each.partner)])
        return {operation: number for number, operation in enumerate(operations)}

    @cached_property
    def _ranges(self) -> list[tuple[int, str, Register]]:
        ranges = []
        for operation, number in self.numbers.items():
            for role, value in operation.operands.items():
                if type(value) is Register:
                    if value.file != "null":
                        ranges.append((number, role, value))
                elif type(value) is RegisterList:
                    ranges += [(number, role, each) for each in dict.fromkeys(value.registers)]
        return ranges

    def registers(self) -> Rows:
        implicit = (Register("vcc", 0, 2), Register("exec", 0, 2), Register("scc"), Register("m0"))
        return [
            (name, each.file, each.first + index)
            for each in {*implicit, *map(itemgetter(2), self._ranges)}
            for index, name in enumerate(register_names(each))
        ]

    def _kernels(self) -> Iterator[tuple[int, KernelEntry]]:
        for kernel in self.module.kernels:
            for position in self.module.starts(kernel):
                yield self.flow.block_of[position], kernel

    def entry_registers(self) -> Rows:
        return [
            (block, name, holds)
            for block, kernel in self._kernels()
            for name, holds in self._held_at_entry(kernel).items()
        ]

    def _held_at_entry(self, kernel: KernelEntry) -> dict[str, str]:
        """Inputs that the user names add to a descriptor's, and take the place of assumed ones."""
        given = entry_registers(kernel, self.module.target, self.knowledge)
        held = {name: holds for register, holds in given for name in register_names(register)}
        named = {
            name: held.get(name, "input") for each in self.module.inputs for name in register_names(each)
        }
        return named if named and not kernel.has_descriptor else held | named

    def workgroup_sides(self, kernel: KernelEntry) -> list[int]:
        """The three that its metadata requires, or else the most work-items that it allows, or nothing."""
        metadata = kernel.metadata
        sides = metadata.get(".reqd_workgroup_size") or [metadata.get(".max_flat_workgroup_size")]
        return sides if isinstance(sides, list) and all(isinstance(side, int) for side in sides) else []

    def branch_outcomes(self, branches: Collection[int], restores: Collection[int]) -> Rows:
        from analyzer.flow.waves import Workgroup, branch_outcomes

        most, blocks = self.module.target.size(self.knowledge, "workgroup_size"), self.flow.block_of
        workgroups = {}
        for block, kernel in self._kernels():
            if any(blocks[branch] in self.flow.functions[block] for branch in branches):
                sides = self.workgroup_sides(kernel) or [most]
                size = max(1, min(math.prod(sides), most))
                axes = range(kernel.descriptor["system_vgpr_workitem_id"] + 1 if kernel.has_descriptor else 1)
                lines = [[size if axis == along else 1 for axis in range(3)] for along in axes]
                is_required = len(sides) == 3 and min(sides) > 0 and math.prod(sides) == size
                own = [each for each in restores if blocks[each] in self.flow.functions[block]]
                workgroups[block] = Workgroup(
                    [sides] if is_required else lines, self._held_at_entry(kernel), own
                )
        found = branch_outcomes(
            self.flow, self._isa.semantics, self._lasting_writes(self.flow), workgroups, branches
        )
        return [(branch, wave, "taken" if jumps else "next") for branch, wave, jumps in found]

    def same_in_all_waves(self, positions: Collection[int]) -> Rows:
        from analyzer.flow.bodies import bound_body
        from analyzer.flow.wave_bits import ANY, Bits, same_in_all_waves

        entries, starts = {}, block_starts(self.flow)
        for block, kernel in self._kernels():
            sides = self.workgroup_sides(kernel) or [
                self.module.target.size(self.knowledge, "workgroup_size")
            ]
            axes = kernel.descriptor["system_vgpr_workitem_id"] + 1
            items = item_values(*[ones((max(side, 1) - 1).bit_length()) for side in (sides * 3)[:axes]])
            for name, holds in self._held_at_entry(kernel).items():
                if holds in items or holds in wave_values(0, 0, False):
                    entries[starts[block], name] = Bits(items[holds], items[holds]) if holds in items else ANY
        body_at = cache(lambda at: bound_body(self._isa.semantics, self.module.instructions[at].operation))
        return [(at,) for at in same_in_all_waves(self.definitions, body_at, entries, positions)]

    @cached_property
    def definitions(self) -> ValueFlow:
        writes = with_calls(self.flow, self._own_writes, self._writable)
        return ValueFlow(self.flow, self._by_position("op_reads"), writes)

    @cached_property
    def _convention(self) -> Convention:
        return calling_convention(self.knowledge)

    @cached_property
    def _writable(self) -> frozenset[str]:
        """By code that cannot be seen."""
        return frozenset(name for name, _, _ in self.registers()) - self._convention.untouched

    @cached_property
    def _own_writes(self) -> Writes:
        """An unreadable line writes the flags, and all that it names."""
        writes = self._by_position("op_writes")
        for position in self.unreadable:
            named = registers_in(self.module.instructions[position].text)
            writes[position] = self._writable & {"scc", "vcc_lo", "vcc_hi", *named}
        return writes

    def _lasting_writes(self, flow: ControlFlow) -> Writes:
        return lasting(flow, self._own_writes, self._writable, self._convention)

    def _by_position(self, relation: str) -> list[frozenset[str]]:
        found: list[list[str]] = [[] for _ in self.numbers]
        for number, _, register in self._derived(relation):
            if 0 <= number < len(found):
                found[number].append(register)
        registers: dict[Operation | None, frozenset[str]] = {None: frozenset()}
        shared: dict[frozenset[str], frozenset[str]] = {}
        for operation, number in self.numbers.items():
            partner = operation.partner
            names = frozenset(found[number] + found[self.numbers[partner]] if partner else found[number])
            registers[operation] = shared.setdefault(names, names)
        return list(map(registers.__getitem__, self.module.operations))

    def lds_accesses(self, wanted: Iterable[int]) -> Rows:
        from analyzer.flow.lds import first_work_item, lds_accesses

        ids = {
            block: [name for name, holds in self._held_at_entry(kernel).items() if holds in item_values(0)]
            for block, kernel in self._kernels()
        }
        values = first_work_item(self.flow, self._isa.semantics, self._lasting_writes(self.flow), ids)
        reached = [position for position in wanted if self.flow.block_of[position] in self.flow.reached]
        return [(position, *access) for position in reached for access in lds_accesses(values, position)]
