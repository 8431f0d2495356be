"""The analyses of a module that its facts are read from, each made when it is first needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from analyzer.asm.abi.descriptors import entry_registers
from analyzer.asm.model import KernelEntry, Module, Operation, Register, RegisterList
from analyzer.flow.cfg import ControlFlow
from analyzer.flow.definitions import ValueFlow
from analyzer.flow.registers import Writes, register_names
from analyzer.isa.instruction_set import Isa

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

    def registers(self) -> Rows:
        implicit = (Register("vcc", 0, 2), Register("exec", 0, 2), Register("scc"), Register("m0"))
        return [
            (name, each.file, each.first + index)
            for each in {*implicit, *(register for _, _, register in self._ranges)}
            for index, name in enumerate(register_names(each))
        ]

    def _kernels(self) -> Iterator[tuple[int, KernelEntry]]:
        for kernel in self.module.kernels:
            if (position := self.module.index_at(kernel.entry)) is not None:
                yield self.flow.block_of[position], kernel

    def entry_registers(self) -> Rows:
        return [
            (block, name, holds)
            for block, kernel in self._kernels()
            for register, holds in entry_registers(kernel, self.module.target, self.knowledge)
            for name in register_names(register)
        ]

    @cached_property
    def definitions(self) -> ValueFlow:
        writes = self._by_position("op_writes")
        named = {name for name, _, _ in self.registers()}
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

    def lds_accesses(self, wanted: Iterable[int]) -> Rows:
        from analyzer.flow.first_lane import FirstLane

        ids = [(name, -1 - block) for block, name, holds in self.entry_registers() if holds == "workitem_id"]
        lane = FirstLane(self.module, self._isa.semantics, self.definitions.sources, dict.fromkeys(ids, 0))
        return [(position, *access) for position in wanted for access in lane.lds_accesses(position)]
