"""Writes the lines for one instruction's loads, stores and atomic updates."""

from __future__ import annotations

from collections import defaultdict

from analyzer.machine.compile.numpy_source import Source
from analyzer.machine.helpers.arithmetic import plain_sum
from analyzer.machine.runtime.atomics import Update
from analyzer.machine.runtime.memory import SPACES, Access
from analyzer.terms import term as t
from analyzer.terms.flatten import Store
from analyzer.terms.operators import FlattenError
from analyzer.terms.term import TRUE, Op, Term

FILES = ("VGPR", "SGPR")
WIDEST_SPAN = 1 << 16


def further(address: Term, distance: int) -> Term:
    return t.binary(Op.ADD, address, t.constant(distance, address.bits))


def split_address(address: Term) -> tuple[Term, int]:
    if address.op is Op.ADD and address.args[1].op is Op.CONSTANT:
        return address.args[0], t.signed_value(address.args[1].value, address.bits)
    if address.op is Op.CONSTANT:
        return t.constant(0, address.bits), address.value
    return address, 0


class Accesses:
    """`atomics` has the new value for each load whose place is also stored to.

    `places` has the site of each load or store that has been written, and the arguments that pick its bits.
    """

    def __init__(self, source: Source, is_vector: bool) -> None:
        self.source, self.is_vector = source, is_vector
        self.spans: dict[tuple[str, Term, Term, bool], list[int]] = defaultdict(list)
        self.sites: dict[tuple[str, Term, Term, bool], str] = {}
        self.atomics: dict[Term, Term] = {}
        self.places: dict[Term | Store, tuple[str, str]] = {}

    def plan(self, terms: list[Term], stores: list[Store]) -> list[Store]:
        """Find the atomic updates and the accesses that can share a check. Gives the plain stores."""
        loads = [term for term in terms if term.op is Op.LOAD]
        by_place = {(load.value, load.args[0], load.bits): load for load in reversed(loads)}
        plain = []
        for store in stores:
            if load := by_place.get((store.space, store.address, store.value.bits)):
                self.atomics[load] = t.select(store.guard, store.value, self.atomics.get(load, load))
            else:
                plain.append(store)
        accesses = [
            (load.value, load.args[0], load.args[1], False, load.bits)
            for load in loads
            if load not in self.atomics
        ]
        accesses += [(store.space, store.address, store.guard, True, store.value.bits) for store in plain]
        for space, address, guard, writing, bits in accesses:
            base, distance = split_address(address)
            self.spans[space, base, guard, writing] += [distance, distance + bits // 8]
        return plain

    def locate(self, space: str, address: Term, guard: Term, size: int, writing: bool) -> str:
        if space not in SPACES:
            raise FlattenError(f"it reads {space.lower()} memory")
        source, (base, offset) = self.source, split_address(address)
        access = source.refer(Access(space, offset, size, writing, self.is_vector))
        return source.assign(f"m.locate(w, {access}, {source.listed((base, guard))})")

    def site(self, space: str, address: Term, guard: Term, bits: int, writing: bool) -> tuple[str, str]:
        """A site, and the arguments that pick these bits from it."""
        if bits not in (8, 16, 32, 64):
            raise FlattenError(f"memory cannot be accessed {bits} bits at a time")
        base, distance = split_address(address)
        key = (space, base, guard, writing)
        low, high = min(self.spans[key]), max(self.spans[key])
        if high - low > WIDEST_SPAN:
            return self.locate(space, address, guard, bits // 8, writing), f"0, {bits // 8}"
        if key not in self.sites:
            self.sites[key] = self.locate(space, further(base, low), guard, high - low, writing)
        return self.sites[key], f"{distance - low}, {bits // 8}"

    def emit_stores(self, stores: list[Store]) -> None:
        source, lines = self.source, []
        for store in stores:
            space, address, value, guard = store
            if space in FILES:
                written = source.listed((address, value, guard))
                lines.append(f"w.write_numbered(numbered, {source.refer(space)}, {written})")
            else:
                site, part = self.places[store] = self.site(space, address, guard, value.bits, True)
                lines.append(f"{site}.store({part}, {source.name(value)})")
        source.lines += lines

    def load(self, term: Term) -> str:
        if term in self.atomics:
            return self.atomic(term)
        site, part = self.places[term] = self.site(term.value, term.args[0], term.args[1], term.bits, False)
        return f"{site}.load({part})"

    def atomic(self, load: Term) -> str:
        address, guard = load.args
        old = Term(Op.OPERAND, load.type, (), "old", load.varying)
        # Other loads keep their guards, since they are made before the update, for all lanes.
        others = {term: term for term in t.in_order([self.atomics[load]]) if term.op is Op.LOAD}
        new = t.substitute(
            self.atomics[load], {**others, load: old, **dict.fromkeys(t.conjuncts(guard), TRUE)}
        )
        dependent = {old}
        for term in t.in_order([new]):
            if not dependent.isdisjoint(term.args):
                dependent.add(term)
        leaves = [
            term for term in t.in_order([new], lambda term: term not in dependent) if term not in dependent
        ]
        inputs = [term for term in leaves if term.op is not Op.CONSTANT]
        parameters = {term: f"p{number}" for number, term in enumerate([old, *inputs])}
        inner = Source(self.source.namespace, self.source.mode, self.source.wave, parameters.get)
        inner.lines.append(f"return {inner.name(new)}")
        body = "".join(f"    {line}\n" for line in inner.finished())
        function = inner.define(f"def made({', '.join(parameters.values())}):\n{body}")
        # Helpers give their results two dimensions.
        update = Update(lambda *given: function(*given).ravel(), self.form(new, old, dependent, inputs))
        site = self.locate(load.value, address, guard, load.bits // 8, True)
        self.places[load] = site, f"0, {load.bits // 8}"
        return f"{site}.update({load.bits // 8}, {self.source.refer(update)}, {self.source.listed(inputs)})"

    def form(self, new: Term, old: Term, dependent: set[Term], inputs: list[Term]) -> str:
        if new not in dependent:
            return "replace"
        if new.op in (Op.ADD, Op.SUB) and new.args[0] is old and new.args[1] not in dependent:
            return "add"
        total = new.args[0] if new.op is Op.BITCAST else new
        is_sum = total.op is Op.FLOAT and self.source.function(total) is plain_sum
        return "float_add" if is_sum and {*total.args} == {t.bitcast(old, total.type), *inputs} else "other"
