"""Marks on words whose arithmetic has left 32 bits.

A mark is 0, or a level and the position that made it. SIGN is a size that now reads as negative, which does
no harm until its sign is extended. Marks pass through copies, sums, products and left shifts, and nothing
else: a value that is masked, mixed or divided is no longer a size.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from analyzer.machine.compile.numpy_source import Source
from analyzer.machine.runtime import arrays
from analyzer.machine.runtime.arrays import ZERO, Value
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term

POSITION = 2**30 - 1
SIGN = np.uint32(1 << 30)
EXTENDED = np.uint32(2 << 30)  # A SIGN whose sign was extended.
WRAPPED = np.uint32(3 << 30)
_TOP = np.uint32(2**31)


def harmful(mark: Value) -> Value:
    return mark if mark is ZERO else arrays.select(mark >= EXTENDED, mark, ZERO)


def _joined(left: Value, right: Value) -> Value:
    return right if left is ZERO else left if right is ZERO else np.maximum(left, right)


def _extended(value: Value, mark: Value) -> Value:
    if mark is ZERO:
        return ZERO
    return arrays.select((mark >> np.uint32(30) == 1) & (value >= _TOP), mark + SIGN, harmful(mark))


def _difference(left: Value, right: Value, first: Value, second: Value) -> Value:
    """What two values lost may cancel. So it does in a remainder, whose dividend has 64 bits and no mark."""
    if second is ZERO:
        return first
    cancels = (second != 0) & ((first != 0) | (left >= right))
    return arrays.select(cancels, ZERO, _joined(first, harmful(second)))


def _grown(
    is_product: bool, position: Value, left: Value, right: Value, first: Value, second: Value
) -> Value:
    """The mark of a 32-bit sum or product. A negative operand without a mark is an offset, not a size."""
    operation = np.multiply if is_product else np.add
    inherited = _joined(first, second)
    if inherited is ZERO:
        most = int(left.max()), int(right.max())
        if (most[0] * most[1] if is_product else sum(most)) < _TOP:
            return ZERO
    whole = operation(left.astype(np.uint64), right.astype(np.uint64))
    is_size = ((left < _TOP) | (first != 0)) & ((right < _TOP) | (second != 0))
    signed = np.where(inherited != 0, inherited, np.where(is_size, SIGN | position, ZERO))
    mark = np.where(whole.astype(np.uint32) >= _TOP, signed, ZERO)
    mark = np.where(is_size & (whole >> np.uint64(32) != 0), WRAPPED | position, mark)
    mark = np.where((inherited >= EXTENDED) & (whole != 0), inherited, mark)
    return mark[()] if mark.any() else ZERO


def _shifted(position: Value, value: Value, count: Value, mark: Value) -> Value:
    """A shift by 31 or more keeps one bit at most, and scales no size."""
    factor = arrays.select(count < 31, np.uint32(1) << (count & np.uint32(31)), ZERO)
    return _grown(True, position, value, factor, mark, ZERO)


def _word(term: Term, word: int) -> Term:
    return t.extract(t.raw(term), 32 * word, 32)


class Marks:
    """Writes the lines that compute marks. A mark is the name of a value, or None where it is plainly 0.

    `leaf` gives that of a register's word or of a load's. With a `position`, new marks are made too.
    """

    def __init__(self, source: Source, leaf: Callable[[Term, int], str | None], position: str | None) -> None:
        self._source, self._leaf, self._position = source, leaf, position
        self._done: dict[tuple[Term, int], str | None] = {}
        self._zero = source.refer(ZERO)

    def of(self, term: Term, word: int = 0) -> str | None:
        if (term, word) not in self._done:
            self._done[term, word] = self._derived(term, word) if term.bits >= 32 * word + 32 else None
        return self._done[term, word]

    def _call(self, function: Callable[..., Value], *arguments: str | None) -> str:
        listed = ", ".join(each or self._zero for each in arguments)
        return self._source.assign(f"{self._source.refer(function)}({listed})")

    def _join(self, left: str | None, right: str | None) -> str | None:
        return self._call(_joined, left, right) if left and right else left or right

    def _extension(self, term: Term, word: int) -> str | None:
        mark = self.of(term, word)
        return mark and self._call(_extended, self._source.name(_word(term, word)), mark)

    def _derived(self, term: Term, word: int) -> str | None:
        args, name = term.args, self._source.name
        match term.op:
            case Op.OPERAND | Op.STATE | Op.LOAD:
                return self._leaf(term, word)
            case Op.EXTRACT if term.value % 32 == 0:
                return self.of(args[0], word + term.value // 32)
            case Op.CONCAT:
                part = _word(term, word)
                return None if part.op is Op.CONCAT or term in (part, *part.args) else self.of(part)
            case Op.SEXT if args[0].bits == 32:
                return self._extension(args[0], 0) if word else self.of(args[0])
            case Op.SELECT:
                yes, no = self.of(args[1], word), self.of(args[2], word)
                return (yes or no) and self._call(arrays.select, name(args[0]), yes, no)
            case Op.FROM_LANE:
                mark = self.of(args[0], word)
                return mark and self._call(arrays.from_lane, mark, name(args[1]))
            case Op.AND if (mask := _word(args[1], word).known) and mask | mask - 1 == t.ones(32):
                return self.of(args[0], word)  # It only aligns.
            case Op.OR:
                return self._join(self.of(args[0], word), self.of(args[1], word))
            case Op.SUB:
                left, right = self.of(args[0], word), self.of(args[1], word)
                if not right:
                    return left
                return self._call(_difference, *[name(_word(side, word)) for side in args], left, right)
            case Op.ADD | Op.MUL | Op.SHL:
                return self._growth(term, word)
            case Op.LSHR if args[1].known == 32:
                return self.of(args[0], word + 1)
            case Op.ASHR:
                return self._sign_of(term, word)
        return None

    def _growth(self, term: Term, word: int) -> str | None:
        (left, right), is_shift = term.args, term.op is Op.SHL
        if is_shift and right.known == 32:
            return self.of(left) if word else None
        marks = self.of(left, word), None if is_shift else self.of(right, word)
        if word or not self._position:
            mark = self._join(*marks)
            return mark and self._call(harmful, mark)
        values = [self._source.name(_word(side, 0)) for side in (left, right)]
        if is_shift:
            return self._call(_shifted, self._position, *values, marks[0])
        return self._call(_grown, str(term.op is Op.MUL), self._position, *values, *marks)

    def _sign_of(self, term: Term, word: int) -> str | None:
        """Only the shifts by which a sign is extended: by 31, or of a word that was put on top of a pair."""
        value, count = term.args
        if value.bits == 32 or value.op is Op.SEXT:
            return self._extension(value, 0) if count.known == 31 else None
        return self._extension(value, 1) if word else None
