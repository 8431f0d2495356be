"""The value of a term in every lane of some waves, as plain numbers or value numbers."""

from __future__ import annotations

from collections.abc import Callable, Collection

import numpy as np

from analyzer.compare.values import logic, matrices
from analyzer.compare.values.algebra import TABLES, Algebra
from analyzer.compare.values.graph import is_symbolic, plain_type
from analyzer.compare.values.primitives import operands_of, primitive
from analyzer.machine.helpers import FloatMode
from analyzer.machine.runtime import arrays
from analyzer.machine.runtime.arrays import Value
from analyzer.prove.solver import Undecided
from analyzer.terms import term as t
from analyzer.terms.operators import pieces
from analyzer.terms.term import Op, Term

_BITWISE = frozenset({Op.AND, Op.OR, Op.XOR, Op.NOT})


class Evaluation:
    """`leaf` gives the values of registers and loads, and is told whether only the active lanes count.

    `active` is the term that says which those are. `mixing` names the helpers that read other lanes.
    """

    def __init__(
        self,
        algebra: Algebra,
        shape: tuple[int, int],
        leaf: Callable[[Term, bool], Value],
        active: Term = t.TRUE,
        mode: FloatMode = FloatMode(),  # noqa: B008
        mixing: Collection[str] = (),
    ) -> None:
        self._algebra, self._shape, self._leaf = algebra, shape, leaf
        self._active, self._mode, self._mixing = active, mode, mixing
        self._known: dict[tuple[Term, bool], Value] = {}
        self._called: dict[Term, list[Value]] = {}

    def of(self, term: Term, in_active: bool = False) -> Value:
        """With `in_active`, the result may be anything in the lanes that are not."""
        key = term, in_active and term.varying
        if key not in self._known:
            self._known[key] = self._value(*key)
        return self._known[key]

    def _value(self, term: Term, in_active: bool) -> Value:
        args = term.args
        match term.op:
            case Op.CONSTANT:
                return plain_type(term.bits)(term.value)
            case Op.LANE:
                return arrays.LANE_NUMBERS[self._shape[1]]
            case Op.OPERAND | Op.STATE | Op.LOAD | Op.REGISTER:
                return self._leaf(term, in_active)
            case Op.BITCAST:
                return self.of(args[0], in_active)
            case Op.LANE_BIT:
                return np.True_ if in_active and term is self._active else self._lane_bits(args[0])
            case Op.BALLOT:
                return self._ballot(self.of(args[0]))
            case Op.FROM_LANE:
                return self._from_lane(self.of(args[0]), self.of(args[1], in_active))
            case Op.SELECT:
                return self._select(term, in_active)
            case Op.AND if args[0] is self._active:
                return self._algebra.logic.of(logic.AND, self.of(args[0], in_active), self.of(args[1], True))
            case Op.CALL if self._takes_registers(term):
                return self._algebra.extract(
                    self._joined(self._words(term)), (term.bits + 31) // 32 * 32, 0, term.bits
                )
            case Op.EXTRACT if args[0].bits > 64:
                words = self._words(args[0])[term.value // 32 : (term.value + term.bits + 31) // 32]
                return self._algebra.extract(self._joined(words), 32 * len(words), term.value % 32, term.bits)
        operands = [self.of(each, in_active) for each in operands_of(term)]
        if not operands:
            raise Undecided(f"its result ({term.value.name}) depends on more than the kernel's inputs")
        by_lanes = None if term.varying else self._on_masks(term, operands)
        return self._algebra.apply(primitive(term), operands, self._mode) if by_lanes is None else by_lanes

    def _select(self, term: Term, in_active: bool) -> Value:
        test = self.of(term.args[0], in_active)
        if not is_symbolic(test) and (test.all() or not test.any()):
            return self.of(term.args[1 if test.all() else 2], in_active)
        arms = [self.of(arm, in_active) for arm in term.args[1:]]
        if is_symbolic(test) or not any(map(is_symbolic, arms)):
            return self._algebra.apply(primitive(term), [test, *arms])
        graph = self._algebra.graph
        return graph.settled(np.where(test, *map(graph.numbered, arms)), term.bits)

    # Masks

    def _halves(self, value: Value, bits: int) -> list[Value]:
        return [self._algebra.extract(value, bits, low, 32) for low in range(0, bits, 32)]

    def _joined(self, words: list[Value]) -> Value:
        if len(words) > 2:
            raise Undecided("it computes with more than 64 bits at once")
        return self._algebra.concat(words, 32)

    def _lane_bits(self, mask: Term) -> Value:
        words = [self.of(each) for each in pieces(mask, 32)]
        if not any(map(is_symbolic, words)):
            return arrays.lane_bits(self._joined(words), mask.bits)
        return self._algebra.graph.settled(
            np.hstack(np.broadcast_arrays(*map(self._algebra.masks.bits, words))), 1
        )

    def _ballot(self, test: Value) -> Value:
        lanes = self._shape[1]
        if not is_symbolic(test):
            return arrays.ballot(test, lanes)
        bits = np.broadcast_to(test, np.broadcast_shapes(test.shape, (1, lanes)))
        return self._joined([self._algebra.masks.word(each) for each in np.hsplit(bits, lanes // 32)])

    def _from_lane(self, value: Value, lane: Value) -> Value:
        if is_symbolic(lane):
            raise Undecided("the lane that it reads depends on the data")
        return arrays.from_lane(value, lane)

    def _on_masks(self, term: Term, operands: list[Value]) -> Value | None:
        """Scalar logic on masks is done for each lane's bit by itself. None for anything else."""
        is_zero_test = term.op is Op.EQ and not is_symbolic(operands[1]) and not operands[1].any()
        bits = term.args[0].bits
        if (
            not (is_zero_test or term.op in _BITWISE)
            or bits not in (32, 64)
            or not any(map(is_symbolic, operands))
        ):
            return None
        masks, sides = self._algebra.masks, [self._halves(each, bits) for each in operands]
        if not any(masks.is_mask(word) for side in sides for word in side):
            return None
        if is_zero_test:
            return self._algebra.logic.of(logic.NOT, masks.any(*[*sides[0], arrays.ZERO][:2]))
        results = [
            self._algebra.logic.of(TABLES[term.op], *map(masks.bits, words))
            for words in zip(*sides, strict=True)
        ]
        return self._joined([masks.word(each) for each in results])

    # Groups of registers

    def _takes_registers(self, call: Term) -> bool:
        return call.value.name in self._mixing or any(each.bits > 64 for each in (call, *operands_of(call)))

    def _words(self, term: Term) -> list[Value]:
        if term.op is not Op.CALL or not self._takes_registers(term):
            words = pieces(t.raw(term), 32)
            if term.bits > 64 and any(term in part.args for word in words for part in (word, *word.args)):
                raise Undecided("it computes with more than 64 bits at once")
            return [self.of(each) for each in words]
        if term not in self._called:
            given = [self._words(each) for each in operands_of(term)]
            mixes = term.value.name in self._mixing
            self._called[term] = matrices.called(self._algebra, term, given, self._shape, self._mode, mixes)
        return self._called[term]
