"""Whether the result of an instruction, or of a straight line of them, is the value of an expression."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping
from typing import NamedTuple

from analyzer.errors import InputError, LimitError, Location
from analyzer.expr.nodes import Expr
from analyzer.isa.behaviours.cases import fullest
from analyzer.isa.instruction_set import Isa
from analyzer.machine.faults import RunError
from analyzer.prove.agreement import FEW, Binding, Name, Wanted, fits
from analyzer.prove.composition import register_words
from analyzer.prove.computation import Computation, Slot, sample_text
from analyzer.prove.sequences import read_sequences
from analyzer.prove.solver import Deadline, Verdict, require_z3

MAX_ORDERS = 5040


class ResultVerdict(NamedTuple):
    """`operands` has the place of each name. The verdict's values are the code's, then the expression's."""

    verdict: Verdict
    result: str
    operands: Mapping[str, str]
    changes: list[str]
    length: int


def prove_result(
    text: str, name: str, expression: Expr, isa: Isa, wave: int | None, seconds: float
) -> ResultVerdict:
    """`text` is assembly, or a mnemonic alone. Names that are no register or role go in every order."""
    require_z3()
    wanted, deadline = Wanted(expression), Deadline(seconds)
    mnemonic = isa.resolve(text) if len(text.split()) == 1 else None
    if mnemonic:
        variants = isa.facts.exporter.variants(mnemonic)
        variant = fullest([each for each in variants if each.wave == wave] or variants)
        if (sample := sample_text(variant)) is None:
            raise InputError(
                f"not all operands of {mnemonic} are plain registers; write them out", Location(name)
            )
        text, wave = sample, variant.wave
    (module,), semantics = read_sequences([text], [name], isa, wave)
    code = Computation(module, semantics)
    if not (result := next((each for each in code.results if fits(wanted.type, each)), None)):
        given = " and ".join(each.role if mnemonic else each.register for each in code.results)
        cause = f"which cannot hold a {wanted.type.name}" if given else "so there is nothing to compare"
        raise InputError(f"the code gives {given or 'no result'}, {cause}", Location(name))

    def spelt(slot: Slot | str) -> str:
        return slot if isinstance(slot, str) else slot.role if mnemonic else slot.register

    doubt = code.composition.doubt or "it uses memory" * code.composition.uses_memory
    verdict, binding = (Verdict(None, reason=doubt), {}) if doubt else _best(wanted, code, result, deadline)
    operands = {str(held): spelt(slot) for slot, held in binding.items()}
    changes = list(map(spelt, code.changes(result)))
    return ResultVerdict(verdict, spelt(result), operands, changes, len(module.instructions))


def _best(wanted: Wanted, code: Computation, result: Slot, deadline: Deadline) -> tuple[Verdict, Binding]:
    """The first order that is proved, or else undecided. If all fail, the counterexample is for the first."""
    bindings = _orders(wanted, code, result)
    try:
        agrees = wanted.agreeing(code, result, bindings, FEW).all(axis=1)
        outcomes = []
        for binding in list(itertools.compress(bindings, agrees)) or bindings[:1]:
            verdict = wanted.refutation(code, result, binding) or wanted.prove(
                code, result, binding, deadline
            )
            if verdict.proved:
                return verdict, binding
            outcomes.append((verdict, binding))
    except RunError as error:
        return Verdict(None, reason=error.cause), bindings[0]
    return min(outcomes, key=lambda each: each[0].proved is False)


def _orders(wanted: Wanted, code: Computation, result: Slot) -> list[Binding]:
    """A name that no source is left for stays unbound, and so can only be one that does not matter."""
    sources = code.sources(result, wanted.bits)
    fixed: dict[Slot, Name] = {}
    for name, type in wanted.inputs.items():
        if slot := _named(name, [*sources, *code.operands]):
            slot = slot._replace(is_flag=True) if type.kind == "mask" and not slot.is_per_lane else slot
            if not fits(type, slot):
                raise InputError(
                    f"{name} cannot hold a {type.name}; give it the type that it has, as in vcc:bool"
                )
            if any(set(slot.words) & set(each.words) for each in fixed):
                raise InputError(f"{name} overlaps another register of the expression")
            fixed[slot] = Name(name)
    taken = {word for slot in fixed for word in slot.words}
    slots = [slot for slot in sources if taken.isdisjoint(slot.words)]
    free = [name for name in wanted.inputs if Name(name) not in fixed.values()]
    pairs = min(len(slots), len(free))
    if math.perm(max(len(slots), len(free)), pairs) > MAX_ORDERS:
        raise LimitError(f"the names can be placed in over {MAX_ORDERS:,} ways; write registers for some")
    orders = (
        [(slot, name) for slot, name in zip(some, names, strict=False) if fits(wanted.inputs[name], slot)]
        for names in itertools.combinations(free, pairs)
        for some in itertools.permutations(slots, pairs)
    )
    bindings: list[Binding] = [fixed | {slot: Name(name) for slot, name in order} for order in orders]
    most = max(map(len, bindings))
    return [each for each in bindings if len(each) == most]


def _named(name: str, slots: list[Slot]) -> Slot | None:
    """The place that a name stands for, if it is a register's or an operand's."""
    for slot in slots:
        if name in (slot.register, slot.role):
            return slot
    words = register_words(name)
    return Slot(name, name, tuple(words)) if words else None
