"""Compiles a plan to a function that carries it out for a list of waves, one after another.

The function gives the number of waves that it did. It *declines* a wave, before changing anything of it, on
meeting a fault or a value that only NumPy has a rule for.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from analyzer.machine.compile.accesses import FILES, WIDEST_SPAN, Accesses, further, split_address
from analyzer.machine.compile.compiler import Plan
from analyzer.machine.helpers import FloatMode
from analyzer.machine.native import accesses, matrices
from analyzer.machine.native.ir import Code, Uncovered, Value
from analyzer.machine.native.jit import Jit
from analyzer.machine.native.lanes import Lanes, Pass, words
from analyzer.machine.native.registers import SCALAR_BYTES
from analyzer.machine.native.tables import Batch, Wave, row
from analyzer.machine.runtime.memory import WIDEST_SCALAR_LOAD
from analyzer.support.graphs import children_first
from analyzer.terms import term as t
from analyzer.terms.flatten import Store
from analyzer.terms.term import FALSE, Op, Term

MAX_TERMS = 1500  # More would take longer to compile than they are likely to run.
_MATRIX_COST = 500


@dataclass(frozen=True, eq=False)
class Task:
    """`terms` are all that it needs. `stores` leaves out atomics, and `active` is a lane's bit of EXEC.

    A wave is declined if the scalar test `unless` holds.
    """

    plan: Plan
    terms: list[Term]
    stores: list[Store]
    accesses: Accesses
    mode: FloatMode
    wave: int
    active: Term
    sees_inactive_lanes: bool
    unless: Term = FALSE
    is_fused: bool = False

    @property
    def is_idle(self) -> bool:
        return not (self.plan.writes or self.plan.target or self.uses_memory)

    @cached_property
    def uses_memory(self) -> bool:
        return bool(self.plan.stores) or any(term.op is Op.LOAD for term in self.terms)


class Function(NamedTuple):
    """It takes the batch, its operands, the waves' numbers and their count.

    An operand is a number, or the leaf that stands for a register or for the instruction's address.
    """

    code: Code
    operands: list[Term | int]
    cost: int


@lru_cache(maxsize=16384)
def function_for(jit: Jit, task: Task) -> Function:
    terms = task.terms
    if len(terms) > MAX_TERMS:
        raise Uncovered(f"more than {MAX_TERMS:,} operations")
    if any(store.space in FILES for store in task.plan.stores):
        raise Uncovered("registers that are chosen by number")
    try:
        writer = _Writer(jit, task, is_direct=True)
    except _DeclinesLate:
        writer = _Writer(jit, task, is_direct=False)
    if writer.may_decline and (task.plan.target or task.plan.events):
        raise Uncovered("a rare value in a branch")
    return Function(writer.code, writer.operands, writer.cost + len(terms) // 8)


def _access(load: Term) -> tuple[str, Term, Term, int]:
    """Its space, address, guard and size in bits."""
    return load.value, load.args[0], load.args[1], load.bits


def _blend(_jit: Jit, wave: int) -> Code:
    code = Code(3)
    register, new, mask = code.parameters
    with code.loop(wave, 8) as first:
        at = Pass(first, 8, {})
        at.store(register, accesses.lane_bits(mask, first, 8).select(at.load(new, 32), at.load(register, 32)))
    return code


class _DeclinesLate(Exception):
    """So results must be staged before any register is written."""


class _Writer(Lanes):
    def __init__(self, jit: Jit, task: Task, is_direct: bool) -> None:
        super().__init__(jit, Code(4), task.wave, task.mode, task.is_fused)
        self.task, self.is_direct = task, is_direct
        self.operands: list[Term | int] = []
        self.cost, self.may_decline = 1, False
        self._lanes = task.wave if task.accesses.is_vector else 1
        self._registers: dict[Term, Value] = {}
        self._sites: dict[tuple[object, ...], Value] = {}
        self._has_written = False
        self._loads = [
            each for each in task.terms if each.op is Op.LOAD and each not in task.accesses.atomics
        ]
        self._batch, _, waves, count = self.code.parameters
        with self.code.loop(count) as self._done:
            self._number = waves[self._done]
            self._offsets = self._number * SCALAR_BYTES, self._number * (4 * self.wave)
            self._write(task.plan, task.stores)
        self.code.give(count)

    def _write(self, plan: Plan, stores: list[Store]) -> None:
        atomics = self.task.accesses.atomics
        self.prepare([self.task.unless, self.task.active])
        if self.task.unless is not FALSE:
            self.decline(self.value(self.task.unless))
        # Every check is made before any memory changes.
        for load in atomics:
            self._site(*_access(load), True)
        places = [self._site(space, at, guard, value.bits, True) for space, at, value, guard in stores]
        self.prepare([*atomics, *self._loads, *plan.results, *[store.value for store in stores]])
        vectors = [write for write in plan.writes if write[0].varying]
        scalars = [(word, self.varied(value)) for word, value, _ in plan.writes if not word.varying]
        if any(is_masked and not word.varying for word, _, is_masked in plan.writes):
            raise Uncovered("a scalar that EXEC masks")
        if vectors and not self.is_direct:
            values = [value for _, value, _ in vectors if value.varying]
            self.staged.update(zip(values, self.spill(values), strict=True))
        self._store(stores, places)
        self._has_written |= bool(stores)
        if vectors:
            self._write_vectors(vectors)
        for word, value in scalars:
            self._register(word).store(value)
        if plan.target:
            row(self._batch[Batch.WAVES], self._number)[Wave.TARGET] = self.varied(plan.target)

    def _write_vectors(self, writes: list[tuple[Term, Term, bool]]) -> None:
        """A vector of lanes reads all its sources before it writes, and no others read those lanes."""
        mask = self.mask(self.task.active)
        is_partial, size = mask.ne(t.ones(self.wave)), 4 * self.wave
        # Under a partial mask, results go aside and are blended in afterwards.
        aside, places, blends = self.code.buffer(size * len(writes)), [], []
        for number, (word, _, is_masked) in enumerate(writes):
            places.append(register := self._register(word))
            if is_masked:
                blends.append((register, own := aside + size * number))
                places[-1] = is_partial.select(own, register)
        with self.each_vector([value for _, value, _ in writes]) as at:
            self._has_written |= at.lanes < self.wave
            values = [self.varied(value, at) for _, value, _ in writes]
            self.settle_doubts()
            for place, value in zip(places, values, strict=True):
                at.store(place, value)
        with self.code.when(is_partial, rarely=True):
            for register, own in blends:
                self.code.call(self.jit.routine(_blend, self.wave), register, own, mask)

    def _operand(self, operand: Term | int) -> Value:
        self.operands.append(operand)
        with self.code.at_entry():
            return self.code.parameters[1][len(self.operands) - 1]

    def _register(self, word: Term) -> Value:
        if word not in self._registers:
            self._registers[word] = self._operand(word)
        return self._registers[word] + self._offsets[word.varying]

    def parameter(self, term: Term) -> Value:
        return self._operand(term.value).resize(term.bits)

    def leaf(self, term: Term, at: Pass | None) -> Value:
        if isinstance(term.value, str):
            return self._operand(term)
        return at.load(self._register(term), 32) if at else self._register(term).load("i32")

    def decline(self, test: Value) -> None:
        if self._has_written:
            raise _DeclinesLate if self.is_direct else Uncovered("a rare value after a store")
        self.may_decline = True
        if test.lanes and self._pass and not self.task.sees_inactive_lanes:
            test = (test.mask() & self.mask(self.task.active) >> self._pass.first).ne(0)
        self.code.give_if(test.any(), self._done)

    def _site(self, space: str, address: Term, guard: Term, bits: int, writing: bool) -> tuple[Value, int]:
        """The lanes' addresses in this process, and the distance of these bits from them."""
        if space == "GDS" or address.bits != (32 if space in ("LDS", "SCRATCH") else 64):
            raise Uncovered(f"{space} with an address of {address.bits} bits")
        if bits not in (8, 16, 32, 64):
            raise Uncovered(f"an access of {bits} bits")
        (start, size), distance = self._span(space, address, guard, bits, writing)
        if (key := (space, start, size, guard, writing)) not in self._sites:
            self._sites[key] = self._locate(space, start, guard, size, writing)
        return self._sites[key], distance

    def _span(
        self, space: str, address: Term, guard: Term, bits: int, writing: bool
    ) -> tuple[tuple[Term, int], int]:
        """The start and size of what one check covers, and the distance of these bits from that start."""
        base, distance = split_address(address)
        span = self.task.accesses.spans.get((space, base, guard, writing), ())
        low, high = min(span, default=0), max(span, default=0)
        if not low <= distance <= high - bits // 8 or high - low > WIDEST_SPAN:
            low, high = distance, distance + bits // 8
        return (further(base, low), high - low), distance - low

    def _locate(self, space: str, address: Term, guard: Term, size: int, writing: bool) -> Value:
        (addresses,), mask = self._values([address]), self.mask(guard)
        found = self.code.buffer(8 * self._lanes + WIDEST_SCALAR_LOAD)
        locate = self.jit.routine(accesses.locate, space, self._lanes, writing, self.task.is_fused)
        own = self.code.parameters[1] + 8 * len(self.operands)
        is_well = self.code.call(
            locate, self._batch, self._number, addresses, mask, self._operand(size), found, own
        )
        self.decline(is_well.eq(0))
        self.cost += 8
        return found

    def _values(self, terms: list[Term]) -> Sequence[Value]:
        """Buffers with the values of those lanes that access memory."""
        if self._lanes > 1:
            return self.spill(terms)
        self.prepare(terms)
        buffers = [self.code.buffer(8) for _ in terms]
        for term, buffer in zip(terms, buffers, strict=True):
            buffer.store(self.varied(term))
        return buffers

    def _store(self, stores: list[Store], places: list[tuple[Value, int]]) -> None:
        buffers = self._values([store.value for store in stores]) if stores else ()
        for store, (found, distance), values in zip(stores, places, buffers, strict=True):
            scatter = self.jit.routine(accesses.scatter, self._lanes, store.value.bits)
            self.code.call(scatter, found, self._operand(distance), values)

    def stage(self, term: Term) -> None:
        if term.op is not Op.LOAD:
            self._call_on_wave(term)
            return
        is_atomic = term in self.task.accesses.atomics
        found, distance = self._site(*_access(term), is_atomic)
        if is_atomic:
            self._update(term, found, distance, results := self.buffer(term.bits))
            self.staged[term] = results
        elif self._lanes == 1:
            self.uniform[term] = (found[0] + distance).load(f"i{term.bits}")
        else:
            self._gather(term, found)

    def _gather(self, first: Term, found: Value) -> None:
        """Of all the loads that share its check and its size."""

        def kind(load: Term) -> tuple[object, ...]:
            return (
                load.bits,
                self._span(*_access(load), False)[0],
                load.value,
                load.args[1],
            )

        loads = (
            [each for each in self._loads if kind(each) == kind(first)] if first in self._loads else [first]
        )
        distances = self.code.parameters[1] + 8 * len(self.operands)
        self.operands += [self._span(*_access(load), False)[1] for load in loads]
        size = self.wave * first.bits // 8
        results = self.code.buffer(size * len(loads))
        self.code.call(
            self.jit.routine(accesses.gather, self.wave, first.bits), found, distances, len(loads), results
        )
        self.staged.update({load: results + size * number for number, load in enumerate(loads)})

    def _update(self, load: Term, found: Value, distance: int, results: Value) -> None:
        """Lanes take turns. No other thread has the word, since its mark is this workgroup's."""
        new = self.task.accesses.atomics[load]
        if load.varying != (self._lanes > 1):
            raise Uncovered("an atomic update that is the same in all lanes")
        dependent, others = {load}, []
        for term in children_first([new], self.inputs):
            if not dependent.isdisjoint(term.args):
                dependent.add(term)
            elif term is not load:
                others.append(term)
        if any(term.op in (Op.LOAD, *t.ACROSS_LANES) for term in dependent - {load}):
            raise Uncovered("an atomic update across lanes")
        self.prepare(others)
        self._has_written = True
        with self.code.loop(self._lanes) as lane:
            address = found[lane]
            at = Pass(lane, 0, {load: (old := (address + distance).load(f"i{load.bits}"))})
            at.store(results, old)
            with self.code.when(address.ne(accesses.NOWHERE)):
                for term in children_first([new], self.inputs):
                    if term in dependent and term is not load:
                        at.values[term] = self.evaluate(term, at)
                (address + distance).store(self.value(new, at))

    def _call_on_wave(self, call: Term) -> None:
        if call.op is not Op.CALL:
            raise Uncovered(f"{call.op} of {call.bits} bits")
        routine, arguments = matrices.routine_for(self.jit, call, self.mode, self.wave)
        size, buffers = 4 * self.wave, []
        for registers in map(words, arguments):
            buffers.append(buffer := self.code.buffer(size * (len(registers) + 1)))
            self.spill(registers, [buffer + size * number for number in range(len(registers))])
        self.decline(self.code.call(routine, *buffers).eq(0))
        results = [buffers[0] + size * number for number in range(-(-call.bits // 32))]
        if call.bits > 64:
            self.staged.update(zip(words(call), results, strict=True))
        else:
            self.staged[call] = self.buffer(call.bits)
            with self.each_vector(()) as at:
                low, high = (at.load(each, 32).resize(64) for each in (results[0], results[-1]))
                at.store(self.staged[call], (low | high << 32).resize(call.bits))
        self.cost += _MATRIX_COST
