"""Runs kernels on symbols, once nothing stands in the way of trusting such a run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from analyzer.asm.code import Code
from analyzer.check import CheckOptions, Finding
from analyzer.check.mending import ORDERING, ORDERING_LOADS, analyse_for_mending
from analyzer.check.run import Outcome, examine
from analyzer.compare.proving.laws import laws_of
from analyzer.compare.proving.pairs import Pairs
from analyzer.compare.running.run import run_on_symbols
from analyzer.compare.testing.inputs import Inputs
from analyzer.compare.values.algebra import Algebra
from analyzer.knowledge.folders import Knowledge
from analyzer.machine.runtime.arrays import Value
from analyzer.prove.solver import Undecided

# The interpreter has no pipeline, and gives a wave all the registers that it names. So no run shows these.
_UNSEEN_FAULTS = ("hazard", "descriptor-mismatch")


class Unclean(Undecided):
    """A kernel has faults, so what the interpreter computes need not be what a GPU does."""

    def __init__(self, judge: str, findings: Sequence[Finding]) -> None:
        super().__init__(f"{findings[0].file} is not clean under {judge}")
        self.findings = tuple(findings)


class Proof:
    """The values of any number of runs over the same inputs."""

    def __init__(
        self, knowledge: Knowledge, inputs: Inputs, options: Mapping[str, Any], regroups: bool = False
    ) -> None:
        self._laws, self._inputs, self._regroups = laws_of(knowledge), inputs, regroups
        self._options = {**options, "args": inputs.arguments(inputs.given)}
        self.algebra = Algebra(self._laws.commutes)
        self.has_regrouped = self.has_waivers = False

    @property
    def has_floats(self) -> bool:
        return any(head.mode for head in self.algebra.graph.heads)

    def _require_clean(self, judge: str, outcome: Outcome) -> None:
        if faults := [each for each in outcome.findings if each.severity != "note"]:
            raise Unclean(judge, faults)
        self.has_waivers |= bool(outcome.waived)

    def results(self, kernel: Code, sanitized: Outcome) -> Value:
        """The words of all the buffers after a launch. `sanitized` is of a run of it on any inputs."""
        self._require_clean("the sanitizer", sanitized)
        self._require_clean("the checks", examine(kernel, CheckOptions(select=_UNSEEN_FAULTS)))
        rows = sanitized.analysis.database.rows
        doubtful = {int(row[column]) for row in rows("meeting") for column in (2, 4)}
        doubtful |= {int(position) for position, _ in rows("observes")}
        inputs = self._inputs
        run = run_on_symbols(
            kernel, self.algebra, self._options, inputs.given, inputs.kept, doubtful, self._regroups
        )
        if run.has_conditions:
            # The sanitizer saw only the paths of one input.
            self._require_clean("the checks", examine(kernel, CheckOptions(select=["wait-missing"])))
        if run.needs_barriers:
            database = analyse_for_mending(kernel, CheckOptions(), [ORDERING, ORDERING_LOADS]).database
            for (position,) in sorted(database.rows("early_barrier"))[:1]:
                cause = "the data decides what waves share, and an access may be outstanding at this barrier"
                raise Undecided(f"{kernel.module.instructions[int(position)].location}: {cause}")
        self.has_regrouped |= run.has_regrouped
        return np.concatenate([np.empty(0, np.int64), *run.words])

    def pairs(self, left: Value, right: Value, seconds: float) -> Pairs:
        return Pairs(self.algebra.graph, self._laws, left, right, self._regroups, seconds)
