"""The interpreter's plans of instructions, with what native code needs to know of them, and their fusion."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from analyzer.asm.abi.address_space import PRIVATE_BUFFER
from analyzer.flow.operations import Form
from analyzer.isa.semantics import Semantics
from analyzer.machine.compile.accesses import Accesses
from analyzer.machine.compile.compiler import Compiler, Plan, state_words
from analyzer.machine.compile.program import bodies_of, layout_of
from analyzer.machine.helpers import FloatMode
from analyzer.machine.native.functions import Task
from analyzer.machine.native.tables import Kind
from analyzer.machine.runtime.barriers import WORKGROUP_BARRIER
from analyzer.terms import term as t
from analyzer.terms.flatten import Effect
from analyzer.terms.term import FALSE, TRUE, Op, Term

_EVENTS = {
    "end_program": Kind.END,
    "barrier": Kind.SIGNAL | Kind.WAIT,
    "barrier_signal": Kind.SIGNAL,
    "barrier_wait": Kind.WAIT,
}
# Helpers whose results depend on what other waves have done.
_ORDERED_HELPERS = frozenset({"clock", "barrier_is_first", "barrier_is_last"})
_COMMUTING = frozenset({Op.ADD, Op.SUB, Op.AND, Op.OR, Op.XOR})


class Lowered(NamedTuple):
    """`kind` is PYTHON if only the interpreter's scheduler knows what it does to a wave."""

    task: Task
    kind: int
    reads_order: bool
    has_ordered_atomic: bool  # Waves that do it in another order get other results.
    can_fuse: bool


def word(key: int | str, is_vector: bool) -> Term:
    """A register, by its name or by its position among the words of an instruction's operands."""
    return Term(Op.STATE, t.unsigned(32), (), (key,), is_vector)


class _Planner(Compiler):
    def words(self, place: Term) -> list[Term]:
        if place.op is Op.STATE:
            return [word(name, place.varying) for name in state_words(place.value, place.bits)]
        keys = [key for keys in self.keys.values() for key in keys]
        return [word(keys.index(key), place.varying) for key in self.keys[place.value]]


@lru_cache(maxsize=16384)
def lowered(
    semantics: Semantics, forms: tuple[Form, ...], register: int, fast_matrices: bool, is_private: bool | None
) -> Lowered:
    """`register` is MODE. If `is_private` is given, a wave whose descriptor says otherwise is declined."""
    layout, bodies = layout_of(semantics, forms), bodies_of(semantics, forms)
    planner = _Planner(layout, mode := FloatMode.of(register, fast_matrices))
    plan, unless = planner.plan(bodies), FALSE
    if is_private is not None:
        base = t.extract(planner.lower(dict(forms[0].operands)["rsrc"]), 0, 48)
        unless = t.binary(Op.XOR, t.equals(base, PRIVATE_BUFFER), t.constant(is_private, 1))
    terms, accesses = plan.terms, planner.accesses
    stores = accesses.plan(terms, plan.stores)
    sees_inactive = planner.sees_inactive_lanes(terms, plan.writes, stores)
    written = {place.value[0] for place, *_ in plan.writes}
    kind = Kind.PYTHON if "mode" in written else _kind(plan)
    is_local = not plan.stores and all(
        term.bits <= 64 and (term.op is not Op.LOAD or (term.value == "LDS" and term.varying))
        for term in terms
    )
    return Lowered(
        Task(plan, terms, stores, accesses, mode, layout.wave, planner.active, sees_inactive, unless),
        kind,
        any(term.op is Op.CALL and term.value.name in _ORDERED_HELPERS for term in terms),
        _has_ordered_atomic(plan, accesses),
        kind in (Kind.PLAIN, Kind.BRANCH) and is_local and unless is FALSE and not sees_inactive,
    )


def _kind(plan: Plan) -> int:
    if not plan.events:
        return Kind.BRANCH if plan.target else Kind.PLAIN
    kinds = [_event_kind(event) for event in plan.events]
    return (
        sum(set(kinds)) if all(kinds) and len(set(kinds)) == len(kinds) and not plan.target else Kind.PYTHON
    )


def _event_kind(event: Effect) -> int:
    numbers = [each.known if each.type.base == "U" else None for each in event.arguments[:1]]
    is_usual = all(number is not None and number % 256 == WORKGROUP_BARRIER % 256 for number in numbers)
    return _EVENTS.get(event.name, Kind.PYTHON) if event.guard is TRUE and is_usual else Kind.PYTHON


def _has_ordered_atomic(plan: Plan, accesses: Accesses) -> bool:
    for load, new in accesses.atomics.items():
        new = t.substitute(new, dict.fromkeys(t.conjuncts(load.args[1]), TRUE) | {load: load})
        others = [each for each in new.args[1:] if load in t.in_order([each])]
        if load in t.in_order(plan.results) or new.op not in _COMMUTING or new.args[0] is not load or others:
            return True
    return False


class Use(NamedTuple):
    """An instruction: its task and kind, the names of its operands' words, its address and the next."""

    task: Task
    kind: int
    names: tuple[str, ...]
    addresses: tuple[int, int]

    def meaning(self, leaf: Term) -> str | int:
        """The name of a register, or an address."""
        if isinstance(leaf.value, str):
            return self.addresses[leaf.value != "PC"]
        (key,) = leaf.value
        return self.names[key] if isinstance(key, int) else str(key)

    @property
    def writes_exec(self) -> bool:
        return any(self.meaning(place) in state_words("EXEC", 64) for place, *_ in self.task.plan.writes)


@lru_cache(maxsize=1024)
def fused(uses: tuple[Use, ...], unread: frozenset[str]) -> Task:
    """One task for instructions that can fuse, without the writes that are `unread`.

    The last may be a branch. No lane reads another, and only scalar instructions follow a change of EXEC. So
    only the last write to a register needs its mask.
    """
    writes: dict[str | int, tuple[Term, Term, bool]] = {}
    target, loads = None, []  # Even one whose result is overwritten must be checked.
    for use in uses:
        given = {}
        for leaf in [term for term in use.task.terms if term.op is Op.STATE]:
            name = use.meaning(leaf)
            first = word(name, leaf.varying) if isinstance(name, str) else t.constant(name, 64)
            given[leaf] = writes[name][1] if name in writes else first
        loads += [t.substitute(term, given) for term in use.task.terms if term.op is Op.LOAD]
        target = use.task.plan.target and t.substitute(use.task.plan.target, given)
        for place, value, is_masked in use.task.plan.writes:
            name = use.meaning(place)
            writes[name] = word(name, place.varying), t.substitute(value, given), is_masked
    plan, model = (
        Plan([write for name, write in writes.items() if name not in unread], target, [], []),
        uses[0].task,
    )
    terms, accesses = [*t.in_order([*plan.results, *loads])], Accesses(model.accesses.source, is_vector=True)
    accesses.plan(terms, [])
    return replace(model, plan=plan, terms=terms, accesses=accesses, is_fused=True)
