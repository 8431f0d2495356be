"""Evaluates terms for one wave.

What is the same in all lanes is worked out once. The rest is worked out in *passes* over the lanes, a vector
at a time. A term that needs a whole wave, such as a load, has its own pass and is *staged* in a buffer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from analyzer.machine.compile.numpy_source import container
from analyzer.machine.helpers import FloatMode, implementation
from analyzer.machine.native import integers
from analyzer.machine.native.accesses import lane_bits
from analyzer.machine.native.floats import Floats
from analyzer.machine.native.ir import Code, Uncovered, Value, Variable
from analyzer.machine.native.jit import Jit
from analyzer.machine.native.lookups import looked_up
from analyzer.support.graphs import children_first
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term
from analyzer.trees.nodes import Kind

# Lanes in a vector. Wide ones run faster and take longer to compile, so they are for short or hot passes.
_WIDE, _NARROW = 32, 8
_SHORT_PASS = 24
# Constants here are read from the function's operands, so that instructions that differ in them share code.
_TAKES_ANY_CONSTANT = frozenset({Op.ADD, Op.SUB, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.SELECT, *t.TESTS})
_BITWISE_HELPERS = {"flip_bits": Op.XOR, "clear_bits": Op.AND}


def words(term: Term) -> list[Term]:
    term = t.raw(term)
    return [t.extract(term, low, 32) for low in range(0, term.bits, 32)]


def _is_staged(term: Term) -> bool:
    """Helpers that take a layout or a format, as a string, work on a whole wave."""
    return term.op is Op.LOAD or term.bits > 64 or any(each.type.base == "S" for each in term.args)


def _simpler(term: Term) -> Term | None:
    """The same bits of a helper's result, in terms of at most 64."""
    whole = term.args[0] if term.op is Op.EXTRACT and term.args[0].bits > 64 else term
    if whole.op is not Op.CALL or (whole is term and whole.value.name not in _BITWISE_HELPERS):
        return None
    start = 0 if whole is term else term.value
    if op := _BITWISE_HELPERS.get(whole.value.name):
        value, pattern = t.raw(whole.args[0]), t.resize(t.raw(whole.args[1]), 64)
        pattern = t.extract(t.concat([pattern, pattern]), start % 64, term.bits)
        return t.binary(
            op, t.extract(value, start, term.bits), pattern if op is Op.XOR else t.invert(pattern)
        )
    if start % 32 == 0 and term.bits == 32:
        return None
    # Named apart, or they would be joined again.
    parts = [Term(Op.BITCAST, word.type, (word,)) for word in words(whole)]
    return t.extract(t.concat(parts), start, term.bits)


class Pass(NamedTuple):
    """At `lanes` lanes from `first` on, or at that one alone if `lanes` is 0."""

    first: Value
    lanes: int
    values: dict[Term, Value]

    def load(self, buffer: Value, bits: int) -> Value:
        width = max(container(bits), 8)
        return (buffer + self.first * (width // 8)).load(f"i{width}", self.lanes).resize(bits)

    def store(self, buffer: Value, value: Value) -> None:
        width = max(container(value.bits), 8)
        (buffer + self.first * (width // 8)).store(value.resize(width).spread(self.lanes))


class Lanes:
    """A subclass supplies registers, memory and matrix products, through `leaf` and `stage`."""

    def __init__(self, jit: Jit, code: Code, wave: int, mode: FloatMode, is_hot: bool) -> None:
        self._is_hot = is_hot
        self.jit, self.code, self.wave, self.mode = jit, code, wave, mode
        self.uniform: dict[Term, Value] = {}
        self.staged: dict[Term, Value] = {}
        self._prepared: set[Term] = set()
        self._pass: Pass | None = None
        self._floats = Floats(jit, mode, self._doubt if is_hot else self.decline, mends_nans=not is_hot)
        self._doubts: Value | None = None

    def leaf(self, term: Term, at: Pass | None) -> Value:
        raise NotImplementedError

    def parameter(self, term: Term) -> Value:
        raise NotImplementedError

    def decline(self, test: Value) -> None:
        raise NotImplementedError

    def stage(self, term: Term) -> None:
        """Enter a load, or the result of a helper on a whole wave, in `staged`."""
        raise NotImplementedError

    def _doubt(self, test: Value) -> None:
        """Hot code tests once for all the reasons that a pass has to decline."""
        self._doubts = self._doubts | test if self._doubts else test
        if not self._pass:
            self.settle_doubts()

    def settle_doubts(self) -> None:
        if self._doubts:
            self.decline(self._doubts)
        self._doubts = None

    def inputs(self, term: Term) -> Sequence[Term]:
        if term in self.uniform or term in self.staged:
            return ()
        if simpler := _simpler(term):
            return (simpler,)
        return () if _is_staged(term) else term.args

    def prepare(self, roots: Iterable[Term]) -> None:
        """Work out all that these need from outside a pass."""
        for term in children_first(roots, lambda term: () if term in self._prepared else self.inputs(term)):
            if term in self._prepared or term in self.staged or term.op is Op.CONSTANT:
                continue
            self._prepared.add(term)
            if _is_staged(term):
                self.stage(term)
            elif term.op is Op.BALLOT:
                self.uniform[term] = self.mask(term.args[0]).resize(term.bits)
            elif term.op is Op.FROM_LANE:
                self._from_lane(term)
            elif not term.varying:
                self.uniform[term] = self.evaluate(term, None)

    def value(self, term: Term, at: Pass | None = None) -> Value:
        """Of a term that has been prepared."""
        if term.op is Op.CONSTANT:
            return self.code.constant(term.value, f"i{term.bits}")
        if term in self.uniform:
            return self.uniform[term]
        if at is None and term.varying:
            raise Uncovered("a scalar that differs between lanes")
        if at is None:
            return self.staged[term].load(f"i{term.bits}")
        if term not in at.values:
            for each in children_first([term], lambda each: () if each in at.values else self.inputs(each)):
                if each in self.staged and each not in at.values:
                    at.values[each] = at.load(self.staged[each], each.bits)
                elif each.varying and each.bits <= 64 and each not in at.values:
                    at.values[each] = self.evaluate(each, at)
        return at.values[term]

    def varied(self, term: Term, at: Pass | None = None) -> Value:
        """The same, where a constant is likely to differ between instructions."""
        return self.parameter(term) if term.op is Op.CONSTANT and term.bits >= 32 else self.value(term, at)

    @contextmanager
    def each_vector(self, roots: Sequence[Term], lanes: int | None = None) -> Iterator[Pass]:
        if lanes is None:
            count = sum(
                (8 if each.op in (Op.FLOAT, Op.CALL) else 1) * (1 + (each.bits > 32))
                for each in children_first(roots, self.inputs)
                if each.varying
            )
            lanes = self.wave if self._is_hot else _WIDE if count <= _SHORT_PASS else _NARROW
        with self.code.loop(self.wave, lanes or 1) as first:
            self._pass = Pass(first, lanes, {})
            yield self._pass
            self.settle_doubts()
        self._pass = None

    def buffer(self, bits: int) -> Value:
        return self.code.buffer(self.wave * max(container(bits), 8) // 8)

    def spill(self, terms: Sequence[Term], buffers: Sequence[Value] = ()) -> Sequence[Value]:
        """Buffers with the value of each in every lane."""
        self.prepare(terms)
        buffers = buffers or [self.buffer(term.bits) for term in terms]
        with self.each_vector(terms) as at:
            for term, buffer in zip(terms, buffers, strict=True):
                at.store(buffer, self.varied(term, at))
        return buffers

    def mask(self, test: Term) -> Value:
        """An i64 with a bit for each lane."""
        if test.op is Op.LANE_BIT:
            self.prepare(test.args)
            return self.value(test.args[0]).resize(64)
        if test.op is Op.AND and test.varying:
            return self.mask(test.args[0]) & self.mask(test.args[1])
        self.prepare([test])
        if not test.varying:
            return self.value(test).select(t.ones(self.wave), 0)
        mask = Variable(self.code.constant(0))
        with self.each_vector([test], _NARROW) as at:
            mask.set(mask.get() | self.value(test, at).spread(at.lanes).mask() << at.first)
        return mask.get()

    def _from_lane(self, term: Term) -> None:
        value, lane = term.args
        (values,) = self.spill([value])

        def picked(number: Value) -> Value:
            return Pass(number.resize(64) & self.wave - 1, 0, {}).load(values, term.bits)

        if not term.varying:
            self.uniform[term] = picked(self.value(lane))
            return
        (numbers,), results = self.spill([lane]), self.buffer(term.bits)
        with self.each_vector((), 0) as at:
            at.store(results, picked(at.load(numbers, lane.bits)))
        self.staged[term] = results

    def evaluate(self, term: Term, at: Pass | None) -> Value:
        if simpler := _simpler(term):
            return self.value(simpler, at)
        if term.op in (Op.OPERAND, Op.STATE):
            return self.leaf(term, at)
        if at and term.op is Op.LANE:
            return at.first.resize(32) + (self.code.vector([*range(at.lanes)], "i32") if at.lanes else 0)
        if at and term.op is Op.LANE_BIT:
            return lane_bits(self.value(term.args[0]), at.first, at.lanes)
        if any(each.bits > 64 for each in term.args):
            raise Uncovered(term.value.name if term.op is Op.CALL else f"{term.op} of over 64 bits")
        read: Callable[..., Value] = self.varied if term.op in _TAKES_ANY_CONSTANT else self.value
        given = [read(each, at) for each in term.args]
        if term.op not in (Op.FLOAT, Op.CALL):
            return integers.operation(term, given)
        signature = term.value
        name = Kind[signature.name.upper()] if term.op is Op.FLOAT else signature.name
        if not implementation(name, signature.arguments, signature.result, self.mode):
            raise Uncovered(name)
        try:
            result = integers.helper(signature, given) or self._floats.apply(name, signature, [*given])
        except Uncovered:
            if not (found := looked_up(term, given, self.mode)):
                raise
            result = found
        return result.resize(term.bits)
