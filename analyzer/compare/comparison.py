"""Compares two kernels: first on the given inputs, then on symbols, and failing that on more inputs."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from numbers import Real
from typing import Any

from analyzer.asm.code import Code
from analyzer.check import Finding
from analyzer.compare.proof import Proof, Unclean
from analyzer.compare.proving.laws import REGROUPED_SUMS
from analyzer.compare.results import Comparison, Witness
from analyzer.compare.testing.inputs import Inputs, require_same_arguments
from analyzer.compare.testing.trials import Trials
from analyzer.errors import InputError, counted
from analyzer.machine.launching.matching import Given
from analyzer.prove.solver import Deadline, Undecided

# Before Z3 is asked, since most differences show at once.
_EARLY_TESTS = 4
_SHUFFLES = 3


def compare(
    first: Code,
    second: Code,
    args: Given,
    options: Mapping[str, Any],
    *,
    keep: Iterable[int | str],
    regroup: bool,
    tolerance: float | None,
    tests: int,
    seed: int,
    timeout: float,
) -> Comparison:
    """As `Kernel.compare`. `options` are for `launch`."""
    Deadline(timeout)
    if tolerance is not None and not (isinstance(tolerance, Real) and 0 <= tolerance < math.inf):
        raise InputError(f"the tolerance needs a number that is not negative, not {tolerance!r:.40}")
    for name, value in (("tests", tests), ("seed", seed)):
        if not isinstance(value, int) or value < 0:
            raise InputError(f"{name} needs a whole number that is not negative, not {value!r:.40}")
    require_same_arguments(first, second)
    return _Comparer((first, second), Inputs(first, args, keep), options, regroup, tolerance).decide(
        tests, seed, timeout
    )


class _Comparer:
    def __init__(
        self,
        kernels: tuple[Code, Code],
        inputs: Inputs,
        options: Mapping[str, Any],
        regroups: bool,
        tolerance: float | None,
    ) -> None:
        self._kernels, self._inputs, self._options = kernels, inputs, options
        self._regroups, self._tolerance = regroups, tolerance
        self._trials = Trials(kernels, inputs, options, tolerance, regroups)
        self._reason = ""
        self._premises: tuple[str, ...] = ()
        self._findings: tuple[Finding, ...] = ()

    def decide(self, tests: int, seed: int, seconds: float) -> Comparison:
        trials, kept = self._trials, tuple(self._inputs.numbers[each] for each in sorted(self._inputs.kept))
        if witness := next(filter(None, self._attempts(tests, seed, seconds)), None):
            findings = self._findings or tuple(each for run in trials.sanitized for each in run.findings)
            return Comparison("different", witness, "", self._licences(), kept, trials.count, findings)
        if not self._reason:
            return Comparison("proved", None, "", self._premises, kept, trials.count)
        if trials.skipped:
            self._reason += (
                f"; {counted(trials.skipped, 'test')} could not be used, since the kernels faulted or ran on"
            )
        allowed = self._licences() if trials.needed_slack else ()
        return Comparison("tested", None, self._reason, allowed, kept, trials.count, self._findings)

    def _licences(self) -> tuple[str, ...]:
        return ("tolerance",) if self._tolerance is not None else (REGROUPED_SUMS,) * self._regroups

    def _attempts(self, count: int, seed: int, seconds: float) -> Iterator[Witness | None]:
        """Each try at telling the two apart. They end without a `_reason` only after a proof."""
        trials, inputs = self._trials, self._inputs
        tests = inputs.tests(self._kernels, count, seed, is_mild=bool(self._licences()))
        yield trials.first(tests)
        try:
            proof = Proof(self._kernels[0].knowledge, inputs, self._options, self._regroups)
            left, right = map(proof.results, self._kernels, trials.sanitized)
            if pairs := proof.pairs(left, right, seconds):
                yield from map(trials.run, islice(tests, _EARLY_TESTS))
                for changes in pairs.suspects():
                    # With a licence, an extreme input would show only that rounding differs.
                    if not (self._licences() and trials.needed_slack):
                        yield trials.run(inputs.changed(inputs.given, changes))
            has_regrouped = pairs.has_regrouped or proof.has_regrouped
            self._reason = pairs.doubt
            self._premises = (REGROUPED_SUMS,) * has_regrouped + ("waivers",) * proof.has_waivers
            if proof.has_floats and not has_regrouped:
                # The laws take one NaN to be as good as another, but a kernel may go on to use its bits.
                yield trials.run(inputs.nans(seed))
        except Undecided as undecided:
            self._reason = str(undecided)
            self._findings = undecided.findings if isinstance(undecided, Unclean) else ()
        if self._reason:
            yield from map(trials.run, tests)
        if self._findings:
            for contents in (inputs.given, *inputs.tests(self._kernels, 2, seed, is_mild=True)):
                skipped = trials.skipped
                yield trials.run(contents, late_loads=True)
                # Inputs on which the kernels run on would take far longer with the waves apart.
                if trials.skipped == skipped:
                    yield trials.run(contents, poison=True)
                    yield from (trials.run(contents, shuffle=seed + turn) for turn in range(_SHUFFLES))
