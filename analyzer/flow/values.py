"""The values that a kernel's registers can hold, evaluated on demand from the instructions' trees.

Say where execution begins (`enter`) and where it jumps (`connect`), then ask for any term of an instruction's
body, in any lane (`possible`). Paths may be added between questions, and answers then only grow.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

from analyzer.asm.model import Module, Operation
from analyzer.flow.bodies import PC, BoundBody, bound_body, by_words
from analyzer.flow.cfg import ControlFlow
from analyzer.isa.semantics import Semantics
from analyzer.support.graphs import children_first
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term

# Nothing says where a module is loaded, beyond a multiple of 256, so each value is worked out for three
# places. They are about a third of a turn apart at every higher bit, so none of those is the same in all.
BASES = (0, 0x1555_5555_5500, 0x2AAA_AAAA_AA00)

Value = tuple[int, ...]  # The bits for each of BASES.
Possible = frozenset[Value | None]  # None is any value. The set is empty where no path leads.
Given = Mapping[tuple[str, int], Value]  # By register and lane. A scalar register has only lane 0.

UNKNOWN: Possible = frozenset({None})

_Word = str | int  # A register's name, or the address of 32 bits of a lane's scratch memory.
_LOOKED_UP = frozenset({Op.OPERAND, Op.LANE, Op.LOAD, *t.ACROSS_LANES})
_OFFSET_TABLE = ".got"


class _Question(NamedTuple):
    """A term just before `position`; or a word, just after it if `is_after`, or else as paths meet there."""

    position: int
    subject: Term | _Word
    lane: int
    is_after: bool = False


def number(value: int) -> Value:
    return (value,) * len(BASES)


def as_number(value: Value | None) -> int | None:
    """The value, if it is the same wherever the module is loaded."""
    return value[0] if value and len(set(value)) == 1 else None


def as_address(value: Value | None, bits: int = 64) -> int | None:
    """The address in the module's own layout, if the value moves with the module."""
    if value is None:
        return None
    return as_number(tuple([each - base & t.ones(bits) for each, base in zip(value, BASES, strict=True)]))


class Values:
    """`writes` are the registers that each position may change. One that its body does not set is unknown.

    A set of more than `most` values is unknown. A register in `pinned` is taken to keep that value.
    """

    def __init__(
        self,
        module: Module,
        semantics: Semantics,
        writes: Sequence[Collection[str]],
        most: int = 1,
        pinned: Mapping[str, Value] | None = None,
    ) -> None:
        self._module, self._semantics, self._writes = module, semantics, writes
        cutoffs = semantics.knowledge.table("cutoffs", ("name", "value"))
        self._turns = max(row.number("value") for row in cutoffs if row["name"].lower() == "loop_turns")
        self._most, self._pinned = most, pinned or {}
        self._writers: dict[str, list[int]] = defaultdict(list)
        for position, registers in enumerate(writes):
            for register in registers:
                self._writers[register].append(position)
        self._bodies: dict[Operation | None, BoundBody] = {}
        # A run of code lasts from one start to the next, and is entered only at its own.
        self._starts = [0]
        self._arrivals: dict[int, list[int]] = defaultdict(list)
        self._entries: dict[int, list[Given]] = defaultdict(list)
        self._assumed: dict[int, Given] = {}
        # Dictionaries stand for ordered sets, so that every run of the analysis takes the same course.
        self._answers: dict[_Question, Possible] = {}
        self._growths: dict[_Question, int] = defaultdict(int)
        self._counters: dict[_Question, bool] = {}
        self._askers: dict[_Question, dict[_Question, None]] = defaultdict(dict)
        self._asked: dict[_Question, list[_Question]] = defaultdict(list)
        self._looked_in: dict[int, dict[_Question, None]] = defaultdict(dict)
        self._pending: dict[_Question, None] = {}

    def enter(self, position: int, given: Given) -> None:
        """Execution can begin at `position`, with all but the `given` registers unknown."""
        if given not in self._entries[position]:
            self._entries[position].append(given)
            self._start_run(position)

    def connect(self, source: int, target: int) -> None:
        """`target` can follow `source`. Falling through needs saying only if there is another way to it."""
        self._arrivals[target].append(source)
        self._start_run(target)

    def assume(self, position: int, given: Given) -> None:
        """What `position` leaves in registers that it writes. Say so before any question."""
        self._assumed[position] = given

    def follow(self, flow: ControlFlow, given: Mapping[int, Given]) -> None:
        """Takes all the entries and edges of a graph. `given` is by the block of an entry."""
        for block in flow.entries:
            self.enter(flow.blocks[block].first, given.get(block, {}))
        for source, target, _ in flow.edges:
            if source in flow.reached:
                self.connect(flow.blocks[source].last, flow.blocks[target].first)

    def body(self, position: int) -> BoundBody:
        operation = self._module.instructions[position].operation
        if operation not in self._bodies:
            self._bodies[operation] = bound_body(self._semantics, operation)
        return self._bodies[operation]

    def possible(self, position: int, term: Term, lane: int = 0) -> Possible:
        """What a term of the body at `position` can come to."""
        question = _Question(position, by_words(term), lane)
        if question not in self._answers:
            self._answers[question], self._pending[question] = frozenset(), None
        self._settle()
        return self._answers[question]

    def known(self, position: int, term: Term, lane: int = 0) -> int | None:
        """The number that it is on every path, if there is one."""
        values = self.possible(position, term, lane)
        return as_number(*values) if len(values) == 1 else None

    def sources(self, position: int, term: Term, lane: int = 0) -> set[int]:
        """The positions whose results go into it."""
        self.possible(position, term, lane)
        behind = children_first([_Question(position, by_words(term), lane)], self._asked.__getitem__)
        return {each.position for each in behind if each.is_after}

    # Settling

    def _start_run(self, position: int) -> None:
        start = self._start_of(position)
        self._pending.update(self._looked_in.pop(start, {}))
        if start != position:
            insort(self._starts, position)

    def _start_of(self, position: int) -> int:
        return self._starts[bisect_right(self._starts, position) - 1]

    def _settle(self) -> None:
        """Without recursion, as a chain of sums can be as long as the file."""
        pending = self._pending
        while pending:
            question = self._current = pending.popitem()[0]
            pending[question], self._asked[question] = None, []
            waiting = len(pending)
            found = frozenset(self._answer(question))
            if len(pending) == waiting:
                del pending[question]
                old = self._answers[question]
                new = old | (found if len((old | found) - UNKNOWN) <= self._most else UNKNOWN)
                if new != old:
                    self._answers[question] = new
                    self._growths[question] += 1
                    pending.update(self._askers[question])

    def _ask(self, position: int, subject: Term | _Word, lane: int, is_after: bool = False) -> Possible:
        """The answer so far. Whoever asks is asked again when it grows."""
        if isinstance(subject, Term):
            if subject.op is Op.CONSTANT:
                return frozenset({number(subject.value)})
            lane *= subject.varying
        question = _Question(position, subject, lane, is_after)
        if question not in self._answers:
            self._answers[question], self._pending[question] = frozenset(), None
        self._askers[question][self._current] = None
        self._asked[self._current].append(question)
        return self._answers[question]

    def _answer(self, question: _Question) -> Iterable[Value | None]:
        position, subject, lane, is_after = question
        if isinstance(subject, Term):
            return self._evaluated(position, subject, lane)
        if not is_after:
            self._looked_in[position][question] = None
            arriving = [self._held(each, each + 1, subject, lane) for each in self._arrivals[position]]
            given = [each.get((str(subject), lane)) for each in self._entries[position]]
            return frozenset(given).union(*arriving)
        if isinstance(subject, int):
            return self._stored(position, subject, lane)
        if assumed := self._assumed.get(position, {}).get((subject, lane)):
            return [assumed]
        bound = self.body(position)
        # What a call leaves is up to the function.
        if bound.body.next_address or not (term := bound.left_in(subject)):
            return UNKNOWN
        return self._evaluated(position, by_words(term), lane)

    # Registers and memory

    def _held(self, position: int, before: int, word: _Word, lane: int) -> Possible:
        """A word in the run of `position`, once the instructions up to `before` are done."""
        if isinstance(word, str) and word in self._pinned:
            return frozenset({self._pinned[word]})
        start = self._start_of(position)
        self._looked_in[start][self._current] = None
        writers = self._writers[word] if isinstance(word, str) else self._scratch_writers
        earlier = bisect_left(writers, before)
        if earlier and writers[earlier - 1] >= start:
            return self._ask(writers[earlier - 1], word, lane, is_after=True)
        return self._ask(start, word, lane)

    @cached_property
    def _scratch_writers(self) -> list[int]:
        silent = (position for position, registers in enumerate(self._writes) if not registers)
        return [at for at in silent if any(each.space == "SCRATCH" for each in self.body(at).body.stores)]

    def _stored(self, position: int, address: int, lane: int) -> Iterator[Value | None]:
        """Only spills matter here, so a store to an unknown address, or in a call, is taken to miss them."""
        is_replaced = False
        for store in self.body(position).body.stores:
            starts = [as_number(each) for each in self._ask(position, by_words(store.address), lane)]
            if not starts:
                return
            if any(start is not None and -4 < address - start < store.value.bits // 8 for start in starts):
                if starts != [address] or store.value.bits < 32:
                    yield None
                guards = self._ask(position, by_words(store.guard), lane)
                is_replaced = guards <= {number(1)}
                if guards - {number(0)} and starts == [address]:
                    yield from self._ask(position, by_words(t.extract(store.value, 0, 32)), lane)
        if not is_replaced:
            yield from self._held(position, position, address, lane)

    def _loaded(self, position: int, load: Term, address: Value | None, lane: int) -> Possible:
        if load.value == "SCRATCH" and load.bits == 32 and (slot := as_number(address)) is not None:
            return self._held(position, position, slot, lane)
        if load.value == "GLOBAL" and (start := as_address(address)) is not None:
            return frozenset({_constant_data(self._module, start, load.bits // 8)})
        return UNKNOWN

    # Terms

    def _evaluated(self, position: int, term: Term, lane: int) -> Iterable[Value | None]:
        if term.op is Op.SELECT and len(tests := self._ask(position, term.args[0], lane)) <= 1:
            taken = [as_number(test) for test in tests]
            if None not in taken:
                return self._ask(position, term.args[1 if taken[0] else 2], lane) if taken else ()
            # One mask guards many writes in a row, so a lane does not choose afresh at each of them.
            if not term.args[0].varying:
                return [each for arm in term.args[1:] for each in self._ask(position, arm, lane)]
        inputs = [self._looked_up(position, each, lane) for each in _inputs(term)]
        if sum(len(each) > 1 for each in inputs) > 1:
            # Nothing says which value of one goes with which of another, and a wrong pair is a wrong result.
            inputs = [UNKNOWN if len(each) > 1 else each for each in inputs]
        if term.op not in _LOOKED_UP and self._is_counter(self._current):
            return UNKNOWN
        return [_folded(term, values) for values in product(*inputs)]

    def _is_counter(self, question: _Question) -> bool:
        """Whether it keeps changing and is computed from itself. It would take a turn for each value."""
        if self._growths[question] > self._turns and question not in self._counters:
            behind = children_first(self._asked[question], self._asked.__getitem__)
            self._counters[question] = question in behind
        return self._counters.get(question, False)

    def _looked_up(self, position: int, term: Term, lane: int) -> Possible:
        match term.op:
            case Op.OPERAND:
                return self._leaf(position, term, lane * term.varying)
            case Op.LANE:
                return frozenset({number(lane)})
            case Op.LANE_BIT:
                return self._ask(position, t.extract(term.args[0], lane, 1), 0)
            case Op.BALLOT:
                return self._mask(position, term)
            case Op.FROM_LANE:
                lanes = map(as_number, self._ask(position, term.args[1], lane))
                found = [
                    UNKNOWN if at is None else self._ask(position, term.args[0], at % self._module.wave)
                    for at in lanes
                ]
            case _:
                addresses = self._ask(position, term.args[0], lane)
                found = [self._loaded(position, term, address, lane) for address in addresses]
        return frozenset().union(*found)

    def _leaf(self, position: int, leaf: Term, lane: int) -> Possible:
        name, index = leaf.value
        if name == PC.value:
            address = self._module.instructions[position].address
            return frozenset({tuple([address + base >> 32 * index & t.ones(32) for base in BASES])})
        if index >= len(words := self.body(position).words.get(name, ())):
            return UNKNOWN
        if isinstance(word := words[index], int):
            return frozenset({number(word)})
        return self._held(position, position, word, lane)

    def _mask(self, position: int, ballot: Term) -> Possible:
        mask = 0
        for lane in reversed(range(ballot.bits)):
            if not (bits := self._ask(position, ballot.args[0], lane)):
                return bits
            if len(bits) > 1 or (bit := as_number(*bits)) is None:
                return UNKNOWN
            mask = mask << 1 | bit
        return frozenset({number(mask)})


@lru_cache(maxsize=8192)
def _inputs(root: Term) -> tuple[Term, ...]:
    terms = t.in_order([root], lambda term: term.op in _LOOKED_UP)
    return tuple([term for term in terms if term.op in _LOOKED_UP])


@lru_cache(maxsize=16384)
def _folded(root: Term, values: tuple[Value | None, ...]) -> Value | None:
    """An unknown input stays a symbol, and may yet fold away."""
    results: dict[tuple[int, ...], int | None] = {}
    known = [(leaf, value) for leaf, value in zip(_inputs(root), values, strict=True) if value]
    cases = [tuple([value[turn] for _, value in known]) for turn in range(len(BASES))]
    for case in dict.fromkeys(cases):
        given = {leaf: t.constant(bits, leaf.bits) for (leaf, _), bits in zip(known, case, strict=True)}
        results[case] = t.substitute(root, {**{leaf: leaf for leaf in _inputs(root)}, **given}).known
    found = tuple([bits for case in cases if (bits := results[case]) is not None])
    return found if len(found) == len(cases) else None


def _constant_data(module: Module, address: int, size: int) -> Value | None:
    """Bytes that the module holds and cannot change. A slot of the offset table moves with the module."""
    last = bisect_left(module.addresses, address + size) - 1
    if last >= 0 and address < module.addresses[last] + module.instructions[last].size:
        return None
    for name, start, data, is_writable in module.sections:
        if start <= address <= start + len(data) - size:
            offset = address - start
            if name == _OFFSET_TABLE and offset % 8 + size <= 8:
                slot = int.from_bytes(data[offset - offset % 8 :][:8], "little")
                return tuple([slot + base >> offset % 8 * 8 & t.ones(8 * size) for base in BASES])
            return None if is_writable else number(int.from_bytes(data[offset : offset + size], "little"))
    return None
