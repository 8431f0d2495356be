"""Runs one instruction on value numbers, from the terms that the interpreter compiles."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from analyzer.compare.running import contacts
from analyzer.compare.running.forks import LANE_PATH, PATH, Fork
from analyzer.compare.running.memory import SymbolicMemory
from analyzer.compare.values import logic
from analyzer.compare.values.algebra import Algebra
from analyzer.compare.values.evaluation import Evaluation
from analyzer.compare.values.graph import is_symbolic
from analyzer.flow.operations import Form
from analyzer.isa.semantics import Semantics
from analyzer.machine.compile.accesses import FILES
from analyzer.machine.compile.compiler import Compiler, Outcome, Plan, Step
from analyzer.machine.compile.program import Program, bodies_of, layout_of, numbered_registers
from analyzer.machine.helpers import FloatMode
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.cohort import Cohort
from analyzer.machine.runtime.memory import Access, Memory
from analyzer.prove.solver import Undecided
from analyzer.sanitize.footprint import footprint
from analyzer.terms import term as t
from analyzer.terms.flatten import Flat, Store, Write
from analyzer.terms.normal import Normaliser
from analyzer.terms.term import Op, Term

MAX_SYMBOLIC_STEPS = 200_000

_ANY_ORDER = {Op.ADD: 1, Op.SUB: 1, Op.AND: 2, Op.OR: 3, Op.XOR: 4}
_FLOAT_SUM = 5
_UNREPEATABLE = ("clock", "barrier_state")
_MIXING = ("matrix", "cross_lane")


class _Lowered(NamedTuple):
    """`plan` has only the plain stores, and `atomics` the new value for each load that is stored back."""

    plan: Plan
    atomics: dict[Term, Term]
    active: Term
    used: frozenset[Term]
    mixing: frozenset[str]
    is_repeatable: bool


@lru_cache(maxsize=16384)
def _lowered(semantics: Semantics, forms: tuple[Form, ...]) -> _Lowered:
    compiler = Compiler(layout_of(semantics, forms), FloatMode())
    plan = compiler.plan(bodies_of(semantics, forms))
    stores = compiler.accesses.plan(plan.terms, plan.stores)
    effects = {
        term.value.name: semantics.vocabulary.helpers[term.value.name].effect
        for term in plan.terms
        if term.op is Op.CALL
    }
    writes = plan.writes
    if not footprint(semantics, forms).touches_memory:
        # The low half of a wide sum must not depend on the high halves, which often hold junk.
        flat = Normaliser().flat(Flat(tuple(Write(word, value, t.TRUE) for word, value, _ in writes), (), ()))
        writes = [(old[0], new.value, old[2]) for old, new in zip(writes, flat.writes, strict=True)]
    plan = plan._replace(writes=writes, stores=stores)
    mixing = frozenset(name for name, effect in effects.items() if effect in _MIXING)
    is_repeatable = not any(effect in _UNREPEATABLE for effect in effects.values())
    return _Lowered(
        plan, compiler.accesses.atomics, compiler.active, frozenset(plan.terms), mixing, is_repeatable
    )


class SymbolicProgram(Program):
    """With `regroups`, floats may be added up in any order.

    `has_conditions` says that data has masked or steered.
    """

    algebra: Algebra
    regroups = has_regrouped = has_conditions = False
    symbolic_steps = 0

    def setting(self, cohort: Cohort) -> Value:
        registers = cohort.registers
        if is_symbolic(registers["mode"]):
            raise Undecided("MODE depends on the data")
        if is_symbolic(registers["m0"]) and any(
            self.is_indexing(int(each)) for each in registers["mode"].flat
        ):
            raise Undecided("the index of its registers depends on the data")
        return super().setting(cohort)

    def step(self, index: int, forms: tuple[Form, ...], mode: FloatMode, arguments: tuple[Any, ...]) -> Step:
        plain, found = super().step(index, forms, mode, arguments), footprint(self.semantics, forms)
        lowered = _lowered(self.semantics, forms)
        names = {
            word: arguments[name] if isinstance(name, int) else name for word, name in found.names.items()
        }
        inputs = {names[word] for word in found.inputs} | (
            {"exec_lo", "exec_hi"} if found.is_vector else set()
        )
        is_local = not (found.touches_memory or any(term.op is Op.REGISTER for term in lowered.used))

        def step(cohort: Cohort, memory: Memory) -> Outcome | None:
            assert isinstance(memory, SymbolicMemory)
            memory.position = index
            if not lowered.is_repeatable:
                raise Undecided("its result depends on timing")
            if is_local and not any(is_symbolic(cohort.registers[name]) for name in inputs):
                outcome = plain(cohort, memory)
                cohort.settle()
                return outcome
            self.symbolic_steps += 1
            if self.symbolic_steps > MAX_SYMBOLIC_STEPS:
                raise Undecided(
                    f"more than {MAX_SYMBOLIC_STEPS:,} instructions run on symbols; try a smaller launch"
                )
            return _Execution(self, cohort, memory, lowered, names, arguments, mode, found.is_vector).run()

        return step


class _Execution:
    def __init__(
        self,
        program: SymbolicProgram,
        cohort: Cohort,
        memory: SymbolicMemory,
        lowered: _Lowered,
        names: dict[Term, str],
        arguments: tuple[Any, ...],
        mode: FloatMode,
        is_vector: bool,
    ) -> None:
        self._program, self._cohort, self._memory, self._lowered = program, cohort, memory, lowered
        self._names, self._mode, self._is_vector = names, mode, is_vector
        self._addresses = {"PC": arguments[0], "following": arguments[1]}
        self._registers, self._graph, self._logic = (
            cohort.registers,
            program.algebra.graph,
            program.algebra.logic,
        )
        self._found: dict[Term, Value] = {}
        self._of = self._evaluation().of
        self._active = self._running = np.True_
        if is_vector:
            is_plain = not any(is_symbolic(self._registers[name]) for name in ("exec_lo", "exec_hi"))
            self._active = cohort.active_lanes() if is_plain else self._of(lowered.active)
            self._running = self._on_path(self._active)
            program.has_conditions |= is_symbolic(self._active)

    def _evaluation(self) -> Evaluation:
        lowered = self._lowered
        return Evaluation(
            self._program.algebra, self._cohort.shape, self._leaf, lowered.active, self._mode, lowered.mixing
        )

    def _on_path(self, condition: Value) -> Value:
        path = self._registers[LANE_PATH if self._is_vector else PATH]
        return self._logic.of(logic.AND, condition, path) if is_symbolic(path) else condition

    def run(self) -> Outcome | None:
        try:
            return self._run()
        finally:
            del self._of  # It refers back to this, and its arrays should not wait for the collector.

    def _run(self) -> Outcome | None:
        plan, of, registers = self._lowered.plan, self._of, self._registers
        if plan.events:
            raise Undecided("it depends on the data")
        for load, new in self._lowered.atomics.items():
            self._update(load, new)
        results = [of(value, is_masked) for _, value, is_masked in plan.writes]
        target = self._target(plan.target) if plan.target else None
        stores = [
            (each, *self._place(each.address, each.guard), of(each.value, self._masks(each.guard)))
            for each in plan.stores
        ]
        for store, *given in stores:
            self._store(store, *given)
        for (word, _, is_masked), value in zip(plan.writes, results, strict=True):
            name = self._names[word]
            registers[name] = self._logic.kept(self._active, value, registers[name]) if is_masked else value
        sets_mode = any(self._names[word] == "mode" for word, _, _ in plan.writes)
        return Outcome(target, sets_mode, ()) if plan.target or sets_mode else None

    def _target(self, target: Term) -> Any:
        parts = [self._of(each) for each in (target.args if target.op is Op.SELECT else [target])]
        if any(map(is_symbolic, parts[-2:])):
            raise Undecided("where it jumps depends on the data")
        self._program.has_conditions |= is_symbolic(parts[0])
        return Fork(*parts) if is_symbolic(parts[0]) else self._of(target)

    # Registers

    def _leaf(self, term: Term, in_active: bool) -> Value:
        if term.op is Op.LOAD:
            return self._found[term] if term in self._found else self._load(term)
        if term.op is Op.REGISTER:
            return self._registers[self._numbered(term.value, self._of(term.args[0]))]
        if term.value in self._addresses:
            return self._addresses[term.value]
        # A masked write reads EXEC without naming it.
        name = self._names.get(term) or ("exec_lo", "exec_hi")[self._exec_words().index(term)]
        value = self._registers[name]
        if not is_symbolic(value):
            return value
        if not in_active:
            return self._graph.settled(self._logic.given(self._registers[PATH], value), 32)
        value = self._logic.given(self._running, value)
        is_idle = self._active == 0
        if value.ndim and is_idle.any():
            # Idle lanes follow one that is not, so that their junk does not make the whole array symbolic.
            value, is_idle = np.broadcast_arrays(value, is_idle)
            value = np.where(is_idle, 0 if is_idle.all() else value.flat[is_idle.argmin()], value)
        return self._graph.settled(value, 32)

    def _exec_words(self) -> list[Term]:
        return [each for each in t.in_order([self._lowered.active]) if each.op is Op.STATE]

    def _numbered(self, file: str, number: Value) -> str:
        name = numbered_registers(self._program.semantics).get((file, int(number.flat[0])))
        if is_symbolic(number) or (number != number.flat[0]).any() or not name:
            raise Undecided("the register that it picks depends on the data or the wave")
        return name

    # Memory

    def _masks(self, guard: Term) -> bool:
        return self._lowered.active in t.conjuncts(guard)

    def _place(self, address: Term, guard: Term) -> tuple[Value, int, Value]:
        """An address less its constant part, that part, and where the access is made."""
        offset = 0
        if address.op is Op.ADD and address.args[1].op is Op.CONSTANT:
            address, offset = address.args[0], t.signed_value(address.args[1].value, address.bits)
        where = self._running if guard is self._lowered.active else self._on_path(self._of(guard))
        return self._of(address, self._masks(guard)), offset, where

    def _load(self, load: Term) -> Value:
        address, offset, guard = self._place(*load.args)
        access = Access(load.value, offset, load.bits // 8, False, self._is_vector)
        return self._found.setdefault(load, self._memory.load(self._cohort, access, address, guard))

    def _store(self, store: Store, address: Value, offset: int, guard: Value, value: Value) -> None:
        if store.space in FILES:
            name = self._numbered(store.space, address + address.dtype.type(offset % 2**32))
            self._registers[name] = self._logic.kept(guard, value, self._registers[name])
        else:
            access = Access(store.space, offset, store.value.bits // 8, True, self._is_vector)
            self._memory.store(self._cohort, access, address, guard, value)

    def _update(self, load: Term, new: Term) -> None:
        address, offset, guard = self._place(*load.args)
        others = {term: term for term in t.in_order([new]) if term.op is Op.LOAD}
        new = t.substitute(new, {**others, **dict.fromkeys(t.conjuncts(load.args[1]), t.TRUE)})

        def result(old: Value) -> Value:
            self._found[load] = old
            return self._evaluation().of(new, self._masks(load.args[1]))

        access = Access(load.value, offset, load.bits // 8, True, self._is_vector)
        self._found[load] = self._memory.update(
            self._cohort, access, address, guard, self._kind(load, new), result
        )

    def _kind(self, load: Term, new: Term) -> int:
        """Updates of one kind leave the same whatever their order, if none looks at what it found."""
        total = new.args[0] if new.op is Op.BITCAST else new
        is_sum = total.op is Op.FLOAT and total.value.name == "add" and self._program.regroups
        self._program.has_regrouped |= is_sum
        kind = _FLOAT_SUM if is_sum else _ANY_ORDER.get(total.op)
        rest = [each for each in total.args if t.raw(each) is not load]
        is_simple = (
            len(rest) == 1
            and load not in t.in_order(rest)
            and (total.op is not Op.SUB or total.args[0] is load)
        )
        return contacts.EXCHANGE + (
            kind * load.bits if kind and is_simple and load not in self._lowered.used else 0
        )
