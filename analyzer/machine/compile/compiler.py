"""Turns a flattened body into a function of a cohort and memory."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from analyzer.machine.compile.accesses import FILES, Accesses, further
from analyzer.machine.compile.numpy_source import RUNTIME, Source
from analyzer.machine.helpers import FloatMode
from analyzer.machine.runtime.arrays import Value
from analyzer.machine.runtime.barriers import BARRIER_EFFECTS
from analyzer.machine.runtime.cohort import Cohort, Numbered
from analyzer.machine.runtime.memory import SPACES, Memory
from analyzer.terms import term as t
from analyzer.terms.flatten import Effect, Flat, Store
from analyzer.terms.narrowing import narrowed
from analyzer.terms.operators import FlattenError, pieces
from analyzer.terms.term import TRUE, Op, Term

# The effects that the scheduler or the program carries out. No others can be run.
CONTROL_EFFECTS = frozenset({"end_program", "trap", "repeat", *BARRIER_EFFECTS})
# Among a cohort's registers, once an instruction has begun to repeat.
REPETITION = "repetition"
_FOLLOWING = t.state("following", 64)
_ADDRESSES = {"PC": "pc", "following": "following"}


class Outcome(NamedTuple):
    """What the scheduler must see to: a new PC, a new mode, and effects as (name, guard, arguments...)."""

    target: Value | None
    sets_mode: bool
    events: tuple[tuple[Any, ...], ...]


class Plan(NamedTuple):
    """An instruction, lowered. `writes` has (word, value, whether EXEC masks it), and `target` the new PC."""

    writes: list[tuple[Term, Term, bool]]
    target: Term | None
    stores: list[Store]
    events: list[Effect]

    @property
    def results(self) -> list[Term]:
        results = [value for _, value, _ in self.writes] + ([self.target] if self.target else [])
        return results + [term for event in self.events for term in (event.guard, *event.arguments)]

    @property
    def terms(self) -> list[Term]:
        return list(t.in_order(self.results + [term for store in self.stores for term in store[1:]]))


Step = Callable[[Cohort, Memory], Outcome | None]
# Takes the instruction's address and the next one, then the name of each word of each operand in `slots`.
Template = Callable[..., Step]


def state_words(name: str, bits: int) -> list[str]:
    """The words of a cohort's registers that hold some wave state."""
    if name in ("VCC", "EXEC"):
        return [f"{name.lower()}_lo", f"{name.lower()}_hi"]
    return (
        [name.lower()] if bits <= 32 else [f"{name.lower()}{number}" for number in range((bits + 31) // 32)]
    )


class Layout(NamedTuple):
    """`slots` gives the number of words in each register operand."""

    slots: Mapping[str, int]
    wave: int
    is_vector: bool
    numbered: Numbered


class Compiler:
    """Makes one template."""

    def __init__(self, layout: Layout, mode: FloatMode) -> None:
        slots, wave, is_vector, numbered = layout
        self.is_vector = is_vector
        self.source = Source(dict(RUNTIME, Outcome=Outcome, numbered=numbered), mode, wave, self.special)
        self.keys = {
            slot: [f"k{index}_{word}" for word in range(count)]
            for index, (slot, count) in enumerate(slots.items())
        }
        self.state_keys: dict[str, list[str]] = {}
        self.lowered: dict[Term, Term] = {}
        self.active = self.lower(t.active(wave))
        self.accesses = Accesses(self.source, is_vector)

    def words(self, place: Term) -> list[Term]:
        """A word's `value` is the name that the generated code has for its key."""
        if place.op is Op.OPERAND:
            keys = self.keys[place.value]
        else:
            if place.value not in self.state_keys:
                self.state_keys[place.value] = [*map(self.source.refer, state_words(place.value, place.bits))]
            keys = self.state_keys[place.value]
        return [Term(place.op, t.unsigned(32), (), (key,), place.varying) for key in keys]

    def lower(self, root: Term) -> Term:
        """The same value, read from registers a word at a time, and from memory in at most 64 bits."""
        done = self.lowered
        for term in t.in_order([root], done.__contains__):
            if term in done:
                continue
            if term.op in (Op.OPERAND, Op.STATE) and term.value not in _ADDRESSES:
                done[term] = t.resize(t.concat(self.words(term)), term.bits)
                continue
            new = t.rebuilt(term, tuple([done[argument] for argument in term.args]))
            if new.op is Op.LOAD and new.bits > 64:
                addresses = [further(new.args[0], low // 8) for low in range(0, new.bits, 32)]
                loads = [
                    Term(Op.LOAD, t.unsigned(32), (at, new.args[1]), new.value, new.varying)
                    for at in addresses
                ]
                new = t.resize(t.concat(loads), new.bits)
            done[term] = narrowed(new)
        return done[root]

    def plan(self, bodies: Sequence[Flat]) -> Plan:
        """Several bodies all read before any writes, as the halves of a dual issue do."""
        # A trap ends the run, so what it leaves for a handler is not needed.
        traps = [
            effect
            for body in bodies
            for effect in body.effects
            if effect.name == "trap" and effect.guard is TRUE
        ]
        bodies = [Flat((), (), tuple(traps))] if traps else bodies
        writes, target = self.register_writes(bodies)
        stores = [part for body in bodies for store in body.stores for part in self.lower_store(store)]
        events = [self.event(effect) for body in bodies for effect in body.effects]
        return Plan(writes, target, stores, events)

    def template(self, bodies: Sequence[Flat]) -> Template:
        plan = self.plan(bodies)
        (writes, target, _, events), terms = plan, plan.terms
        stores = self.accesses.plan(terms, plan.stores)

        lines, name = self.source.lines, self.source.name
        if self.active in terms or any(is_masked for *_, is_masked in writes):
            lines.append("active = w.active_lanes()")
        if self.sees_inactive_lanes(terms, writes, stores):
            lines.append("w.settle()")
        self.before_accesses(plan)
        for term in (
            *self.accesses.atomics,
            *plan.results,
            *[term for store in stores for term in (store.value, store.guard)],
        ):
            name(term)
        self.accesses.emit_stores(stores)
        self.before_writes(plan)
        if masked := [word.value[0] for word, _, is_masked in writes if is_masked]:
            lines += ["if w.is_masked:", *[f"    w.hidden.setdefault({key}, r[{key}])" for key in masked]]
        lines += [f"r[{word.value[0]}] = {name(value)}" for word, value, _ in writes]
        sets_mode = any(write.place.value == "MODE" for body in bodies for write in body.writes)
        if target or events or sets_mode:
            listed = [
                f"({self.source.refer(e.name)}, {self.source.listed((e.guard, *e.arguments))}), "
                for e in events
            ]
            lines.append(
                f"return Outcome({name(target) if target else None}, {sets_mode}, ({''.join(listed)}))"
            )

        parameters = ", ".join(["pc", "following", *[key for keys in self.keys.values() for key in keys]])
        body = "".join(f"        {line}\n" for line in ["r = w.registers", *self.source.finished()])
        return self.source.define(f"def made({parameters}):\n    def step(w, m):\n{body}    return step\n")

    def before_accesses(self, plan: Plan) -> None:
        """A subclass may add lines that run before any memory is touched."""

    def before_writes(self, plan: Plan) -> None:
        """A subclass may add lines that run once memory has been, while registers have their old values."""

    def register_writes(self, bodies: Sequence[Flat]) -> tuple[list[tuple[Term, Term, bool]], Term | None]:
        writes, target = [], None
        for place, value, guard in (write for body in bodies for write in body.writes):
            if place.op is Op.STATE and place.value == "PC":
                target = self.lower(t.select(guard, value, _FOLLOWING))
                continue
            size = (place.bits + 31) // 32 * 32
            olds, news = (pieces(t.resize(self.lower(side), size), 32) for side in (place, value))
            for word, old, new in zip(self.words(place), olds, news, strict=True):
                if new is not old:
                    writes.append((word, narrowed(new), guard is not TRUE))
        return writes, target

    def lower_store(self, store: Store) -> list[Store]:
        address, value, guard = map(self.lower, store[1:])
        if store.space not in (*SPACES, *FILES):
            raise FlattenError(f"it writes to {store.space.lower()} memory")
        parts = pieces(value, 32) if value.bits > 64 else [value]
        return [Store(store.space, further(address, 4 * n), part, guard) for n, part in enumerate(parts)]

    def event(self, effect: Effect) -> Effect:
        name, arguments, guard = effect
        if name not in CONTROL_EFFECTS:
            raise FlattenError(_unmodelled(name, arguments))
        return Effect(name, tuple([self.lower(term) for term in arguments]), self.lower(guard))

    def sees_inactive_lanes(
        self, terms: list[Term], writes: list[tuple[Term, Term, bool]], stores: list[Store]
    ) -> bool:
        tests = [term.args[-1] for term in terms if term.op in (Op.BALLOT, Op.LOAD)] + [
            store.guard for store in stores
        ]
        return (
            any(
                term.op in (Op.FROM_LANE, Op.REGISTER) or (term.op is Op.CALL and term.bits > 64)
                for term in terms
            )
            or any(word.varying and not is_masked for word, _, is_masked in writes)
            or any(store.space in FILES for store in stores)
            or (self.is_vector and any(self.active not in t.conjuncts(test) for test in tests))
        )

    def special(self, term: Term) -> str | None:
        if term is self.active:
            return "active"
        match term.op:
            case Op.OPERAND | Op.STATE:
                return _ADDRESSES.get(term.value) or f"r[{term.value[0]}]"
            case Op.REGISTER:
                file, number = self.source.refer(term.value), self.source.name(term.args[0])
                return f"w.read_numbered(numbered, {file}, {number})"
            case Op.LOAD:
                return self.accesses.load(term)
            case Op.CALL if term.value.name == "clock":
                return "m.clock()"
            case Op.CALL if term.value.name == "barrier_is_first":
                return f"m.barriers.is_first(w.waves, {self.source.name(term.args[0])})"
            case Op.CALL if term.value.name == "barrier_is_last":
                return "m.barriers.named.is_last(w.waves)"
            case Op.CALL if term.value.name == "repetition":
                return f"r[{self.source.refer(REPETITION)}]"
            case Op.CALL if term.value.name == "opaque_value":
                raise FlattenError(_unmodelled(term.value.name, term.args))
        return None


def _unmodelled(name: str, arguments: tuple[Term, ...]) -> str:
    is_described = arguments and arguments[0].type.base == "S"
    return f"the interpreter does not model {arguments[0].value if is_described else name}"
