"""A module as the rows of facts/kernel.dl."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import chain, compress, count
from operator import attrgetter, itemgetter
from typing import Any

from analyzer.asm.model import Constant, Module, Operation, RegisterList
from analyzer.check.kernel_flow import KernelFlow, Rows
from analyzer.errors import InputError
from analyzer.flow.cfg import OUTSIDE, Dominators
from analyzer.flow.definitions import block_starts
from analyzer.flow.registers import register_names
from analyzer.isa.instruction_set import Isa
from analyzer.isa.reviews import unreviewed
from analyzer.support.columns import Chained, Columns, Repeated

# Public relations that give a block's start as a negative position: the rules' own form, and its points.
_PUBLIC_FORMS: dict[str, tuple[Any, ...]] = {
    "reads_from": ("value_read", 2),
    "replaces": ("value_replaced", 2),
    "merges": ("value_merged", 0, 3),
    "exec_from": ("exec_at", 1),
    "tally": ("running_total", 3),
    "block_tally": ("block_total",),
}


class KernelFacts(KernelFlow):
    """Each `rows_NAME` method gives an input relation. `derived` gives the relations that some follow."""

    def __init__(self, module: Module, isa: Isa, derived: Callable[[str], Rows]) -> None:
        super().__init__(module, isa, derived)
        self._under_way: list[str] = []

    def inputs(self) -> dict[str, Callable[[], Rows]]:
        names = [name.removeprefix("rows_") for name in dir(type(self)) if name.startswith("rows_")]
        public = {name: partial(self._with_negative_starts, *own) for name, own in _PUBLIC_FORMS.items()}
        return {**{name: partial(self._rows, name) for name in names}, **public}

    def _rows(self, name: str) -> Rows:
        if name in self._under_way:
            raise InputError(f"{name} is made from relations that your rules derive from {name} itself")
        self._under_way.append(name)
        try:
            rows: Rows = getattr(self, f"rows_{name}")()
            return rows if isinstance(rows, Columns) else list(rows)
        finally:
            self._under_way.pop()

    def rows_wave_size(self) -> Rows:
        return [(self.module.wave,)]

    def rows_target_feature(self) -> Rows:
        return [(name, "on" if is_on else "off") for name, is_on in self.module.features.items()]

    def rows_unreviewed_table(self) -> Rows:
        # Tests hold the shipped targets to this.
        tables = unreviewed(self.module.target, self.knowledge) if self.knowledge.overlays else []
        return [(self.module.target.name, *table.split(".", 1)) for table in tables]

    def rows_at(self) -> Rows:
        numbers: Mapping[Any, int] = self.numbers
        positions = list(compress(count(), self.module.operations))
        placed: list[Any] = list(filter(None, self.module.operations))
        partners = list(map(attrgetter("partner"), placed))
        positions += list(compress(positions, partners))
        return Columns(positions, list(map(numbers.__getitem__, chain(placed, filter(None, partners)))))

    def rows_line(self) -> Rows:
        return enumerate(each.location.line for each in self.module.instructions)

    def rows_label_before(self) -> Rows:
        module = self.module
        return [(bisect_left(module.addresses, address), name) for name, address in module.symbols.items()]

    def rows_unreadable(self) -> Rows:
        causes = {
            each.location._replace(column=0): each.cause for each in self.module.problems if each.location
        }
        return [
            (position, causes.get(each.location._replace(column=0), f"cannot read {each.mnemonic}"))
            for position in self.unreadable
            for each in [self.module.instructions[position]]
        ]

    def rows_unread_line(self) -> Rows:
        return [
            (number, each.kind, each.line.text.split()[0][:60], "code" if each.is_among_code else "data")
            for number, each in enumerate(self.module.unread)
        ]

    def rows_bare_file(self) -> Rows:
        return [()] * self.module.is_bare

    def rows_disassembled(self) -> Rows:
        return [()] * self.module.is_disassembled

    def rows_open_end(self) -> Rows:
        return [(position,) for position in self.flow.open_ends()]

    def rows_op_variant(self) -> Rows:
        return Columns(range(len(self.numbers)), [operation.variant.name for operation in self.numbers])

    def rows_op_partner(self) -> Rows:
        return [(number, self.numbers[each.partner]) for each, number in self.numbers.items() if each.partner]

    def rows_op_range(self) -> Rows:
        numbers, roles, registers = self._range_columns
        return Columns(numbers, roles, *_columns(registers, 3).columns)

    @cached_property
    def _range_columns(self) -> list[list[Any]]:
        return [list(map(itemgetter(each), self._ranges)) for each in range(3)]

    def rows_op_register(self) -> Rows:
        numbers, roles, registers = self._range_columns
        names = Chained(list(map(register_names, registers)))
        rows = Columns(Repeated(numbers, names.counts), Repeated(roles, names.counts), names)
        values = chain.from_iterable(each.operands.values() for each in self.numbers)
        return (
            list(rows) if RegisterList in set(map(type, values)) else rows
        )  # The ranges of one list may overlap.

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
        return self.registers()

    def rows_block(self) -> Rows:
        return Columns(range(len(self.flow.blocks)), *_columns(self.flow.blocks, 2).columns)

    def rows_in_block(self) -> Rows:
        return Columns(range(len(self.flow.block_of)), self.flow.block_of)

    def rows_edge(self) -> Rows:
        return _columns(self.flow.edges, 3)

    def rows_entry(self) -> Rows:
        return [(block, *entry) for block, entry in self.flow.entries.items()]

    def rows_in_function(self) -> Rows:
        return _columns(
            [(block, entry) for entry, blocks in self.flow.functions.items() for block in blocks], 2
        )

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

    def rows_descriptor(self) -> Rows:
        kernels = [(block, kernel) for block, kernel in self._kernels() if kernel.has_descriptor]
        return [(block, *field) for block, kernel in kernels for field in kernel.descriptor.items()]

    def rows_entry_register(self) -> Rows:
        return self.entry_registers()

    def rows_inputs_named(self) -> Rows:
        return [()] * bool(self.module.inputs)

    def rows_workgroup_size(self) -> Rows:
        sides = [(block, self.workgroup_sides(kernel)) for block, kernel in self._kernels()]
        return [(block, math.prod(each)) for block, each in sides if each]

    def rows_metadata(self) -> Rows:
        return [
            (block, key.removeprefix("."), value)
            for block, kernel in self._kernels()
            for key, value in kernel.metadata.items()
            if type(value) is int
        ]

    def rows_argument(self) -> Rows:
        return [
            (block, each.offset, each.size, each.kind)
            for block, kernel in self._kernels()
            for each in kernel.arguments or ()
        ]

    def rows_inline_statement(self) -> Rows:
        module = self.module
        if not module.inline_statements:
            return
        own = (each for each in enumerate(module.instructions) if each[1].location.file == module.name)
        lines = sorted((instruction.location.line, position) for position, instruction in own)
        for first, last in module.inline_statements:
            start, end = bisect_left(lines, (first, 0)), bisect_left(lines, (last, 0))
            if start < len(lines):
                yield first, lines[start][1], lines[start][1] + end - start

    def rows_op_word_ignored(self) -> Rows:
        wanted = {number for (number,) in self._derived("word_flow_wanted")}
        if not wanted:
            return
        from analyzer.flow.word_flow import ignored_words

        for operation, number in self.numbers.items():
            if number in wanted:
                yield from ((number, *pair) for pair in ignored_words(self._isa.semantics, operation))

    def rows_wave_goes(self) -> Rows:
        def positions(relation: str) -> list[int]:
            return [at for (at,) in self._derived(relation) if 0 <= at < len(self.module.instructions)]

        wanted = positions("wave_goes_wanted")
        return self.branch_outcomes(wanted, positions("exec_as_at_start")) if wanted else []

    def rows_same_in_all_waves(self) -> Rows:
        wanted = [at for (at,) in self._derived("sameness_wanted") if 0 <= at < len(self.module.instructions)]
        return self.same_in_all_waves(wanted) if wanted else []

    def rows_required_block(self) -> Rows:
        for block, kernel in self._kernels():
            match kernel.metadata.get(".reqd_workgroup_size"):
                case [int(x), int(y), int(z)] if min(x, y, z) > 0:
                    yield block, x, y, z

    def rows_start_of(self) -> Rows:
        return Columns(range(len(self.starts)), self.starts)

    def rows_value_read(self) -> Rows:
        return self.definitions.read

    def rows_value_replaced(self) -> Rows:
        return self.definitions.replaced

    def rows_value_merged(self) -> Rows:
        return self.definitions.merged

    def rows_exec_at(self) -> Rows:
        return self.definitions.exec_at

    @cached_property
    def starts(self) -> Sequence[int]:
        return block_starts(self.flow)

    def rows_lds_address(self) -> Rows:
        wanted = [
            at for (at,) in self._derived("lds_address_wanted") if 0 <= at < len(self.module.instructions)
        ]
        return self.lds_accesses(wanted) if wanted else []

    @cached_property
    def _rehearsed(self) -> Mapping[str, Rows]:
        if not any(self._derived("rehearsal_limits")):
            return {}
        from analyzer.check.rehearsals import rehearse

        return rehearse(self.module, self._isa.semantics, dict(self._kernels()), self.numbers, self._derived)

    def rows_rehearsed(self) -> Rows:
        return self._rehearsed.get("rehearsed", [])

    def rows_rehearsed_meeting(self) -> Rows:
        return self._rehearsed.get("rehearsed_meeting", [])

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
        running: list[tuple[str, int, int, int]] = []
        totals: list[tuple[str, int, int, int]] = []
        added_at = list(map(parts.get, self.module.operations))
        for block, (first, last) in enumerate(self.flow.blocks):
            start = (0, self.starts[block])
            sums: dict[str, tuple[int, int]] = {}
            for position in range(first, last + 1):
                for name, amount in added_at[position] or ():
                    total, previous = sums.get(name, start)
                    running.append((name, position, total + amount, previous))
                    sums[name] = total + amount, position
            totals += [(name, block, *end) for name, end in sums.items()]
        return _columns(running, 4), _columns(totals, 4)

    def rows_running_total(self) -> Rows:
        return self._tallies[0]

    def rows_block_total(self) -> Rows:
        return self._tallies[1]

    def rows_block_start(self) -> Rows:
        return [(-1 - block, block) for block in range(len(self.starts))]

    def _with_negative_starts(self, name: str, *columns: int) -> Rows:
        negative = {start: -1 - block for block, start in enumerate(self.starts)}
        for row in self._rows(name):
            yield tuple(
                negative.get(value, value) if at in columns else value for at, value in enumerate(row)
            )


def _columns(rows: Sequence[Sequence[Any]], width: int) -> Columns:
    """Of rows that differ."""
    return Columns(*(list(map(itemgetter(each), rows)) for each in range(width)))


def _tree(dominators: Dominators) -> Rows:
    return [(block, parent) for block, parent in dominators.parent.items() if parent != OUTSIDE]
