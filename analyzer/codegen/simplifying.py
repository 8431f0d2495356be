"""Rewrites a term of integers into an equal one that takes fewer instructions."""

from __future__ import annotations

from analyzer.terms import term as t
from analyzer.terms.term import Op, Term

_ASSOCIATIVE = frozenset({Op.ADD, Op.MUL, Op.AND, Op.OR, Op.XOR})
_SHIFTS = frozenset({Op.SHL, Op.LSHR, Op.ASHR})
_DIVIDING = frozenset({Op.UDIV, Op.UREM, Op.SDIV, Op.SREM})
_UNSIGNED = {Op.ASHR: Op.LSHR, Op.SDIV: Op.UDIV, Op.SREM: Op.UREM, Op.SLT: Op.ULT}


class Simplifier:
    """`limits` has the highest value of each term that was asked about. A caller may give those of leaves."""

    def __init__(self) -> None:
        self.limits: dict[Term, int] = {}
        self._done: dict[Term, Term] = {}

    def __call__(self, root: Term) -> Term:
        done = self._done
        for term in t.in_order([root], done.__contains__):
            if term not in done:
                new = t.rebuilt(term, tuple([done[each] for each in term.args]))
                simpler = self._rewritten(new) if new.args and not new.type.is_float else None
                done[term] = done[new] = new if simpler in (None, new) else self(simpler)
        return done[root]

    def highest(self, root: Term) -> int:
        for term in t.in_order([root], self.limits.__contains__):
            if term not in self.limits:
                self.limits[term] = min(
                    _highest(term, [self.limits[each] for each in term.args]), t.ones(term.bits)
                )
        return self.limits[root]

    def _rewritten(self, term: Term) -> Term | None:
        if self.highest(term) == 0:
            return t.constant(0, term.bits)
        if term.op is Op.SELECT:
            return self._selection(*term.args)
        # A whole product must stay one, for its high half.
        if term.op not in t.BINARY or term.bits > 32:
            return None
        op, (left, right) = term.op, term.args
        signs = [left] if op is Op.ASHR else [left, right]
        if op in _UNSIGNED and not any(self.highest(each) >> each.bits - 1 for each in signs):
            return t.binary(_UNSIGNED[op], left, right)
        for side, other in ((left, right), (right, left)):
            if other.known is not None and (choice := _choice_of_constants(side)):
                results = [
                    t.binary(op, *(arm if each is side else each for each in term.args)) for arm in choice[1:]
                ]
                return t.select(choice[0], *results)
        if op in t.TESTS:
            return self._test(op, left, right)
        found = None if right.known is None else self._by_constant(op, left, right.known)
        return found or _cancelled(op, left, right)

    def _selection(self, test: Term, yes: Term, no: Term) -> Term | None:
        """An arm that is there only for one value, for which the other arm gives the same."""
        if test.op is Op.EQ and test.args[1].known is not None:
            known = {test.args[0]: test.args[1]}
            if no.depth <= test.args[0].depth + 2 and t.substitute(no, known) is yes:
                return no
        return None

    def _test(self, op: Op, left: Term, right: Term) -> Term | None:
        if op is Op.EQ and left.bits == 1:
            return t.invert(t.binary(Op.XOR, left, right))
        if op is Op.EQ and right.known is not None:
            return t.FALSE if right.known > self.highest(left) else _solved(left, right)
        if op is not Op.ULT:
            return None
        if right.known is not None and self.highest(left) < right.known:
            return t.TRUE
        if left.known is not None and self.highest(right) <= left.known:
            return t.FALSE
        if left.known == 0 or right.known == 1:
            return t.equals(left, 0) if right.known == 1 else t.invert(t.equals(right, 0))
        if right.op in (Op.UDIV, Op.UREM, Op.LSHR, Op.AND) and right.args[0] is left:
            return t.FALSE
        for bound, other, is_upper in ((left, right, False), (right, left, True)):
            # A quotient is compared by its dividend.
            if bound.op in (Op.UDIV, Op.LSHR) and bound.args[1].known and other.known is not None:
                step = bound.args[1].value if bound.op is Op.UDIV else 1 << bound.args[1].value
                edge = t.constant((other.value + is_upper) * step - is_upper, left.bits)
                return t.binary(op, *(bound.args[0], edge)[:: -1 if is_upper else 1])
        return None

    def _by_constant(self, op: Op, left: Term, value: int) -> Term | None:
        bits, highest = left.bits, self.highest(left)

        def with_(op: Op, side: Term, number: int) -> Term:
            return t.binary(op, side, t.constant(number, bits))

        if op is Op.SUB:
            return with_(Op.ADD, left, -value)
        if op is Op.MUL and value.bit_count() == 1:
            return with_(Op.SHL, left, value.bit_length() - 1)
        if op in (Op.MUL, Op.SDIV) and value == t.ones(bits):
            return t.binary(Op.SUB, t.constant(0, bits), left)
        if op is Op.SDIV and value == 1:
            return left
        if (op is Op.UREM and highest < value) or (
            op is Op.AND and not t.ones(highest.bit_length()) & ~value
        ):
            return left
        if op is Op.ADD and left.op is Op.SUB and left.args[0].known is not None:
            return t.binary(Op.SUB, with_(op, left.args[0], value), left.args[1])
        if left.op is Op.NOT and op is Op.XOR:
            return with_(op, left.args[0], ~value)
        if left.op is op and (inner := left.args[1].known) is not None:
            if op in _ASSOCIATIVE:
                return t.binary(op, left.args[0], with_(op, left.args[1], value))
            if op in _SHIFTS and inner + value <= t.ones(bits):
                return with_(op, left.args[0], inner + value)
            if op is Op.UDIV and inner * value <= t.ones(bits):
                return with_(op, left.args[0], inner * value)
        return None


def _highest(term: Term, limits: list[int]) -> int:
    if term.op is Op.CONSTANT and isinstance(term.value, int):
        return term.value
    least: int = term.args[1].known or 0 if term.op in t.BINARY else 0
    match term.op:
        case Op.AND:
            return min(limits) if not least else least & t.ones(limits[0].bit_length())
        case Op.OR | Op.XOR:
            return t.ones(max(limits).bit_length())
        case Op.ADD:
            return sum(limits)
        case Op.MUL:
            return limits[0] * limits[1]
        case Op.SHL:
            return limits[0] << min(limits[1], term.bits)
        case Op.LSHR:
            return limits[0] >> min(least, term.bits)
        case Op.UDIV:
            return limits[0] // max(least, 1)
        case Op.UREM:
            return min(limits[0], max(limits[1] - 1, 0))
        case Op.SDIV | Op.SREM if not limits[0]:
            return 0
        case Op.SELECT:
            return max(limits[1:])
        case Op.EXTRACT:
            return limits[0] >> int(term.value)
        case Op.CONCAT:
            starts = [sum(each.bits for each in term.args[:number]) for number in range(len(limits))]
            return sum(limit << start for limit, start in zip(limits, starts, strict=True))
    return t.ones(term.bits)


def _choice_of_constants(term: Term) -> tuple[Term, ...] | None:
    """The test and the two values."""
    if term.op is Op.SELECT and all(arm.known is not None for arm in term.args[1:]):
        return term.args
    if term.op is Op.CONCAT and term.args[0].bits == 1 and [each.known for each in term.args[1:]] == [0]:
        return term.args[0], t.constant(1, term.bits), t.constant(0, term.bits)
    return None


def _solved(left: Term, value: Term) -> Term | None:
    """`left == value`, with one operation fewer."""
    if left.op is Op.NOT:
        return t.binary(Op.EQ, left.args[0], t.invert(value))
    if left.op not in (Op.ADD, Op.SUB, Op.XOR):
        return None
    first, second = left.args
    if second.known is not None:
        return t.binary(
            Op.EQ, first, t.binary({Op.ADD: Op.SUB, Op.SUB: Op.ADD}.get(left.op, Op.XOR), value, second)
        )
    if first.known is not None:
        return t.binary(Op.EQ, second, t.binary(Op.SUB, first, value))
    return t.binary(Op.EQ, first, second) if value.known == 0 and left.op is not Op.ADD else None


def _cancelled(op: Op, left: Term, right: Term) -> Term | None:
    """Where one side turns up again in the other, or is a negation."""
    if left is right and op in _DIVIDING:
        is_one = t.resize(t.invert(t.equals(left, 0)), left.bits)
        return is_one if op in (Op.UDIV, Op.SDIV) else t.constant(0, left.bits)
    if left is right and op is Op.LSHR:
        return t.constant(0, left.bits)
    if op is Op.UDIV and left.known == 1:
        return t.resize(t.equals(right, 1), left.bits)
    if op is Op.SUB and left.op is Op.ADD and right in left.args:
        return left.args[left.args[0] is right]
    if op is Op.SUB and right.op is Op.SUB and right.args[0].known == 0:
        return t.binary(Op.ADD, left, right.args[1])
    for one, other in ((left, right), (right, left)) if op in _ASSOCIATIVE else ():
        if op is Op.ADD and other.op is Op.SUB and other.args[0].known == 0:
            return t.binary(Op.SUB, one, other.args[1])
        if op is Op.ADD and other.op is Op.SUB and other.args[1] is one:
            return other.args[0]
        if op is other.op is Op.XOR and one in other.args:
            return other.args[other.args[0] is one]
        if op in (Op.AND, Op.OR) and other.op in (Op.AND, Op.OR) and one in other.args:
            return other if other.op is op else one
    return None
