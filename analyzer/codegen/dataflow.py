"""A program as the values that lead to `out`. What is never used is left out, and what is equal is one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from analyzer.codegen import steps
from analyzer.codegen.integer_trees import tree_term
from analyzer.codegen.program import Assignment, Conditional, Program, Statement
from analyzer.codegen.simplifying import Simplifier
from analyzer.codegen.steps import Step
from analyzer.support.graphs import children_first
from analyzer.terms import term as t
from analyzer.terms.term import Op, Term
from analyzer.trees.nodes import Kind

_ZERO = t.constant(0, 32)


@dataclass(eq=False)
class Fork:
    """A conditional whose arms leave different values. `arm` is where it stands.

    Its `step` has the condition as its first operand, and then for each of `merges` the two arms' values.
    """

    source: Conditional
    mode: str
    test: Term
    arm: Arm
    step: Step = field(default_factory=lambda: Step("fork"))
    merges: list[Step] = field(default_factory=list)


Arm = tuple[tuple[Fork, bool], ...]  # The way in from the top: each fork, and whether by its true arm.


class _Merge(NamedTuple):
    fork: Fork
    then: Term
    otherwise: Term


class Dataflow:
    """`result` is the step of `out`, and `read` has the given registers that it needs.

    `registers` has those of `lane` and the inputs. `remarks` has the assignment that gave each step.
    """

    def __init__(self, program: Program, mode: str, registers: Mapping[str, str]) -> None:
        self._mode, self._simplified = mode, Simplifier()
        self._merges: dict[Term, _Merge] = {}
        self._texts: dict[Term, str] = {}
        values = dict.fromkeys(program.variables, _ZERO)
        values |= {name: t.operand(register, 32, True) for name, register in registers.items()}
        self._run(program.statements, values, (), {})
        used = list(children_first([values["out"]], self._sources))
        self.read = {term.value for term in used if term.op is Op.OPERAND and term not in self._merges}
        self.forks: dict[Step, Fork] = {}
        lowering = steps.Steps(self._simplified)
        for term in filter(self._merges.__contains__, used):
            fork, *arms = self._merges[term]
            if not fork.merges:
                self.forks[fork.step] = fork
                fork.step.operands = (lowering.condition(fork.test, as_mask=fork.mode != "branch"),)
            fork.step.operands += tuple(map(lowering.of, arms))
            fork.merges.append(lowering.define(term, Step("merge", (fork.step,), varying=True)))
        self.result = lowering.of(values["out"])
        self.remarks = {lowering.of(term): self._texts[term] for term in used if term in self._texts}

    def _sources(self, term: Term) -> Sequence[Term]:
        merge = self._merges.get(term)
        return (merge.fork.test, merge.then, merge.otherwise) if merge else term.args

    def _run(
        self, statements: Sequence[Statement], values: dict[str, Term], arm: Arm, known: dict[Term, Term]
    ) -> None:
        """`known` has the values of the tests that led here."""
        for statement in statements:
            if isinstance(statement, Assignment):
                value = values[statement.name] = self._simplified(tree_term(statement.value, values))
                self._texts.setdefault(value, statement.text)
            else:
                self._branch(statement, values, arm, known)

    def _branch(
        self, source: Conditional, values: dict[str, Term], arm: Arm, known: dict[Term, Term]
    ) -> None:
        mode, arms = source.mode or self._mode, (source.then, source.otherwise or ())
        test = self._simplified(tree_term(source.test, values))
        test = known.get(test, test)
        # A test of constants alone is the one way for a program to ask for a jump on SCC.
        is_asked_for = mode == "branch" and all(node.kind is not Kind.ID for node in source.test.walk())
        if test.known is not None and not is_asked_for:
            self._run(arms[not test.known], values, arm, known)
            return
        fork, results = Fork(source, mode, test, arm), (dict(values), dict(values))
        for is_true, statements, result in zip((True, False), arms, results, strict=True):
            # Under a jump, the true arm also has lanes for which the test fails.
            is_sure = not (is_true and mode == "branch")
            facts = {test: t.constant(is_true, 1), t.invert(test): t.constant(not is_true, 1)}
            self._run(statements, result, (*arm, (fork, is_true)), known | facts if is_sure else known)
        made: dict[tuple[Term, Term], Term] = {}
        for name in values:
            pair = results[0][name], results[1][name]
            if pair[0] is not pair[1] and pair not in made:
                made[pair] = merged = t.operand(f"merge {len(self._merges)}", 32, True)
                self._merges[merged] = _Merge(fork, *pair)
                self._simplified.limits[merged] = max(map(self._simplified.highest, pair))
            values[name] = made.get(pair, pair[0])
