"""Spells all that only moves bits about in one way, so that packing and unpacking cancel out."""

from __future__ import annotations

import itertools

from analyzer.terms import term as t
from analyzer.terms.term import Op, Term

WIRES = frozenset({Op.EXTRACT, Op.CONCAT, Op.SEXT})
_MOST_RUNS = 8


def tidied(root: Term) -> Term:
    """An equal term, in which shifts and masks by constants, and sums of separate fields, are wiring."""
    done: dict[Term, Term] = {}
    for term in t.in_order([root]):
        done[term] = _step(t.rebuilt(term, tuple([done[each] for each in term.args])))
    return done[root]


def _step(term: Term) -> Term:
    if term.op not in t.BINARY or term.op in t.TESTS:
        return term
    (left, right), bits = term.args, term.bits
    if (known := right.known) is not None:
        if term.op is Op.SUB:
            return _step(t.binary(Op.ADD, left, t.constant(-known, bits)))
        if term.op is Op.SHL or (term.op is Op.MUL and known.bit_count() == 1):
            count = known if term.op is Op.SHL else known.bit_length() - 1
            return t.concat([t.constant(0, count), t.extract(left, 0, bits - count)])
        if term.op in (Op.LSHR, Op.ASHR):
            count = min(known, bits - 1)
            return t.resize(t.extract(left, count, bits - count), bits, signed=term.op is Op.ASHR)
    return (_by_fields(term) if term.op in (Op.AND, Op.OR, Op.XOR, Op.ADD) else None) or term


def _by_fields(term: Term) -> Term | None:
    """If in each field one side decides the result, or leaves the other as it is."""
    cuts = sorted({0, term.bits, *(cut for side in term.args for cut in _cuts(side))})
    parts = []
    for low, high in itertools.pairwise(cuts):
        sides = [t.extract(side, low, high - low) for side in term.args]
        deciding = (0, t.ones(high - low)) if term.op in (Op.AND, Op.OR) else (0,)
        is_folded = term.op is not Op.ADD and all(side.op is Op.CONSTANT for side in sides)
        if not is_folded and all(side.known not in deciding for side in sides):
            return None
        parts.append(t.binary(term.op, *sides))
    return t.concat(parts)


def _cuts(term: Term) -> list[int]:
    """Where its parts meet, and the runs of ones in those that are simple masks."""
    cuts, low = [], 0
    for part in term.args if term.op is Op.CONCAT else [term]:
        edges = (part.value ^ part.value << 1) & t.ones(part.bits) if part.op is Op.CONSTANT else 0
        if edges.bit_count() <= _MOST_RUNS:
            cuts += [low + bit for bit in range(edges.bit_length()) if edges >> bit & 1]
        cuts.append(low := low + part.bits)
    return cuts
