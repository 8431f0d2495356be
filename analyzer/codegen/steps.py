"""Chooses the steps that compute a term, each of about one instruction."""

from __future__ import annotations

from dataclasses import dataclass

from analyzer.codegen.division import DIVISIONS, RECIPROCAL, without_division
from analyzer.codegen.simplifying import Simplifier
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term

# Just under 2**32, so that the first guess of a reciprocal is never too high.
_RECIPROCAL_SCALE = 0x4F7FFFFE

COMMUTING = frozenset(
    {"add", "mul", "and", "or", "xor", "mul_high", "mul_high_signed", "cmp_eq_u32", "cmp_ne_u32"}
)

_INLINE = range(-16, 65)
_SHIFTS = {Op.SHL: "shl", Op.LSHR: "shr", Op.ASHR: "sar"}
# Each with its opposite.
_TESTS = {Op.EQ: ("eq_u32", "ne_u32"), Op.ULT: ("lt_u32", "ge_u32"), Op.SLT: ("lt_i32", "ge_i32")}


@dataclass(eq=False)
class Step:
    """A `varying` value differs by lane. A truth is a mask if it varies, and otherwise 0 or 1.

    Selection gives the `template` of its instructions, and says whether a truth `is_flag`: made in VCC or SCC
    just before its one use.
    """

    name: str  # An operation, or for a leaf "constant" or "register".
    operands: tuple[Step, ...] = ()
    varying: bool = False
    is_mask: bool = False
    value: int | str = 0
    template: str = ""
    is_flag: bool = False

    @property
    def is_vector(self) -> bool:
        return self.varying and not self.is_mask

    @property
    def is_inline(self) -> bool:
        return self.name == "constant" and t.signed_value(int(self.value), 32) in _INLINE


def number(term: Term) -> Step:
    return Steps().of(term)


def truth(term: Term, as_mask: bool = False) -> Step:
    return Steps().condition(term, as_mask)


def _is_mask(leaf: Term) -> bool:
    return leaf.op is Op.OPERAND and leaf.varying and not leaf.value.startswith("v")


def _is_truth(term: Term) -> bool:
    """Other terms of one bit are cheaper as numbers."""
    term = term.args[0] if term.op is Op.NOT else term
    return term.bits == 1 and (term.op in (*_TESTS, Op.AND, Op.OR, Op.XOR, Op.FLOAT) or _is_mask(term))


class Steps:
    """Equal steps are one object, so each is computed once. One that nothing uses is never emitted."""

    def __init__(self, simplifier: Simplifier | None = None) -> None:
        self._simplified = simplifier or Simplifier()
        self._made: dict[tuple[object, ...], Step] = {}
        self._truths: dict[Term, Step] = {}
        # A term's bits are at the bottom of its step, with anything above them.
        self._loose: dict[Term, Step] = {}

    def of(self, term: Term) -> Step:
        """A term of up to 32 bits, extended with zeros. Its leaves are named after their registers."""
        term = self._simplified(term)
        return self.prepared(term).number(term)

    def condition(self, term: Term, as_mask: bool) -> Step:
        """A term of one bit, as a mask, or as a comparison that sets SCC."""
        term = self._simplified(term)
        step = self.prepared(term).truth(term)
        if as_mask or step.is_mask:
            return self.mask(step)
        return step if step.name.startswith("cmp_") else self.step("cmp_ne_u32", step, 0)

    def define(self, leaf: Term, step: Step) -> Step:
        self._loose[leaf] = step
        return step

    def prepared(self, root: Term) -> Steps:
        for term in t.in_order([root], self._loose.__contains__):
            if term.bits <= 32 and term not in self._loose:
                if _is_truth(term):
                    found = self._truths[term] = self._test(term)
                    self._loose[term] = self.step("select", found, 1, 0) if found.is_mask else found
                else:
                    self._loose[term] = self._operation(term)
        return self

    def step(self, name: str, *operands: Step | int, varying: bool = False) -> Step:
        parts = tuple(map(self._operand, operands))
        varying = varying or any(part.varying for part in parts)
        is_mask = varying and name.startswith(("cmp_", "mask_"))
        key = frozenset(parts) if name in COMMUTING else parts
        return self._made.setdefault((name, key, varying), Step(name, parts, varying, is_mask))

    def _operand(self, value: Step | int) -> Step:
        if isinstance(value, Step):
            return value
        return self._made.setdefault((value,), Step("constant", value=value))

    def mask(self, truth: Step) -> Step:
        return truth if truth.is_mask else self.step("cmp_ne_u32", truth, 0, varying=True)

    def truth(self, term: Term) -> Step:
        if term in self._truths:
            return self._truths[term]
        if term.op is Op.NOT:
            return self.step("cmp_eq_u32", self.number(term.args[0]), 0)
        return self.step("cmp_ne_u32", self.number(term), 0)

    def number(self, term: Term) -> Step:
        is_clean = term.op in (Op.CONSTANT, Op.OPERAND, Op.CONCAT, Op.LSHR) or term in self._truths
        if term.op is Op.EXTRACT and (whole := term.args[0]).bits == 32:
            is_clean = not self._simplified.highest(whole) >> term.value + term.bits
        if is_clean or term.bits == 32:
            return self._loose[term]
        return self.step("and", t.ones(term.bits), self._loose[term])

    def _signed(self, term: Term) -> Step:
        if term.op is Op.CONSTANT:
            return self._operand(t.resize(term, 32, signed=True).value)
        spare = 32 - term.bits
        return self._moved("sar", self._moved("shl", self._loose[term], spare), spare)

    def _moved(self, name: str, value: Step, count: int) -> Step:
        return self.step(name, value, count) if count else value

    def _test(self, term: Term) -> Step:
        if term.op is Op.OPERAND:
            return self.step("mask_active", Step("register", varying=True, is_mask=True, value=term.value))
        if term.op is Op.FLOAT:
            name = "neq" if term.value.name == "ne" else term.value.name
            return self.step(f"cmp_{name}_f32", *map(self.number, term.args), varying=True)
        if (test := term.args[0] if term.op is Op.NOT else term).op in _TESTS:
            sides = map(self._signed if test.op is Op.SLT else self.number, test.args)
            return self.step(f"cmp_{_TESTS[test.op][term.op is Op.NOT]}", *sides)
        parts = [self.truth(each) for each in term.args]
        if any(part.is_mask for part in parts):
            return self.step(f"mask_{term.op}", *map(self.mask, parts))
        return self.step("xor", *parts, 1) if term.op is Op.NOT else self.step(term.op, *parts)

    def _operation(self, term: Term) -> Step:
        if term.op is Op.EXTRACT and term.args[0].bits > 32:
            return self._wide_part(term)
        parts = [self._loose[each] for each in term.args]
        match term.op:
            case Op.CONSTANT:
                return self._operand(term.value)
            case Op.OPERAND:
                return Step("register", varying=term.varying, value=term.value)
            case Op.BITCAST:
                return parts[0]
            case Op.NOT:
                return self.step("xor", t.ones(32), parts[0])
            case Op.SELECT:
                return self._select(self.truth(term.args[0]), parts[1], parts[2])
            case Op.SEXT:
                return self._signed(term.args[0])
            case Op.EXTRACT:
                return self._moved("shr", parts[0], term.value)
            case Op.CONCAT:
                return self._joined(term)
            case Op.CALL if term.value == RECIPROCAL:
                inverse = self.step("reciprocal", self.step("to_float", parts[0], varying=True))
                return self.step("from_float", self.step("mul_float", _RECIPROCAL_SCALE, inverse))
        if term.op in DIVISIONS:
            return self.of(without_division(term, self._simplified.highest))
        return self._shift(term) if term.op in _SHIFTS else self.step(term.op.value, *parts)

    def _select(self, truth: Step, chosen: Step, other: Step) -> Step:
        return self.step(
            "select", self.mask(truth) if chosen.varying or other.varying else truth, chosen, other
        )

    def _wide_part(self, term: Term) -> Step:
        """Nothing is wider than 32 bits but a whole product, or a factor that was multiplied by 1."""
        whole = term.args[0]
        factors = whole.args if whole.op is Op.MUL else (whole, t.constant(1, 64))
        name = "mul_high_signed" if any(t.significant_bits(each) > 32 for each in factors) else "mul_high"
        halves = [t.extract(each, 0, 32) for each in factors]
        high = self.step(name, *map(self.of, halves))
        return self._moved("shr", high, term.value - 32)

    def _joined(self, term: Term) -> Step:
        joined, start = None, 0
        for part in term.args:
            if part.known != 0:
                bits = self._loose[part] if start + part.bits == 32 else self.number(part)
                placed = (
                    self._moved("shl", bits, start)
                    if part.known is None
                    else self._operand(part.known << start)
                )
                joined = self.step("or", joined, placed) if joined else placed
            start += part.bits
        return joined or self._operand(0)

    def _shift(self, term: Term) -> Step:
        """The hardware takes a count's low five bits, but a term's long shift leaves nothing."""
        name, (shifted, count) = _SHIFTS[term.op], term.args
        value = {"shl": self._loose.__getitem__, "shr": self.number, "sar": self._signed}[name](shifted)
        if count.op is Op.CONSTANT:
            return self.step(name, value, min(count.value, 31))
        if count.op is Op.AND and count.args[1].known == 31:
            return self.step(name, value, self._loose[count.args[0]])
        if count.op is Op.CONCAT and count.args[0].bits == 5 and self._simplified.highest(count) < 32:
            return self.step(name, value, self._loose[count.args[0]])
        done = self.step(name, value, self.number(count))
        if self._simplified.highest(count) < 32:
            return done
        sign = t.binary(Op.ASHR, t.resize(shifted, 32, signed=True), t.constant(31, 32))
        emptied = self.of(sign) if name == "sar" else self._operand(0)
        return self._select(self.step("cmp_lt_u32", self.number(count), 32), done, emptied)
