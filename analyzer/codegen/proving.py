"""Holds a kernel to a program for all inputs, as `compare` holds it to another kernel."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from analyzer.check.run import Outcome
from analyzer.codegen.division import DIVISIONS
from analyzer.codegen.integer_trees import tree_term
from analyzer.codegen.program import Assignment, Program, Statement
from analyzer.codegen.trials import Trial
from analyzer.compare.proof import Proof
from analyzer.compare.testing.inputs import Inputs
from analyzer.compare.values.algebra import Algebra
from analyzer.compare.values.evaluation import Evaluation
from analyzer.kernel import Kernel
from analyzer.machine import launch
from analyzer.machine.runtime.arrays import Value
from analyzer.prove.solver import Undecided
from analyzer.sanitize.sanitizer import sanitizer_for
from analyzer.terms import term as t
from analyzer.terms.term import Term

PROOF_SECONDS = 2.0

_PRESENT = t.operand("is present", 1, True)


def doubtful_inputs(
    program: Program, mode: str, kernel: Kernel, trial: Trial, buffers: int
) -> Iterator[list[Value]]:
    """Contents of the buffers on which the kernel may be wrong in the trial's launch.

    If this ends without raising `Undecided`, there are none on which it is.
    """
    values = dict.fromkeys(program.variables, t.constant(0, 32))
    values |= {
        name: t.operand(name, 32, True) for name in ("lane", *(f"in{n}" for n in range(program.inputs)))
    }
    _run(program.statements, mode, values, _PRESENT, kernel.module.wave)
    if any(term.op in DIVISIONS for term in t.in_order([values["out"]])):
        raise Undecided("the program divides, and Z3 cannot follow code that does so by multiplying")
    arrays = [np.zeros(trial.groups * trial.block, np.uint32) for _ in range(buffers)]
    inputs, options = Inputs(kernel, arrays, ()), {"grid": trial.groups, "block": trial.block}
    proof = Proof(kernel.knowledge, inputs, options)
    found = proof.results(kernel, _sanitized(kernel, trial, arrays))
    pairs = proof.pairs(found, _meant(values["out"], proof.algebra, trial, buffers), PROOF_SECONDS)
    for changes in pairs.suspects():
        yield inputs.changed(inputs.given, changes)
    if pairs.doubt:
        raise Undecided(pairs.doubt)


def _sanitized(kernel: Kernel, trial: Trial, arrays: list[Value]) -> Outcome:
    sanitizer = sanitizer_for(kernel, (), (), (), False, True)
    sanitizer.finish(launch(kernel, trial.groups, trial.block, arrays, monitor=sanitizer))
    return sanitizer.outcome


def _run(
    statements: Sequence[Statement], mode: str, values: dict[str, Term], active: Term, wave: int
) -> None:
    for statement in statements:
        if isinstance(statement, Assignment):
            values[statement.name] = tree_term(statement.value, values)
            continue
        test, otherwise = tree_term(statement.test, values), dict(values)
        if (statement.mode or mode) == "branch":
            test = t.invert(t.equals(t.ballot(t.both(active, test), wave), 0))
        _run(statement.then, mode, values, t.both(active, test), wave)
        _run(statement.otherwise or (), mode, otherwise, t.both(active, t.invert(test)), wave)
        values.update({name: t.select(test, values[name], otherwise[name]) for name in values})


def _meant(out: Term, algebra: Algebra, trial: Trial, buffers: int) -> Value:
    """The words of all the buffers, if only `out` is changed."""
    words = [algebra.graph.inputs(number, trial.groups * trial.block) for number in range(buffers)]
    leaves = {f"in{number}": each[trial.lane * trial.active] for number, each in enumerate(words[1:])}
    leaves |= {"lane": trial.lane.astype(np.uint32), _PRESENT.value: trial.active}
    evaluation = Evaluation(algebra, trial.lane.shape, lambda term, _: leaves[term.value])
    with np.errstate(all="ignore"):
        for term in t.in_order([out]):  # From the bottom, since a long program makes a deep term.
            value = evaluation.of(term)
    result = np.broadcast_to(algebra.graph.numbered(value), trial.lane.shape)
    return np.concatenate([result[trial.active], *words[1:]])
