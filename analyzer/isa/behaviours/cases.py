"""Exports each instruction's behaviour, and the same with two sources exchanged or one held constant."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from analyzer.isa.behaviours.flattening import Flattener, Missing, Subject
from analyzer.isa.behaviours.graph import BehaviourGraph
from analyzer.isa.opcodes.variants import Operand, Variant
from analyzer.isa.origin import GROUPS
from analyzer.isa.semantics import Semantics
from analyzer.terms import term as t
from analyzer.terms.flatten import Flat, Write
from analyzer.terms.floats import ARITHMETIC
from analyzer.terms.normal import roots
from analyzer.terms.term import Op, Term

# These belong to one operand each, and go with it when it is moved.
_OPERAND_MODIFIERS = ("neg", "abs", "sext", "op_sel", "op_sel_hi", "neg_lo", "neg_hi")
_FORMAT = re.compile(r"(?:pk(\d+)_)?([a-z]+(\d+))")


def fullest(variants: Sequence[Variant]) -> Variant:
    """The variant that stands for an instruction: the one that leaves the most choices and gives the most."""
    usual = [each for each in variants if each.flavour in ("", "returning")] or variants
    return [each for each in usual if each.wave == usual[0].wave][-1]


def operand_leaves(terms: Iterable[Term]) -> dict[str, Term]:
    """By role."""
    return {each.value.split()[0]: each for each in t.in_order(terms) if each.op is Op.OPERAND}


def export_cases(semantics: Semantics, instructions: Iterable[Sequence[Variant]]) -> dict[str, list[Any]]:
    flattener, graph = Flattener(semantics, {}), BehaviourGraph()
    tables: dict[str, list[Any]] = {name: [] for name in GROUPS["behaviours"]}
    for variant in map(fullest, instructions):
        name, subject = variant.mnemonic, Subject(variant.mnemonic, variant)
        flat, plain = flattener.behaviour(subject, subject, _OPERAND_MODIFIERS), flattener.behaviour(subject)
        if isinstance(flat, Missing) or isinstance(plain, Missing):
            continue
        tables["behaviour"].append((name, variant.name, graph.add_behaviour(flat)))
        if flat.stores or flat.effects or any(each.op is Op.LOAD for each in t.in_order(roots(flat))):
            continue
        leaves = operand_leaves(roots(flat))
        sources = [each for each in variant.operands if each.direction == "in" and each.format != "mask"]
        # A compare that is always true uses neither source, and they still change places.
        for first, second in itertools.combinations(sources, 2):
            if (changes := _exchange(first, second, leaves)) is not None:
                root = graph.add_behaviour(_substituted(flat.writes, changes))
                tables["exchanged_behaviour"].append((name, first.name, second.name, root))
        results = [each for each in plain.writes if each.place.value == "dst" and _has_number(variant)]
        for source in sources if results and len(sources) > 1 else ():
            for value in _edge_values(source) if (leaf := leaves.get(source.name)) else ():
                assert leaf
                root = graph.add_behaviour(_substituted(results, {leaf: t.constant(value, leaf.bits)}))
                tables["fixed_behaviour"].append((name, source.name, value, root))
    terms = graph.inputs(())
    return tables | {
        "behaviour_term": list(terms["term_node"]),
        "behaviour_operand": list(terms["term_operand"]),
        "behaviour_bits": list(graph.widths().items()),
    }


def _has_number(variant: Variant) -> bool:
    result = variant.operand("dst")
    return result is not None and result.format != "mask" and result.bits <= 64


def _exchange(first: Operand, second: Operand, leaves: Mapping[str, Term]) -> dict[Term, Term] | None:
    """None unless each can stand for the other. A lane's number, say, cannot differ from lane to lane."""
    pair = [leaves[each.name] for each in (first, second) if each.name in leaves]
    if first.bits != second.bits or len(pair) == 1:
        return None
    if pair and pair[0].varying != pair[1].varying and "literal" not in (first.name, second.name):
        return None
    return dict(zip(pair, reversed(pair), strict=True))


def _substituted(writes: Iterable[Write], changes: dict[Term, Term]) -> Flat:
    changed = (Write(place, *(t.substitute(each, changes) for each in terms)) for place, *terms in writes)
    return Flat(tuple(changed), (), ())


def _edge_values(operand: Operand) -> list[int]:
    """The values that may be neutral or absorbing, in each element of a packed operand."""
    if operand.bits > 64 or not (found := _FORMAT.fullmatch(operand.format)):
        return []
    count, bits = int(found[1] or 1), int(found[3])
    sign = 1 << bits - 1
    if format := ARITHMETIC.get(found[2]):
        values = [0, sign, format.encode(1.0), format.infinity, sign | format.infinity, format.nan]
    else:
        values = [0, 1, t.ones(bits), sign, sign - 1]
    return [sum(value << bits * number for number in range(count)) for value in values]
