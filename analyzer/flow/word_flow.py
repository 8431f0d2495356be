"""Which of the registers that an operation reads have no say in which of those it writes."""

from __future__ import annotations

from collections.abc import Iterator

from analyzer.asm.model import Operation
from analyzer.errors import AnalyzerError
from analyzer.flow.operations import flatten_operation
from analyzer.isa.semantics import Semantics
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term


def ignored_words(semantics: Semantics, operation: Operation) -> Iterator[tuple[str, str]]:
    """Pairs of a source's register and a result's, given the operation's constants and modifiers."""
    try:
        (flat, *others), words = flatten_operation(semantics, operation)
    except AnalyzerError:
        return
    if others or flat.stores:
        return
    needed: dict[str, set[str]] = {}
    for place, value, guard in flat.writes:
        for index, result in enumerate(words.get(place.value, ())):
            demands = {value: t.ones(32) << 32 * index, guard: 1}
            needed.setdefault(result, set()).update(
                name
                for leaf, bits in _demanded(demands).items()
                if leaf.op is Op.OPERAND
                for number, name in enumerate(words[leaf.value])
                if bits >> 32 * number & t.ones(32)
            )
    named = {name for names in words.values() for name in names}
    for result, sources in needed.items():
        yield from ((name, result) for name in named - sources)


def _demanded(roots: dict[Term, int]) -> dict[Term, int]:
    """The bits of each term on which the given bits of the roots can depend."""
    demands = dict(roots)
    for term in reversed(list(t.in_order(roots))):
        if bits := demands.get(term, 0) & t.ones(term.bits):
            for argument, wanted in zip(term.args, _of_arguments(term, bits), strict=True):
                demands[argument] = demands.get(argument, 0) | wanted & t.ones(argument.bits)
    return demands


def _of_arguments(term: Term, bits: int) -> list[int]:
    """-1 stands for every bit."""
    known = [each.known for each in term.args]
    match term.op, *known:
        case Op.AND, _, _:
            return [bits & (-1 if other is None else other) for other in reversed(known)]
        case ((Op.OR | Op.XOR | Op.NOT | Op.BITCAST), *_):
            return [bits] * len(known)
        case ((Op.ADD | Op.SUB | Op.MUL), *_):
            return [t.ones(bits.bit_length())] * 2
        case Op.SHL, _, None:
            return [t.ones(bits.bit_length()), -1]
        case Op.SHL, _, int(count):
            return [bits >> count, 0]
        case Op.LSHR, _, int(count):
            return [bits << min(count, term.bits), 0]
        case Op.ASHR, _, int(count):
            return [_with_sign(bits << min(count, term.bits), term.bits), 0]
        case Op.SEXT, _:
            return [_with_sign(bits, term.args[0].bits)]
        case Op.EXTRACT, _:
            return [bits << term.value]
        case Op.CONCAT, *_:
            return [bits >> sum(each.bits for each in term.args[:index]) for index in range(len(known))]
        case Op.SELECT, *_:
            return [-1, bits, bits]
    return [-1] * len(known)


def _with_sign(bits: int, width: int) -> int:
    """Bits above the top are copies of it."""
    return bits | bool(bits >> width) << width - 1
