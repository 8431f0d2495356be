"""Which bits of which registers an instruction reads and writes, from its terms."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from analyzer.flow.operations import Form
from analyzer.isa.semantics import Semantics
from analyzer.machine.compile.compiler import Compiler
from analyzer.machine.compile.program import bodies_of, layout_of
from analyzer.machine.helpers import FloatMode
from analyzer.sanitize.values.compiler import is_word
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term

_WHOLE = t.ones(32)


class Footprint(NamedTuple):
    """A word is known by its term. `inputs` also has those of which a write merely keeps a part."""

    reads: dict[Term, int]
    writes: dict[Term, int]
    inputs: list[Term]
    names: dict[Term, int | str]  # The word's place among its template's arguments, or its own name.
    is_vector: bool
    sees_inactive_lanes: bool
    touches_memory: bool


@lru_cache(maxsize=16384)
def footprint(semantics: Semantics, forms: tuple[Form, ...]) -> Footprint:
    compiler = Compiler(layout_of(semantics, forms), FloatMode())
    plan = compiler.plan(bodies_of(semantics, forms))
    terms, writes = plan.terms, {}
    used = plan._replace(writes=[]).results + [term for store in plan.stores for term in store[1:]]
    for word, value, _ in plan.writes:
        writes[word], low = _WHOLE, 0
        for part in value.args if value.op is Op.CONCAT else [value]:
            if part.op is Op.EXTRACT and (part.args[0], part.value) == (word, low):
                writes[word] &= ~(t.ones(part.bits) << low)
            else:
                used.append(part)
            low += part.bits
    reads: dict[Term, int] = defaultdict(int)
    for term in t.in_order(used, lambda term: _bits_taken(term) is not None):
        if taken := _bits_taken(term):
            reads[taken[0]] |= taken[1]
    inputs = [term for term in terms if is_word(term)]
    places = {
        key: 2 + place for place, key in enumerate(key for keys in compiler.keys.values() for key in keys)
    }
    names = {
        word: places.get(word.value[0]) or compiler.source.namespace[word.value[0]]
        for word in (*inputs, *writes)
    }
    sees_inactive = compiler.sees_inactive_lanes(
        terms, plan.writes, compiler.accesses.plan(terms, plan.stores)
    )
    touches_memory = bool(plan.stores) or any(term.op is Op.LOAD for term in terms)
    return Footprint(dict(reads), writes, inputs, names, compiler.is_vector, sees_inactive, touches_memory)


def _bits_taken(term: Term) -> tuple[Term, int] | None:
    """If the term is only some bits of a word: the word, and those bits."""
    if is_word(term):
        return term, _WHOLE
    if term.op is Op.EXTRACT and is_word(term.args[0]):
        return term.args[0], t.ones(term.bits) << term.value
    if term.op in (Op.AND, Op.LSHR) and is_word(term.args[0]) and (known := term.args[1].known) is not None:
        return term.args[0], known if term.op is Op.AND else _WHOLE << known & _WHOLE
    return None
