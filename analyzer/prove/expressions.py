"""Whether two expressions have the same value for all inputs."""

from __future__ import annotations

import math
import random
from collections.abc import Iterable, Iterator, Mapping

from analyzer.errors import InputError
from analyzer.expr.datatypes import DataType, mismatch
from analyzer.expr.evaluation import NoMeaning, evaluate_bits, has_meaning
from analyzer.expr.lowering import differ, from_bits, lowered
from analyzer.expr.nodes import Expr, Operand, as_expr, postorder
from analyzer.expr.numbers import decode, encode, lane_bits
from analyzer.expr.printer import input_name
from analyzer.prove.assumptions import all_of, read_assumptions
from analyzer.prove.solver import (
    DEFAULT_SECONDS,
    TERM_UNITS,
    Deadline,
    Formula,
    Undecided,
    Verdict,
    find_model,
    require_z3,
)
from analyzer.terms import term as t
from analyzer.terms.term import Term

# How many nodes may be evaluated in trying plain inputs, and how many inputs at most.
_TRIAL_WORK = 20_000
_TRIALS = 100
_ANY_WAVE = 64  # An expression's terms are those of one lane.

_COMPARABLE = ({"integer", "pointer", "boolean"}, {"boolean", "mask"}, {"float"})


def prove(
    left: Operand, right: Operand, seconds: float = DEFAULT_SECONDS, *, assume: Iterable[str] = ()
) -> Verdict:
    """Integers are compared as numbers. Floats are too, but the two zeros differ and all NaNs are alike."""
    require_z3()
    deadline = Deadline(seconds)
    assumptions = read_assumptions(assume)
    sides = assumptions.on_expressions(as_expr(left), as_expr(right))
    try:
        if (
            assumptions.conditions
            and _Question(all_of(assumptions.conditions), as_expr(False)).answer(deadline).proved
        ):
            raise InputError("the assumptions hold for no inputs")
        return _Question(*sides).answer(deadline)
    except Undecided as undecided:
        return Verdict(None, reason=str(undecided))
    except NoMeaning as error:
        return Verdict(None, reason=f"Z3 found a possible difference, but {error}")


class _Question:
    def __init__(self, left: Expr, right: Expr) -> None:
        self.sides = left, right
        self.parts = list(postorder(left, right))
        self.inputs = inputs_of(self.parts)
        if any(part.data_type.kind == "none" for part in self.parts):
            raise Undecided("null and values of type None have no meaning")
        kinds = {left.data_type.kind, right.data_type.kind}
        if left.data_type != right.data_type and not any(kinds <= family for family in _COMPARABLE):
            raise mismatch(left.data_type, right.data_type, "their values cannot be compared; use Convert")

    def answer(self, deadline: Deadline) -> Verdict:
        # Plain inputs give counterexamples that are easy to read, and find many that take Z3 minutes.
        if all(input_name(part) is not None or has_meaning(part) for part in self.parts):
            for trial in self._trials():
                deadline.spend(TERM_UNITS * len(self.parts))
                if refutation := self._replay(trial):
                    return refutation
        # Z3 takes a formula that Python still holds to be shared, and then flattens long sums in quadratic
        # time. So all the others are gone before it starts.
        claim, inputs = self._difference(deadline)
        if (value_of := find_model(claim, deadline)) is None:
            return Verdict(True)
        refutation = self._replay({name: value_of(bits) for name, bits in inputs.items()})
        return refutation or Verdict(None, reason="Z3 found a difference that evaluation does not confirm")

    def _difference(self, deadline: Deadline) -> tuple[Formula, dict[str, Formula]]:
        """That the sides differ, and the inputs by name."""
        import z3

        from analyzer.prove.formulas import Formulas

        formulas = Formulas(_ANY_WAVE, deadline)
        inputs = {name: t.operand(name, lane_bits(type), False) for name, type in self.inputs.items()}
        terms: dict[Expr, Term] = {}
        unknowns: dict[tuple[object, ...], Term] = {}
        kept = []  # Z3 reuses the ids of formulas that are freed.
        for part in self.parts:
            deadline.spend(TERM_UNITS)
            type, operands = part.data_type, [terms[operand] for operand in part.operands]
            if (name := input_name(part)) is not None:
                terms[part] = from_bits(inputs[name], type)
            elif has_meaning(part):
                terms[part] = lowered(part, operands)
            else:
                # Any value, but the same one for the same operands. An uninterpreted function would claim
                # too much: some nodes also read other lanes.
                given = [z3.simplify(formulas.at(each, formulas.lane), bv_sort_ac=True) for each in operands]
                types = [operand.data_type for operand in part.operands]
                key = (part.kind, type, *part.attributes.values(), *types, *map(z3.AstRef.get_id, given))
                kept.append(given)
                fresh = t.state(f"unknown {len(unknowns)}", lane_bits(type))
                terms[part] = from_bits(unknowns.setdefault(key, fresh), type)
        test = differ(*self.sides, [terms[side] for side in self.sides])
        named = {name: formulas.at(term, formulas.lane) for name, term in inputs.items()}
        return formulas.holds_with_plain_nans(test), named

    def _replay(self, bits: Mapping[str, int]) -> Verdict | None:
        left, right = (decode(evaluate_bits(side, bits), side.data_type) for side in self.sides)
        # As text, NaN equals NaN and the zeros differ.
        if repr(left) == repr(right) if isinstance(left, float) else left == right:
            return None
        counterexample = {name: decode(bits[name], type) for name, type in self.inputs.items()}
        return Verdict(False, counterexample, (left, right))

    def _trials(self) -> Iterator[dict[str, int]]:
        chooser = random.Random(0)
        pools = {type: plain_values(type) for type in self.inputs.values()}
        for trial in range(min(_TRIALS, _TRIAL_WORK // len(self.parts) + 1)):
            yield {name: chooser.choice(pools[type][: 3 + trial // 3]) for name, type in self.inputs.items()}


def inputs_of(parts: list[Expr]) -> dict[str, DataType]:
    leaves: dict[str, Expr] = {}
    for part in parts:
        if (name := input_name(part)) is not None:
            first = leaves.setdefault(name, part)
            if first.data_type != part.data_type:
                raise mismatch(first.data_type, part.data_type, f"{name} is used as both")
            if (first.kind, first.attributes) != (part.kind, part.attributes):
                raise InputError(f"two different inputs are both called {name}")
    return {name: leaf.data_type for name, leaf in leaves.items()}


def plain_values(type: DataType) -> list[int]:
    """Bit patterns, the easiest to read first."""
    if type.kind == "float":
        floats = (1.0, 2.0, 3.0, 0.0, -1.0, 0.5, 0.1, -0.0, 1e-3, 1e4, 1e20, -1e20, math.inf, math.nan)
        return [encode(value, type) for value in floats]
    top = 1 << lane_bits(type) - 1
    return [encode(value, type) for value in (0, 1, 2, 3, 4, 7, 32, 100, 255, -1, top, top - 1, -2, 65536)]
