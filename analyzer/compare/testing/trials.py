"""Runs both kernels on one set of inputs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from analyzer.asm.code import Code
from analyzer.check.run import Outcome
from analyzer.compare.results import Witness
from analyzer.compare.testing.inputs import Contents, Inputs, float_format, patterns
from analyzer.compare.testing.parting import parting_instructions
from analyzer.errors import InputError, LimitError
from analyzer.machine import RunError, UnsupportedError, launch
from analyzer.machine.launching.watchers import Watcher
from analyzer.machine.runtime.arrays import Value
from analyzer.sanitize import SanitizedRun
from analyzer.sanitize.sanitizer import sanitizer_for

# On other inputs a wave may run this many times as long as it did on the given ones, and this much more.
_PATIENCE, _SPARE_STEPS = 8, 5000


class Trials:
    """`count` is how many inputs both kernels ran to the end.

    `needed_slack` says that floats were only close.
    """

    def __init__(
        self,
        kernels: tuple[Code, Code],
        inputs: Inputs,
        options: Mapping[str, Any],
        tolerance: float | None,
        regroups: bool,
    ) -> None:
        self._kernels, self._inputs, self._options = kernels, inputs, dict(options)
        self._tolerance, self._regroups = tolerance, regroups
        self.count = self.skipped = 0
        self.needed_slack = False
        self.sanitized: list[Outcome] = []
        self._longest = 0  # The instructions of an average wave, on the given inputs.

    def _run(
        self, kernel: Code, given: Contents, sanitize: bool, options: Mapping[str, Any]
    ) -> Contents | InputError:
        contents, options = [each.copy() for each in given], {**self._options, **options}
        late = options.pop("late_loads", False)
        monitor = sanitizer_for(kernel, (), (), (), late, sanitize) if sanitize or late else None
        try:
            run = launch(kernel, args=self._inputs.arguments(contents), monitor=monitor, **options)
            if monitor and isinstance(monitor.finish(run), SanitizedRun):
                self.sanitized.append(monitor.outcome)
                self._longest = max(self._longest, run.instructions // max(run.waves, 1))
                if monitor.has_faulted:
                    return self._run(kernel, given, False, options)
        except UnsupportedError:
            raise
        except (RunError, LimitError) as error:
            return error
        return contents

    def first(self, tests: Iterator[Contents]) -> Witness | None:
        """On the given inputs, under the sanitizer. If neither kernel runs, the launch is at fault.

        A difference is shown on the first of `tests` if it can be, since given values are often alike, and
        that hides where the kernels part.
        """
        results = self._both(self._inputs.given, True, {})
        if all(isinstance(each, InputError) for each in results):
            raise results[0]
        patience = _PATIENCE * self._longest + _SPARE_STEPS
        for error in (each for each in results if isinstance(each, LimitError)):
            # Only a limit far above what the other kernel needs is a sign of an endless loop.
            if patience > self._options["max_steps"]:
                raise error
        self._options["max_steps"] = min(self._options["max_steps"], patience)
        has_ended = not any(isinstance(each, InputError) for each in results)
        if has_ended and any(len(self._apart(*pair)) for pair in zip(*results, strict=True)):
            for witness in filter(None, map(self.run, islice(tests, 1))):
                return witness
        return self._judged(self._inputs.given, results, {})

    def run(self, contents: Contents, **options: Any) -> Witness | None:
        """Inputs on which both kernels fault, or one may not end, say nothing."""
        results = self._both(contents, False, options)
        errors = [each for each in results if isinstance(each, InputError)]
        if len(errors) == len(results) or any(isinstance(each, LimitError) for each in errors):
            self.skipped += 1
            return None
        return self._judged(contents, results, options)

    def _both(self, contents: Contents, sanitize: bool, options: Mapping[str, Any]) -> list[Any]:
        return [self._run(kernel, contents, sanitize, options) for kernel in self._kernels]

    def _judged(self, contents: Contents, results: list[Any], options: Mapping[str, Any]) -> Witness | None:
        args = self._inputs.arguments(contents)
        for side, result in enumerate(results):
            if isinstance(result, InputError):
                stopped = next(
                    (
                        each
                        for each in self._kernels[side].module.instructions
                        if each.location == result.location
                    ),
                    None,
                )
                return Witness(
                    args, parting=(stopped, None)[:: -1 if side else 1], fault=str(result), options=options
                )
        self.count += 1
        for buffer, (ours, theirs) in enumerate(zip(*results, strict=True)):
            if len(apart := self._apart(ours, theirs)):
                return self._witness(contents, buffer, (ours, theirs), int(apart[0]), options)
        return None

    def _apart(self, ours: Value, theirs: Value) -> Value:
        """Where they differ, as indexes of `patterns`. One NaN is as good as another."""
        apart = np.flatnonzero(patterns(ours) != patterns(theirs))
        if not len(apart) or not (format := float_format(ours.dtype)):
            return apart
        with np.errstate(all="ignore"):
            whole = [format.widened(format.from_bits(patterns(each))) for each in (ours, theirs)]
            a, b = (each[apart] for each in whole)
            if self._tolerance is not None:
                slack = self._tolerance * np.maximum(np.maximum(abs(a), abs(b)), 1)
            elif self._regroups:
                slack = abs(whole[0][np.isfinite(whole[0])]).max(initial=0) * 2 ** (-format.fraction_bits / 2)
            else:
                slack = -1
            is_close = (abs(a - b) <= slack) & np.isfinite(a) & np.isfinite(b)
        self.needed_slack |= bool(is_close.any())
        return apart[~is_close & ~(np.isnan(a) & np.isnan(b))]

    def _witness(
        self,
        contents: Contents,
        buffer: int,
        results: tuple[Value, Value],
        at: int,
        options: Mapping[str, Any],
    ) -> Witness:
        def replay(kernel: Code, watcher: Callable[[Value], Watcher]) -> None:
            own = [each.copy() for each in contents]
            launch(kernel, args=self._inputs.arguments(own), watch=watcher(own[buffer]), **self._options)

        byte = at * patterns(results[0]).itemsize
        element = tuple(map(int, np.unravel_index(byte // results[0].itemsize, results[0].shape)))
        return Witness(
            self._inputs.arguments(contents),
            self._inputs.numbers[buffer],
            element,
            (results[0][element], results[1][element]),
            (int(patterns(results[0])[at]), int(patterns(results[1])[at])),
            self._at_findings() if options else tuple(parting_instructions(self._kernels, replay, byte)),
            options=options,
        )

    def _at_findings(self) -> tuple[Any, ...]:
        """A difference that only another timing shows begins at what the sanitizer found."""
        return tuple(
            next((kernel.module.instructions[each.position] for each in run.findings), None)
            for kernel, run in zip(self._kernels, self.sanitized, strict=True)
        )
