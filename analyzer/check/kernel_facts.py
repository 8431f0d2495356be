"""A module as the rows of facts/kernel.dl."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import Any

from analyzer.asm.abi.descriptors import entry_registers
from analyzer.asm.model import Constant, KernelEntry, Module, Operation, Register, RegisterList
from analyzer.errors import InputError
from analyzer.flow.cfg import OUTSIDE, ControlFlow, Dominators
from analyzer.flow.definitions import ValueFlow
from analyzer.flow.registers import Writes, register_names
from analyzer.isa.instruction_set import Isa

Rows = Iterable[tuple[Any, ...]]


class KernelFacts:
    """Each `rows_NAME` method gives an input relation. `derived` gives the relations that some follow."""

    def __init__(self, module: Module, isa: Isa, derived: Callable[[str], Rows]) -> None:
        self.module = module
        self.knowledge = isa.knowledge
        self._isa = isa
        self._derived = derived
        self._under_way: list[str] = []

    def inputs(self) -> dict[str, Callable[[], Rows]]:
        names = [name.removeprefix("rows_") for name in dir(type(self)) if name.startswith("rows_")]
        return {name: partial(self._rows, name) for name in names}

    def _rows(self, name: str) -> Rows:
        if name in self._under_way:
            raise InputError(f"{name} is made from relations that your rules derive from {name} itself")
        self._under_way.append(name)
        try:
            rows: Rows = list(getattr(self, f"rows_{name}")())
        finally:
            self._under_way.pop()
        return rows

    @cached_property
    def flow(self) -> ControlFlow:
        # Sorted, so that "trap", which falls through, never hides another kind.
        kinds = sorted(self._derived("control_flow"), reverse=True)
        return ControlFlow(self.module, {str(name): str(kind) for name, kind in kinds}, self.knowledge)

    @cached_property
    def numbers(self) -> dict[Operation, int]:
        wholes = dict.fromkeys(each.operation for each in self.module.instructions if each.operation)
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
                    ranges += [(number, role, each) for each in value.registers]
        return ranges

    def rows_wave_size(self) -> Rows:
        return [(self.module.wave,)]

    def rows_target_feature(self) -> Rows:
        return [(name, "on" if is_on else "off") for name, is_on in self.module.features.items()]

    def rows_at(self) -> Rows:
        numbers = self.numbers
        placed = [(at, each.operation) for at, each in enumerate(self.module.instructions) if each.operation]
        rows = [(at, numbers[operation]) for at, operation in placed]
        return rows + [(at, numbers[operation.partner]) for at, operation in placed if operation.partner]

    def rows_line(self) -> Rows:
        return enumerate(each.location.line for each in self.module.instructions)

    def rows_unreadable(self) -> Rows:
        causes = {
            each.location._replace(column=0): each.cause for each in self.module.problems if each.location
        }
        return [
            (position, causes.get(each.location._replace(column=0), f"cannot read {each.mnemonic}"))
            for position, each in enumerate(self.module.instructions)
            if each.operation is None
        ]

    def rows_op_variant(self) -> Rows:
        return [(number, operation.variant.name) for operation, number in self.numbers.items()]

    def rows_op_partner(self) -> Rows:
        return [(number, self.numbers[each.partner]) for each, number in self.numbers.items() if each.partner]

    def rows_op_range(self) -> Rows:
        return [(number, role, each.file, each.first, each.size) for number, role, each in self._ranges]

    def rows_op_register(self) -> Rows:
        return [(number, role, name) for number, role, each in self._ranges for name in register_names(each)]

    def rows_op_constant(self) -> Rows:
        return [
            (number, role, value.value)
            for operation, number in self.numbers.items()
            for role, value in operation.operands.items()
            if type(value) is Constant and value.kind != "off"
        ]

    def rows_op_modifier(self) -> Rows:
        return [
            (number, name, value)
            for operation, number in self.numbers.items()
            for name, value in operation.modifiers.items()
            if value
        ]

    def rows_register(self) -> Rows:
        implicit = (Register("vcc", 0, 2), Register("exec", 0, 2), Register("scc"), Register("m0"))
        return [
            (name, each.file, each.first + index)
            for each in {*implicit, *(register for _, _, register in self._ranges)}
            for index, name in enumerate(register_names(each))
        ]

    def rows_block(self) -> Rows:
        return [(number, *block) for number, block in enumerate(self.flow.blocks)]

    def rows_in_block(self) -> Rows:
        return enumerate(self.flow.block_of)

    def rows_edge(self) -> Rows:
        return self.flow.edges

    def rows_entry(self) -> Rows:
        return [(block, *entry) for block, entry in self.flow.entries.items()]

    def rows_in_function(self) -> Rows:
        return [(block, entry) for entry, blocks in self.flow.functions.items() for block in blocks]

    def rows_calls(self) -> Rows:
        return self.flow.calls

    def rows_returns(self) -> Rows:
        return [(position,) for position in self.flow.jumps.returns]

    def rows_unresolved(self) -> Rows:
        return self.flow.jumps.unresolved.items()

    def rows_immediate_dominator(self) -> Rows:
        return _tree(self.flow.dominators)

    def rows_immediate_postdominator(self) -> Rows:
        return _tree(self.flow.postdominators)

    def rows_dominator_span(self) -> Rows:
        return [(block, *span) for block, span in self.flow.dominators.spans.items()]

    def rows_control_dependent(self) -> Rows:
        frontiers = self.flow.postdominators.frontiers
        return [(block, branch) for block, branches in frontiers.items() for branch in branches]

    def rows_back_edge(self) -> Rows:
        return self.flow.loops.back_edges

    def rows_in_loop(self) -> Rows:
        return self.flow.loops.header_of.items()

    def rows_loop_parent(self) -> Rows:
        return self.flow.loops.parent_of.items()

    def _kernels(self) -> Iterator[tuple[int, KernelEntry]]:
        for kernel in self.module.kernels:
            if (position := self.module.index_at(kernel.entry)) is not None:
                yield self.flow.block_of[position], kernel

    def rows_descriptor(self) -> Rows:
        kernels = [(block, kernel) for block, kernel in self._kernels() if kernel.has_descriptor]
        return [(block, *field) for block, kernel in kernels for field in kernel.descriptor.items()]

    def rows_entry_register(self) -> Rows:
        return [
            (block, name, holds)
            for block, kernel in self._kernels()
            for register, holds in entry_registers(kernel, self.module.target, self.knowledge)
            for name in register_names(register)
        ]

    def rows_workgroup_size(self) -> Rows:
        for block, kernel in self._kernels():
            sides = kernel.metadata.get(".reqd_workgroup_size") or [
                kernel.metadata.get(".max_flat_workgroup_size")
            ]
            if isinstance(sides, list) and all(isinstance(side, int) for side in sides):
                yield block, math.prod(sides)

    @cached_property
    def _values(self) -> ValueFlow:
        writes = self._by_position("op_writes")
        named = {name for name, _, _ in self.rows_register()}
        Writes(self.flow, writes, named).complete()
        return ValueFlow(self.flow, self._by_position("op_reads"), writes)

    def _by_position(self, relation: str) -> list[frozenset[str]]:
        found: list[list[str]] = [[] for _ in self.numbers]
        for number, _, register in self._derived(relation):
            if 0 <= number < len(found):
                found[number].append(register)
        registers: dict[Operation | None, frozenset[str]] = {None: frozenset()}
        for operation, number in self.numbers.items():
            partner = operation.partner
            registers[operation] = frozenset(
                found[number] + found[self.numbers[partner]] if partner else found[number]
            )
        return [registers[each.operation] for each in self.module.instructions]

    def rows_reads_from(self) -> Rows:
        return self._values.reads_from

    def rows_replaces(self) -> Rows:
        return self._values.replaces

    def rows_merges(self) -> Rows:
        return self._values.merges

    def rows_exec_from(self) -> Rows:
        return self._values.exec_from

    def rows_lds_address(self) -> Rows:
        wanted = [
            at for (at,) in self._derived("lds_address_wanted") if 0 <= at < len(self.module.instructions)
        ]
        if not wanted:
            return []
        from analyzer.flow.first_lane import FirstLane

        ids = [
            (name, -1 - block) for block, name, holds in self.rows_entry_register() if holds == "workitem_id"
        ]
        lane = FirstLane(self.module, self._isa.semantics, self._values.sources, dict.fromkeys(ids, 0))
        return [(position, *access) for position in wanted for access in lane.lds_accesses(position)]

    def rows_block_start(self) -> Rows:
        return [(-1 - block, block) for block in range(len(self.flow.blocks))]

    @cached_property
    def _tallies(self) -> tuple[Rows, Rows]:
        amounts: dict[int, dict[str, int]] = {}
        for name, number, amount in self._derived("tallied"):
            added = amounts.setdefault(number, {})
            added[name] = max(amount, added[name]) if name in added else amount
        parts: dict[Operation | None, Iterable[tuple[str, int]]] = {}
        for operation, number in self.numbers.items():
            # A dual-issue pair is one instruction, so it counts once.
            second = amounts.get(self.numbers[operation.partner], {}) if operation.partner else {}
            if second or number in amounts:
                parts[operation] = (second | amounts.get(number, {})).items()
        running, totals, instructions = [], [], self.module.instructions
        for block, (first, last) in enumerate(self.flow.blocks):
            start = (0, -1 - block)
            sums: dict[str, tuple[int, int]] = {}
            for position in range(first, last + 1):
                for name, amount in parts.get(instructions[position].operation, ()):
                    total, previous = sums.get(name, start)
                    running.append((name, position, total + amount, previous))
                    sums[name] = total + amount, position
            totals += [(name, block, *end) for name, end in sums.items()]
        return running, totals

    def rows_tally(self) -> Rows:
        return self._tallies[0]

    def rows_block_tally(self) -> Rows:
        return self._tallies[1]


def _tree(dominators: Dominators) -> Rows:
    return [(block, parent) for block, parent in dominators.parent.items() if parent != OUTSIDE]
