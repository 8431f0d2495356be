"""Terms: the values in a flattened body. Each constructor folds what it can, and equal terms are one object.

An integer term is a plain run of bits, of type `uN`: the sign belongs to the operation, as in SMT-LIB.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from analyzer.support.graphs import children_first
from analyzer.support.interning import Interned
from analyzer.trees.nodes import BOOL, Type


class Op(StrEnum):
    CONSTANT = "constant"  # `value` is the bit pattern, of a float too, or a string.
    OPERAND = "operand"  # `value` is the role. Leaves hold what was there before the instruction.
    STATE = "state"  # `value` is the name.
    NUMBER = "number"  # The register number of the operand whose role is `value`.
    LANE = "lane"

    ADD = "add"
    SUB = "sub"
    MUL = "mul"
    UDIV = "udiv"
    SDIV = "sdiv"  # Rounds towards zero.
    UREM = "urem"
    SREM = "srem"
    AND = "and"
    OR = "or"
    XOR = "xor"
    NOT = "not"
    SHL = "shl"  # The count is as wide as the value.
    LSHR = "lshr"
    ASHR = "ashr"
    EQ = "eq"
    ULT = "ult"
    SLT = "slt"
    EXTRACT = "extract"  # `value` is the lowest bit taken.
    CONCAT = "concat"  # The lowest part first.
    SEXT = "sext"
    BITCAST = "bitcast"
    SELECT = "select"

    FLOAT = "float"  # An operator on floats. `value` is a Signature, named as the node's kind, in lower case.
    CALL = "call"  # A built-in helper. `value` is a Signature.

    LANE_BIT = "lane_bit"  # Each lane's own bit of a mask.
    BALLOT = "ballot"  # The mask of the lanes in which a condition holds.
    FROM_LANE = "from_lane"  # (value, lane): the value in that lane, modulo the wave size.
    LOAD = "load"  # (address, guard) in the space `value`. Unspecified where the guard is false.
    REGISTER = "register"  # (number,): 32 bits of the file `value`.


class Signature(NamedTuple):
    name: str
    arguments: tuple[Type, ...]
    result: Type


class Term:
    """`varying` says whether lanes of one wave can differ in it."""

    __slots__ = ("__weakref__", "args", "bits", "depth", "op", "type", "value", "varying")
    op: Op
    type: Type
    bits: int
    depth: int
    args: tuple[Term, ...]
    value: Any
    varying: bool

    def __new__(
        cls, op: Op, type: Type, args: tuple[Term, ...] = (), value: Any = None, varying: bool | None = None
    ) -> Term:
        if varying is None:
            varying = any(map(_is_varying, args))
        key = (op, type, args, value, varying)
        found = _interned.get(key)
        term = found() if found else None
        if term is None:
            term = _interned.add(key, object.__new__(cls))
            term.op, term.type, term.bits, term.args = op, type, type.bits, args
            term.value, term.varying = value, varying
            term.depth = 1 + max(map(_depth, args)) if args else 1
        return term

    def __repr__(self) -> str:
        return self.text(6)

    def text(self, depth: int) -> str:
        if not self.args:
            return f"{self.op if self.value is None else self.value}:{self.type}"
        label = self.value.name if isinstance(self.value, Signature) else self.value
        inner = ", ".join(argument.text(depth - 1) for argument in self.args) if depth else "..."
        return f"{self.op}{'' if label is None else f'[{label}]'}({inner}):{self.type}"

    @property
    def known(self) -> int | None:
        return self.value if self.op is Op.CONSTANT else None


_interned: Interned[Term] = Interned()
_is_varying, _depth, _args = attrgetter("varying"), attrgetter("depth"), attrgetter("args")


@cache
def unsigned(bits: int) -> Type:
    return Type("U", bits)


def ones(bits: int) -> int:
    return (1 << bits) - 1


def signed_value(value: int, bits: int) -> int:
    return value - (value >> bits - 1 << bits)


@lru_cache(maxsize=4096)
def constant(value: int, bits: int) -> Term:
    return Term(Op.CONSTANT, unsigned(bits), (), value & ones(bits))


def operand(role: str, bits: int, varying: bool) -> Term:
    return Term(Op.OPERAND, unsigned(bits), (), role, varying)


@lru_cache(maxsize=1024)
def state(name: str, bits: int) -> Term:
    return Term(Op.STATE, unsigned(bits), (), name)


TRUE, FALSE = constant(1, 1), constant(0, 1)
LANE = Term(Op.LANE, unsigned(32), varying=True)


def in_order(roots: Iterable[Term], stop: Callable[[Term], bool] | None = None) -> Iterator[Term]:
    """Each term once, after its arguments. Those of a term at which `stop` holds are not visited."""
    return children_first(roots, (lambda term: () if stop(term) else term.args) if stop else _args)


@lru_cache(maxsize=16384)  # A chain of wide selects shares its arms, and would be walked once for each path.
def extract(term: Term, start: int, bits: int) -> Term:
    """Bits past the top read as 0."""
    if start == 0 and bits == term.bits:
        return term
    if term.op is Op.CONSTANT:
        return constant(term.value >> start, bits)
    if start >= term.bits:
        return constant(0, bits)
    if start + bits > term.bits:
        return concat([extract(term, start, term.bits - start), constant(0, start + bits - term.bits)])
    if term.op is Op.EXTRACT:
        return extract(term.args[0], term.value + start, bits)
    if term.op is Op.CONCAT:
        parts, low = [], 0
        for part in term.args:
            first, last = max(start, low), min(start + bits, low + part.bits)
            if first < last:
                parts.append(extract(part, first - low, last - first))
            low += part.bits
        return concat(parts)
    if term.op is Op.SEXT and start < term.args[0].bits:
        inner = term.args[0]
        return resize(extract(inner, start, min(bits, inner.bits - start)), bits, signed=True)
    if term.op is Op.SELECT and (term.bits > 64 or any(_has_parts(arm) for arm in term.args[1:])):
        return select(term.args[0], *[extract(arm, start, bits) for arm in term.args[1:]])
    if term.op is Op.FROM_LANE and term.bits > 32 >= bits:
        return from_lane(extract(term.args[0], start, bits), term.args[1])
    return Term(Op.EXTRACT, unsigned(bits), (term,), start)


def _has_parts(term: Term) -> bool:
    return term.op is Op.CONCAT or term.op is Op.CONSTANT


def concat(parts: Iterable[Term]) -> Term:
    joined: list[Term] = []
    for whole in parts:
        for part in whole.args if whole.op is Op.CONCAT else (whole,):
            last = joined[-1] if joined else LANE
            if last.op is part.op is Op.CONSTANT:
                joined[-1] = constant(last.value | part.value << last.bits, last.bits + part.bits)
            elif last.op is part.op is Op.EXTRACT and (last.args, last.value + last.bits) == (
                part.args,
                part.value,
            ):
                joined[-1] = extract(last.args[0], last.value, last.bits + part.bits)
            else:
                joined.append(part)
    if len(joined) == 1:
        return joined[0]
    return Term(Op.CONCAT, unsigned(sum([part.bits for part in joined])), tuple(joined))


def insert(whole: Term, start: int, part: Term) -> Term:
    """Bits that would land past the top are dropped."""
    if start >= whole.bits:
        return whole
    end = min(start + part.bits, whole.bits)
    below = [extract(whole, 0, start)] if start else []
    above = [extract(whole, end, whole.bits - end)] if end < whole.bits else []
    return concat([*below, extract(part, 0, end - start), *above])


def resize(term: Term, bits: int, signed: bool = False) -> Term:
    if bits <= term.bits or not signed or significant_bits(term) < term.bits:
        return extract(term, 0, bits)
    if term.op is Op.CONSTANT:
        return constant(signed_value(term.value, term.bits), bits)
    return Term(Op.SEXT, unsigned(bits), term.args if term.op is Op.SEXT else (term,))


def significant_bits(term: Term) -> int:
    """All bits from this one up are plainly 0."""
    if term.op is Op.CONSTANT:
        return int(term.value.bit_length())
    if term.op is Op.CONCAT and term.args[-1].op is Op.CONSTANT:
        return term.bits - term.args[-1].bits + significant_bits(term.args[-1])
    if term.op is Op.AND and term.args[1].op is Op.CONSTANT:
        return significant_bits(term.args[1])
    return 6 if term is LANE else term.bits


def bitcast(term: Term, type: Type) -> Term:
    type = type if type.is_float else unsigned(type.bits)
    if term.type == type:
        return term
    if term.op is Op.CONSTANT:
        return Term(Op.CONSTANT, type, (), term.value)
    return bitcast(term.args[0], type) if term.op is Op.BITCAST else Term(Op.BITCAST, type, (term,))


def raw(term: Term) -> Term:
    return bitcast(term, unsigned(term.bits)) if term.type.is_float else term


def invert(term: Term) -> Term:
    if term.op is Op.CONSTANT:
        return constant(~term.value, term.bits)
    return term.args[0] if term.op is Op.NOT else Term(Op.NOT, term.type, (term,))


@lru_cache(maxsize=16384)
def select(test: Term, yes: Term, no: Term) -> Term:
    if test.op is Op.CONSTANT:
        return yes if test.value else no
    if test.op is Op.NOT:
        test, yes, no = test.args[0], no, yes
    if yes.op is Op.SELECT and yes.args[0] is test:
        yes = yes.args[1]
    if no.op is Op.SELECT and no.args[0] is test:
        no = no.args[2]
    if yes is no:
        return yes
    if yes.type == BOOL and yes.op is Op.CONSTANT:
        return either(test, no) if yes.value else both(invert(test), no)
    if yes.type == BOOL and no.op is Op.CONSTANT:
        return either(invert(test), yes) if no.value else both(test, yes)
    if not yes.type.is_float and {yes.known, no.known} == {0, 1}:
        return resize(test if yes.value else invert(test), yes.bits)
    return Term(Op.SELECT, yes.type, (test, yes, no))


def both(left: Term, right: Term) -> Term:
    return binary(Op.AND, left, right)


def conjuncts(test: Term) -> set[Term]:
    """The test, and all the tests that it joins by AND."""
    return set(in_order([test], lambda term: term.op is not Op.AND))


def either(left: Term, right: Term) -> Term:
    return binary(Op.OR, left, right)


def _quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (-1 if (left < 0) != (right < 0) else 1) if right else 0


_FOLD: dict[Op, Callable[[int, int], int]] = {
    Op.ADD: operator.add,
    Op.SUB: operator.sub,
    Op.MUL: operator.mul,
    Op.AND: operator.and_,
    Op.OR: operator.or_,
    Op.XOR: operator.xor,
    Op.EQ: operator.eq,
    **dict.fromkeys((Op.ULT, Op.SLT), operator.lt),
    **dict.fromkeys((Op.UDIV, Op.SDIV), _quotient),
    **dict.fromkeys((Op.UREM, Op.SREM), lambda a, b: a - b * _quotient(a, b) if b else 0),
    **dict.fromkeys((Op.LSHR, Op.ASHR), lambda a, b: a >> min(b, 1 << 16)),
    Op.SHL: lambda a, b: a << min(b, 1 << 16),
}
BINARY = frozenset(_FOLD)
TESTS = frozenset({Op.EQ, Op.ULT, Op.SLT})
SIGNED = frozenset({Op.SDIV, Op.SREM, Op.ASHR, Op.SLT})
_COMMUTATIVE = frozenset({Op.ADD, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.EQ})


@lru_cache(maxsize=16384)
def binary(op: Op, left: Term, right: Term) -> Term:
    """Both sides have one width. Division by 0 gives 0, and so does its remainder."""
    bits = left.bits
    if left.op is right.op is Op.CONSTANT:
        first = signed_value(left.value, bits) if op in SIGNED else left.value
        second = signed_value(right.value, bits) if op in SIGNED and op is not Op.ASHR else right.value
        return constant(_FOLD[op](first, second), 1 if op in TESTS else bits)
    if left.op is Op.CONSTANT and op in _COMMUTATIVE:
        left, right = right, left
    if right.op is Op.CONSTANT and (simpler := _with_constant(op, left, right.value)):
        return simpler
    if left is right and op in (Op.AND, Op.OR):
        return left
    if left is right and op in (Op.XOR, Op.SUB, *TESTS):
        return constant(op is Op.EQ, 1 if op in TESTS else bits)
    if op in (Op.AND, Op.OR) and (
        (left.op is Op.NOT and left.args[0] is right) or (right.op is Op.NOT and right.args[0] is left)
    ):
        return constant(0 if op is Op.AND else -1, bits)
    return Term(op, BOOL if op in TESTS else left.type, (left, right))


def _with_constant(op: Op, left: Term, value: int) -> Term | None:
    bits, used = left.bits, significant_bits(left)
    if value == 0 and op in (Op.ADD, Op.SUB, Op.OR, Op.XOR, Op.SHL, Op.LSHR, Op.ASHR):
        return left
    if value == 0 and op in (Op.MUL, Op.AND, Op.UDIV, Op.SDIV, Op.UREM, Op.SREM):
        return constant(0, bits)
    if (op is Op.LSHR and value >= used) or (op is Op.SHL and value >= bits):
        return constant(0, bits)
    if (op is Op.AND and ~value & ones(used) == 0) or (op is Op.MUL and value == 1):
        return left
    if value == ones(bits) and op in (Op.OR, Op.XOR):
        return invert(left) if op is Op.XOR else constant(value, bits)
    if op is Op.ADD and left.op is Op.ADD and left.args[1].op is Op.CONSTANT:
        return binary(op, left.args[0], constant(left.args[1].value + value, bits))
    if op in (Op.EQ, Op.ULT) and value >> used:
        return constant(op is Op.ULT, 1)
    if op is Op.SLT and used < value.bit_length() < bits:
        return TRUE
    if op is Op.ULT and value == 0:
        return FALSE
    if op is Op.EQ and used == 1:
        return extract(left, 0, 1) if value else invert(extract(left, 0, 1))
    if value.bit_count() == 1 and (
        op in (Op.UDIV, Op.UREM) or (op in (Op.SDIV, Op.SREM) and max(used, value.bit_length()) < bits)
    ):
        if op in (Op.UREM, Op.SREM):
            return binary(Op.AND, left, constant(value - 1, bits))
        return binary(Op.LSHR, left, constant(value.bit_length() - 1, bits))
    return None


def shift(op: Op, value: Term, count: Term) -> Term:
    """A shift by a count of any width."""
    if significant_bits(count) > value.bits:
        limit = constant(value.bits, count.bits)
        count = select(binary(Op.ULT, count, limit), count, limit)
    return binary(op, value, resize(count, value.bits))


def high_product(left: Term, right: Term, signed: bool = False) -> Term:
    wide = [resize(factor, 2 * left.bits, signed) for factor in (left, right)]
    return extract(binary(Op.MUL, *wide), left.bits, left.bits)


def equals(term: Term, value: int) -> Term:
    return FALSE if value >> term.bits else binary(Op.EQ, term, constant(value, term.bits))


ACROSS_LANES = frozenset({Op.LANE_BIT, Op.BALLOT, Op.FROM_LANE})


def lane_bit(mask: Term) -> Term:
    """`mask` has as many bits as the wave has lanes."""
    if mask.op is Op.BALLOT:
        return mask.args[0]
    if mask.known in (0, ones(mask.bits)):
        return extract(mask, 0, 1)
    return Term(Op.LANE_BIT, BOOL, (mask,), varying=True)


def ballot(test: Term, wave: int) -> Term:
    if test.op is Op.CONSTANT:
        return constant(-test.value, wave)
    return Term(Op.BALLOT, unsigned(wave), (test,), varying=False)


def from_lane(value: Term, lane: Term) -> Term:
    if lane is LANE or not value.varying:
        return value
    return Term(Op.FROM_LANE, value.type, (value, lane), varying=lane.varying)


# Their results can decide the shape of a body, such as the lane that a swizzle reads.
_FOLDED_HELPERS: dict[str, Callable[[int, int], int]] = {
    "bitCount": lambda value, _: value.bit_count(),
    "reverse_bits": lambda value, bits: int(f"{value:0{bits}b}"[::-1], 2),
}


def call(signature: Signature, type: Type, args: tuple[Term, ...], varying: bool = False) -> Term:
    """A built-in helper, whose result is held as `type`."""
    is_on_number = len(args) == 1 and args[0].op is Op.CONSTANT and args[0].type.base == "U"
    if signature.name in _FOLDED_HELPERS and is_on_number and not type.is_float:
        return constant(_FOLDED_HELPERS[signature.name](args[0].value, args[0].bits), type.bits)
    return Term(Op.CALL, type, args, signature, varying or None)


def active(wave: int) -> Term:
    """Whether the lane was active at the start of the instruction."""
    return lane_bit(extract(state("EXEC", 64), 0, wave))


_BUILDERS: dict[Op, Callable[[Term, tuple[Term, ...]], Term]] = {
    Op.NOT: lambda _, args: invert(*args),
    Op.EXTRACT: lambda term, args: extract(args[0], term.value, term.bits),
    Op.CONCAT: lambda _, args: concat(args),
    Op.SEXT: lambda term, args: resize(args[0], term.bits, signed=True),
    Op.BITCAST: lambda term, args: bitcast(args[0], term.type),
    Op.SELECT: lambda _, args: select(*args),
    Op.LANE_BIT: lambda _, args: lane_bit(*args),
    Op.BALLOT: lambda term, args: ballot(args[0], term.bits),
    Op.FROM_LANE: lambda _, args: from_lane(*args),
    Op.CALL: lambda term, args: call(term.value, term.type, args, term.varying),
}


def rebuilt(term: Term, args: tuple[Term, ...]) -> Term:
    """The same operation on other arguments, folded afresh."""
    if args == term.args:
        return term
    if term.op in BINARY:
        return binary(term.op, *args)
    if build := _BUILDERS.get(term.op):
        return build(term, args)
    return Term(term.op, term.type, args, term.value, term.varying or None)


def substitute(root: Term, replacements: dict[Term, Term]) -> Term:
    done = dict(replacements)
    for term in in_order([root], replacements.__contains__):
        if term not in done:
            done[term] = rebuilt(term, tuple([done[argument] for argument in term.args]))
    return done[root]
