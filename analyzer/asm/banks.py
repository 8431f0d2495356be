"""Gives vector registers their whole numbers, on a target where MODE holds the upper bits.

Checks take this reading, which follows the branches that have labels. A run looks at MODE itself.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

from analyzer.asm.instruction.syntax_tables import syntax_tables
from analyzer.asm.issue import issued
from analyzer.asm.model import Constant, Label, Line, Module, Operation, Unread
from analyzer.isa.semantics import NoSemanticsError, Semantics, load_semantics
from analyzer.knowledge.folders import Knowledge
from analyzer.terms import term as t
from analyzer.terms.flatten import flatten
from analyzer.terms.operators import FlattenError
from analyzer.terms.term import Op

# The bits of MODE that are sure to be set, and those that may be.
_Bits = tuple[int, int]
_MODE = t.state("MODE", 32)


def with_banks(module: Module, knowledge: Knowledge) -> Module:
    """Kernels, functions and whatever no branch leads to start in bank 0."""
    tables = syntax_tables(module.target, knowledge)
    if tables.register_files["v"][1] <= tables.limits("")["named_vectors"]:
        return module
    semantics = load_semantics(module.target, knowledge)
    in_mode = cache(partial(_in_mode, semantics))
    instructions, unsure = list(module.instructions), []
    for index, (least, most) in _modes(module, semantics, tables.boundaries).items():
        instruction = instructions[index]
        if most and instruction.operation:
            operation = in_mode(instruction.operation, least)
            if operation is None or _operands(operation) != _operands(in_mode(instruction.operation, most)):
                line = Line(instruction.text, instruction.comment, instruction.location)
                unsure.append(Unread("bank", line, instruction.address))
            instructions[index] = instruction._replace(operation=operation or instruction.operation)
    return replace(module, instructions=instructions, unread=(*module.unread, *unsure))


def _in_mode(semantics: Semantics, operation: Operation, mode: int) -> Operation | None:
    try:
        return issued(semantics, operation, mode, 0)
    except FlattenError:
        return None


def _operands(operation: Operation | None) -> object:
    return operation and (operation.operands, _operands(operation.partner))


def _modes(module: Module, semantics: Semantics, boundaries: dict[str, str]) -> dict[int, _Bits]:
    """Before each instruction."""
    change_of = cache(partial(_change, semantics))
    entries = [module.index_at(module.symbols.get(name, -1)) for name in module.functions]
    entries += [start for kernel in module.kernels for start in module.starts(kernel)]
    modes: dict[int, _Bits] = {}
    for entry in (*entries, *range(len(module.instructions))):
        pending = [] if entry is None or entry in modes else [(entry, (0, 0))]
        while pending:
            index, (least, most) = pending.pop()
            known = modes.get(index, (least, most))
            joined = least & known[0], most | known[1]
            if modes.get(index) != joined:
                modes[index] = joined
                operation = module.instructions[index].operation
                change = operation and operation.variant.encoding.startswith("sop") and change_of(operation)
                after = change(joined) if change else joined
                pending += [(each, after) for each in _successors(module, index, boundaries)]
    return modes


def _successors(module: Module, index: int, boundaries: dict[str, str]) -> Iterator[int]:
    instruction = module.instructions[index]
    values = instruction.operation.operands.values() if instruction.operation else ()
    addresses = [value.address for value in values if isinstance(value, Label)]
    addresses += [instruction.address + instruction.size] * (instruction.mnemonic not in boundaries)
    return (found for found in map(module.index_at, addresses) if found is not None)


def _change(semantics: Semantics, operation: Operation) -> Callable[[_Bits], _Bits] | None:
    """What a scalar instruction does to MODE, if anything. It is taken to treat each bit by itself."""
    source = semantics.text(operation.variant.mnemonic).source
    if not source or "MODE" not in source.text:
        return None
    operands = {
        role: t.constant(value.value, 32) if isinstance(value, Constant) else t.operand(role, 32, False)
        for role, value in operation.operands.items()
    }
    try:
        body, state = semantics.bound(operation.variant).body, semantics.vocabulary.state
        flat = flatten(
            body, is_vector=False, wave=operation.variant.wave, state=state, operands=operands, fields={}
        )
    except (FlattenError, NoSemanticsError):
        return None
    if not (value := next((write.value for write in flat.writes if write.place is _MODE), None)):
        return None
    registers = [term for term in t.in_order([value]) if term.op is Op.OPERAND]

    def after(mode: int, register: int) -> int:
        known = {_MODE: t.constant(mode, 32), **dict.fromkeys(registers, t.constant(register, 32))}
        return int(t.substitute(value, known).value)

    return cache(lambda bits: (after(bits[0], 0), after(bits[1], t.ones(32))))
