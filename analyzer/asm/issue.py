"""Evaluates issue trees: whether an instruction is skipped, and which registers it really uses."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from analyzer.asm.instruction.syntax_tables import syntax_tables
from analyzer.asm.model import Operation, Register
from analyzer.isa.semantics import Semantics
from analyzer.terms import term as t
from analyzer.terms.flatten import Effect, flatten
from analyzer.terms.operators import FlattenError
from analyzer.terms.term import FALSE, TRUE, Op, Term
from analyzer.trees.nodes import Kind, Node

_M0 = t.state("M0", 32)
_MISUSE = "an @issue text may only skip an instruction or renumber its operands, by MODE and M0"


def issued(semantics: Semantics, operation: Operation, mode: int, m0: int) -> Operation | None:
    """The operation with the registers that it really uses, or None if it is skipped."""
    if (
        operation.partner
        and (partner := issued(semantics, operation.partner, mode, m0)) is not operation.partner
    ):
        operation = replace(operation, partner=partner)
    tree = semantics.issue(operation.variant)
    for name, arguments, guard in _effects(semantics, tree, operation.variant.wave, mode, m0) if tree else ():
        effect = semantics.vocabulary.helpers[name].effect
        if guard is TRUE and effect == "skip":
            return None
        if (
            guard is not TRUE
            or effect not in ("index", "bank")
            or [each.op for each in arguments] != [Op.OPERAND, Op.CONSTANT]
        ):
            raise FlattenError(_MISUSE)
        operation = _renumbered(semantics, operation, effect, arguments[0].value, arguments[1].value)
    return operation


@lru_cache(maxsize=256)
def depends_on_m0(semantics: Semantics, wave: int, mode: int) -> bool:
    """Whether M0 has a say in how any instruction is issued, under this MODE."""
    effects = [each for _, tree in semantics.issue_trees for each in _effects(semantics, tree, wave, mode)]
    return _M0 in t.in_order([term for each in effects for term in (each.guard, *each.arguments)])


@lru_cache(maxsize=1024)
def _effects(semantics: Semantics, tree: Node, wave: int, mode: int, m0: int | None = None) -> list[Effect]:
    roles = {
        node.value: t.operand(node.value, 64, False) for node in tree.walk() if node.kind is Kind.INSTOPERAND
    }
    flat = flatten(
        tree, is_vector=False, wave=wave, state=semantics.vocabulary.state, operands=roles, fields={}
    )
    if flat.writes or flat.stores:
        raise FlattenError(_MISUSE)
    state: dict[Term, Term] = {t.state("MODE", 32): t.constant(mode, 32)}
    state[_M0] = _M0 if m0 is None else t.constant(m0, 32)
    return [
        Effect(name, tuple([t.substitute(each, state) for each in arguments]), known)
        for name, arguments, guard in flat.effects
        if (known := t.substitute(guard, state)) is not FALSE
    ]


def _renumbered(semantics: Semantics, operation: Operation, effect: str, role: str, amount: int) -> Operation:
    """A bank replaces any that the reader has worked out."""
    register = operation.operands.get(role)
    if not isinstance(register, Register) or register.file not in ("v", "a"):
        return operation
    tables = syntax_tables(semantics.target, semantics.knowledge)
    bank = tables.limits(operation.variant.mnemonic)["named_vectors"]
    first = register.first + amount if effect == "index" else register.first % bank + amount * bank
    if first == register.first:
        return operation
    if first + register.size > tables.register_files[register.file][1]:
        raise FlattenError(f"the {effect} {amount} takes {register} past the last register")
    return replace(operation, operands={**operation.operands, role: register._replace(first=first)})
