"""Makes the facts that facts/diff/sides.dl declares. The rules say which behaviours are needed."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from analyzer.datalog import Database, Program, Row, Value
from analyzer.diff.behaviour import Side, helpers_called
from analyzer.isa.behaviours.flattening import FORMLESS_WAVE, Missing, Subject, register_file
from analyzer.isa.behaviours.graph import BehaviourGraph
from analyzer.isa.instruction_set import Isa
from analyzer.isa.opcodes.variants import Operand
from analyzer.terms.equivalence_graph import LAWS
from analyzer.terms.flatten import Flat
from analyzer.terms.term import Term

Tables = dict[str, Sequence[Row]]


def export(program: Program, left: Isa, right: Isa) -> Tables:
    flattened: dict[object, Flat | Missing] = {}
    sides = {"left": Side(left, flattened), "right": Side(right, flattened)}
    tables = _names(sides)
    names = Database(program, tables)
    tables["lookalike"] = _lookalikes(names, sides)
    return tables | _behaviours(Database(program, {"lookalike": tables["lookalike"]}, parent=names), sides)


def _names(sides: Mapping[str, Side]) -> Tables:
    tables: dict[str, list[Any]] = {
        name: [] for name in ("has", "has_alias", "has_variant", "takes", "float_result", "helper_effect")
    }
    for label, side in sides.items():
        helpers = side.isa.semantics.vocabulary.helpers
        tables["has"] += [(label, mnemonic) for mnemonic in side.isa.mnemonics]
        tables["has_alias"] += [(label, *row) for row in side.isa.database.rows("alias")]
        tables["helper_effect"] += [
            (label, name, each.effect) for name, each in helpers.items() if each.effect
        ]
        for name, subject in side.subjects.items():
            each = subject.variant
            form = (each.form, each.wave, each.flavour) if each else ("any", FORMLESS_WAVE, "")
            tables["has_variant"].append((label, subject.mnemonic, name, *form))
            if each and (result := each.operand("dst")) and _is_float(result):
                tables["float_result"].append((label, name))
            if not form[2]:
                tables["takes"].append((label, name, _operands(subject)))
    words = {(mnemonic, word) for _, mnemonic in tables["has"] for word in mnemonic.split("_")}
    return {**tables, "name_word": sorted(words)}


def _is_float(operand: Operand) -> bool:
    return "f" in operand.format


def _operands(subject: Subject) -> str:
    operands = subject.variant.operands if subject.variant else ()
    # An inline constant has other bits in a float operand than in an integer one.
    kinds = [(each, "float" if _is_float(each) else "bits") for each in operands]
    return ", ".join(sorted(f"{each.name} {register_file(each)} {kind}{each.bits}" for each, kind in kinds))


def _lookalikes(names: Database, sides: Mapping[str, Side]) -> list[Row]:
    graph, roots = BehaviourGraph(), {}
    for label, mnemonic, variant in sorted(names.rows("sought")):
        side = sides[str(label)]
        subject = side.subjects[str(variant)]
        if not isinstance(flat := side.behaviour(subject), Missing):
            roots[label, mnemonic] = graph.add_behaviour(flat, _operands(subject))
    class_of = {
        term: name for _, term, name in Database(names.program, graph.inputs(LAWS)).rows("term_class")
    }
    members: dict[Value, dict[Value, list[Value]]] = {}
    for (label, mnemonic), root in roots.items():
        members.setdefault(class_of[root], {"left": [], "right": []})[label].append(mnemonic)
    return [pair for each in members.values() for pair in itertools.product(*each.values())]


def _behaviours(pairing: Database, sides: Mapping[str, Side]) -> Tables:
    numbers: dict[Flat, int] = {}
    graph, terms = BehaviourGraph(), {}
    behave: list[Row] = []
    missing: set[Row] = set()
    for pair in sorted({(str(row[2]), str(row[3])) for row in pairing.rows("faces")}):
        left, right = (side.subjects[name] for side, name in zip(sides.values(), pair, strict=True))
        aside = {str(row[1]) for row in pairing.relation("set_aside").lookup((0,), pair[:1])}
        views = (
            {"core": aside, "full": set()} if aside & left.modifiers & right.modifiers else {"core": aside}
        )
        for view, unwritten in views.items():
            ours = sides["left"].behaviour(left, right, unwritten)
            theirs = sides["right"].behaviour(right, left, unwritten)
            if isinstance(ours, Missing) or isinstance(theirs, Missing):
                for label, name, each in zip(sides, pair, (ours, theirs), strict=True):
                    missing.update([(label, name, each.reason)] if isinstance(each, Missing) else [])
                continue
            behave.append((view, *pair, *(numbers.setdefault(flat, len(numbers)) for flat in (ours, theirs))))
            if ours != theirs:
                terms.update({numbers[flat]: graph.add_behaviour(flat) for flat in (ours, theirs)})
    calls: dict[Term, frozenset[str]] = {}
    return {
        **graph.inputs(LAWS),
        "behave": behave,
        "no_behaviour": sorted(missing),
        "behaviour_term": list(terms.items()),
        "behaviour_calls": [
            (number, name) for flat, number in numbers.items() for name in helpers_called(flat, calls)
        ],
        "empty_behaviour": [(number,) for flat, number in numbers.items() if flat == Flat((), (), ())],
    }
