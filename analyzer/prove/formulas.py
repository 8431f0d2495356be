"""Terms as Z3 bit-vectors. A vector register is a function of the lane."""

from __future__ import annotations

import contextlib
import operator
from collections.abc import Callable, Sequence
from typing import Any

import z3

from analyzer.prove.helper_formulas import (
    DEFAULT_MODEL,
    Model,
    as_bit,
    chosen_float,
    exact_formula,
    nan_payload,
)
from analyzer.prove.solver import TERM_UNITS, Deadline, Formula, Undecided, find_model
from analyzer.terms import term as t
from analyzer.terms.floats import ARITHMETIC
from analyzer.terms.term import Op, Term


def _unless_zero(divide: Callable[[Formula, Formula], Formula]) -> Callable[[Formula, Formula], Formula]:
    return lambda left, right: z3.If(right == 0, right, divide(left, right))


_BITWISE: dict[Op, Callable[..., Formula]] = {
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.XOR: operator.xor,
    Op.NOT: operator.invert,
}
_PLAIN: dict[Op, Callable[..., Formula]] = {
    **_BITWISE,
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.UDIV: _unless_zero(z3.UDiv),
    Op.SDIV: _unless_zero(operator.truediv),
    Op.UREM: _unless_zero(z3.URem),
    Op.SREM: _unless_zero(z3.SRem),
    Op.SHL: operator.lshift,
    Op.LSHR: z3.LShR,
    Op.ASHR: operator.rshift,
    Op.EQ: lambda left, right: as_bit(left == right),
    Op.ULT: lambda left, right: as_bit(z3.ULT(left, right)),
    Op.SLT: lambda left, right: as_bit(left < right),
    Op.CONCAT: lambda *parts: z3.Concat(*reversed(parts)),
    Op.BITCAST: lambda bits: bits,
    Op.SELECT: lambda test, yes, no: z3.If(test == 1, yes, no),
}


class Formulas:
    """`lane` is any lane, so one formula speaks for them all. `guessed` names what has no exact model."""

    def __init__(self, wave: int, deadline: Deadline, model: Model = DEFAULT_MODEL) -> None:
        self._model = model
        self._wave, self._deadline = wave, deadline
        self._lane_bits = wave.bit_length() - 1
        self.lane = z3.BitVec("lane", self._lane_bits)
        self.other_lane = z3.BitVec("other lane", self._lane_bits)
        self.lanes = [z3.BitVecVal(number, self._lane_bits) for number in range(wave)]
        self.guessed: set[str] = set()
        self._uniform: dict[Term, Formula] = {}
        # By the lane's id. The lane is kept too, because Z3 reuses the ids of formulas that are freed.
        self._varying: dict[int, tuple[Formula, dict[Term, Formula]]] = {}
        self._functions: dict[object, Any] = {}

    def any_apart(self, pairs: Sequence[tuple[Term, Term]]) -> Formula:
        """Some pair of terms differs in some lane."""
        return z3.Or([self._apart(left, right) for left, right in pairs])

    def holds_with_plain_nans(self, test: Term) -> Formula:
        """The test holds where every NaN that arithmetic gives is the positive quiet one."""
        payloads = [(each, z3.BitVecVal(0, each.size())) for each in map(nan_payload, ARITHMETIC)]
        return z3.substitute(self.at(test, self.lane) == 1, *payloads)

    def _apart(self, left: Term, right: Term) -> Formula:
        (ours, start), (theirs, other_start) = (
            (each.args[0], each.value) if each.op is Op.EXTRACT else (each, 0) for each in (left, right)
        )
        if not (ours.op is theirs.op is Op.BALLOT and start == other_start):
            return self.at(left, self.lane) != self.at(right, self.lane)
        # Two masks are compared in one lane's bit, which spares Z3 a copy of the test for each lane.
        is_inside = z3.And(z3.UGE(self.lane, start), z3.ULE(self.lane, start + left.bits - 1))
        return z3.And(is_inside, self.at(ours.args[0], self.lane) != self.at(theirs.args[0], self.lane))

    def at(self, root: Term, lane: Formula) -> Formula:
        varying = self._varying.setdefault(lane.get_id(), (lane, {}))[1]

        def made(term: Term) -> dict[Term, Formula]:
            return varying if term.varying else self._uniform

        for term in t.in_order([root], lambda each: each in made(each) or each.op in t.ACROSS_LANES):
            if term not in made(term):
                self._deadline.spend(TERM_UNITS)
                arguments = [] if term.op in t.ACROSS_LANES else [made(each)[each] for each in term.args]
                made(term)[term] = self._translate(term, arguments, lane)
        return made(root)[root]

    def _translate(self, term: Term, arguments: Sequence[Formula], lane: Formula) -> Formula:
        own_lane = [lane] * term.varying
        match term.op:
            case Op.CONSTANT:
                return z3.BitVecVal(term.value, term.bits)
            case Op.OPERAND | Op.STATE:
                return self._unknown(term, term.bits, own_lane)
            case Op.LANE:
                return z3.ZeroExt(term.bits - self._lane_bits, lane)
            case Op.EXTRACT:
                return z3.Extract(term.value + term.bits - 1, term.value, arguments[0])
            case Op.SEXT:
                return z3.SignExt(term.bits - term.args[0].bits, arguments[0])
            case Op.SELECT if str(term.type) in ARITHMETIC:
                return chosen_float(arguments[0], arguments[1], arguments[2], str(term.type))
            case Op.LANE_BIT:
                return self._mask_bit(term.args[0], lane)
            case Op.BALLOT:
                return z3.Concat(*[self.at(term.args[0], each) for each in reversed(self.lanes)])
            case Op.FROM_LANE:
                source = self.at(t.extract(term.args[1], 0, self._lane_bits), lane)
                return self.at(term.args[0], z3.simplify(source))
            case Op.LOAD:
                is_shared = term.value.is_shared
                self.guessed.add("memory")
                addresses = [
                    [*([] if is_shared else [lane]), arguments[0] + at] for at in range(term.bits // 8)
                ]
                data = [self._unknown(term.value, 8, each) for each in reversed(addresses)]
                return z3.Concat(*data) if len(data) > 1 else data[0]
            case Op.FLOAT | Op.CALL:
                if arguments and (exact := exact_formula(term.value, arguments, self._model)) is not None:
                    return exact
                self.guessed.add(term.value.name)
                # A helper without arguments may still differ by lane.
                key, given = (term.value, arguments) if arguments else (term, own_lane)
                return self._unknown(key, term.bits, given)
        return _PLAIN[term.op](*arguments)

    def _mask_bit(self, mask: Term, lane: Formula) -> Formula:
        """Only this lane's bit is worked out, where masks are combined bit by bit."""
        bits: dict[Term, Formula] = {}
        for term in t.in_order([mask], lambda each: each.op not in _BITWISE):
            if term.op in _BITWISE:
                bits[term] = _BITWISE[term.op](*[bits[each] for each in term.args])
            elif term.op is Op.BALLOT:
                bits[term] = self.at(term.args[0], lane)
            else:
                distance = z3.ZeroExt(term.bits - self._lane_bits, lane)
                bits[term] = z3.Extract(0, 0, z3.LShR(self.at(term, lane), distance))
        return bits[mask]

    def _unknown(self, key: object, bits: int, arguments: Sequence[Formula]) -> Formula:
        if key not in self._functions:
            sorts = [*(each.sort() for each in arguments), z3.BitVecSort(bits)]
            self._functions[key] = z3.Function(f"unknown {len(self._functions)}", *sorts)
        return self._functions[key](*arguments)


def holds_roughly(
    never: Callable[[Formulas], Formula], wave: int, deadline: Deadline, model: Model = DEFAULT_MODEL
) -> bool:
    """Whether a claim is soon seen to be impossible without the bits of costly float arithmetic."""
    with contextlib.suppress(Undecided):
        return (
            find_model(never(Formulas(wave, deadline, model._replace(is_rough=True))), deadline, 1 / 2)
            is None
        )
    return False
