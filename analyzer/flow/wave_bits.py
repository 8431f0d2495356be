"""Which bits of a value can differ between the waves of a workgroup, lane for lane.

A work-item's index is a multiple of the workgroup's size plus its number, so all share its upper bits, and
its comparison with another such multiple. EXEC is taken to be the same: masks are judged elsewhere.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import networkx as nx

from analyzer.flow.bodies import BoundBody, by_words
from analyzer.flow.definitions import ValueFlow
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term, ones

Word = tuple[int, str]  # An origin, and the register that it left.


class Bits(NamedTuple):
    possible: int  # Those that can be 1.
    differing: int

    def __or__(self, other: Bits) -> Bits:
        return Bits(self.possible | other.possible, self.differing | other.differing)


NOTHING, SAME, ANY = Bits(0, 0), Bits(ones(32), 0), Bits(ones(32), ones(32))


def same_in_all_waves(
    flow: ValueFlow,
    body_at: Callable[[int], BoundBody],
    entries: Mapping[Word, Bits],
    wanted: Collection[int],
) -> list[int]:
    """The wanted positions whose results are. `entries` has what waves start with."""
    read: dict[int, dict[str, Word]] = defaultdict(dict)
    for position, register, origin in flow.read:
        if not register.startswith("exec"):
            read[position][register] = origin, register
    merged: dict[Word, list[Word]] = defaultdict(list)
    for start, register, _, earlier in flow.merged:
        merged[start, register].append((earlier, register))
    written = {(position, register) for position, register, _ in flow.replaced}

    sources: nx.DiGraph[Word] = nx.DiGraph()
    pending = [word for position in wanted for word in read[position].values()]
    known = dict.fromkeys(pending, NOTHING)
    while pending:
        word = pending.pop()
        sources.add_node(word)
        for source in merged.get(word) or read[word[0]].values():
            sources.add_edge(source, word)
            if source not in known:
                known[source] = NOTHING
                pending.append(source)

    def at(position: int, term: Term) -> Bits:
        words, whole = body_at(position).words, by_words(term)
        held = {
            leaf: words[leaf.value[0]][leaf.value[1]]
            for leaf in t.in_order([whole])
            if leaf.op is Op.OPERAND and leaf.value[1] < len(words.get(leaf.value[0], ()))
        }
        constants = {leaf: t.constant(word, 32) for leaf, word in held.items() if isinstance(word, int)}
        leaves = {
            leaf: known[source] for leaf, word in held.items() if (source := read[position].get(str(word)))
        }
        return _bits_of(t.substitute(whole, constants), leaves)

    def left_in(word: Word) -> Bits:
        if word not in written:
            found = entries.get(word, NOTHING if word in merged else SAME)
            for earlier in merged.get(word, ()):
                found |= known[earlier]
            return found
        bound = body_at(word[0])
        term = None if bound.body.next_address else bound.left_in(word[1])
        return at(word[0], _unmasked(term)) if term else ANY

    stale = dict.fromkeys(sources)
    while stale:
        word, _ = stale.popitem()
        if (new := known[word] | left_in(word)) != known[word]:
            known[word] = new
            stale.update(dict.fromkeys(sources.successors(word)))
    return [
        position
        for position in wanted
        if (writes := body_at(position).body.writes)
        and not any(at(position, term).differing for _, value, guard in writes for term in (value, guard))
    ]


def _unmasked(term: Term) -> Term:
    """What the active lanes get. The others take no part."""
    is_masked = term.op is Op.SELECT and term.args[0] in (t.active(32), t.active(64))
    return term.args[1] if is_masked else term


def _bits_of(root: Term, leaves: Mapping[Term, Bits]) -> Bits:
    found: dict[Term, Bits] = {}
    for term in t.in_order([root]):
        bits = (
            leaves.get(term, SAME)
            if term.op is Op.OPERAND
            else _step(term, [found[each] for each in term.args])
        )
        found[term] = Bits(bits.possible & ones(term.bits), bits.differing & bits.possible & ones(term.bits))
    return found[root]


def _low_zeros(bits: Bits) -> int:
    """As a mask."""
    return (bits.possible & -bits.possible) - 1


def _is_below(varied: Bits, aligned: Bits) -> bool:
    """Whether the first differs only in low bits that the second, which does not differ, never has."""
    return not aligned.differing and not varied.differing & ~_low_zeros(aligned)


def _step(term: Term, given: list[Bits]) -> Bits:
    first, second = [*given, NOTHING, NOTHING][:2]
    spread = -any(each.differing for each in given)
    match term.op:
        case Op.CONSTANT if isinstance(term.value, int):
            return Bits(term.value, 0)
        case Op.AND:
            return Bits(first.possible & second.possible, first.differing | second.differing)
        case Op.OR | Op.XOR | Op.BITCAST:
            return first | second
        case Op.EXTRACT:
            return Bits(*(each >> term.value for each in first))
        case Op.CONCAT:
            whole, start = NOTHING, 0
            for part, bits in zip(term.args, given, strict=True):
                whole |= Bits(*(each << start for each in bits))
                start += part.bits
            return whole
        case Op.SHL if (count := term.args[1].known) is not None:
            return Bits(*(each << min(count, term.bits) for each in first))
        case Op.LSHR if (count := term.args[1].known) is not None:
            return Bits(*(each >> count for each in first))
        case Op.SELECT:
            either = second | given[2]
            return either._replace(differing=-1) if first.differing else either
        case Op.ADD:
            stays_low = _is_below(first, second) or _is_below(second, first)
            return Bits(
                ~(_low_zeros(first) & _low_zeros(second)),
                first.differing | second.differing if stays_low else spread,
            )
        case Op.MUL:
            return Bits(-(_low_zeros(first) + 1) * (_low_zeros(second) + 1), spread)
        case Op.ULT | Op.SLT:
            # A carry may be written as `2 ** 32 - 1 < sum`.
            after = term.args[0].known
            is_same = _is_below(first, second) or (
                after is not None and _is_below(second, Bits(after + 1, 0))
            )
            return Bits(1, 0 if is_same else spread)
        case Op.LOAD if term.value != "GLOBAL" or term.varying:
            return Bits(-1, -1)
    return Bits(-1, spread)
